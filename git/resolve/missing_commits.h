// The commits of a source branch that a target lacks, and which of them last changed the lines of a conflict.
#pragma once

#include <set>

#include "git/odb/repository.h"

namespace git {

class MissingCommits {
 public:
  /// Follows first parents from `history` to the first ancestor of `onto`, for at most a few thousand commits.
  MissingCommits(Repository& repository, CommitId history, CommitId onto);

  /// `age` is an index into the missing commits, newest first.
  CommitId id(size_t age) const { return commits_[age].id; }
  Change change(size_t age) const { return {commits_[age + 1].tree, commits_[age].tree}; }

  /// For each conflict of `change`, returns the newest commit, from age `newest` on and not in `skipped`, that wrote
  /// the lines that the target lacks. Returns nullopt if a conflict has no such commit.
  std::optional<std::set<size_t>> blame(Change change, std::span<const Conflict> conflicts, size_t newest,
                                        const std::set<size_t>& skipped);

 private:
  struct Snapshot {
    CommitId id;
    TreeId tree;
  };
  struct Revision {
    size_t age;
    std::optional<TreeEntry> before;
    std::optional<TreeEntry> after;
  };

  std::optional<TreeEntry> find_entry_at(std::string_view path, size_t age);
  /// Newest first, back to the target's version of the file.
  std::vector<Revision> list_revisions(const std::string& path, size_t newest,
                                       const std::optional<TreeEntry>& on_target);
  std::optional<size_t> blame_lines(const Conflict& conflict, std::span<const Revision> revisions,
                                    const std::set<size_t>& skipped);

  Repository& repository_;
  /// The last is only the parent of the oldest.
  std::vector<Snapshot> commits_;
  /// By path: its entry in each commit that has been read.
  std::map<std::string, std::vector<std::optional<TreeEntry>>, std::less<>> entries_;
};

}  // namespace git
