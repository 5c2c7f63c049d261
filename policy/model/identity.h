#pragma once

#include "policy/text/strings.h"

namespace policy {

inline bool is_app_login(std::string_view login) { return login.ends_with("[bot]"); }

/// The service's account on GitHub.
struct Identity {
  /// Empty for a token whose owner GitHub does not report. Such a token is an App's, so every App's login matches.
  std::string login;
  std::string email;

  bool is(std::string_view other_login) const {
    return login.empty() ? is_app_login(other_login) : equals_ignore_case(login, other_login);
  }
};

}  // namespace policy
