// The check runs, commit statuses and workflow runs of one head.
#pragma once

#include "policy/model/ids.h"

namespace policy {

struct CiFacts {
  std::vector<github::Check> checks;
  std::vector<github::WorkflowRun> runs;
  /// The paths of the workflows that ran against an earlier base.
  std::vector<std::string> outdated;
  /// The checks that have reported on both the source and the target, but not on this head. Loaded only if CI would
  /// otherwise pass.
  std::vector<std::string> expected;
};

enum class CiStatus { missing, pending, failure, success };

/// Except for `runs`, each list has only what the settings and the branch rules take into account.
struct CiSummary {
  CiStatus status = CiStatus::missing;
  /// The latest run of each workflow and event.
  std::vector<github::WorkflowRun> runs;
  std::vector<github::WorkflowRun> failed_runs;
  std::vector<github::WorkflowRun> skipped_runs;
  std::vector<github::Check> failed;
  /// The names of unfinished checks, and the paths of unfinished workflows.
  std::vector<std::string> running;
  /// The required names that have not reported.
  std::vector<std::string> missing;
  /// A run from a fork needs a writer's approval to start.
  bool needs_permission = false;

  /// Returns null for an external check.
  const github::WorkflowRun* find_run(const github::Check& check) const {
    const auto run = std::ranges::find(runs, check.suite, &github::WorkflowRun::suite);
    return check.is_job() && run != runs.end() ? &*run : nullptr;
  }
};

inline bool has_failed(github::CheckConclusion conclusion) {
  using enum github::CheckConclusion;
  return conclusion == failure || conclusion == cancelled || conclusion == action_required;
}

}  // namespace policy
