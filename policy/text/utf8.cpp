#include "policy/text/utf8.h"

#include <utf8.h>

namespace policy {

constexpr size_t max_sequence_size = 4;

bool is_valid_utf8(std::string_view text) { return utf8::is_valid(text); }

std::string to_valid_utf8(std::string_view text) { return utf8::replace_invalid(text); }

std::u32string decode_utf8(std::string_view text) { return utf8::utf8to32(std::string_view(to_valid_utf8(text))); }

std::string encode_utf8(std::u32string_view code_points) { return utf8::utf32to8(code_points); }

size_t count_characters(std::string_view text) { return decode_utf8(text).size(); }

std::string truncate_bytes(std::string_view text, size_t max_size) {
  const auto prefix = to_valid_utf8(text.substr(0, max_size + max_sequence_size)).substr(0, max_size);
  return prefix.substr(0, utf8::find_invalid(std::string_view(prefix)));
}

std::string truncate_characters(std::string_view text, size_t max_count) {
  return encode_utf8(decode_utf8(text.substr(0, max_count * max_sequence_size)).substr(0, max_count));
}

}  // namespace policy
