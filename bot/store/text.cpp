#include "bot/store/text.h"

#include <boost/algorithm/string/replace.hpp>
#include <ranges>

#include "policy/text/utf8.h"

namespace bot {

/// A stored format: a byte other than non-NUL ASCII is the code point U+0100 plus its value.
constexpr char32_t escaped_byte_offset = 0x100;

std::string sanitize_text(std::string_view text) {
  return boost::replace_all_copy(policy::to_valid_utf8(text), std::string_view("\0", 1), "\uFFFD");
}

std::string encode_bytes(std::string_view bytes) {
  const auto escape = [](unsigned char byte) -> char32_t {
    return byte + (byte > 0 && byte < 0x80 ? 0 : escaped_byte_offset);
  };
  return policy::encode_utf8(bytes | std::views::transform(escape) | std::ranges::to<std::u32string>());
}

std::string decode_bytes(std::string_view text) {
  const auto unescape = [](char32_t code_point) { return static_cast<char>(code_point % escaped_byte_offset); };
  return policy::decode_utf8(text) | std::views::transform(unescape) | std::ranges::to<std::string>();
}

std::string to_index_key(std::string_view text) { return policy::truncate_bytes(text, 1000); }

}  // namespace bot
