// Plans the effects of one open pull request's gate.
#pragma once

#include "policy/gate/gate_sources.h"

namespace policy {

/// Evaluates the gate of `update.record.pull`, plans its effects, and sets the head, the result and the pending checks
/// of `update` to what has happened. Leaves `update` unchanged while the gate cannot be evaluated.
///
/// `commands` are those of the pull request's own thread, and are unset while they are undecided. If an error leaves
/// them or a source's facts unknown, the gate can only be revoked. On entry, `update` has the stored result for this
/// head.
void plan_gate_effects(PlanBuilder& plan, const GateSources& sources,
                       const std::optional<std::vector<AcceptedCommand>>& commands, PutGateRecord& update);

}  // namespace policy
