#include <utility>

#include "bot/web/views.h"
#include "policy/report/report_text.h"
#include "policy/text/strings.h"

namespace bot {
namespace {

using policy::Lane;
using policy::ReportLine;

std::string get_diff_line_type(std::string_view line) {
  for (const char* marker : {"<<<<<<<", "=======", ">>>>>>>", "|||||||"})
    if (line.starts_with(marker) || (!line.empty() && line.substr(1).starts_with(marker))) return "marker";
  for (const char* header : {"@@", "diff ", "--- ", "+++ "})
    if (line.starts_with(header)) return "header";
  return line.starts_with('+') ? "added" : line.starts_with('-') ? "removed" : "same";
}

/// Consecutive lines of one type are grouped.
View build_diff_view(const std::string& name, const std::string& diff) {
  constexpr size_t max_lines = 200;
  constexpr size_t max_bytes = 16'000;
  const auto truncated = policy::truncate_bytes(diff, max_bytes);
  const auto lines = policy::split_lines(truncated);
  Views runs;
  std::string last_kind;
  for (const std::string_view line : std::span(lines).first(std::min(lines.size(), max_lines))) {
    const std::string kind = get_diff_line_type(line);
    if (std::exchange(last_kind, kind) != kind) runs.push_back({{"kind", kind}, {"text", ""}});
    std::get<std::string>(runs.back()["text"]).append(line) += '\n';
  }
  return {{"name", name},
          {"runs", std::move(runs)},
          {"is_cut", lines.size() > max_lines || policy::to_valid_utf8(diff).size() > max_bytes}};
}

/// Matches rows against the search text.
class RowFilter {
 public:
  explicit RowFilter(const std::string& search) : search_(policy::to_lower(policy::trim(search))) {}

  bool passes(const policy::BackportRecord& record, const std::vector<std::string>& names) const {
    if (search_.empty()) return true;
    const auto text = fmt::format("#{} {} {} {} #{} {}", record.source.to_string(), record.title, record.author,
                                  record.requester, record.pull, fmt::join(names, " "));
    return policy::to_lower(text).contains(search_);
  }

 private:
  std::string search_;
};

class BranchPage {
 public:
  BranchPage(const policy::RepositoryRecord& repository, const HttpRequest& request, Time now)
      : repository_(repository), request_(request), now_(now), shown_(request.parameter("show")) {}

  /// Adds the lane's tile and, unless another lane is selected, its rows: one page if it is selected, else the first
  /// few.
  template <class Item>
  void add_lane(const std::string& name, const LaneLabels& words, const std::vector<const Item*>& items, size_t few) {
    const bool is_chosen = shown_ == name;
    if (items.empty() && !is_chosen) return;
    const auto link = [&](const std::string& show) {
      return github::percent_encode(request_.path, "/") + to_query({{"q", request_.parameter("q")}, {"show", show}});
    };
    View lane{{"lane", name},
              {"heading", words.heading},
              {"brief", words.short_label},
              {"count", std::to_string(items.size())},
              {"is_chosen", is_chosen},
              {"link", link(is_chosen ? "" : name)}};
    tiles_.push_back(lane);
    if (!shown_.empty() && !is_chosen) return;

    constexpr size_t page_size = 100;
    const size_t first = is_chosen ? (get_page_number(request_) - 1) * page_size : 0;
    const size_t end = std::min(items.size(), first + (is_chosen ? page_size : few));
    Views rows;
    for (size_t i = first; i < end; ++i) rows.push_back(build_row_view(*items[i]));
    lane["is_alone"] = rows.size() == 1;
    lane["rows"] = std::move(rows);
    lane["has_more"] = !is_chosen && end < items.size();
    if (is_chosen) add_pager(lane, request_, end < items.size());
    lanes_.push_back(std::move(lane));
  }

  View finish() && { return {{"tiles", std::move(tiles_)}, {"lanes", std::move(lanes_)}, {"show", shown_}}; }

 private:
  View build_row_view(const ReportLine& line) const {
    const policy::BackportRecord& record = line.record;
    View row = build_change_view(repository_, record);
    row["pull"] = record.pull == 0 ? "" : fmt::format("#{}", record.pull);
    row["pull_link"] = get_pull_url(repository_, record.pull);
    row["reason"] = policy::add_partial_notice(
        record, record.reason.empty() && line.lane() == Lane::dropped ? to_string(record.state) : record.reason);
    row["is_reverted"] = record.is_source_reverted;
    row["age"] = policy::format_duration(now_ - record.since) + (line.lane() >= Lane::landed ? " ago" : "");
    row["since"] = github::format_time(record.since);
    Views participants;
    for (const std::string& name : line.waiting_on()) participants.push_back({{"name", name}});
    row["people"] = std::move(participants);
    Views diffs;
    if (line.gate_result && !line.gate_result->hunks.empty())
      diffs.push_back(build_diff_view("Conflict", line.gate_result->hunks));
    if (line.gate_result && !line.gate_result->proposal.empty())
      diffs.push_back(build_diff_view("Proposal", line.gate_result->proposal));
    row["diffs"] = std::move(diffs);
    return row;
  }

  View build_row_view(const policy::MissingBackport& missing_backport) const {
    View row = build_change_view(repository_, missing_backport.record);
    row["reason"] = fmt::format("Landed on {}.", fmt::join(missing_backport.landed_on, ", "));
    return row;
  }

  const policy::RepositoryRecord& repository_;
  const HttpRequest& request_;
  Time now_;
  std::string shown_;
  Views tiles_;
  Views lanes_;
};

}  // namespace

View build_branch_view(const policy::RepositoryRecord& repository, const policy::BranchReport& report,
                       const HttpRequest& request, Time now) {
  const RowFilter filter(request.parameter("q"));
  std::map<Lane, std::vector<const ReportLine*>> lanes;
  std::vector<const ReportLine*> reverted;
  for (const ReportLine& line : report.lines) {
    if (!filter.passes(line.record, line.waiting_on())) continue;
    lanes[line.lane()].push_back(&line);
    if (line.record.is_source_reverted) reverted.push_back(&line);
  }
  std::vector<const policy::MissingBackport*> missing_backports;
  for (const policy::MissingBackport& missing_backport : report.missing_backports)
    if (filter.passes(missing_backport.record, missing_backport.landed_on))
      missing_backports.push_back(&missing_backport);

  constexpr size_t open_preview_count = 20;
  constexpr size_t ended_preview_count = 8;
  BranchPage page(repository, request, now);
  for (size_t index = 0; index < policy::lane_names.size(); ++index) {
    const auto lane = static_cast<Lane>(index);
    const bool has_ended = lane >= Lane::landed;
    if (lane == Lane::landed) {
      page.add_lane("missing", {"On an older branch, missing here", "missing"}, missing_backports, open_preview_count);
      page.add_lane("reverted", {"Landed, then reverted on the source branch", "reverted"}, reverted,
                    open_preview_count);
    }
    // Outstanding rows sort by longest wait, and ended rows by latest source merge.
    if (has_ended)
      std::ranges::reverse(lanes[lane]);
    else
      std::ranges::sort(lanes[lane], {}, [](const ReportLine* line) { return std::pair(line->record.since, line); });
    page.add_lane(std::string(to_string(lane)), get_lane_labels(lane), lanes[lane],
                  has_ended ? ended_preview_count : open_preview_count);
  }

  constexpr int days_charted = 30;
  const std::int64_t outstanding = report.outstanding();
  View view = std::move(page).finish();
  view["page_title"] = report.target + " · " + repository.full_name;
  view["crumbs"] = build_breadcrumbs(repository, report.target);
  view["target"] = report.target;
  view["summary"] = outstanding == 0   ? "Nothing that was asked for is outstanding."
                    : outstanding == 1 ? "1 change has yet to land."
                                       : fmt::format("{} changes have yet to land.", outstanding);
  view["charts"] = build_chart_views(policy::compute_trend(report.lines, now, days_charted));
  view["api_link"] = "/api/backports" + to_query({{"repo", repository.full_name}, {"target", report.target}});
  return view;
}

}  // namespace bot
