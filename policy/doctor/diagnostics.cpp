#include "policy/doctor/diagnostics.h"

#include "policy/doctor/workflow_triggers.h"
#include "policy/text/managed_content.h"

namespace policy {
using enum Diagnostic::Level;

Diagnostic diagnose_clock(Duration offset) {
  const auto skew = std::chrono::abs(std::chrono::round<std::chrono::seconds>(offset)).count();
  if (skew < 30) return {ok, "the clock agrees with GitHub's"};
  return {warning, fmt::format("the clock is {} s off GitHub's", skew),
          "The service uses GitHub's time, but its log does not. Set the clock by NTP."};
}

Diagnostics diagnose_permissions(std::string_view grantee, const github::AppPermissions& granted,
                                 const github::AppPermissions& needed, const std::string& remedy) {
  std::vector<std::string> permissions, events;
  for (const auto& [name, level] : needed.permissions) {
    const auto existing = granted.permissions.find(name);
    if (existing == granted.permissions.end() || (level == "write" && existing->second == "read"))
      permissions.push_back(fmt::format("{}: {}", name, level));
  }
  std::ranges::copy_if(needed.events, std::back_inserter(events),
                       [&](const auto& element) { return !std::ranges::contains(granted.events, element); });
  return {permissions.empty()
              ? Diagnostic{ok, fmt::format("{} has the permissions", grantee)}
              : Diagnostic{error, fmt::format("{} lacks the permissions {}", grantee, fmt::join(permissions, ", ")),
                           remedy},
          events.empty() ? Diagnostic{ok, fmt::format("{} gets the events", grantee)}
                         : Diagnostic{warning,
                                      fmt::format("{} does not get the events {}, so only sync finds them", grantee,
                                                  fmt::join(events, ", ")),
                                      remedy}};
}

Diagnostic diagnose_settings(std::string_view file, const std::expected<Settings, std::string>& settings) {
  if (settings) return {ok, fmt::format("{} is valid", file)};
  return {error, fmt::format("{}: {}", file, settings.error()), "Mend the file. Requests wait until then."};
}

Diagnostic diagnose_delivery(const std::optional<github::HookDelivery>& delivery) {
  if (!delivery)
    return {warning, "GitHub has recorded no delivery", "Without a webhook, the service finds its work by sync."};
  if (delivery->status / 100 == 2) return {};
  const auto cause = fmt::format("GitHub got status {} ({})", delivery->status, delivery->status_text);
  if (delivery->status == 401)
    return {error, cause, "Give the service the App's webhook secret, in --webhook-secret-file."};
  if (delivery->status / 100 == 3 || delivery->status / 100 == 4)
    return {error, cause, "Set the App's webhook URL to the service's /webhook."};
  return {warning, cause, "If the service is running, check its /readyz, and that GitHub can reach the webhook URL."};
}

Diagnostics diagnose_target(const TargetConfiguration& target) {
  Diagnostics found;
  const auto add = [&](Diagnostic::Level level, std::string_view what, std::string remedy = {}) {
    found.push_back({level, fmt::format("{}: {}", target.name, what), std::move(remedy)});
  };
  const auto& branch_rules = target.branch_rules;
  if (std::ranges::any_of(branch_rules.checks, [](const auto& check) { return check.name == gate_check; })) {
    add(ok, fmt::format("{} is required", gate_check));
  } else {
    add(warning, fmt::format("{} is not required, so a conflict or a freeze stops no merge", gate_check),
        "Add it to the branch's required status checks.");
  }
  if (branch_rules.signatures && !target.can_sign)
    add(error, "the branch demands verified signatures",
        "Give the service --signing-key-file, and set commits.committer to the key's account.");
  if (branch_rules.dismisses_stale_reviews)
    add(warning, "GitHub dismisses approvals when a backport is rebuilt",
        "Expect to approve again, or set ci.on_branch_move: rerun.");
  if (target.rules.merge.automatic && !target.rules.merge.method.empty() && !branch_rules.merge_methods.empty() &&
      !std::ranges::contains(branch_rules.merge_methods, target.rules.merge.method)) {
    add(warning, fmt::format("the branch forbids the merge method {}", target.rules.merge.method),
        fmt::format("Set merge.method to {}.", branch_rules.merge_methods.front()));
  }

  if (branch_rules.is_strict && !branch_rules.merge_queue)
    add(warning, "a head must be up to date, so each merge gives the other ready backports a new head and CI run",
        "Use a merge queue or `mode: round` to run CI less often.");
  if (branch_rules.blocks_creation)
    add(warning, "its required checks also block the creation of a branch, such as by `/release cut`",
        "Enable \"Do not require status checks on creation\" in the ruleset.");
  const auto ci = diagnose_ci(target);
  add(ci.level, ci.what, ci.remedy);
  return found;
}

Diagnostic diagnose_ci(const TargetConfiguration& target) {
  std::map<WorkflowTrigger, std::vector<std::string>> files;
  for (const auto& [path, text] : target.workflows)
    files[evaluate_backport_trigger(text, target.name)].push_back(path.substr(path.rfind('/') + 1));
  const auto &unfiltered = files[WorkflowTrigger::always], &filtered = files[WorkflowTrigger::some_paths];
  if (target.uses_workflow_token && !(unfiltered.empty() && filtered.empty()))
    return {error, "a workflow's own token starts no CI on the pull requests that it opens",
            "Use an App's credentials, or a personal token."};
  if (!unfiltered.empty()) return {ok, fmt::format("a backport starts {}", fmt::join(unfiltered, ", "))};
  if (!filtered.empty())
    return {warning,
            fmt::format("only workflows with a path filter start on a backport: {}", fmt::join(filtered, ", ")),
            "A backport of other paths gets no CI, so its gate never passes. Add a workflow without `paths`."};
  if (target.rules.ci.required ||
      std::ranges::any_of(target.branch_rules.checks, [](const auto& check) { return check.name != gate_check; }))
    return {ok, "no workflow starts on a backport, and the gate waits for the required checks alone"};
  return {error, "no workflow starts on a backport, so the gate would never pass",
          "On this branch, add it under `on.pull_request.branches` of a workflow; or name other checks in ci.required, "
          "or [] for no CI."};
}

}  // namespace policy
