// The inputs of the gate of one open pull request.
#pragma once

#include "policy/model/ci.h"
#include "policy/model/commands.h"
#include "policy/model/gate_state.h"
#include "policy/model/identity.h"
#include "policy/model/source_facts.h"
#include "policy/settings/settings.h"
#include "policy/text/conflict_markers.h"

namespace policy {

struct SourceReview {
  std::string author;
  /// Of the source's last head.
  std::vector<std::string> approvers;
};

struct ApprovalFacts {
  std::vector<github::Review> reviews;
  /// The reviewers, of the pull request or of its source, who have write permission.
  std::vector<std::string> writers;
  /// The members of each team that the settings or CODEOWNERS name.
  std::map<std::string, std::vector<std::string>> teams;
  /// Empty unless the settings or the branch rules require code owners.
  std::vector<std::vector<std::string>> owner_groups;
  /// The patch id of the head, and of each earlier head that was approved.
  std::map<git::CommitId, std::string> patches;
  /// Earlier reviews are of another patch; see `get_review_cutoff`.
  Time review_cutoff;
  std::string source_author;
  /// Loaded only if `can_carry_over_approvals`.
  std::string source_patch;
  /// The approvers of the source's last head. Loaded with `source_patch`, or if `source_author` has reviewed.
  std::vector<std::string> source_approvers;
  /// The bare commit, or the members of a round, whose author is among the reviewers.
  std::vector<SourceReview> other_sources;
};

/// A conflict that is unresolved at the head.
struct OpenConflict {
  git::Conflict conflict;
  /// Empty for a conflict that markers cannot show.
  std::vector<LineSpan> markers;
  std::optional<git::TreeEdit> proposal;
  /// The pick wrote markers, and the file exceeds `git::max_blob_size`.
  bool is_unscannable = false;
};

/// The conflicts of an own backport.
struct ConflictFacts {
  std::vector<OpenConflict> open;
  /// The commits before the head that add conflict markers. Loaded only if no open conflict has markers.
  std::vector<git::CommitId> marked_commits;
  std::vector<AutoResolution> auto_resolutions;
  /// Unified diffs.
  std::string hunks;
  std::string proposal;
  std::vector<Prerequisite> prerequisites;
  /// The source, picked again onto the target's tip. Loaded only if the branch conflicts and can be rebuilt.
  std::optional<PickResult> fresh;
  /// Loaded only if no open conflict has markers.
  PickDifference difference;
};

/// A check belongs to a commit, so of the pull requests that share a head, the least by this order writes it. A user
/// without write permission comes last, and so cannot block another's gate.
struct SharedHeadPriority {
  bool is_external_user = false;
  bool is_ready = false;
  PullNumber pull = 0;
  auto operator<=>(const SharedHeadPriority&) const = default;
};

struct GateFacts {
  // Loaded by GateQuery.
  Thread thread;
  Identity self;
  TargetSettings rules;
  std::string settings_error;
  github::BranchRules branch_rules;
  std::string clone_url;
  Time now;
  /// An own backport or a round. The service pushes to and merges no other pull request.
  bool is_own = false;
  /// False for a manual backport that was opened against another branch.
  bool is_into_target = true;
  bool can_sign = false;
  std::vector<github::Push> pushes;
  /// The target's tip, and its merge base with the head.
  git::CommitId tip;
  git::CommitId base;
  /// The status of merging the head into `tip`.
  git::PickStatus merge = git::PickStatus::clean;
  /// The commit that the service picked onto, if a force push has removed it from the target. A merge would restore it.
  git::CommitId unreachable_base;
  ConflictFacts conflicts;
  std::optional<ManualBackport> manual_backport;
  /// What `/cherry-pick resolved` can accept: oversized files, and the markers of a pull request with no single source.
  MarkerScan user_markers;
  ApprovalFacts approvals;
  CiFacts ci;
  /// See `compute_ci_digest`.
  std::string ci_digest;
  /// The checks that fail on `tip`. Loaded only if a check has failed on the head.
  std::vector<std::string> target_failed_checks;
  /// When an external pull request was last marked ready for review.
  Time ready_at;
  /// The other open pull requests with the same head.
  std::vector<SharedHeadPriority> shared_head_pulls;
  /// Loaded only if the head is shared.
  bool is_external_user = false;
  std::optional<github::Check> check;
  /// From the check on this head or on an earlier one.
  std::optional<GateState> gate_state;

  // Derived from the sources that the pull request delivers.
  /// Each is a reason why the pull request must not be merged.
  std::vector<std::string> blockers;
  bool is_source_withdrawn = false;
  /// The commands for this target, from its own thread and from those of its sources. Oldest first.
  std::vector<AcceptedCommand> commands;
  /// A source's thread with an undecided command, which may be a hold; 0 if there is none.
  PullNumber unanswered_thread = 0;

  // Derived from the effects that GitHub rejected during this reconcile.
  bool is_rerun_rejected = false;
  bool is_draft_rejected = false;
  std::string merge_rejection;
  /// The methods that the repository allows; empty if that is unknown. Also loaded if an earlier commit has markers.
  std::vector<std::string> merge_methods;
};

/// How the service replaces the head of its own branch. A branch with a user's commits is only appended to.
enum class RebuildMode {
  /// A new commit with the same tree, which starts CI.
  same_tree,
  /// The same patch on the target's tip.
  on_tip,
  /// `ConflictFacts::fresh`.
  fresh_pick,
  /// With the proposals applied.
  accepted,
  /// One commit with the same tree. It is the only mode that replaces a user's commits, and needs a command.
  squashed,
};

}  // namespace policy
