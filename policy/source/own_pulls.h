// Decisions about the service's own branches and pull requests.
#pragma once

#include "policy/model/effects.h"
#include "policy/model/identity.h"
#include "policy/model/source_facts.h"
#include "policy/model/store_updates.h"
#include "policy/settings/settings.h"

namespace policy {

/// Whether `pushes` show that only the service pushed to a branch, from its creation up to `tip`.
bool is_service_only_branch(const std::vector<github::Push>& pushes, git::CommitId tip, const Identity& self);

/// Returns the branch's head before the first push by a user, or zero if the service did not create the branch.
git::CommitId find_last_service_head(const std::vector<github::Push>& pushes, const Identity& self);

/// Returns the first second from `earliest` that is assigned to `target`, among the targets with the same tip. Their
/// picks would otherwise be the same commit, and share one CI result.
std::chrono::sys_seconds get_commit_time(const Settings& settings, const git::Branches& branches,
                                         const BranchName& target, std::chrono::sys_seconds earliest);

enum class CloseReason { superseded, empty };

/// Closes `pull`, and records `reason` in its hidden marker, which distinguishes this from a user's rejection.
EditPull plan_pull_close(const github::PullRequest& pull, CloseReason reason, const std::string& message);

/// Whether the service opened `pull` as a draft, and it still is one.
bool is_conflict_draft(const github::PullRequest& pull);

/// Returns `pull` with the status that its own fields imply for `target`. History may change `merged` afterwards.
BackportPullRequest to_backport_pull(const github::PullRequest& pull, BackportPullRequest::Kind kind,
                                     const Settings& settings, const BranchName& target);

/// Returns the gate record of a pull request that the service has just opened, so that its CI events find it.
PutGateRecord create_initial_gate_record(const github::PullRequest& pull, const Identity& self, Time now);

}  // namespace policy
