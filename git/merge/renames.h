// Rename detection for one side, in git's order: equal content, then equal basenames, then similarity. Only the deleted
// files that are relevant to the pick are compared by content, so an old branch is cheap.
#pragma once

#include <set>

#include "git/merge/merge_info.h"
#include "git/odb/repository.h"

namespace git {

struct Renames {
  /// The old path, by the new.
  std::map<std::string, std::string, std::less<>> files;
  /// The destination of most of a removed directory's files, for directories to which the other side added files.
  std::map<std::string, std::string, std::less<>> directories;
  /// Those of these directories that have no majority destination.
  std::set<std::string, std::less<>> split_directories;
};

Renames find_renames(Repository& repository, const RenameCandidates& candidates);

}  // namespace git
