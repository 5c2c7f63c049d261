// URL parsing and percent-encoding.
#pragma once

#include <string>
#include <string_view>

namespace github {

struct Url {
  /// `https://host:port`
  std::string origin;
  /// Includes the query.
  std::string path;

  /// Throws std::invalid_argument if `text` is not an http or https URL.
  static Url parse(std::string_view text);
};

/// Percent-encodes all bytes except letters, digits, `-._~` and those in `literal_characters`.
std::string percent_encode(std::string_view text, std::string_view literal_characters = "");

/// Returns the decoded value of `name` in a query or a form-encoded body, or an empty string.
std::string get_form_field(std::string_view form, std::string_view name);

}  // namespace github
