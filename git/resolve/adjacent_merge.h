// A three-way merge of lines or words that, unlike git's, applies adjacent edits of both sides.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "git/odb/line_diff.h"

namespace git {

std::string join_tokens(Tokens chunks);

/// A range of the base, and its replacement on each side.
struct MergeRegion {
  Tokens base;
  Tokens target;
  Tokens source;
};

using RegionResolver = std::function<std::optional<std::string>(const MergeRegion&)>;

/// Overlapping edits, and insertions at the same index, are passed to `resolve_region`. Returns nullopt if that does.
std::optional<std::string> merge_adjacent_edits(const MergeRegion& whole, const RegionResolver& resolve_region);

}  // namespace git
