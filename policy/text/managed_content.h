// Plans the writes that bring the service's comments and checks to their expected content. Each returns no effect if
// the content is current.
#pragma once

#include "policy/model/commands.h"
#include "policy/model/effects.h"
#include "policy/model/identity.h"
#include "policy/text/markdown.h"

namespace policy {

inline constexpr std::string_view gate_check = "cherrybot/backport";
inline constexpr std::string_view preview_check = "cherrybot/preview";

/// GitHub's limit, in characters.
inline constexpr size_t max_label_size = 50;

/// Returns the CRC-32 of `text` in hexadecimal. It is a stored format.
std::string compute_digest(std::string_view text);

/// Returns the service's first comment whose marker has `kind` and the field `of`, or null.
const github::Comment* find_own_comment(const Thread& thread, const Identity& self, std::string_view kind,
                                        std::string_view of);

/// Leaves exactly one comment with `text` and `marker`, or none if `text` is empty. A locked thread is left as it is.
Effects plan_comment_update(const Thread& thread, const Identity& self, const std::string& text,
                            const HiddenMarker& marker);

/// Returns the latest check named `name` of the App `app_id`. An `app_id` of 0, for a token, matches any App.
std::optional<github::Check> find_own_check(const std::vector<github::Check>& checks, std::string_view name,
                                            std::int64_t app_id);

/// Truncates `report` to GitHub's limits, and appends its digest to its `external_id` for comparison with `existing`.
Effects plan_check_update(github::CheckReport report, const std::optional<github::Check>& existing);

}  // namespace policy
