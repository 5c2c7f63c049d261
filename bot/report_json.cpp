#include "bot/report_json.h"

#include <nlohmann/json.hpp>

#include "policy/text/strings.h"

namespace bot {
namespace {

using ReportJson = nlohmann::ordered_json;

std::string dump_report_json(const ReportJson& value) {
  return value.dump(-1, ' ', false, ReportJson::error_handler_t::replace);
}

ReportJson format_optional_time(github::Time time) {
  return time == github::Time{} ? ReportJson() : ReportJson(github::format_time(time));
}

void fill_change(ReportJson& object, const policy::BackportRecord& record, const std::string& target,
                 std::string_view state, std::int64_t pull) {
  const auto number = record.source.get_pull_number();
  object["source"] = number != 0 ? ReportJson(number) : ReportJson(record.source.to_string());
  object["target"] = target;
  object["state"] = state;
  object["pull"] = pull == 0 ? ReportJson() : ReportJson(pull);
  object["title"] = record.title;
  object["author"] = record.author;
  object["commit"] = record.commit ? ReportJson(record.commit.hex()) : ReportJson();
  object["source_merged_at"] = format_optional_time(record.source_merged_at);
}

/// Reuses one JSON object, so that memory does not grow with the number of items.
template <class Item>
std::string format_json_array(std::span<const Item> items, const auto& fill) {
  constexpr size_t estimated_object_size = 640;
  std::string text = "[";
  text.reserve(items.size() * estimated_object_size);
  ReportJson object;
  for (const Item& item : items) {
    fill(object, item);
    text.append(text.size() == 1 ? "\n" : ",\n").append(dump_report_json(object));
  }
  text += items.empty() ? "]" : "\n]";
  return text;
}

}  // namespace

std::string format_lines_json(std::span<const policy::ReportLine> lines) {
  return format_json_array(lines, [](ReportJson& object, const policy::ReportLine& line) {
    const policy::BackportRecord& record = line.record;
    fill_change(object, record, record.target, to_string(record.state), record.pull);
    object["requester"] = record.requester;
    object["obstacle"] = line.gate_result ? to_string(line.gate_result->obstacle) : "none";
    object["reason"] = record.reason;
    object["waiting_on"] = line.waiting_on();
    object["reverted_since"] = record.is_source_reverted;
    object["partial"] = !record.omitted_paths.empty();
    object["omitted_paths"] = record.omitted_paths;
    object["asked_at"] = format_optional_time(record.requested_at);
    object["landed_at"] = format_optional_time(record.landed_at);
    object["since"] = format_optional_time(record.since);
  });
}

std::string format_missing_backports_json(const std::string& target,
                                          std::span<const policy::MissingBackport> missing_backports) {
  return format_json_array(missing_backports, [&](ReportJson& object, const policy::MissingBackport& missing_backport) {
    fill_change(object, missing_backport.record, target, "missing", 0);
    object["landed_on"] = missing_backport.landed_on;
  });
}

std::string format_report_json(const std::string& repository, const policy::BranchReport& report) {
  std::string text = format_lines_json(report.lines);
  text.insert(0, fmt::format("{{\"repository\":{},\"target\":{},\"outstanding\":{},\n\"backports\":",
                             dump_report_json(repository), dump_report_json(report.target), report.outstanding()));
  text += fmt::format(",\n\"missing\":{}}}\n", format_missing_backports_json(report.target, report.missing_backports));
  return text;
}

}  // namespace bot
