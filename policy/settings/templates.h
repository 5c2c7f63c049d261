// Mustache templates from the settings. Nothing is HTML-escaped.
#pragma once

#include <map>

#include "policy/text/strings.h"

namespace policy {

inline const std::vector<std::string> backport_names{"target", "title", "body",      "number", "source",
                                                     "url",    "sha",   "short_sha", "author", "title_has_tag"};
inline const std::vector<std::string> round_names{"target", "round"};
inline const std::vector<std::string> restart_names{"checks"};

/// Returns an error message, or an empty string if `text` is a valid template over `names`.
std::string validate_template(const std::string& text, const std::vector<std::string>& names);

/// In a section, an empty value is false.
std::string render_template(const std::string& text, const std::map<std::string, std::string>& values);

}  // namespace policy
