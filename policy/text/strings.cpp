#include "policy/text/strings.h"

#include <boost/algorithm/string.hpp>
#include <charconv>
#include <numeric>

namespace policy {
namespace {

/// Tracks all reachable positions in `glob`, so the time is at most the product of both lengths.
bool matches_glob(std::string_view glob, std::string_view text, bool has_segments) {
  std::vector<char> reached(text.size() + 1, 0);
  reached[0] = 1;
  while (!glob.empty()) {
    const bool directories = has_segments && glob.starts_with("**/");
    const bool matches_all = glob.starts_with("**") || (!has_segments && glob[0] == '*');
    std::vector<char> next(reached.size(), 0);
    bool seen = false;
    for (size_t end = 0; end < reached.size(); ++end) {
      const char last = end > 0 ? text[end - 1] : '/';
      if (glob[0] != '*') {
        const bool is_match = glob[0] == '?' ? !has_segments || last != '/' : last == glob[0];
        next[end] = static_cast<char>(end > 0 && reached[end - 1] && is_match);
        continue;
      }
      seen = (seen && (matches_all || last != '/')) || reached[end];
      next[end] = static_cast<char>(reached[end] || (seen && (!directories || last == '/')));
    }
    reached.swap(next);
    glob.remove_prefix(directories ? 3 : glob.starts_with("**") ? 2 : 1);
  }
  return reached.back() != 0;
}

size_t compute_edit_distance(std::string_view one, std::string_view other) {
  std::vector<size_t> row(other.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : one) {
    size_t diagonal = row[0]++;
    for (size_t i = 1; i < row.size(); ++i) {
      const size_t superseded = diagonal + (letter == other[i - 1] ? 0 : 1);
      diagonal = std::exchange(row[i], std::min({superseded, row[i] + 1, row[i - 1] + 1}));
    }
  }
  return row.back();
}

}  // namespace

std::string to_lower(std::string_view text) { return boost::to_lower_copy(std::string(text), std::locale::classic()); }

bool equals_ignore_case(std::string_view one, std::string_view other) {
  return one.size() == other.size() && boost::iequals(one, other, std::locale::classic());
}

bool contains_name(const std::vector<std::string>& names, std::string_view name) {
  return std::ranges::any_of(names, [&](const auto& other_name) { return equals_ignore_case(other_name, name); });
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view space = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(space), text.size()));
  return text.substr(0, text.find_last_not_of(space) + 1);
}

std::vector<std::string_view> split_lines(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    lines.push_back(text.substr(0, text.find_first_of("\r\n")));
    text.remove_prefix(lines.back().size());
    text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<size_t>(1, text.size()));
  }
  return lines;
}

std::optional<std::int64_t> parse_number(std::string_view text) {
  if (text.empty() || text.size() > 9 || text.find_first_not_of("0123456789") != std::string_view::npos) return {};
  std::int64_t number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

bool matches_path(std::string_view glob, std::string_view path) { return matches_glob(glob, path, true); }

bool matches_any_path(const std::vector<std::string>& globs, std::string_view path) {
  return std::ranges::any_of(globs, [&](const auto& glob) { return matches_path(glob, path); });
}

bool matches_any_name(const std::vector<std::string>& globs, std::string_view name) {
  return std::ranges::any_of(globs,
                             [&](const auto& glob) { return matches_glob(to_lower(glob), to_lower(name), false); });
}

std::string find_closest_match(std::string_view word, const std::vector<std::string>& candidates, size_t limit) {
  std::string best;
  const auto input = to_lower(word.substr(0, 256));
  for (size_t best_distance = limit + 1; const auto& candidate : candidates) {
    if (const auto distance = compute_edit_distance(input, to_lower(candidate)); distance < best_distance) {
      best_distance = distance;
      best = candidate;
    }
  }
  return best;
}

}  // namespace policy
