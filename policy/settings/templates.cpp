#include "policy/settings/templates.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <kainjow/mustache.hpp>

namespace policy {

std::string validate_template(const std::string& text, const std::vector<std::string>& names) {
  // Deep nesting is slow to parse, and each tag can expand to a whole description.
  constexpr size_t max_bytes = 4096;
  constexpr int max_tags = 64;
  if (text.size() > max_bytes) return fmt::format("is longer than {} bytes", max_bytes);
  static const RE2 tag{R"(\{\{\s*[{#^/&]?\s*([^{}]*?)\s*\}\})"};
  re2::StringPiece rest(text);
  int tags = 0;
  for (std::string name; RE2::FindAndConsume(&rest, tag, &name);) {
    if (++tags > max_tags) return fmt::format("has more than {} tags", max_tags);
    if (!name.starts_with('!') && !std::ranges::contains(names, name)) {
      return fmt::format("uses `{}`, and a template here knows only {}", name, fmt::join(names, ", "));
    }
  }
  const kainjow::mustache::mustache parsed(text);
  return parsed.is_valid() ? "" : "is a broken template: " + parsed.error_message();
}

std::string render_template(const std::string& text, const std::map<std::string, std::string>& values) {
  kainjow::mustache::mustache parsed(text);
  parsed.set_custom_escape([](const std::string& value) { return value; });
  kainjow::mustache::data data;
  for (const auto& [name, value] : values) {
    if (!value.empty()) data.set(name, value);
  }
  return parsed.render(data);
}

}  // namespace policy
