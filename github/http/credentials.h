// The encodings of GitHub's credentials.
#pragma once

#include <cstdint>

#include "github/model/clock.h"

namespace github {

/// Returns an RS256 JWT for `app_id`, valid from one minute before `now` to eight minutes after. Throws
/// std::invalid_argument if `private_key` is not an RSA key in PEM form.
std::string sign_app_jwt(std::int64_t app_id, std::string_view private_key, Time now);

/// Returns the `Authorization` header value that the git protocol requires for `token`.
std::string format_git_authorization(std::string_view token);

}  // namespace github
