// Each repository's parsed settings. Thread-safe.
#pragma once

#include <memory>
#include <mutex>

#include "bot/store/store_reader.h"
#include "policy/settings/settings.h"

namespace bot {

struct ParsedSettings {
  /// The last valid settings, while there is an `error`.
  policy::Settings settings;
  std::string error;
};

class SettingsCache {
 public:
  explicit SettingsCache(Database& database) : database_(database) {}

  /// Returns null if the file has never been read, or may have changed since.
  std::shared_ptr<const ParsedSettings> find(policy::RepositoryId repository);
  std::shared_ptr<const ParsedSettings> parse(policy::RepositoryId repository, const std::string& text);

 private:
  struct Entry {
    std::string text;
    std::shared_ptr<const ParsedSettings> parsed;
  };

  Database& database_;
  std::mutex mutex_;
  std::map<policy::RepositoryId, Entry> entries_;
};

}  // namespace bot
