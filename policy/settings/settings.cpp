#include "policy/settings/settings.h"

#include "policy/settings/branch_names.h"

namespace policy {

TargetSettings Settings::get_target_settings(std::string_view target) const {
  TargetSettings rules;
  for (const auto& [glob, apply] : assignments) {
    if (matches_path(glob, target)) apply(rules);
  }
  return rules;
}

bool Settings::is_target(std::string_view branch) const {
  return !branch.starts_with(own_branch_prefix) && !branch.starts_with(queue_branch_prefix) &&
         matches_any_path(targets, branch);
}

bool Settings::is_source(std::string_view branch, std::string_view default_branch) const {
  if (!sources.empty()) return matches_any_path(sources, branch);
  return branch == default_branch || branch == "develop" || is_target(branch);
}

}  // namespace policy
