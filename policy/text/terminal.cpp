#include "policy/text/terminal.h"

#include <algorithm>

#include "policy/text/utf8.h"

namespace policy {

bool is_control_character(char32_t code_point) {
  return code_point < 0x20 || (code_point >= 0x7F && code_point <= 0x9F) ||
         (code_point >= 0x2028 && code_point <= 0x202E) || (code_point >= 0x2066 && code_point <= 0x2069);
}

std::string escape_terminal_text(std::string_view text, std::u32string_view literal_characters) {
  auto code_points = decode_utf8(text);
  std::ranges::replace_if(
      code_points,
      [&](char32_t code_point) { return is_control_character(code_point) && !literal_characters.contains(code_point); },
      U' ');
  return encode_utf8(code_points);
}

}  // namespace policy
