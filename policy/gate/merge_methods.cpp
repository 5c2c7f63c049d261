#include "policy/gate/merge_methods.h"

#include "policy/settings/branch_names.h"

namespace policy {
namespace {

bool is_method_allowed(const GateFacts& facts, const std::string& method) {
  const auto allows = [&](const std::vector<std::string>& methods) {
    return methods.empty() || std::ranges::contains(methods, method);
  };
  return allows(facts.branch_rules.merge_methods) && allows(facts.merge_methods);
}

}  // namespace

std::string select_merge_method(const GateFacts& facts) {
  const bool is_round = parse_own_branch(facts.thread.pull.head).value_or(OwnBranch{}).round != 0;
  std::vector<std::string> methods{"squash", "rebase", "merge"};
  // GitHub cannot sign the commits of a rebase.
  if (is_round) methods = {facts.branch_rules.signatures ? "merge" : "rebase", "merge", "squash", "rebase"};
  if (!facts.rules.merge.method.empty()) methods.insert(methods.begin(), facts.rules.merge.method);
  const auto* allowed = find_element(methods, [&](const auto& method) { return is_method_allowed(facts, method); });
  return allowed != nullptr ? *allowed : methods.front();
}

bool can_merge_keep_commits(const GateFacts& facts) {
  return is_method_allowed(facts, "rebase") || is_method_allowed(facts, "merge");
}

}  // namespace policy
