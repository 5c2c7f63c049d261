// Resolves the queries about a branch's history.
#pragma once

#include "bot/reconcile/load/read_cache.h"

namespace bot {

policy::BranchMove resolve(ReadCache& cache, const policy::BranchMoveQuery& query);
git::PickStatus resolve(ReadCache& cache, const policy::MergeStatusQuery& query);
std::optional<BranchName> resolve(ReadCache& cache, const policy::FormerNameQuery& query);
std::optional<policy::BranchPoint> resolve(ReadCache& cache, const policy::BranchPointQuery& query);
std::vector<git::CommitId> resolve(ReadCache& cache, const policy::CommitOrderQuery& query);

}  // namespace bot
