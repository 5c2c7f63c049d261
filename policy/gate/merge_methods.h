// The methods by which a pull request can be merged.
#pragma once

#include "policy/model/gate_facts.h"

namespace policy {

/// Returns the first allowed method of: the configured one, then `squash` for a backport or `rebase` for a round.
std::string select_merge_method(const GateFacts& facts);

/// Whether a merge can add the pull request's individual commits to the target.
bool can_merge_keep_commits(const GateFacts& facts);

}  // namespace policy
