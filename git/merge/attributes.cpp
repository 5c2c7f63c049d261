#include "git/merge/attributes.h"

#include <fnmatch.h>

#include <ranges>

#include "git/odb/line_diff.h"
#include "git/odb/paths.h"
#include "git/odb/tree.h"

namespace git {
namespace {

constexpr std::string_view blanks = " \t\r\n";
constexpr std::string_view macro_prefix = "[attr]";
constexpr std::string_view set_value = "\ntrue";
constexpr std::string_view unset_value = "\nfalse";

std::string consume_word(std::string_view& line) {
  line.remove_prefix(std::min(line.find_first_not_of(blanks), line.size()));
  const auto word = line.substr(0, line.find_first_of(blanks));
  line.remove_prefix(word.size());
  return std::string{word};
}

/// A pattern may be quoted as in C.
std::string consume_pattern(std::string_view& line) {
  const size_t start = line.find_first_not_of(blanks);
  if (start == std::string_view::npos || line[start] != '"') return consume_word(line);
  std::string pattern;
  for (size_t at = start + 1; at < line.size(); ++at) {
    if (line[at] == '"') {
      line.remove_prefix(at + 1);
      return pattern;
    }
    if (line[at] != '\\' || at + 1 == line.size()) {
      pattern += line[at];
      continue;
    }
    const auto escape = line.substr(++at, 3);
    unsigned byte = 0;
    if (std::from_chars(escape.begin(), escape.end(), byte, 8).ptr - escape.begin() == 3)
      pattern += static_cast<char>(byte), at += 2;
    else
      pattern += escape[0] == 't' ? '\t' : escape[0] == 'n' ? '\n' : escape[0];
  }
  return consume_word(line);
}

/// git ignores a whole line that has an invalid attribute name, such as the `#` of a trailing comment.
bool has_valid_name(std::string_view setting) {
  auto name = setting.substr(0, setting.find('='));
  if (name.starts_with('-') || name.starts_with('!')) name.remove_prefix(1);
  return !name.empty() && name[0] != '-' && !name.starts_with("builtin_") && std::ranges::all_of(name, [](char byte) {
    return std::isalnum(static_cast<unsigned char>(byte)) != 0 || std::string_view("-._").contains(byte);
  });
}

std::vector<std::string> split_path(std::string_view path) {
  std::vector<std::string> parts;
  for (const auto part : std::views::split(path, '/')) parts.emplace_back(part.begin(), part.end());
  return parts;
}

bool matches_pattern(std::string_view pattern, std::string_view path) {
  if (!pattern.contains('/'))
    return fnmatch(std::string{pattern}.c_str(), std::string{get_file_name(path)}.c_str(), 0) == 0;
  if (pattern.starts_with('/')) pattern.remove_prefix(1);
  auto globs = split_path(pattern);
  if (!globs.empty() && globs.back() == "**") globs.emplace_back("*");
  const auto names = split_path(path);
  // reached[n]: the globs so far can match the first n names.
  std::vector<bool> reached(names.size() + 1);
  reached[0] = true;
  for (const auto& glob : globs) {
    std::vector<bool> next(reached.size());
    for (size_t n = 0; n < reached.size(); ++n)
      next[n] = glob == "**" ? reached[n] || (n > 0 && next[n - 1])
                             : n > 0 && reached[n - 1] && fnmatch(glob.c_str(), names[n - 1].c_str(), 0) == 0;
    reached = std::move(next);
  }
  return reached.back();
}

}  // namespace

Attributes::Directory& Attributes::load_directory(std::string_view path) {
  if (const auto known = directories_.find(path); known != directories_.end()) return known->second;
  Directory directory{.tree = tree_};
  if (!path.empty()) {
    const auto entry =
        find_in_tree(repository_.objects(), load_directory(get_directory(path)).tree, get_file_name(path));
    directory.tree = entry && entry->mode == directory_mode ? get_tree(entry) : TreeId{};
  }
  constexpr std::string_view name = ".gitattributes";
  for (TreeCursor cursor{repository_.objects(), directory.tree}; !cursor.done() && cursor.name() <= name;
       cursor.advance())
    if (cursor.name() == name && is_regular(cursor.entry())) directory.file = cursor.entry().id;
  return directories_.emplace(path, std::move(directory)).first->second;
}

const std::vector<Attributes::Rule>& Attributes::parse_rules(std::string_view directory) {
  auto& [tree, file, rules] = load_directory(directory);
  if (rules) return *rules;
  rules.emplace();
  const auto blob = file ? repository_.view_blob(file) : std::nullopt;
  auto text = blob ? blob->bytes : "";
  if (constexpr std::string_view bom = "\xEF\xBB\xBF"; text.starts_with(bom)) text.remove_prefix(bom.size());
  const bool has_macros = text.contains(macro_prefix) || !directory.empty();
  for (auto line : split_lines(text)) {
    const auto line_contains = [&](std::string_view word) { return line.contains(word); };
    if (!has_macros && !line_contains("merge") && !line_contains("binary") && !line_contains("conflict-marker-size"))
      continue;
    Rule rule{.pattern = consume_pattern(line)};
    if (rule.pattern.empty() || rule.pattern[0] == '#' || rule.pattern[0] == '!') continue;
    for (std::string setting; !(setting = consume_word(line)).empty();) rule.settings.push_back(setting);
    if (std::ranges::all_of(rule.settings, has_valid_name)) rules->push_back(std::move(rule));
  }
  return *rules;
}

/// The last assignment takes precedence, so this iterates in reverse and keeps the first value of each name.
void Attributes::assign(std::span<const std::string> settings, Values& values) {
  for (const std::string_view setting : std::views::reverse(settings)) {
    auto name = setting.substr(0, setting.find('='));
    auto value = name == setting ? set_value : setting.substr(name.size() + 1);
    if (setting[0] == '-' || setting[0] == '!') {
      value = setting[0] == '-' ? unset_value : "";
      name.remove_prefix(1);
    }
    constexpr size_t max_names = 1000;  // Bounds the depth of macros that name macros.
    if (values.size() >= max_names || !values.emplace(name, value).second || value != set_value) continue;
    const auto root_rules = std::views::reverse(parse_rules(""));
    const auto macro = std::ranges::find(root_rules, std::string{macro_prefix}.append(name), &Rule::pattern);
    if (macro != root_rules.end())
      assign(macro->settings, values);
    else if (name == "binary")
      values.emplace("merge", unset_value);
  }
}

void Attributes::list_blobs(std::string_view path, std::vector<BlobId>& blobs) {
  while (!path.empty()) {
    path = get_directory(path);
    if (const BlobId file = load_directory(path).file) blobs.push_back(file);
  }
}

MergeAttributes Attributes::get_attributes(std::string_view path) {
  Values values;
  for (auto directory = path; !directory.empty();) {
    directory = get_directory(directory);
    const auto below = path.substr(directory.empty() ? 0 : directory.size() + 1);
    for (const auto& [pattern, settings] : std::views::reverse(parse_rules(directory)))
      if (!pattern.starts_with(macro_prefix) && matches_pattern(pattern, below)) assign(settings, values);
  }

  MergeAttributes attributes;
  const auto& driver = values["merge"];
  if (driver == "union") attributes.driver = MergeAttributes::Driver::keep_both;
  if (driver == "binary" || driver == unset_value) attributes.driver = MergeAttributes::Driver::binary;
  const auto& digits = values["conflict-marker-size"];
  int size = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), size);
  if (constexpr int max_marker_size = 1024; size > 0) attributes.marker_size = std::min(size, max_marker_size);
  return attributes;
}

}  // namespace git
