// Evaluates the gate's conditions for one pull request, and the effects that follow from them.
#pragma once

#include "policy/model/effects.h"
#include "policy/model/gate_facts.h"

namespace policy {

struct GateEvaluation {
  /// In order. They include the write of the check.
  Effects effects;
  /// Applies after `effects`.
  std::optional<RebuildMode> rebuild_mode;
  /// If the check passes and no longer should: a write that revokes it, for when `effects` stop before theirs. It
  /// leaves the gate state unchanged.
  Effects revocation;
  /// `effects` change the check to success, or merge.
  bool opens_gate = false;
  GateResult result;
  /// The checks whose completion can change `result`.
  std::vector<std::string> pending_checks;
  std::optional<Time> requeue_at;
};

GateEvaluation evaluate_gate(const GateFacts& facts);

}  // namespace policy
