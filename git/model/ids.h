// Object ids, one type for each kind of object, so that swapped arguments do not compile.
#pragma once

#include <fmt/format.h>

#include <array>
#include <charconv>
#include <compare>
#include <optional>
#include <string>
#include <string_view>

namespace git {

template <class Kind>
struct Id {
  static constexpr size_t hex_size = 40;
  std::array<unsigned char, hex_size / 2> bytes{};

  /// Accepts only a full id.
  static std::optional<Id> parse(std::string_view hex) {
    if (hex.size() != hex_size) return std::nullopt;
    Id id;
    for (size_t i = 0; i < id.bytes.size(); ++i) {
      const char* pair = &hex[2 * i];
      if (std::from_chars(pair, pair + 2, id.bytes[i], 16).ptr != pair + 2) return std::nullopt;
    }
    return id;
  }

  std::string hex() const { return fmt::format("{:02x}", fmt::join(bytes, "")); }
  /// Ten digits: longer than any pull request's number, so the two never clash in a branch name.
  std::string to_short_hex() const { return hex().substr(0, 10); }

  /// The zero id means "none", as in git.
  explicit operator bool() const { return *this != Id{}; }
  auto operator<=>(const Id&) const = default;
};

using CommitId = Id<struct CommitKind>;
using TreeId = Id<struct TreeKind>;
using BlobId = Id<struct BlobKind>;

}  // namespace git

template <class Kind>
struct fmt::formatter<git::Id<Kind>> : fmt::formatter<std::string> {
  auto format(const git::Id<Kind>& id, format_context& out) const {
    return formatter<std::string>::format(id.hex(), out);
  }
};
