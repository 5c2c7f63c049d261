// Loads the checks on a commit.
#pragma once

#include "bot/reconcile/load/read_cache.h"

namespace bot {

void prefetch_ci(ReadCache& cache, git::CommitId commit);
policy::CiFacts load_ci(ReadCache& cache, git::CommitId commit);

/// Returns the check runs, and then the commit statuses.
std::vector<github::Check> list_checks(ReadCache& cache, git::CommitId commit);

/// Returns the service's latest check named `name`. For a token, that can be a commit status.
std::optional<github::Check> load_own_check(ReadCache& cache, git::CommitId commit, std::string_view name);

}  // namespace bot
