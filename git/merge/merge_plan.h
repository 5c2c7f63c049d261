// The second step of a pick: pairs the versions of each path, following file and directory renames.
#pragma once

#include "git/merge/merge_info.h"
#include "git/odb/repository.h"

namespace git {

/// Up to three versions of one file, and the path that each had in its own tree.
struct MergeInput {
  Versions versions;
  /// Empty if the version has not moved.
  std::array<std::string, 3> origins;
};

struct PlannedPath : MergeInput {
  /// The entry at this path in the target's tree.
  std::optional<TreeEntry> existing;
  /// Both sides had the same file here before any rename was followed.
  bool are_sides_equal = false;
  /// A conflict over the path, independent of the content.
  std::optional<ConflictKind> rename_conflict;
  /// By side: a file that the side renamed to a conflicting path. It is merged first, and then used as that side's
  /// version.
  std::array<std::shared_ptr<const MergeInput>, 3> incoming_renames;
};

struct MergePlan {
  std::map<std::string, PlannedPath, std::less<>> paths;
  std::vector<TreeEdit> whole_directories;
  /// New files in a directory that the other side renamed, which have no unique unused destination.
  std::vector<Conflict> unresolved;
};

MergePlan plan_merge(Repository& repository, const Trees& trees);

}  // namespace git
