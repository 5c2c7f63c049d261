// The report of a branch: its outstanding requests, and the users that each waits for.
#pragma once

#include <memory>
#include <optional>
#include <span>

#include "policy/model/records.h"

namespace policy {

/// Records sorted by what has to happen next, the most urgent first.
enum class Lane { conflict, red, blocked, approval, existing, ci, ready, waiting, landed, dropped };
inline constexpr std::array<std::string_view, 10> lane_names{"conflict", "red",   "blocked", "approval", "held",
                                                             "ci",       "ready", "waiting", "landed",   "dropped"};
constexpr std::string_view to_string(Lane lane) { return lane_names.at(static_cast<size_t>(lane)); }

constexpr bool has_landed(BackportState state) {
  return state == BackportState::merged || state == BackportState::already;
}

/// A record, joined with the gate result of its pull request.
struct ReportLine {
  BackportRecord record;
  /// Null unless the pull request is open and its gate was evaluated. The members of a round share one.
  std::shared_ptr<const GateResult> gate_result;

  Lane lane() const;
  /// Logins and teams, without the `@`.
  std::vector<std::string> waiting_on() const;
};

ReportLine to_report_line(BackportRecord record, std::shared_ptr<const GateResult> gate_result);

/// A change that an older release branch contains, and that has neither landed nor been requested on this one.
struct MissingBackport {
  /// Its record on the newest of those branches.
  BackportRecord record;
  /// Oldest first.
  std::vector<std::string> landed_on;
};

struct BranchReport {
  std::string target;
  /// Both in the order in which the sources were merged.
  std::vector<ReportLine> lines;
  std::vector<MissingBackport> missing_backports;

  std::int64_t outstanding() const;
};

/// Orders by merge time, with unmerged sources last.
bool is_merged_before(const BackportRecord& one, const BackportRecord& other);

/// Compares runs of digits as numbers, so that 3.9 comes before 3.10.
bool is_version_before(std::string_view one, std::string_view other);
/// Whether both are versions in one series, which the text before the first digit names, and `one` is the earlier.
bool is_older_release(std::string_view one, std::string_view other);

/// `other_records` are those of other branches. Without a branch point, no change counts as inherited.
std::vector<MissingBackport> find_missing_backports(const std::string& target, std::span<const ReportLine> lines,
                                                    std::vector<BackportRecord> other_records,
                                                    const std::optional<BranchPoint>& fork);

struct TrendDay {
  std::chrono::sys_days day;
  /// Outstanding at the day's end, or now.
  int backlog = 0;
  /// The median for that day's backports, measured from when each source was both requested and merged.
  std::optional<Duration> time_to_land;
};

struct Trend {
  /// Today is last.
  std::vector<TrendDay> days;
  std::optional<Duration> time_to_land;
};

Trend compute_trend(std::span<const ReportLine> lines, Time now, int days);

}  // namespace policy
