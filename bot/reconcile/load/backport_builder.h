// Picks a merged change onto a target in the mirror, and resolves the conflicts that rules and merged backports can.
#pragma once

#include "bot/reconcile/load/read_cache.h"

namespace bot {

/// A pick whose commits are not written yet.
struct TreePickResult {
  /// Its `head` is zero.
  policy::PickResult result;
  git::TreeId tree;
  /// The pick of the net change, before any resolution. Unset if the change was picked commit by commit.
  git::Pick unresolved;
  /// One for each commit to write.
  struct Step {
    std::vector<git::Commit> originals;
    git::TreeId tree;
  };
  std::vector<Step> steps;
};

class BackportBuilder {
 public:
  /// The resolutions in `merged_backports`, which are of the same source, may be reused.
  BackportBuilder(ReadCache& cache, BranchName target, std::vector<PullNumber> merged_backports = {});

  TreePickResult pick_trees(const policy::MergedChange& change, git::CommitId onto);
  policy::PickResult write_commits(const TreePickResult& pick);
  /// Writes `commit` with the service as its committer and a later time, so that it gets a new id.
  git::CommitId rewrite_commit(git::Commit commit);
  /// Writes a commit with the service as its author.
  git::CommitId write_service_commit(git::TreeId tree, std::vector<git::CommitId> parents, const std::string& message);

 private:
  struct PartialResolution {
    git::TreeId tree;
    std::vector<git::Conflict> conflicts;
    std::vector<policy::AutoResolution> auto_resolutions;
  };

  PartialResolution apply_rules(const git::Pick& pick);
  std::optional<git::TreeEdit> resolve_by_rule(const git::Conflict& conflict);
  void reuse_resolutions(const policy::MergedChange& change, const github::PullRequest& backport,
                         PartialResolution& partial);
  std::optional<TreePickResult> pick_series(const policy::MergedChange& change, git::CommitId onto);
  git::Signature get_committer() const;
  /// Returns an empty string unless `commits.sign_off` is set.
  std::string get_sign_off() const;

  ReadCache& cache_;
  git::Repository& git_;
  const BranchName target_;
  const policy::TargetSettings settings_;
  const std::vector<PullNumber> merged_backports_;
};

/// Whether the file `entry` is too large to be scanned.
bool is_oversized(git::Repository& git, const std::optional<git::TreeEntry>& entry);

/// Returns an empty string for no entry, a submodule, or a blob that is too large.
std::string read_text(git::Repository& git, const std::optional<git::TreeEntry>& entry);

/// Returns the marker lines in `entry` that no side of `conflict` had.
std::vector<policy::LineSpan> find_new_markers(git::Repository& git, const std::optional<git::TreeEntry>& entry,
                                               const git::Conflict& conflict, bool was_conflicted = true);

/// Returns the change from the merge base of `tip` and `head` to `head`.
git::Change get_branch_change(git::Repository& git, git::CommitId tip, git::CommitId head);

/// Merges the tree of `head` into that of `tip`.
git::Pick merge_branch(git::Repository& git, git::CommitId tip, git::CommitId head);

}  // namespace bot
