// The service's configuration. Secrets are values here; the command line reads them from files.
#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>
#include "github/model/clock.h"

namespace bot {

struct Options {
  std::int64_t app_id = 0;
  std::string private_key;
  /// An alternative to the App's credentials, for `repositories`, each as OWNER/NAME.
  std::string token;
  std::vector<std::string> repositories;
  /// A delivery may be signed with any of them, which lets the secret be rotated.
  std::vector<std::string> webhook_secrets;

  std::string api_url;
  std::string ca_file;
  std::string proxy;

  /// HOST:PORT. Port 0 selects a free port, and an empty string disables the listener.
  std::string listen;
  std::string admin_listen;
  std::string admin_token;

  std::filesystem::path data_dir;
  /// A `postgresql://` URL; empty for SQLite in the data directory.
  std::string database;

  std::chrono::seconds sync_interval{300};
  /// `serve --since`: each repository whose history starts later is synced from this time.
  std::optional<github::Time> history_start;
  /// Whether background work is limited to its share of the quota.
  bool limits_background_work = true;
  /// 0 disables the write throttle.
  int writes_per_minute = 60;
  /// An OpenSSH private key.
  std::string signing_key;
  bool dry_run = false;
};

}  // namespace bot
