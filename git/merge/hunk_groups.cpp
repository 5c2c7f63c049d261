#include "git/merge/hunk_groups.h"

#include <algorithm>
#include <climits>

namespace git {
namespace {

struct HunkQueue {
  std::span<const Hunk> hunks;
  /// The line offset that the consumed hunks have caused.
  int offset = 0;

  std::pair<int, int> get_next_range() const {
    return hunks.empty() ? std::pair{INT_MAX, INT_MAX} : std::pair{hunks[0].before.begin, hunks[0].before.end};
  }

  /// Consumes the next hunk if it belongs to the group with the range `base`, and extends `base` over it.
  bool try_consume(LineRange& base, int& hunk_count, HunkGrouping grouping) {
    if (hunks.empty()) return false;
    const auto [before, after] = hunks[0];
    if (before.begin >= base.end + (grouping == HunkGrouping::adjacent ? 1 : 0) && before != base) return false;
    base.end = std::max(base.end, before.end);
    offset = after.end - before.end;
    hunks = hunks.subspan(1);
    ++hunk_count;
    return true;
  }
};

}  // namespace

std::vector<HunkGroup> group_hunks(std::span<const Hunk> target, std::span<const Hunk> source, HunkGrouping grouping) {
  std::vector<HunkGroup> groups;
  for (HunkQueue ours{target}, theirs{source}; !ours.hunks.empty() || !theirs.hunks.empty();) {
    const auto [begin, end] = std::min(ours.get_next_range(), theirs.get_next_range());
    HunkGroup group{.base = {begin, end}, .target = {begin + ours.offset}, .source = {begin + theirs.offset}};
    while (ours.try_consume(group.base, group.target_hunk_count, grouping) ||
           theirs.try_consume(group.base, group.source_hunk_count, grouping)) {
    }
    group.target.end = group.base.end + ours.offset;
    group.source.end = group.base.end + theirs.offset;
    groups.push_back(group);
  }
  return groups;
}

}  // namespace git
