// Loads the pull requests that deliver a source to a target, each with its status.
#pragma once

#include "bot/reconcile/load/read_cache.h"

namespace bot {

/// For a merged `pull`, examines the target's history for a revert or a force push.
policy::BackportPullRequest load_backport_pull(ReadCache& cache, const github::PullRequest& pull,
                                               policy::BackportPullRequest::Kind kind, const policy::Source& source,
                                               const BranchName& target);

void prefetch_target(ReadCache& cache, const SourceId& source, const BranchName& target);
policy::TargetFacts load_target(ReadCache& cache, const policy::Source& source, const BranchName& target);
policy::DuplicateRequest load_duplicate_request(ReadCache& cache, const policy::Source& source,
                                                const BranchName& target);

/// Returns the rounds of `target`, newest first.
std::vector<github::PullRequest> list_rounds(ReadCache& cache, const BranchName& target, bool is_open_only = false);
std::vector<policy::BackportPullRequest> load_member_rounds(ReadCache& cache, const policy::Source& source,
                                                            const BranchName& target,
                                                            const std::vector<PullNumber>& merged_backports);

}  // namespace bot
