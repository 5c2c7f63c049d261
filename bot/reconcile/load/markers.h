// Finds the conflict markers that a pull request adds, at its head and in its earlier commits.
#pragma once

#include "bot/reconcile/load/backport_builder.h"
#include "policy/model/gate_facts.h"

namespace bot {

/// Returns the oversized files that `change` writes, except for those that are equal in the tree `source`.
std::vector<std::string> list_oversized_paths(git::Repository& git, git::Change change, git::TreeId source);

// In these three, `pick` is that of `change` onto the backport's base. Marker-like lines of `change` are no markers.
/// A user's merge or rebase can leave markers in files that had no conflict in `pick`.
std::vector<policy::OpenConflict> find_user_conflicts(git::Repository& git, const policy::MergedChange& change,
                                                      const TreePickResult& pick, git::TreeId head);
/// Returns the commits before `head` that add markers.
std::vector<git::CommitId> list_marked_commits(git::Repository& git, const policy::MergedChange& change,
                                               const TreePickResult& pick, git::CommitId head);
policy::MarkerScan scan_backport(git::Repository& git, const policy::MergedChange& change, const TreePickResult& pick,
                                 git::CommitId head);

/// Finds the markers that one of `commits` has and none of its parents has.
policy::MarkerScan scan_commits(git::Repository& git, const std::vector<git::Commit>& commits, git::CommitId head);

}  // namespace bot
