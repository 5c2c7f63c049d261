// Pages from the mustache templates in assets/, which are built into the binary. Every value is escaped.
#pragma once

#include <optional>
#include <variant>

#include "bot/http/http.h"

namespace bot {

/// A template's data. An empty string or list is false in a section.
struct View {
  using Value = std::variant<std::string, bool, std::vector<View>>;
  std::map<std::string, Value> values;

  View() = default;
  View(std::initializer_list<std::pair<const std::string, Value>> given) : values(given) {}
  Value& operator[](const std::string& name) { return values[name]; }
};
using Views = std::vector<View>;

/// A file of assets/, or the App's manifest.
std::string_view asset(const std::string& name);

/// Returns the response for a path under /-/: the style sheet, the script or the icon.
std::optional<HttpResponse> find_static_file(const std::string& path);

/// Renders the template `name`.html in the layout, with `title` and breadcrumbs. The page may load only the static
/// files, and submit forms only to `form_action`.
HttpResponse render_page(const std::string& name, const View& view, const std::string& form_action = "'self'");

}  // namespace bot
