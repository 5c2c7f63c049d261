// Facts about a source, its picks, and the pull requests that deliver it.
#pragma once

#include "git/model/values.h"
#include "policy/model/records.h"

namespace policy {

struct Source {
  SourceId id;
  /// For a bare commit: its subject as the title, the rest of its message as the body, and number 0.
  github::PullRequest pull;
  /// The last commit of its merge; zero while it is not merged.
  git::CommitId commit;

  bool is_bare_commit() const { return pull.number == 0; }
};

/// What has happened to a source on its source branch since its merge.
struct SourceHistory {
  /// The source's base or, if that no longer exists, the source branch that contains the merge.
  BranchName branch;
  git::CommitId revert_commit;
  /// A force push removed the merge from `branch`.
  bool is_unreachable = false;

  bool is_withdrawn() const { return revert_commit || is_unreachable; }
};

/// What a merge added to its branch.
struct MergedChange {
  /// One commit for a squash, and several for a rebase. For a merge commit, the merged commits if they are linear.
  std::vector<git::Commit> commits;
  /// The branch's tip before and after the merge.
  git::Commit before;
  git::Commit last;

  git::Change get_net_change() const { return {before.tree, last.tree}; }
};

/// A conflict that the service resolved.
struct AutoResolution {
  std::string path;
  /// The merged backport whose resolution was reused; 0 for one of `conflicts.rules`.
  PullNumber reused_from = 0;
};

/// A merged change, picked onto one commit.
struct PickResult {
  git::PickStatus outcome = git::PickStatus::clean;
  git::CommitId onto;
  /// Zero if the pick is empty, or was not committed.
  git::CommitId head;
  std::vector<git::Conflict> conflicts;
  std::vector<AutoResolution> auto_resolutions;
};

/// A source, picked onto a target's tip.
struct SourcePick {
  PickResult result;
  MergedChange merged_change;
  /// For an empty pick: an outstanding source after which the pick would not be empty.
  SourceId blocking_source;
};

/// An earlier change whose absence from the target makes a pick conflict.
struct Prerequisite {
  SourceId source;
  /// On the same target; unset if it was not requested.
  std::optional<BackportState> state;
  PullNumber backport = 0;
};

struct BackportPullRequest {
  /// A `duplicate` is the own backport of the same change under its other id: by number, or by commit.
  enum class Kind { own, round, manual, duplicate };
  enum class Status {
    open,
    merged,
    closed,
    /// Closed by a stale bot, or another actor without write permission.
    abandoned,
    /// Closed by the service, because another pull request delivers the change.
    superseded,
    /// Closed by the service, because the target needs no change.
    empty,
    /// A user changed its base to another branch.
    retargeted,
    /// Merged, and then reverted on the target.
    reverted,
    /// Merged, and then removed from the target by a force push.
    unreachable,
  };

  /// As GitHub returned it.
  github::PullRequest pull;
  Kind kind = Kind::own;
  Status status = Status::open;
  /// When it stopped delivering the change, unless it is open or merged.
  Time ended_at;
  /// For `reverted`.
  git::CommitId revert_commit;
  std::optional<GateResult> gate_result;
  /// See BackportRecord::omitted_paths.
  std::vector<std::string> omitted_paths;

  bool is_active() const { return status == Status::open || status == Status::merged; }
};

/// What exists for one source and one target.
struct TargetFacts {
  /// Newest first within each kind. Rounds are a query of their own.
  std::vector<BackportPullRequest> backports;
  /// The activity of the backport branch, if it exists.
  std::vector<github::Push> pushes;
  /// An open pull request other than an own backport has the backport branch as its head.
  bool is_branch_in_use = false;
};

/// The same change under its other id.
struct DuplicateRequest {
  SourceId source;
  /// Its reconcile is running, and may be about to open a backport.
  bool is_leased = false;
  std::vector<BackportPullRequest> backports;
};

/// How a backport's head differs from the service's own pick.
struct PickDifference {
  /// A unified diff. For a conflict, it starts from the files with markers.
  std::string diff;
  /// See BackportRecord::omitted_paths.
  std::vector<std::string> omitted_paths;
};

/// The conflict markers that a pull request adds.
struct MarkerScan {
  /// The files that contain them at the head.
  std::vector<std::string> head_paths;
  /// The commits before the head that add them.
  std::vector<git::CommitId> earlier_commits;

  /// The files that a user has changed, and that are too large to be scanned.
  std::vector<std::string> oversized_paths;
};

/// A pull request that a user opened as the backport of one source.
struct ManualBackport {
  Source source;
  /// The number of its commits that belong to another long-lived branch.
  size_t unrelated_commit_count = 0;
  /// The target that its text names, if that is not its base.
  BranchName other_target;
  PickDifference difference;
  /// Its tree equals that of a clean pick.
  bool is_same_patch = false;
  MarkerScan markers;

  bool has_wrong_base() const { return unrelated_commit_count > 0 || !other_target.empty(); }
};

/// A pull request whose text or trailers refer to a source.
struct ManualBackportCandidate {
  BackportPullRequest backport;
  /// Set if it is the backport of that source alone.
  std::optional<ManualBackport> manual_backport;
  /// Its commits include a pick of the whole source.
  bool contains_pick = false;
};

}  // namespace policy
