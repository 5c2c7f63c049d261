// The pick engine: `git cherry-pick` in memory, in time proportional to the change. It runs no merge driver, filter or
// hook.
#pragma once

#include "git/odb/repository.h"

namespace git {

/// The labels of the two sides in conflict markers.
struct MarkerLabels {
  std::string target = "target";
  std::string source = "source";
};

/// Applies `change` to `onto`, and writes the objects of the result.
Pick cherry_pick(Repository& repository, Change change, TreeId onto, const MarkerLabels& labels = {});

}  // namespace git
