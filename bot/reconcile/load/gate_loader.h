// Loads the facts of a pull request's gate, and builds the new head of an own backport.
#pragma once

#include "bot/reconcile/load/read_cache.h"

namespace bot {

void prefetch_gate(ReadCache& cache, PullNumber pull, const BranchName& target, git::CommitId head);

/// `pull` must be open, and its base must exist.
policy::GateFacts load_gate(ReadCache& cache, PullNumber pull);

git::BranchUpdate build_new_head(ReadCache& cache, const policy::RebuildQuery& query);

}  // namespace bot
