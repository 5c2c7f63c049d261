// Heuristic resolutions of conflicts, for a user to accept. None adds a line that the source did not change.
#pragma once

#include "git/odb/repository.h"

namespace git {

/// Returns the proposal for one path, or nullopt if no heuristic applies.
std::optional<TreeEdit> propose_resolutions(Repository& repository, const Conflict& conflict);

/// Returns one element for each conflict. Several conflicts indicate diverged branches, so lines that both sides
/// changed then get no proposal.
std::vector<std::optional<TreeEdit>> propose_resolutions(Repository& repository, std::span<const Conflict> conflicts);

}  // namespace git
