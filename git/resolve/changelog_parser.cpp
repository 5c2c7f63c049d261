#include "git/resolve/changelog_parser.h"

#include <re2/re2.h>

#include <algorithm>

namespace git {
namespace {

std::string_view trim_trailing_space(std::string_view line) {
  return line.substr(0, line.find_last_not_of(" \t\r\n") + 1);
}

bool matches_line(std::string_view line, const RE2& pattern, auto*... captures) {
  return RE2::PartialMatch({line.data(), line.size()}, pattern, captures...);
}

std::string parse_release_name(std::string_view title) {
  static const RE2 version{R"((\d+(?:\.\w+)+(?:-[a-z]\w*)?))", RE2::Latin1};
  static const RE2 unreleased{R"((?i)\b(unreleased|upcoming|next (release|version)|in development)\b)", RE2::Latin1};
  std::string release;
  return matches_line(title, version, &release) || !matches_line(title, unreleased) ? release
                                                                                    : std::string{unreleased_name};
}

class ChangelogParser {
 public:
  explicit ChangelogParser(const std::vector<std::string_view>& lines) : lines_(lines) {}

  std::vector<OutlineItem> read() {
    std::vector<OutlineItem> items;
    for (int at = 0; at < std::ssize(lines_);)
      at = line(at).empty() ? at + 1 : items.emplace_back(parse_item_at(at)).lines.end;
    if (std::ranges::all_of(items, [](const OutlineItem& item) { return item.release.empty(); }))
      for (auto& item : items) promote_version_line(item);
    return items;
  }

 private:
  std::string_view line(int at) const { return at < std::ssize(lines_) ? trim_trailing_space(lines_[at]) : ""; }
  size_t indent(int at) const { return line(at).find_first_not_of(" \t"); }

  bool is_bullet(int at) const {
    static const RE2 bullet{R"(^\s*[-*+](\s|$))", RE2::Latin1};
    return matches_line(line(at), bullet);
  }

  bool is_rule(int at) const {
    const auto text = line(at);
    return text.size() >= 3 && std::string_view{"=-~^*+#"}.contains(text[0]) &&
           text.find_first_not_of(text[0]) == std::string_view::npos;
  }

  static OutlineItem heading(LineRange range, std::string_view title, size_t level) {
    return {OutlineItem::heading, range, std::string{title}, static_cast<int>(level), parse_release_name(title)};
  }

  static void promote_version_line(OutlineItem& item) {
    if (item.kind == OutlineItem::prose && std::isalnum(static_cast<unsigned char>(item.text[0])) != 0 &&
        !parse_release_name(item.text).empty())
      item = heading(item.lines, item.text, 1);
  }

  /// Underlines rank in the order in which they first appear.
  size_t get_underline_level(char sign) {
    if (!underlines_.contains(sign)) underlines_ += sign;
    return underlines_.find(sign) + 1;
  }

  OutlineItem parse_item_at(int at) {
    static const RE2 hashes{R"(^(#+)\s+(.*))", RE2::Latin1};
    if (std::string signs, title; matches_line(line(at), hashes, &signs, &title))
      return heading({at, at + 1}, title, signs.size());
    if (is_bullet(at)) return find_entry_at(at);
    if (line(at).starts_with("```")) {
      int end = at + 1;
      while (end + 1 < std::ssize(lines_) && !line(end).starts_with("```")) ++end;
      return create_item_span(OutlineItem::prose, {at, std::min(end + 1, static_cast<int>(lines_.size()))});
    }
    if (!is_rule(at) && is_rule(at + 1)) return heading({at, at + 2}, line(at), get_underline_level(line(at + 1)[0]));
    return create_item_span(OutlineItem::prose, {at, at + 1});
  }

  /// An entry continues over indented lines, and over following text up to a blank line.
  OutlineItem find_entry_at(int at) const {
    int end = at + 1;
    for (int next = end; next < std::ssize(lines_); ++next) {
      if (line(next).empty()) continue;
      const bool continues_item = next == end && indent(next) == indent(at) && !is_bullet(next) &&
                                  !line(next).starts_with('#') && !is_rule(next) && !is_rule(next + 1);
      if (indent(next) <= indent(at) && !continues_item) break;
      end = next + 1;
    }
    const bool is_lone = end == at + 1 && line(at).size() == indent(at) + 1;
    return create_item_span(is_lone ? OutlineItem::placeholder : OutlineItem::entry, {at, end});
  }

  OutlineItem create_item_span(OutlineItem::Kind kind, LineRange range) const {
    OutlineItem item{kind, range, std::string{line(range.begin)}};
    for (int at = range.begin + 1; at < range.end; ++at) item.text.append("\n").append(line(at));
    return item;
  }

  const std::vector<std::string_view>& lines_;
  std::string underlines_;
};

}  // namespace

ChangelogOutline::ChangelogOutline(std::string_view text)
    : lines(split_lines(text)), items(ChangelogParser{lines}.read()) {}

int ChangelogOutline::get_parent(int item) const {
  const auto& child = items[item];
  while (--item >= 0)
    if (items[item].kind == OutlineItem::heading &&
        (child.kind != OutlineItem::heading || items[item].level < child.level))
      break;
  return item;
}

LineRange ChangelogOutline::list_items_under(int heading) const {
  const int level = heading < 0 ? 0 : items[heading].level;
  int end = heading + 1;
  while (end < std::ssize(items) && (items[end].kind != OutlineItem::heading || items[end].level > level)) ++end;
  return {heading + 1, end};
}

int ChangelogOutline::get_release(int item) const {
  while ((item = get_parent(item)) >= 0 && items[item].release.empty()) {
  }
  return item;
}

std::vector<int> ChangelogOutline::releases() const {
  std::vector<int> found;
  for (int item = 0; item < std::ssize(items); ++item)
    if (!items[item].release.empty()) found.push_back(item);
  return found;
}

}  // namespace git
