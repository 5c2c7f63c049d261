// Maps each effect to its request. Failures throw.
#pragma once

#include "bot/reconcile/execute/effect_executor.h"

namespace bot {

/// Returns the pull request that an OpenPull has opened.
std::optional<github::PullRequest> write_effect(const ExecutorContext& context, const policy::Effect& effect);

void push_branches(const ExecutorContext& context, std::span<const git::BranchUpdate> updates);

}  // namespace bot
