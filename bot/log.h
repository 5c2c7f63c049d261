// Logging through spdlog's default logger, to stderr. Each entry is redacted, and escaped to one line.
#pragma once

#include <string>

namespace bot {

void start_logging(bool json);

/// Adds `secret` to those that `redact` removes. The first ones, from the configuration, are permanent. Of later ones,
/// which are rotating tokens, only the newest are kept. Installation tokens are also matched by pattern.
void register_secret(std::string secret);
std::string redact(std::string text);

/// During its lifetime, its non-empty fields are added to the current thread's log entries.
class LogContext {
 public:
  LogContext(std::string repository, std::string key, std::string delivery);
  ~LogContext();
  LogContext(const LogContext&) = delete;
  LogContext& operator=(const LogContext&) = delete;

  /// Returns the innermost context of the current thread, or null.
  static const LogContext* current();

  const std::string repository;
  const std::string key;
  const std::string delivery;

 private:
  const LogContext* outer_;
};

}  // namespace bot
