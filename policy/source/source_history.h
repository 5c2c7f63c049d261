// Decisions about commits: what a merge added, whether it was reverted, and whether a branch contains it.
#pragma once

#include <map>
#include <span>

#include "policy/model/source_facts.h"

namespace policy {

using PathsByCommit = std::map<git::CommitId, std::vector<std::string>>;

/// Returns the commits of a pull request that was merged by rebase, as they landed, or the one commit of a squash.
/// `landed` is the history from the merge's last commit backwards, and `original` the pull request's commits, oldest
/// first. `changed_paths` has each commit of `list_rebase_candidates`.
std::vector<git::Commit> match_rebase(const std::vector<git::Commit>& landed, const std::vector<git::Commit>& original,
                                      const PathsByCommit& changed_paths);
/// Returns the commits that only their changed paths can match: those with equal messages and different authors.
std::vector<git::Commit> list_rebase_candidates(const std::vector<git::Commit>& landed,
                                                const std::vector<git::Commit>& original);

/// Returns the ids of `change.commits` and of `change.last`.
std::vector<git::CommitId> list_commit_ids(const MergedChange& change);
/// Whether a trailer of `commit` names one of `origins`.
bool is_picked_from(const git::Commit& commit, std::span<const git::CommitId> origins);

/// The names by which a revert can refer to one change.
struct RevertSubject {
  std::vector<git::CommitId> commits;
  std::vector<PullNumber> pulls;
};

/// Returns the commit of `later` that reverts `subject` and was not reverted in turn, or zero. `later` is oldest first.
git::CommitId find_revert(const RevertSubject& subject, std::string_view repository,
                          const std::vector<git::Commit>& later);

/// Whether `commits`, oldest first, contain a pick of the whole of `change` that they do not revert.
bool contains_cherry_pick(const MergedChange& change, const std::vector<git::Commit>& commits);

/// Whether one of `messages` may be that of a revert.
bool may_revert(const std::vector<std::string>& messages);
/// Whether the subject of `message` suggests the revert of a revert.
bool may_reapply(std::string_view message);

}  // namespace policy
