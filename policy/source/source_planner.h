// The planner of a SourceItem: a pull request, an issue or a bare commit.
#pragma once

#include "policy/model/snapshot.h"

namespace policy {

struct SourceFacts {
  SourceId id;
  /// The source's own thread or, for a bare commit, the threads that request it. Empty if GitHub has none.
  std::vector<Thread> threads;
  std::vector<BackportRecord> records;
  /// Of the pull requests that backport the source.
  std::vector<GateRecord> backport_gates;
};

/// Plans the source's commands, requests, status comment and preview, and its gate if it goes into a target.
Plan plan_source(const Snapshot<SourceFacts>& snapshot);

}  // namespace policy
