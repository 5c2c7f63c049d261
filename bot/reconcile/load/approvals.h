// Loads the facts about a pull request's approvals.
#pragma once

#include "bot/reconcile/load/read_cache.h"

namespace bot {

/// Uses the pull request, the pushes, the tip and the rules of `gate`. `source` is null unless it is a backport, and
/// `members` are those of a round.
policy::ApprovalFacts load_approvals(ReadCache& cache, const policy::GateFacts& gate,
                                     const policy::Source* source = nullptr, const std::vector<SourceId>& members = {});

}  // namespace bot
