// The verdict of `report --check`: it passes only if every request has landed, according to complete and current data.
#pragma once

#include "policy/model/notes.h"
#include "policy/model/records.h"

namespace policy {

/// The maximum age of the last sync. While the service runs, its `--sync-interval` is added.
inline constexpr std::chrono::minutes max_sync_age{15};

struct ReportCheckFacts {
  BranchName target;
  /// By GitHub's clock.
  Time now;
  std::int64_t outstanding_count = 0;
  /// The repository's work items that are due, running, throttled or failing.
  std::int64_t unfinished_item_count = 0;
  std::optional<Time> sync_cursor;
  /// See SyncWindow::history_start.
  std::optional<Time> history_start;
  std::optional<BranchPoint> branch_point;
  std::optional<Heartbeat> heartbeat;

  std::string settings_error;
};

struct ReportCheck {
  /// One line for each kind of work that remains.
  std::vector<std::string> pending_work;
  /// One line for each way in which the store is incomplete or stale, with the command that repairs it.
  std::vector<std::string> data_errors;
};

bool is_service_running(const std::optional<Heartbeat>& heartbeat, Time now);
ReportCheck evaluate_report_check(const ReportCheckFacts& facts);

}  // namespace policy
