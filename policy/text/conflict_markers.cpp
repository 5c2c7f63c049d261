#include "policy/text/conflict_markers.h"

#include <map>

#include "policy/text/strings.h"

namespace policy {
namespace {

/// Longer markers come from the attribute `conflict-marker-size`.
bool is_marker(std::string_view line) {
  constexpr size_t min_size = 7;
  if (line.size() < min_size || !std::string_view("<=>|").contains(line[0])) return false;
  const auto run = std::min(line.find_first_not_of(line[0]), line.size());
  if (line[0] == '=') return run == min_size && trim(line).size() == run;
  return run >= min_size && (run == line.size() || line[run] == ' ');
}

std::map<std::string_view, int> count_markers(std::string_view text) {
  std::map<std::string_view, int> counts;
  for (const auto line : split_lines(text)) {
    if (is_marker(line)) ++counts[line];
  }
  return counts;
}

}  // namespace

std::vector<LineSpan> find_markers(std::string_view text, const Sides& sides, bool conflicted) {
  auto extra_count = count_markers(text);
  if (extra_count.empty()) return {};
  auto base = count_markers(sides.base), target = count_markers(sides.target), source = count_markers(sides.source);
  for (auto& [line, count] : extra_count)
    count -= std::max({target[line], source[line], target[line] + source[line] - base[line]});

  std::vector<LineSpan> hunks, unpaired_markers;
  bool in_hunk = false;
  size_t number = 0;
  for (const auto line : split_lines(text)) {
    ++number;
    if (!is_marker(line) || extra_count[line] <= 0) continue;
    if (in_hunk) {
      hunks.back().last = number;
    } else if (line[0] != '=') {
      hunks.push_back({number, number});
    } else if (conflicted) {
      unpaired_markers.push_back({number, number});
    }
    in_hunk = line[0] == '<' || (in_hunk && line[0] != '>');
  }
  // It is ambiguous which of several equal lines is new, so unpaired markers are reported only if there is no hunk.
  return hunks.empty() ? unpaired_markers : hunks;
}

bool replaces_only(const std::vector<LineSpan>& hunks, std::string_view conflicted, std::string_view resolved) {
  const auto old_lines = split_lines(conflicted), new_lines = split_lines(resolved);
  auto rest = new_lines.begin();
  size_t done = 0;
  for (const auto& hunk : hunks) {
    const auto kept = std::span(old_lines).subspan(done, hunk.first - 1 - done);
    const auto found = std::search(rest, new_lines.end(), kept.begin(), kept.end());
    if ((found == new_lines.end() && !kept.empty()) || (done == 0 && found != rest)) return false;
    rest = found + std::ssize(kept);
    done = hunk.last;
  }
  const auto ending = std::span(old_lines).subspan(done);
  return new_lines.end() - rest >= std::ssize(ending) && std::equal(ending.rbegin(), ending.rend(), new_lines.rbegin());
}

}  // namespace policy
