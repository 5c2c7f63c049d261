// What the fuzzers share.
#pragma once

#include <ranges>
#include <stdexcept>
#include <string_view>
#include <vector>

namespace fuzz {

/// Calls `parse`, which may reject its input with an `Error`. Any other exception is a finding.
template <class Error>
void run_parser(const auto& parse) try {
  parse();
} catch (const Error&) {
  return;
}

/// Splits `input` at each `0xFF` into exactly `count` parts.
inline std::vector<std::string_view> split_input(std::string_view input, size_t count) {
  std::vector<std::string_view> parts;
  for (const auto part : input | std::views::split('\xFF') | std::views::take(count)) parts.emplace_back(part);
  parts.resize(count, "");
  return parts;
}

}  // namespace fuzz
