#include "policy/text/markdown.h"
#include "policy/text/terminal.h"

#include <cmark-gfm.h>
#include <fmt/format.h>
#include <re2/re2.h>

#include <boost/algorithm/string.hpp>
#include <memory>
#include <set>

namespace policy {
namespace {

using Document = std::unique_ptr<cmark_node, decltype(&cmark_node_free)>;

constexpr std::string_view zero_width_space = "\u200B";
constexpr std::string_view marker_start = "<!-- cherrybot:";
// Paddle's workflow matches this command anywhere in a comment, including code.
const RE2 rerun_anywhere{"(?i)/(re-run)"};

Document parse_markdown(std::string_view text) {
  return {cmark_parse_document(text.data(), text.size(), CMARK_OPT_SOURCEPOS), cmark_node_free};
}

template <class Visit>
void for_each_node(cmark_node* root, Visit visit) {
  const std::unique_ptr<cmark_iter, decltype(&cmark_iter_free)> walk(cmark_iter_new(root), cmark_iter_free);
  for (cmark_event_type event{}; (event = cmark_iter_next(walk.get())) != CMARK_EVENT_DONE;) {
    if (event == CMARK_EVENT_ENTER) visit(cmark_iter_get_node(walk.get()));
  }
}

bool is_inert(cmark_node* node) {
  const auto type = cmark_node_get_type(node);
  if (type == CMARK_NODE_CODE || type == CMARK_NODE_CODE_BLOCK) return true;
  if (type != CMARK_NODE_HTML_BLOCK && type != CMARK_NODE_HTML_INLINE) return false;
  const auto html = trim(cmark_node_get_literal(node));
  return html.starts_with("<!--") && html.find("-->") == html.size() - 3;
}

/// Returns those of the ascending `offsets` that are in code or in an HTML comment. The parser's inline positions are
/// unreliable, so a numbered tag is inserted at each offset, and searched for in the parsed nodes.
std::set<size_t> find_inert_offsets(std::string_view text, const std::vector<size_t>& offsets) {
  static const RE2 tag{R"(\x{F8FE}(\d+)\x{F8FF})"};
  if (offsets.empty() || text.contains("\uF8FE")) return {};
  std::string tagged;
  size_t done = 0;
  for (const auto offset : offsets) {
    tagged += fmt::format("{}\uF8FE{}\uF8FF", text.substr(done, offset - done), offset);
    done = offset;
  }
  tagged += text.substr(done);
  std::set<size_t> inert;
  for_each_node(parse_markdown(tagged).get(), [&](cmark_node* node) {
    if (!is_inert(node)) return;
    re2::StringPiece rest(cmark_node_get_literal(node));
    for (size_t offset = 0; RE2::FindAndConsume(&rest, tag, &offset);) inert.insert(offset);
  });
  return inert;
}

/// Rewrites the first group of each match that is not inert.
template <class Rewrite>
std::string rewrite_active_text(std::string_view text, const RE2& pattern, Rewrite rewrite) {
  std::vector<size_t> starts, ends;
  std::array<re2::StringPiece, 2> match;
  for (size_t from = 0; pattern.Match(text, from, text.size(), RE2::UNANCHORED, match.data(), 2);) {
    starts.push_back(match[1].data() - text.data());
    ends.push_back(from = starts.back() + match[1].size());
  }
  const auto inert = find_inert_offsets(text, starts);
  std::string rewritten;
  size_t done = 0;
  for (size_t i = 0; i < starts.size(); ++i) {
    if (inert.contains(starts[i])) continue;
    rewritten.append(text.substr(done, starts[i] - done)).append(rewrite(text.substr(starts[i], ends[i] - starts[i])));
    done = ends[i];
  }
  return rewritten.append(text.substr(done));
}

bool is_quoted(cmark_node* node) {
  while (node != nullptr && cmark_node_get_type(node) != CMARK_NODE_BLOCK_QUOTE) node = cmark_node_parent(node);
  return node != nullptr;
}

/// cmark-gfm's own end lines are one too late for a heading with an underline, and one too early for an HTML comment.
size_t get_last_line(cmark_node* block) {
  if (cmark_node_get_type(block) == CMARK_NODE_HTML_BLOCK)
    return cmark_node_get_start_line(block) + std::ranges::count(trim(cmark_node_get_literal(block)), '\n');
  auto* next = cmark_node_next(block);
  const int end = cmark_node_get_end_line(block);
  return next != nullptr ? std::min(end, cmark_node_get_start_line(next) - 1) : end;
}

/// An HTML block extends to the next blank line, so it includes text directly below an image or a `</details>`.
std::vector<std::string_view> list_html_prose(std::string_view html) {
  static const RE2 hidden{R"((?is)(.*?)(?:<!--.*?(?:-->|$)|```.*?(?:```|$)|<blockquote\b.*(?:</blockquote>|$)|)"
                          R"(<(?:pre|code|script|style|textarea)\b.*?(?:</(?:pre|code|script|style|textarea)>|$)))",
                          RE2::Latin1};
  std::vector<std::string_view> parts;
  re2::StringPiece rest(html);
  for (re2::StringPiece part; RE2::Consume(&rest, hidden, &part);) parts.emplace_back(part.data(), part.size());
  parts.emplace_back(rest.data(), rest.size());
  return parts;
}

/// More backticks than any run in `text` has.
std::string create_fence(std::string_view text, size_t least) {
  for (size_t run = 0; const char letter : text) least = std::max(least, (run = letter == '`' ? run + 1 : 0) + 1);
  std::string fence(least, '`');
  return fence;
}

}  // namespace

std::vector<std::string_view> list_prose_lines(std::string_view markdown) {
  if (markdown.starts_with("\uFEFF")) markdown.remove_prefix(3);
  const auto lines = split_lines(markdown);
  std::vector<std::string_view> candidates;
  for_each_node(parse_markdown(markdown).get(), [&](cmark_node* node) {
    // A line above `---` is a heading.
    const auto type = cmark_node_get_type(node);
    if (!std::ranges::contains(std::array{CMARK_NODE_PARAGRAPH, CMARK_NODE_HEADING, CMARK_NODE_HTML_BLOCK}, type) ||
        is_quoted(node))
      return;
    const size_t first = cmark_node_get_start_line(node), last = std::min(get_last_line(node), lines.size());
    if (first > last) return;
    const std::string_view text(lines[first - 1].begin(), lines[last - 1].end());
    for (const auto part : type == CMARK_NODE_HTML_BLOCK ? list_html_prose(text) : std::vector{text}) {
      for (const auto line : split_lines(part)) {
        if (!trim(line).empty()) candidates.push_back(trim(line));
      }
    }
  });
  // A code span or a comment can span several lines of a paragraph.
  std::vector<size_t> offsets;
  for (const auto line : candidates) {
    if (std::isalpha(static_cast<unsigned char>(line[0])) != 0 || line[0] == '/')
      offsets.push_back(line.data() - markdown.data());
  }
  const auto inert = find_inert_offsets(markdown, offsets);
  std::erase_if(candidates, [&](auto line) { return inert.contains(line.data() - markdown.data()); });
  return candidates;
}

std::string escape_mentions_and_commands(std::string_view markdown) {
  static const RE2 mention{R"((?:^|[^A-Za-z0-9/])(@)[A-Za-z0-9])"};
  static const RE2 command{R"((?m)(?:^|\r)[ \t\x{FEFF}]*(/)[A-Za-z][\w-]*(?:[^\w/.-]|\.\B|$))"};
  static const RE2 closing{R"((?i)\b(close[sd]?|fix(?:e[sd])?|resolve[sd]?)[*_]*\s*:?[*_]*\s*[\[<]?)"
                           R"((?:(?:[\w.-]+/[\w.-]+)?#\d|GH-\d|https?://\S+/(?:issues|pull)/\d))"};
  const auto insert_zero_width_space = [](std::string_view sign) {
    return fmt::format("{}{}", sign, zero_width_space);
  };
  auto text = rewrite_active_text(markdown, mention, insert_zero_width_space);
  text = rewrite_active_text(text, command, insert_zero_width_space);
  text = rewrite_active_text(text, closing, [](std::string_view word) { return word[0] >= 'a' ? "refs" : "Refs"; });
  RE2::GlobalReplace(&text, rerun_anywhere, "/\u200B\\1");
  return text;
}

std::string escape_markdown_text(std::string_view text) {
  std::string escaped;
  for (const char byte : escape_terminal_text(text)) {
    if (std::string_view("\\`*_[]<>&~|#$").contains(byte)) escaped += '\\';
    if ((byte == '/' && escaped.ends_with(':')) || (byte == '.' && escaped.ends_with("www"))) escaped += "&#8288;";
    escaped += byte;
    if (byte == '@') escaped += "&#8288;";
  }
  return escaped;
}

std::string close_open_block(std::string markdown) {
  const auto document = parse_markdown(markdown + "\n\nx");
  auto* block = cmark_node_last_child(document.get());
  if (cmark_node_get_type(block) == CMARK_NODE_PARAGRAPH) return markdown;
  int fence_size = 0, fence_offset = 0;
  char fence_character = 0;
  if (cmark_node_get_fenced(block, &fence_size, &fence_offset, &fence_character) != 0)
    return markdown + "\n" + std::string(fence_size, fence_character);
  // The remaining blocks that a blank line does not end are HTML: CommonMark's start conditions 1 to 5.
  static const RE2 raw_element{R"((?i)^\s*<(pre|script|style|textarea))"};
  const auto html = trim(cmark_node_get_literal(block));
  if (std::string name; RE2::PartialMatch(html, raw_element, &name)) return fmt::format("{}\n</{}>", markdown, name);
  return markdown + (html.starts_with("<!--")  ? "\n-->"
                     : html.starts_with("<?")  ? "\n?>"
                     : html.starts_with("<![") ? "\n]]>"
                                               : "\n>");
}

std::string format_code_span(std::string_view text) {
  auto line = escape_terminal_text(truncate_bytes(text, 1000));
  RE2::GlobalReplace(&line, rerun_anywhere, "/\u200B\\1");
  return fmt::format("{0}{1}{2}{1}{0}", create_fence(line, 1), line.contains('`') || line.empty() ? " " : "", line);
}

std::string format_code_list(const std::vector<std::string>& items, size_t limit) {
  std::vector<std::string> spans;
  for (size_t i = 0; i < std::min(limit, items.size()); ++i) spans.push_back(format_code_span(items[i]));
  return fmt::format("{}{}", fmt::join(spans, ", "),
                     items.size() > limit ? fmt::format(" and {} more", items.size() - limit) : "");
}

std::string format_code_block(std::string_view language, std::string_view text, size_t limit) {
  const auto shown = truncate_bytes(text, limit);
  return fmt::format("{0}{1}\n{2}{3}{0}\n{4}", create_fence(shown, 3), language, shown,
                     shown.ends_with('\n') ? "" : "\n", to_valid_utf8(text).size() > limit ? "\n(Cut to fit.)\n" : "");
}

std::string quote_shell_argument(std::string_view text) {
  static const RE2 safe{R"([\w./:+=-]+)"};
  return RE2::FullMatch(text, safe) ? std::string(text)
                                    : "'" + boost::replace_all_copy(std::string(text), "'", R"('\'')") + "'";
}

std::string truncate_text(std::string_view text, size_t limit) {
  constexpr std::string_view note = "\n\n(Cut to fit.)";
  return text.size() <= limit ? std::string(text)
                              : fmt::format("{}{}", truncate_bytes(text, limit - note.size()), note);
}

std::string HiddenMarker::text() const {
  std::string arguments;
  for (const auto& [name, value] : fields) {
    if (!value.empty()) arguments += fmt::format(" {}={}", name, value);
  }
  return fmt::format("\n\n{}{}{} -->", marker_start, kind, arguments);
}

std::string HiddenMarker::field(const std::string& name) const { return fields.contains(name) ? fields.at(name) : ""; }

std::vector<std::string> HiddenMarker::list(const std::string& name) const {
  std::vector<std::string> items;
  if (fields.contains(name)) boost::split(items, fields.at(name), boost::is_any_of(","));
  return items;
}

HiddenMarker parse_marker(std::string_view text) {
  static const RE2 kind{R"((\w+))"}, field{R"( (\w+)=([\w,.-]+))"};
  const auto start = text.rfind(marker_start);
  if (start == std::string_view::npos) return {};
  re2::StringPiece rest(text.substr(start + marker_start.size()));
  HiddenMarker marker;
  RE2::Consume(&rest, kind, &marker.kind);
  for (std::string name, value; RE2::Consume(&rest, field, &name, &value);) marker.fields[name] = value;
  return marker;
}

std::string strip_marker(std::string_view text) {
  const auto start = text.rfind(marker_start);
  const auto end = text.find("-->", start);
  const auto before = text.substr(0, start);
  // Users who edit a description often append text after the marker.
  const auto after = end == std::string_view::npos ? "" : trim(text.substr(end + 3));
  return fmt::format("{}{}{}", before.substr(0, before.find_last_not_of("\r\n") + 1), after.empty() ? "" : "\n\n",
                     after);
}

}  // namespace policy
