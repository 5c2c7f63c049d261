// Plans restarts of CI. Automatic restarts are counted in the gate state, and bounded.
#pragma once

#include "policy/model/effects.h"
#include "policy/model/gate_facts.h"

namespace policy {

inline constexpr int max_target_move_restart_count = 3, max_retrigger_count = 2;
inline constexpr std::chrono::minutes ci_start_timeout{15};
inline constexpr std::chrono::days rerun_lifetime{30};

struct RestartPlan {
  /// A re-run is visible in the run's attempt number, so it may precede the write of the gate state.
  Effects reruns;
  /// These are not visible in CI's state, so the gate state is written first.
  Effects signals;
  std::optional<RebuildMode> rebuild_mode;
  /// A restart was planned, now or earlier, and has no result yet.
  bool is_in_progress = false;
  /// CI has not reported, and the retrigger limit is reached.
  bool is_exhausted = false;
  /// Only `ci.after_review` checks have failed, and they are re-run after a review.
  bool waits_for_review = false;
  std::optional<Time> requeue_at;
};

/// `retest` is the time of a `/retest` command that the gate state does not record as executed.
RestartPlan plan_ci_restart(const GateFacts& facts, const CiSummary& ci, std::optional<Time> retest,
                            GateState& gate_state);

}  // namespace policy
