// Groups the hunks of two diffs from one base by the base lines that they affect.
#pragma once

#include "git/odb/line_diff.h"

namespace git {

/// A range of the base that one or both sides changed, and the corresponding range in each side.
struct HunkGroup {
  LineRange base;
  LineRange target;
  LineRange source;
  int target_hunk_count = 0;
  int source_hunk_count = 0;
};

/// Which hunks share a group. Insertions at the same index always do.
enum class HunkGrouping { adjacent, overlapping };

/// Returns the groups in ascending order. Between them, all three versions are equal.
std::vector<HunkGroup> group_hunks(std::span<const Hunk> target, std::span<const Hunk> source, HunkGrouping grouping);

}  // namespace git
