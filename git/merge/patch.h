// The patch id and the unified diff of a change.
#pragma once

#include "git/odb/repository.h"

namespace git {

/// Equal for changes that add and remove the same lines in the same files, with the same modes, at any line numbers.
/// Unlike `git patch-id`, it is sensitive to whitespace. Binary and oversized files contribute their ids.
std::string compute_patch_id(Repository& repository, Change change);

/// Returns a unified diff, up to and including the first file that exceeds `limit` bytes in total.
std::string format_unified_diff(Repository& repository, Change change, size_t limit);

}  // namespace git
