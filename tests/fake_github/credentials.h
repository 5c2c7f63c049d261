// Authentication and rate limits of the fake server.
#pragma once

#include <deque>
#include <mutex>

#include "tests/fake_github/model.h"

namespace fake_github {

struct Caller {
  std::string login;
  /// 0 for a user's own token, which reaches every repository and cannot create checks.
  Id installation = 0;

  bool can_access(const State& repo) const { return installation == 0 || installation == repo.installation; }
};

struct Limits {
  /// For each installation or user.
  int calls_per_hour = 5000;
  /// The secondary limit; 0 lifts it.
  int writes_per_minute = 0;
};

struct Quota {
  int limit = 0;
  int remaining = 0;
  Time reset;
};

class Credentials {
 public:
  Credentials(const github::Clock& clock, Limits limits) : clock_(clock), limits_(limits) {}

  /// The App's private key, in PEM.
  static std::filesystem::path key_file();
  /// Whether `jwt` is signed with that key and keeps GitHub's bounds on its times.
  bool is_app(const std::string& jwt) const;

  /// An installation's token expires after an hour, and a user's never.
  std::string issue(const Caller& caller);
  std::optional<Caller> get_caller(const std::string& token) const;
  std::vector<std::string> issued() const;
  void revoke_all();

  void set_limits(Limits limits);
  /// Subtracts `calls` from this hour's quota, and returns the remainder.
  Quota consume_quota(const Caller& caller, int calls);
  /// Returns false if this write is past the secondary limit.
  bool can_write(const Caller& caller);

 private:
  struct Account {
    int spent = 0;
    Time reset;
    std::deque<Time> writes;
  };

  const github::Clock& clock_;
  mutable std::mutex mutex_;
  Limits limits_;
  std::map<std::string, std::pair<Caller, Time>> tokens_;
  std::map<std::pair<Id, std::string>, Account> accounts_;
};

/// The token in an `Authorization` header: a bearer's, or the password of Basic.
std::string parse_authorization(const std::string& authorization);

}  // namespace fake_github
