// Loads facts about the backports that users opened.
#pragma once

#include "bot/reconcile/load/read_cache.h"

namespace bot {

/// Returns nullopt unless the text or the trailers of `pull` refer to one source.
std::optional<policy::ManualBackport> load_manual_backport(ReadCache& cache, const github::PullRequest& pull);

/// Returns the tips of the source branches and targets, other than the head branch of `pull`.
std::vector<git::CommitId> list_long_lived_tips(ReadCache& cache, const github::PullRequest& pull);

void prefetch_manual_backport_search(ReadCache& cache, const BranchName& target);
/// Does not wait for the candidates' gates. See policy::ManualBackportSearchQuery.
std::vector<policy::ManualBackportCandidate> search_manual_backports(ReadCache& cache, const policy::Source& source,
                                                                     const BranchName& target,
                                                                     std::vector<PullNumber> listed_pulls);

}  // namespace bot
