// Parses the reference of a manual backport to its source: `cherry pick #N to BRANCH`, with a number or a URL.
#pragma once

#include "git/model/branches.h"
#include "policy/model/identity.h"
#include "policy/settings/settings.h"

namespace policy {

struct BackportReference {
  github::PullNumber source = 0;
  /// As typed.
  std::string target;
  bool operator==(const BackportReference&) const = default;
};

/// If the base is no target, the reference has to start a line. Elsewhere it only mentions a backport.
std::optional<BackportReference> find_backport_reference(const Settings& settings, const github::PullRequest& pull);

/// Returns the target that `reference`, in `pull`, names. Returns an empty name if its last word is no branch.
BranchName resolve_referenced_target(const Settings& settings, const git::Branches& branches, const Identity& self,
                                     const BackportReference& reference, const github::PullRequest& pull);

}  // namespace policy
