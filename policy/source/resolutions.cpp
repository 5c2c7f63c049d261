#include "policy/source/resolutions.h"

namespace policy {

const ConflictRule* find_conflict_rule(const TargetSettings& settings, std::string_view path) {
  return find_element(settings.conflicts.rules,
                      [&](const ConflictRule& rule) { return matches_any_path(rule.paths, path); });
}

bool can_reuse_resolution(const RecordedResolution& resolution, const git::Conflict& conflict) {
  const auto& recorded = resolution.conflict;
  if (resolution.is_by_foreign_rule || recorded.kind != conflict.kind || recorded.base != conflict.base ||
      recorded.source != conflict.source)
    return false;
  const bool drops_change = !resolution.entry || resolution.entry == recorded.target;
  // The change may have been moved to the other files.
  if (drops_change || !recorded.has_markers) return !resolution.has_other_changes;
  return resolution.replaces_only_hunks;
}

}  // namespace policy
