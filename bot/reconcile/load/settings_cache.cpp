#include "bot/reconcile/load/settings_cache.h"

namespace bot {

std::shared_ptr<const ParsedSettings> SettingsCache::find(policy::RepositoryId repository) {
  const auto stored = StoreReader(database_, repository).find_note(policy::notes::settings);
  return stored && stored->commit ? parse(repository, stored->text) : nullptr;
}

std::shared_ptr<const ParsedSettings> SettingsCache::parse(policy::RepositoryId repository, const std::string& text) {
  const std::scoped_lock lock(mutex_);
  auto& entry = entries_[repository];
  if (entry.parsed && entry.text == text) return entry.parsed;
  ParsedSettings parsed;
  if (auto settings = policy::parse_settings(text)) {
    parsed.settings = std::move(*settings);
  } else {
    const auto valid_text = StoreReader(database_, repository).find_note(policy::notes::last_valid_settings);
    parsed = {policy::parse_settings(valid_text.value_or("")).value_or(policy::Settings{}), settings.error()};
  }
  entry = {text, std::make_shared<const ParsedSettings>(std::move(parsed))};
  return entry.parsed;
}

}  // namespace bot
