// PostgreSQL truncates text at a NUL and rejects invalid UTF-8, while SQLite accepts both. These functions make their
// behavior equal.
#pragma once

#include <string>
#include <string_view>

namespace bot {

/// Valid UTF-8 without NULs: each NUL or invalid sequence becomes U+FFFD.
std::string sanitize_text(std::string_view text);

/// Encodes arbitrary bytes losslessly as valid text. ASCII is unchanged.
std::string encode_bytes(std::string_view bytes);
std::string decode_bytes(std::string_view text);

/// Truncates `text` to fit an entry of a PostgreSQL index.
std::string to_index_key(std::string_view text);

}  // namespace bot
