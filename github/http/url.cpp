#include "github/http/url.h"

#include <curl/curl.h>
#include <fmt/format.h>
#include <re2/re2.h>

#include <boost/algorithm/string/replace.hpp>
#include <memory>
#include <ranges>

namespace github {
namespace {

using CurlString = std::unique_ptr<char, decltype([](char* text) { curl_free(text); })>;

}  // namespace

Url Url::parse(std::string_view text) {
  static const RE2 pattern{R"((https?://[^/?#@\s]+)(/.*)?)"};
  Url url;
  if (!RE2::FullMatch(text, pattern, &url.origin, &url.path))
    throw std::invalid_argument(fmt::format("\"{}\" is not an http or https URL", text));
  return url;
}

std::string percent_encode(std::string_view text, std::string_view literal_characters) {
  const std::string terminated(text);
  const CurlString escaped(curl_easy_escape(nullptr, terminated.c_str(), static_cast<int>(terminated.size())));
  if (!escaped) throw std::length_error(fmt::format("cannot percent-encode {} bytes", text.size()));
  std::string encoded = escaped.get();
  for (const char character : literal_characters)
    boost::replace_all(encoded, percent_encode({&character, 1}), std::string(1, character));
  return encoded;
}

std::string get_form_field(std::string_view form, std::string_view name) {
  const auto prefix = fmt::format("{}=", name);
  for (const auto field : std::views::split(form, '&')) {
    if (!std::string_view(field).starts_with(prefix)) continue;
    std::string value(std::string_view(field).substr(prefix.size()));
    std::ranges::replace(value, '+', ' ');
    int size = 0;
    const CurlString decoded(curl_easy_unescape(nullptr, value.c_str(), static_cast<int>(value.size()), &size));
    if (!decoded) throw std::bad_alloc();
    return {decoded.get(), static_cast<size_t>(size)};
  }
  return "";
}

}  // namespace github
