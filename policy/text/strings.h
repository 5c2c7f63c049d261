// String and range utilities.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "policy/text/utf8.h"

namespace policy {

template <class Item>
void append_unique(std::vector<Item>& items, const std::type_identity_t<Item>& item) {
  if (!std::ranges::contains(items, item)) items.push_back(item);
}

/// The first item that passes `test`, or null.
template <class Range, class Test>
auto* find_element(Range&& range, Test test) {
  const auto found = std::find_if(range.begin(), range.end(), test);
  return found == range.end() ? nullptr : &*found;
}

std::string to_lower(std::string_view text);
/// Ignores ASCII case, as GitHub does for logins and labels.
bool equals_ignore_case(std::string_view one, std::string_view other);
bool contains_name(const std::vector<std::string>& names, std::string_view name);
std::string_view trim(std::string_view text);
/// Returns the lines without their terminators: LF, CRLF or CR.
std::vector<std::string_view> split_lines(std::string_view text);
/// Parses a pull request number of at most nine digits.
std::optional<std::int64_t> parse_number(std::string_view text);

/// `*` and `?` stay within one segment of a path, and `**` crosses segments.
bool matches_path(std::string_view glob, std::string_view path);
bool matches_any_path(const std::vector<std::string>& globs, std::string_view path);
/// For labels and checks: `*` also matches slashes, and case is ignored.
bool matches_any_name(const std::vector<std::string>& globs, std::string_view name);

/// Returns the candidate with the smallest edit distance from `word`, or an empty string if none is within `limit`.
std::string find_closest_match(std::string_view word, const std::vector<std::string>& candidates, size_t limit);

}  // namespace policy
