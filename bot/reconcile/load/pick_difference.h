// Compares a backport with the service's own pick of its source.
#pragma once

#include "bot/reconcile/load/backport_builder.h"

namespace bot {

/// `pick` is that of the source onto the backport's base.
policy::PickDifference compare_with_pick(git::Repository& git, const TreePickResult& pick, git::TreeId head);

/// Returns the paths of the change of `source` that the merged `backport` left unchanged.
std::vector<std::string> load_omitted_paths(ReadCache& cache, const github::PullRequest& backport,
                                            const policy::Source& source);

}  // namespace bot
