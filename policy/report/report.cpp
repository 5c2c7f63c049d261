#include "policy/report/report.h"

#include <algorithm>
#include <map>
#include <set>

namespace policy {
namespace {

constexpr std::string_view version_digits = "0123456789";

Lane get_obstacle_lane(Obstacle obstacle) {
  switch (obstacle) {
    case Obstacle::conflict:
      return Lane::conflict;
    case Obstacle::blocked:
      return Lane::blocked;
    case Obstacle::red:
      return Lane::red;
    case Obstacle::hold:
    case Obstacle::frozen:
      return Lane::existing;
    case Obstacle::approval:
      return Lane::approval;
    default:
      return Lane::ci;
  }
}

/// Consumes a run of digits, or one other character. A longer number sorts later.
std::pair<size_t, std::string_view> consume_version_part(std::string_view& text) {
  const size_t digits = std::min(text.find_first_not_of(version_digits), text.size());
  std::string_view part = text.substr(0, std::max<size_t>(digits, 1));
  text.remove_prefix(part.size());
  while (part.size() > 1 && part.front() == '0') part.remove_prefix(1);
  return {digits == 0 ? 0 : part.size(), part};
}

std::optional<Duration> get_median_duration(std::vector<Duration> times) {
  if (times.empty()) return std::nullopt;
  const auto middle = times.begin() + std::ssize(times) / 2;
  std::ranges::nth_element(times, middle);
  return *middle;
}

}  // namespace

Lane ReportLine::lane() const {
  switch (record.state) {
    case BackportState::waiting:
      return Lane::waiting;
    case BackportState::open:
      return get_obstacle_lane(gate_result ? gate_result->obstacle : Obstacle::ci);
    case BackportState::conflict:
      return Lane::conflict;
    case BackportState::ready:
      return Lane::ready;
    case BackportState::failed:
      return Lane::blocked;
    case BackportState::reverted:
      return gate_result ? Lane::blocked : Lane::dropped;
    default:
      return has_landed(record.state) ? Lane::landed : Lane::dropped;
  }
}

std::vector<std::string> ReportLine::waiting_on() const {
  if (gate_result) return gate_result->waiting_on;
  const std::string& user = record.state == BackportState::failed ? record.requester : record.author;
  const bool needs_user_action = (record.state == BackportState::waiting && !record.commit) ||
                                 record.state == BackportState::conflict || record.state == BackportState::failed;
  if (!needs_user_action || user.empty()) return {};
  return {user};
}

ReportLine to_report_line(BackportRecord record, std::shared_ptr<const GateResult> gate_result) {
  const bool uses_gate_result = record.state == BackportState::open || record.state == BackportState::conflict ||
                                record.state == BackportState::ready || record.state == BackportState::reverted;
  if (!gate_result || !uses_gate_result) return {std::move(record), nullptr};
  if (record.state != BackportState::reverted) record.state = gate_result->state;
  if (!gate_result->reason.empty()) record.reason = gate_result->reason;
  record.since = gate_result->since;
  return {std::move(record), std::move(gate_result)};
}

std::int64_t BranchReport::outstanding() const {
  return std::ranges::count_if(lines, [](const ReportLine& line) { return is_outstanding(line.record.state); });
}

bool is_merged_before(const BackportRecord& one, const BackportRecord& other) {
  const auto get_sort_key = [](const BackportRecord& record) {
    return std::tuple<Time, const SourceId&, const BranchName&>(
        record.source_merged_at == Time{} ? Time::max() : record.source_merged_at, record.source, record.target);
  };
  return get_sort_key(one) < get_sort_key(other);
}

bool is_version_before(std::string_view one, std::string_view other) {
  while (!one.empty() && !other.empty())
    if (const auto order = consume_version_part(one) <=> consume_version_part(other); std::is_neq(order))
      return std::is_lt(order);
  return one.empty() && !other.empty();
}

bool is_older_release(std::string_view one, std::string_view other) {
  const size_t series = one.find_first_of(version_digits);
  return series != std::string_view::npos && series == other.find_first_of(version_digits) &&
         one.substr(0, series) == other.substr(0, series) && is_version_before(one, other);
}

std::vector<MissingBackport> find_missing_backports(const std::string& target, std::span<const ReportLine> lines,
                                                    std::vector<BackportRecord> other_records,
                                                    const std::optional<BranchPoint>& fork) {
  std::set<SourceId> covered;
  for (const ReportLine& line : lines)
    if (has_landed(line.record.state) || is_outstanding(line.record.state) ||
        line.record.state == BackportState::reverted)
      covered.insert(line.record.source);
  const auto is_inherited = [&](const BackportRecord& record) {
    if (record.source_branch == target) return true;
    // A change that was merged directly into an older release branch is not on the default branch.
    if (!fork || !fork->commit || is_older_release(record.source_branch, target)) return false;
    return record.commit == fork->commit || record.source_merged_at < fork->committed_at;
  };
  std::erase_if(other_records, [&](const BackportRecord& record) {
    return !has_landed(record.state) || record.is_source_reverted || covered.contains(record.source) ||
           !is_older_release(record.target, target) || is_inherited(record);
  });

  std::ranges::sort(other_records, is_version_before, &BackportRecord::target);
  std::map<SourceId, MissingBackport> by_source;
  for (BackportRecord& record : other_records) {
    MissingBackport& missing_backport = by_source[record.source];
    missing_backport.landed_on.push_back(record.target);
    missing_backport.record = std::move(record);
  }
  std::vector<MissingBackport> missing_backports;
  missing_backports.reserve(by_source.size());
  for (auto& [source, missing_backport] : by_source) missing_backports.push_back(std::move(missing_backport));
  std::ranges::sort(missing_backports, is_merged_before, &MissingBackport::record);
  return missing_backports;
}

Trend compute_trend(std::span<const ReportLine> lines, Time now, int days) {
  const auto first_day = std::chrono::floor<std::chrono::days>(now) - std::chrono::days{days - 1};
  const auto get_day = [&](Time time) {
    return std::min<std::int64_t>((std::chrono::floor<std::chrono::days>(time) - first_day).count(), days - 1);
  };
  Trend trend{.days = std::vector<TrendDay>(days)};
  std::vector<std::vector<Duration>> times_by_day(days);
  std::vector<Duration> times;
  for (const ReportLine& line : lines) {
    const BackportRecord& record = line.record;
    const Time ended = record.landed_at == Time{} ? record.since : record.landed_at;
    const auto end = is_outstanding(record.state) ? days : get_day(ended);
    for (auto day = std::max<std::int64_t>(get_day(record.requested_at), 0); day < end; ++day)
      ++trend.days[day].backlog;
    if (record.state != BackportState::merged || end < 0) continue;
    times.push_back(std::max(ended - std::max(record.requested_at, record.source_merged_at), Duration{}));
    times_by_day[end].push_back(times.back());
  }
  for (int day = 0; day < days; ++day) {
    trend.days[day].day = first_day + std::chrono::days{day};
    trend.days[day].time_to_land = get_median_duration(std::move(times_by_day[day]));
  }
  trend.time_to_land = get_median_duration(std::move(times));
  return trend;
}

}  // namespace policy
