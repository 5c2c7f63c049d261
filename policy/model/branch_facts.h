// Facts about a branch's history and its round.
#pragma once

#include "policy/model/gate_facts.h"

namespace policy {

/// The commits that a branch gained or lost between two tips.
struct BranchMove {
  /// What the new commits revert.
  std::vector<PullNumber> reverted_pulls;
  std::vector<git::CommitId> reverted_commits;
  /// A new commit reverts a revert.
  bool has_reapply = false;
  /// Set for a force push: a lower bound of the merge times of the removed commits.
  std::optional<Time> removed_since;
  /// The withdrawn sources whose merge is among the new commits.
  std::vector<SourceId> restored_sources;
  bool has_codeowners_change = false;
};

/// The branch of an open round.
struct RoundHead {
  /// Merging it into the target conflicts.
  bool has_conflict = false;
  git::CommitId unreachable_base;
  ApprovalFacts approvals;
};

/// What a round's candidates are picked onto.
enum class RoundBase {
  target,
  /// The head of the open round. A candidate that it contains is not picked again.
  round_head,
  /// The target with the open round merged.
  merged_round,
};

struct RoundPick {
  struct Member {
    SourceId source;
    /// The open round already contains it.
    bool is_present = false;
    git::PickStatus outcome = git::PickStatus::clean;
    std::vector<AutoResolution> auto_resolutions;
  };
  /// One for each candidate, in order.
  std::vector<Member> members;
  /// Contains the clean picks.
  git::CommitId head;
};

}  // namespace policy
