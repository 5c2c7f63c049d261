// Finds the changes to open gates that do not change `updated_at`, at a cost that is independent of their number.
#pragma once

#include "policy/model/plan_builder.h"

namespace policy {

/// A poll is three conditional requests, which cost quota once for each token.
inline constexpr size_t max_polled_gate_count = 20;
/// Permissions and branch rules change without an event, so each sync also reconciles this many gates whose last
/// reconcile is a day old.
inline constexpr size_t max_refreshed_gate_count = 2;

/// Returns the gates that CI can change. Backports that await CI, other pull requests that do, passing gates and
/// stalled ones have equal shares of `max_polled_gate_count`. A group that exceeds its share rotates each hour.
std::vector<const GateRecord*> select_polled_gates(const std::vector<GateRecord>& open_gates, Time now);

void plan_gate_polls(PlanBuilder& plan, const std::vector<GateRecord>& open_gates);

}  // namespace policy
