// The changelog rule: only the source's own entries go to the target's matching section.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace git {

/// Detects a changelog by its layout: lists under several headings that name releases.
bool is_changelog(std::string_view text);

/// Returns `target` with the entries that `source` adds to `base`, or nullopt if the rule does not cover the change.
std::optional<std::string> merge_changelog(std::string_view base, std::string_view target, std::string_view source);

}  // namespace git
