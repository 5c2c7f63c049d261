// The first step of a pick: one traversal of the three trees, which skips the directories that cannot affect the
// result.
#pragma once

#include <map>

#include "git/odb/tree.h"

namespace git {

/// An index into an array of the three versions.
enum Side : size_t { base_side, target_side, source_side };
inline constexpr std::array both_sides{target_side, source_side};
constexpr Side get_opposite_side(Side side) { return side == target_side ? source_side : target_side; }

using Trees = std::array<TreeId, 3>;
using Versions = std::array<std::optional<TreeEntry>, 3>;

/// Why the rename of a deleted file is relevant.
enum class RenameRelevance { none, for_directory, for_content };
/// Why the rename of a removed directory is relevant.
enum class DirectoryRelevance { none, for_ancestor_directory, for_self };

struct RenameCandidate {
  std::string path;
  TreeEntry entry;
  RenameRelevance relevance = RenameRelevance::none;
};

/// The files that one side added and deleted, in the order in which git compares them.
struct RenameCandidates {
  std::vector<RenameCandidate> deleted;
  std::vector<RenameCandidate> added;
  std::map<std::string, DirectoryRelevance, std::less<>> removed_directories;
  /// Whether any deleted file is relevant. If not, the lists above are incomplete.
  bool is_relevant = false;
};

struct MergeInfo {
  /// The files that the source changed, except those in `whole_directories`.
  std::vector<std::pair<std::string, Versions>> files;
  /// Directories that the target did not change. They are copied from the source without being read.
  std::vector<TreeEdit> whole_directories;
  /// By side.
  std::array<RenameCandidates, 3> candidates;
};

MergeInfo collect_merge_info(ObjectStore& objects, const Trees& trees);

}  // namespace git
