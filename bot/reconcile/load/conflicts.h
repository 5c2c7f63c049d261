// Loads a backport's conflicts: which are open, what could resolve them, and what would have prevented them.
#pragma once

#include "bot/reconcile/load/backport_builder.h"

namespace bot {

/// Conflicts are not stored: `pick` is that of `change` onto the backport's base, and `head` the backport's head.
policy::ConflictFacts load_conflicts(git::Repository& git, const policy::MergedChange& change,
                                     const TreePickResult& pick, git::CommitId head, bool has_user_commits);

/// The search runs once for each tip of `target`.
std::vector<policy::Prerequisite> load_prerequisites(ReadCache& cache, const policy::MergedChange& change,
                                                     const BranchName& target);

}  // namespace bot
