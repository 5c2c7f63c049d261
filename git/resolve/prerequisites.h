// The search for the earlier changes whose absence makes a pick conflict.
#pragma once

#include <functional>

#include "git/odb/repository.h"

namespace git {

struct PrerequisiteQuery {
  Change change;
  /// The source branch as it was just before the change. Candidates are its first-parent commits that `onto` lacks.
  CommitId history;
  CommitId onto;
  /// Selects the conflicts that a configured rule resolves, which need no prerequisite.
  std::function<bool(const Conflict&)> is_auto_resolved;
};

/// Returns the smallest set found, oldest first, whose picks and then the change's pick are all clean. Returns an empty
/// list if the bounded search finds none.
std::vector<CommitId> find_prerequisites(Repository& repository, const PrerequisiteQuery& query);

}  // namespace git
