// A temporary PostgreSQL server on loopback. For root, it runs as `nobody`.
#pragma once

#include <csignal>

#include "tests/support/subprocess.h"

namespace support {

class Postgres {
 public:
  static constexpr const char* password = "pg-pass-7f3a";

  Postgres();
  ~Postgres();

  std::string url(const std::string& offered_password = password) const;
  /// SIGINT is a fast stop, and SIGQUIT is like a crash: the next start recovers from the log.
  void stop(int signal = SIGINT);
  /// Returns once it accepts connections.
  void start();

 private:
  fake_github::TempDirectory directory_;
  int port_;
  std::optional<fake_github::Process> server_;
};

}  // namespace support
