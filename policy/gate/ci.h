// Evaluates the check runs, statuses and workflow runs of one head. Missing results never count as success.
#pragma once

#include "policy/model/ci.h"
#include "policy/settings/settings.h"

namespace policy {

/// Without the runs, and their jobs, that tested this head for another pull request or against an earlier base.
CiFacts filter_ci_for_pull(const github::PullRequest& pull, Time retargeted_at, CiFacts all);

/// Jobs that were skipped do not pass in a run that began before `draft_until`, while the pull request was a draft.
CiSummary evaluate_ci(const CiFacts& facts, const CiSettings& rules,
                      const std::vector<github::RequiredCheck>& branch_rules, Time draft_until);

/// Returns the names among `checks` that `head_checks` lack, in order, without the service's own.
std::vector<std::string> list_unreported_checks(const std::vector<github::Check>& checks,
                                                const std::vector<github::Check>& head_checks);

bool has_job_without_run(const CiFacts& facts);

/// Whether a job has no run, or a run is pending although its jobs have completed. No further event would follow.
bool is_run_list_stale(const CiFacts& facts);

}  // namespace policy
