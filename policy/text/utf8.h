// UTF-8 text. Each function treats an invalid sequence as U+FFFD, and returns valid UTF-8.
#pragma once

#include <string>
#include <string_view>

namespace policy {

bool is_valid_utf8(std::string_view text);
std::string to_valid_utf8(std::string_view text);
std::u32string decode_utf8(std::string_view text);
std::string encode_utf8(std::u32string_view code_points);

size_t count_characters(std::string_view text);
/// Returns the longest prefix of at most `max_size` bytes that ends on a character boundary.
std::string truncate_bytes(std::string_view text, size_t max_size);
std::string truncate_characters(std::string_view text, size_t max_count);

}  // namespace policy
