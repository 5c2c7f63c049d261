// The planner of a BranchItem: what a branch's move means for backports, previews, reverts and its round.
#pragma once

#include "policy/model/snapshot.h"

namespace policy {

struct BranchFacts {
  BranchName branch;
  /// Unset if the branch has never been reconciled.
  std::optional<git::CommitId> stored_tip;
  /// The tip before the push that enqueued the item; zero if that is unknown.
  git::CommitId delivered_tip;
  /// How long to defer the round, because source items are due. Each push to a round restarts its CI.
  std::optional<Duration> round_delay;
};

/// `due_count` and `leased_count` are of the repository's source items. `is_last_in_queue` is about the branch item.
std::optional<Duration> get_round_delay(std::int64_t due_count, std::int64_t leased_count, bool is_last_in_queue);

Plan plan_branch(const Snapshot<BranchFacts>& snapshot);

}  // namespace policy
