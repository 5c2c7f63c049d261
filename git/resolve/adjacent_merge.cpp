#include "git/resolve/adjacent_merge.h"

#include <algorithm>

#include "git/merge/hunk_groups.h"

namespace git {

std::string join_tokens(Tokens chunks) {
  std::string text;
  for (const auto chunk : chunks) text += chunk;
  return text;
}

std::optional<std::string> merge_adjacent_edits(const MergeRegion& whole, const RegionResolver& resolve_region) {
  std::string text;
  int copied = 0;
  for (const HunkGroup& group : group_hunks(diff_tokens(whole.base, whole.target),
                                            diff_tokens(whole.base, whole.source), HunkGrouping::overlapping)) {
    const MergeRegion region{slice(whole.base, group.base), slice(whole.target, group.target),
                             slice(whole.source, group.source)};
    text += join_tokens(slice(whole.base, {copied, group.base.begin}));
    copied = group.base.end;
    if (group.target_hunk_count == 0)
      text += join_tokens(region.source);
    else if (group.source_hunk_count == 0 || std::ranges::equal(region.target, region.source))
      text += join_tokens(region.target);
    else if (const auto settled = resolve_region(region))
      text += *settled;
    else
      return std::nullopt;
  }
  return text + join_tokens(whole.base.subspan(copied));
}

}  // namespace git
