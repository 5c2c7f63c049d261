// Decides whether a pull request that a user opened counts as the backport of a source.
#pragma once

#include "policy/model/plan_builder.h"

namespace policy {

/// Whether `backport` has the right base and no unrelated commits, and its content, its author or a pusher is trusted.
/// Returns nullopt while the author's permission is unknown.
std::optional<bool> is_tracked_backport(PlanBuilder& plan, const github::PullRequest& pull,
                                        const ManualBackport& backport);

/// Returns the first of `candidates` that delivers the source, or null if none does. Returns nullopt while an author's
/// permission is unknown.
std::optional<const BackportPullRequest*> select_manual_backport(
    PlanBuilder& plan, const std::vector<ManualBackportCandidate>& candidates);

}  // namespace policy
