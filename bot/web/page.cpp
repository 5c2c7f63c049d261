#include "bot/web/page.h"

#include <kainjow/mustache.hpp>

namespace bot {
namespace {

using TemplateData = kainjow::mustache::data;

/// Modifies `object` in place, since the library's setters make deep copies.
void fill_template_data(TemplateData& object, const View& view) {
  for (const auto& [name, value] : view.values) {
    if (const auto* text = std::get_if<std::string>(&value)) {
      object[name] = text->empty() ? TemplateData(false) : TemplateData(*text);
    } else if (const auto* views = std::get_if<Views>(&value)) {
      kainjow::mustache::list items(views->size());
      for (size_t i = 0; i < items.size(); ++i) fill_template_data(items[i], (*views)[i]);
      object[name] = TemplateData(items);
    } else {
      object[name] = TemplateData(std::get<bool>(value));
    }
  }
}

}  // namespace

std::string_view asset(const std::string& name) {
  static const std::map<std::string, std::string_view> assets{
#include "assets.inc"
  };
  return assets.at(name);
}

std::optional<HttpResponse> find_static_file(const std::string& path) {
  static const std::map<std::string, std::string> types{{"/-/style.css", "text/css; charset=utf-8"},
                                                        {"/-/live.js", "text/javascript; charset=utf-8"},
                                                        {"/-/cherry.svg", "image/svg+xml"}};
  const auto found = types.find(path);
  if (found == types.end()) return std::nullopt;
  return HttpResponse{200, std::string(asset(path.substr(3))), found->second, {{"Cache-Control", "max-age=300"}}};
}

HttpResponse render_page(const std::string& name, const View& view, const std::string& form_action) {
  TemplateData data;
  fill_template_data(data, view);
  data["content"] = kainjow::mustache::partial([&] { return std::string(asset(name + ".html")); });
  for (const char* part : {"branches", "filter", "pager"})
    data[part] = kainjow::mustache::partial([part] { return std::string(asset(std::string(part) + ".html")); });

  kainjow::mustache::mustache layout{std::string(asset("layout.html"))};
  std::string html = layout.render(data);
  if (!layout.is_valid()) throw std::logic_error("the template " + name + " is invalid: " + layout.error_message());
  return {200,
          std::move(html),
          "text/html; charset=utf-8",
          {{"Content-Security-Policy",
            "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; connect-src 'self'; "
            "base-uri 'none'; frame-ancestors 'none'; form-action " +
                form_action},
           {"Referrer-Policy", "no-referrer"},
           {"Cache-Control", "no-store"}}};
}

}  // namespace bot
