// Parses users' Markdown with cmark-gfm, and escapes user text for the service's own Markdown.
#pragma once

#include <map>

#include "policy/text/strings.h"

namespace policy {

/// GitHub's limit on a description or a comment, in characters.
inline constexpr size_t max_body = 65'536;

/// The lines of text as typed, bullets included: none from a quote, code or an HTML comment.
std::vector<std::string_view> list_prose_lines(std::string_view markdown);

/// Escapes the mentions, closing keywords and slash commands of `text` that are outside code.
std::string escape_mentions_and_commands(std::string_view markdown);

/// Ends a code fence or an HTML block that would otherwise swallow the text after `markdown`.
std::string close_open_block(std::string markdown);
/// Returns any `text` as plain text within a line. A word joiner keeps an `@name` from notifying anyone, and an address
/// from becoming a link.
std::string escape_markdown_text(std::string_view text);
/// Returns any `text` as a single-line code span.
std::string format_code_span(std::string_view text);
/// The first `limit` as code spans, and how many more there are.
std::string format_code_list(const std::vector<std::string>& items, size_t limit = 10);
/// Returns `text` as a fenced block, truncated to `limit` bytes with a notice.
std::string format_code_block(std::string_view language, std::string_view text, size_t limit);
/// Quotes `text` as one argument for a POSIX shell.
std::string quote_shell_argument(std::string_view text);
/// Truncates `text` to `limit` bytes, with a notice.
std::string truncate_text(std::string_view text, size_t limit);

/// An HTML comment at the end of the service's text. Writers can edit that text, so its fields are untrusted.
struct HiddenMarker {
  std::string kind;
  std::map<std::string, std::string> fields;

  std::string text() const;
  std::string field(const std::string& name) const;
  /// Returns the comma-separated values of the field `name`.
  std::vector<std::string> list(const std::string& name) const;
};
/// The last marker in `text`; its kind is empty if there is none.
HiddenMarker parse_marker(std::string_view text);
std::string strip_marker(std::string_view text);

}  // namespace policy
