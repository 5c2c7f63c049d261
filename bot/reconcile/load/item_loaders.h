// Loads the facts of each type of work item, and starts the reads that its planner is likely to request.
#pragma once

#include "bot/reconcile/load/read_cache.h"
#include "policy/branch/branch_planner.h"
#include "policy/gate/gate_planner.h"
#include "policy/source/source_planner.h"
#include "policy/sync/app_sync_planner.h"
#include "policy/sync/sync_planner.h"

namespace bot {

/// `merge_commit` is from the webhook that enqueued the item, or zero.
policy::SourceFacts load_source_facts(ReadCache& cache, const SourceId& id, git::CommitId merge_commit);

policy::GateItemFacts load_gate_item_facts(ReadCache& cache, const policy::GateItem& item);

/// `due` is the item's due time.
policy::BranchFacts load_branch_facts(ReadCache& cache, const BranchName& branch, git::CommitId delivered_tip,
                                      Time due);

/// `min_history_start` is used as `requested_start` if the store's history starts later.
policy::SyncFacts load_sync_facts(ReadCache& cache, std::optional<Time> requested_start,
                                  std::optional<Time> min_history_start);

/// `selected_names` are those of `--repo`. A token has no other repositories.
policy::AppSyncFacts load_app_sync_facts(ReadCache& cache, std::vector<policy::RepositoryRecord> stored_repositories,
                                         const std::vector<std::string>& selected_names);

}  // namespace bot
