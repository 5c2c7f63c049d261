// Loads what an own backport or a round delivers, according to its commits.
#pragma once

#include "bot/reconcile/load/read_cache.h"

namespace bot {

/// Returns the change that a backport of `source` picks: that of `intermediate_backport` if it is a merged backport of
/// `source`, else the source's own.
policy::MergedChange load_delivered_change(ReadCache& cache, const policy::Source& source,
                                           PullNumber intermediate_backport);
/// The same for a request that is in a round, or is queued for one.
policy::MergedChange load_delivered_change(ReadCache& cache, const policy::BackportRecord& record);

/// Returns the commits of `round`, parents first.
std::vector<git::Commit> list_round_commits(ReadCache& cache, const github::PullRequest& round);
/// Whether one of `commits` is a pick from `change`. A commit that was empty on the target has no pick.
bool contains_part(const std::vector<git::Commit>& commits, const policy::MergedChange& change);
/// See policy::UnlistedMembersQuery.
std::vector<SourceId> load_unlisted_members(ReadCache& cache, const github::PullRequest& round);

/// Returns the commit that the service picked `changes` onto, if a force push has removed it from the target and the
/// head of `pull` still contains it. Otherwise returns zero. The head and the target must be in the mirror.
git::CommitId find_unreachable_base(ReadCache& cache, const github::PullRequest& pull,
                                    const std::vector<policy::MergedChange>& changes);
git::CommitId find_unreachable_round_base(ReadCache& cache, const github::PullRequest& round);

}  // namespace bot
