// Finds conflict markers in a file, and ignores text that only resembles them.
#pragma once

#include <string_view>
#include <vector>

namespace policy {

struct LineSpan {
  size_t first = 1;
  size_t last = 1;
  bool operator==(const LineSpan&) const = default;
};

/// A file's versions before the source, on the target, and after the source.
struct Sides {
  std::string_view base;
  std::string_view target;
  std::string_view source;
};

/// Returns a span for each hunk or unpaired marker of `text` that no side contains. In a file that had no conflict, a
/// line of `=======` is treated as a heading's underline.
std::vector<LineSpan> find_markers(std::string_view text, const Sides& sides, bool conflicted);

/// Whether `resolved` is `conflicted` with nothing but its `hunks` replaced.
bool replaces_only(const std::vector<LineSpan>& hunks, std::string_view conflicted, std::string_view resolved);

}  // namespace policy
