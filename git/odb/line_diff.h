// Line splitting, and libgit2's patience diff over sequences of lines or other tokens.
#pragma once

#include <span>
#include <string_view>
#include <vector>

namespace git {

using Tokens = std::span<const std::string_view>;

/// Returns the first line of `text`, with its line terminator.
inline std::string_view get_first_line(std::string_view text) {
  const size_t end = text.find('\n');
  return end == std::string_view::npos ? text : text.substr(0, end + 1);
}

/// Each line keeps its terminator; the last one may have none.
std::vector<std::string_view> split_lines(std::string_view text);

/// git's heuristic: a NUL byte in the first 8,000 bytes.
inline bool is_binary(std::string_view bytes) { return bytes.substr(0, 8000).contains('\0'); }

/// The half-open range [begin, end) of zero-based line indexes.
struct LineRange {
  int begin = 0;
  int end = 0;
  int size() const { return end - begin; }
  bool empty() const { return begin == end; }
  bool operator==(const LineRange&) const = default;
};

inline Tokens slice(Tokens tokens, LineRange range) { return tokens.subspan(range.begin, range.size()); }

struct Hunk {
  LineRange before;
  LineRange after;
  bool operator==(const Hunk&) const = default;
};

/// Returns the hunks in ascending order, with at least one common token between any two. A token may contain any bytes.
std::vector<Hunk> diff_tokens(Tokens before, Tokens after);

}  // namespace git
