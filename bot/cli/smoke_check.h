// `cherrybot doctor --smoke-test`: verifies one repository's installation with real writes, and then removes them.
#pragma once

#include "git/transport/remote.h"
#include "github/http/client.h"
#include "policy/doctor/diagnostics.h"

namespace bot {

struct SmokeTestOptions {
  bool is_confirmed = false;
  int ci_timeout_seconds = 45;
};

struct SmokeTestSubject {
  github::Client& client;
  std::int64_t installation;
  const github::Repository& repository;
  const git::Remote& remote;
  const policy::TargetConfiguration& target;
};

/// Prints one line for each step, and returns whether none failed. Throws if the user does not confirm it.
bool run_smoke_test(const SmokeTestSubject& subject, const SmokeTestOptions& options);

}  // namespace bot
