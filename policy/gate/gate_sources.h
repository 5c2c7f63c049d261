// The inputs that a gate gets from the sources that it delivers: their commands, and whether they were withdrawn.
#pragma once

#include "policy/model/plan_builder.h"

namespace policy {

/// For a backport, `source` is set. For a round, the two lists are.
struct GateSources {
  SourceId source;
  std::vector<SourceId> listed_members;
  /// Known only from the trailers of the round's commits.
  std::vector<SourceId> unlisted_members;
};

/// Adds to the `commands` and `blockers` of `facts`. Returns false while a query has no value.
///
/// Other threads' commands and a member's state come from the store. On the reload that GateReady forces, they are also
/// compared with GitHub.
bool add_source_facts(PlanBuilder& plan, const GateSources& sources, GateFacts& facts);

}  // namespace policy
