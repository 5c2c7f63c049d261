// The planner of a GateItem, and the gate of a pull request that the service did not open.
#pragma once

#include "policy/model/plan_builder.h"

namespace policy {

struct GateItemFacts {
  GateItem item;
  /// Unset if GitHub does not show the pull request.
  std::optional<Thread> thread;
};

Plan plan_gate(const Snapshot<GateItemFacts>& snapshot);

/// A pull request that the service did not open has a gate if it goes into a target, or refers to a source. `commands`
/// is unset while they are undecided.
void plan_external_gate(PlanBuilder& plan, const Thread& thread,
                        const std::optional<std::vector<AcceptedCommand>>& commands);

}  // namespace policy
