#include "policy/report/report_text.h"

#include <ranges>
#include "policy/text/markdown.h"
#include "policy/text/strings.h"
#include "policy/text/terminal.h"

namespace policy {
namespace {

constexpr std::string_view reverted_warning = "reverted on its source branch since it landed";

std::string align_columns(const std::vector<std::vector<std::string>>& rows) {
  std::vector<size_t> widths(rows.front().size());
  for (const std::vector<std::string>& row : rows)
    for (size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], count_characters(row[i]));
  std::string text;
  for (const std::vector<std::string>& row : rows) {
    for (size_t i = 0; i + 1 < row.size(); ++i)
      text.append(escape_terminal_text(row[i])).append(widths[i] - count_characters(row[i]) + 2, ' ');
    text.append(escape_terminal_text(row.back())) += '\n';
  }
  return text;
}

std::string join_with_commas(const std::vector<std::string>& names) { return fmt::to_string(fmt::join(names, ", ")); }

std::vector<std::string> format_table_row(const ReportLine& line, Time now) {
  const BackportRecord& record = line.record;
  const std::vector<std::string> participants = line.waiting_on();
  const auto suffix = add_partial_notice(record, record.is_source_reverted ? reverted_warning : record.reason);
  return {record.source.to_reference(),
          record.state == BackportState::open ? fmt::format("open ({})", to_string(line.lane()))
                                              : std::string(to_string(record.state)),
          record.pull == 0 ? "-" : fmt::format("#{}", record.pull),
          format_duration(now - record.since),
          participants.empty() ? "-" : join_with_commas(participants),
          suffix.empty() ? record.title : fmt::format("{}  ({})", record.title, suffix)};
}

/// The source comes first, so that a title cannot start a Markdown block.
std::string format_note_item(const BackportRecord& record, std::string_view suffix) {
  std::string item = fmt::format("- {}: {}", record.source.to_reference(), escape_markdown_text(record.title));
  if (!record.author.empty()) item += fmt::format(", by {}", escape_markdown_text(record.author));
  if (!suffix.empty()) item += fmt::format(" ({})", suffix);
  return item + '\n';
}

}  // namespace

std::string add_partial_notice(const BackportRecord& record, std::string_view text,
                               std::string (*escape)(std::string_view)) {
  if (record.omitted_paths.empty()) return std::string(text);
  constexpr size_t max_path_count = 5;
  auto paths = fmt::to_string(fmt::join(record.omitted_paths | std::views::take(max_path_count), ", "));
  if (record.omitted_paths.size() > max_path_count)
    paths += fmt::format(" and {} more", record.omitted_paths.size() - max_path_count);
  return fmt::format("{}{}partial: omits {}", text, text.empty() ? "" : "; ",
                     escape != nullptr ? escape(paths) : paths);
}

std::string format_duration(Duration time) {
  using namespace std::chrono_literals;
  if (time < 1min) return fmt::format("{} s", std::max(time, Duration{}) / 1s);
  if (time < 1h) return fmt::format("{} min", time / 1min);
  if (time < 48h) return fmt::format("{} h", time / 1h);
  return fmt::format("{} d", time / 24h);
}

std::string format_report_table(const BranchReport& report, Time now) {
  const auto landed = std::ranges::count(report.lines, Lane::landed, &ReportLine::lane);
  std::string text =
      fmt::format("{}: {} landed, {} outstanding\n", escape_terminal_text(report.target), landed, report.outstanding());
  if (!report.lines.empty()) {
    std::vector<std::vector<std::string>> rows{{"SOURCE", "STATE", "BACKPORT", "FOR", "WAITING ON", "TITLE"}};
    for (size_t lane = 0; lane < lane_names.size(); ++lane)
      for (const ReportLine& line : report.lines)
        if (line.lane() == static_cast<Lane>(lane)) rows.push_back(format_table_row(line, now));
    text += "\n" + align_columns(rows);
  }
  if (!report.missing_backports.empty()) {
    std::vector<std::vector<std::string>> rows{{"SOURCE", "LANDED ON", "TITLE"}};
    for (const MissingBackport& missing_backport : report.missing_backports)
      rows.push_back({missing_backport.record.source.to_reference(), join_with_commas(missing_backport.landed_on),
                      missing_backport.record.title});
    text += "\nOn an older branch, and missing here:\n" + align_columns(rows);
  }
  return text;
}

std::string format_release_notes(const BranchReport& report) {
  std::string landed;
  std::string reverted;
  std::string outstanding;
  std::string missing;
  for (const ReportLine& line : report.lines) {
    const BackportRecord& record = line.record;
    if (has_landed(record.state))
      (record.is_source_reverted ? reverted : landed) += format_note_item(
          record,
          add_partial_notice(record, record.pull == 0 ? "" : fmt::format("#{}", record.pull), escape_markdown_text));
    else if (is_outstanding(record.state))
      outstanding += format_note_item(record, to_string(record.state));
  }
  for (const MissingBackport& missing_backport : report.missing_backports)
    missing += format_note_item(missing_backport.record,
                                "on " + escape_markdown_text(join_with_commas(missing_backport.landed_on)));

  std::string notes = fmt::format("## Backports to {}\n\n", escape_markdown_text(report.target));
  notes += landed.empty() && reverted.empty() ? "None has landed.\n" : landed;
  const auto add_section = [&](std::string_view heading, const std::string& items) {
    if (!items.empty()) notes += fmt::format("\n### {}\n\n{}", heading, items);
  };
  add_section("Landed, and since reverted on the source branch", reverted);
  add_section("Not landed yet", outstanding);
  add_section("On an older branch, and missing here", missing);
  return notes;
}

}  // namespace policy
