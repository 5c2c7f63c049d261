// Escapes user text for a terminal.
#pragma once

#include <string>
#include <string_view>

namespace policy {

/// Whether `code_point` is a control character, a line separator or a bidirectional override.
bool is_control_character(char32_t code_point);

/// Returns valid UTF-8, with a space for each control character that is not in `literal_characters`.
std::string escape_terminal_text(std::string_view text, std::u32string_view literal_characters = {});

}  // namespace policy
