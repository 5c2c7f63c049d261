// The diagnostics of `cherrybot doctor`, each with its remedy.
#pragma once

#include "github/model/values.h"
#include "policy/settings/settings.h"

namespace policy {

struct Diagnostic {
  enum class Level { ok, warning, error };
  Level level = Level::ok;
  std::string what;
  std::string remedy;
};
using Diagnostics = std::vector<Diagnostic>;

/// `offset` is GitHub's time minus the local time.
Diagnostic diagnose_clock(Duration offset);
/// `granted` are the permissions of `grantee`.
Diagnostics diagnose_permissions(std::string_view grantee, const github::AppPermissions& granted,
                                 const github::AppPermissions& needed, const std::string& remedy);
Diagnostic diagnose_settings(std::string_view file, const std::expected<Settings, std::string>& settings);

/// `delivery` is unset if GitHub has recorded none.
Diagnostic diagnose_delivery(const std::optional<github::HookDelivery>& delivery);

struct TargetConfiguration {
  std::string name;
  TargetSettings rules;
  github::BranchRules branch_rules;
  /// The text of each active workflow on the branch, by path.
  std::map<std::string, std::string> workflows;
  bool can_sign = false;
  bool uses_workflow_token = false;
};
Diagnostics diagnose_target(const TargetConfiguration& target);

/// Whether CI would report on a backport. It is also the last of `diagnose_target`.
Diagnostic diagnose_ci(const TargetConfiguration& target);

}  // namespace policy
