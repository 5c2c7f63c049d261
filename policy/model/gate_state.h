// What the gate has done on a pull request. It is stored in the check's `external_id`, so it survives the loss of the
// data directory.
#pragma once

#include <map>

#include "policy/model/ids.h"

namespace policy {

struct GateState {
  /// The values that a push by the service changes, and passes on to the new head.
  struct Progress {
    /// Of the last command that was executed.
    std::int64_t last_command_sequence = 0;
    std::int64_t target_move_restart_count = 0;
    /// New heads that were pushed only to start CI.
    std::int64_t retrigger_count = 0;
    /// A user has declared the conflicts without markers resolved.
    bool is_marked_resolved = false;
    /// A `/release allow` covers this patch, until the target is neither frozen nor ended.
    bool is_allowed = false;
    bool operator==(const Progress&) const = default;
  };
  Progress progress;
  /// Replaces `progress` once the service's next push has landed, so that a failed push changes nothing.
  std::optional<Progress> progress_after_push;
  /// The service converted the pull request to a draft, so it may mark it ready.
  bool is_service_draft = false;
  /// The target had ended when the pull request was first evaluated.
  bool is_opened_after_end = false;

  // The remaining fields apply to one head. Times are whole seconds.
  Time first_seen_at;
  /// When the pull request was first seen ready after being a draft; `Time::max()` while it is a draft.
  Time draft_until;
  bool has_cancelled_runs = false;

  /// A user has accepted `GateFacts::user_markers`.
  bool are_markers_accepted = false;
  /// Since when the list of runs has disagreed with the list of jobs.
  Time run_list_stale_since;
  /// Re-runs that do not count against `ci.retries`: of all runs, and by a run's id modulo 1000. The key 1000 is for
  /// external checks.
  std::int64_t exempt_rerun_count = 0;
  std::map<std::int64_t, std::int64_t> exempt_reruns_by_run;
  /// The last review after which the `ci.after_review` checks were re-run.
  std::int64_t last_review_id = 0;
  /// The short id, as a number, of the target's tip at the last re-run for a target move.
  std::int64_t rerun_target_prefix = 0;
  /// Restarts of external checks: their number, the time of the last, and the newest failures that it covered.
  std::int64_t external_restart_count = 0;
  Time external_restart_time;
  std::int64_t last_restarted_check_id = 0;
  std::int64_t last_restarted_status_id = 0;
  /// The merge attempt at which the pull request was added to the merge queue.
  std::int64_t merge_queue_attempt = 0;

  static GateState parse(std::string_view external_id);
  std::string to_string() const;
  /// Moves the changes to `progress` since `before` to `progress_after_push`.
  void defer_until_push(const GateState& before);
  /// A user's push resets the restart counts.
  GateState get_next_head_state(bool is_pushed_by_service) const;
  bool operator==(const GateState&) const = default;
};

}  // namespace policy
