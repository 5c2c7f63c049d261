#include "policy/doctor/workflow_triggers.h"

#include <re2/re2.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>

#include "policy/settings/branch_names.h"

namespace policy {
namespace {

std::vector<std::string> list_scalars(const YAML::Node& node) {
  if (node.IsScalar()) return {node.Scalar()};
  std::vector<std::string> scalars;
  for (const auto& item : node) scalars.push_back(node.IsMap() ? item.first.Scalar() : item.Scalar());
  return scalars;
}

/// The last matching pattern takes precedence. A leading `!` negates a pattern.
bool matches_filter_list(const YAML::Node& patterns, const std::string& branch) {
  bool is_match = false;
  for (const std::string_view pattern : list_scalars(patterns)) {
    const bool is_negated = pattern.starts_with('!');
    if (matches_branch_filter(pattern.substr(is_negated ? 1 : 0), branch)) is_match = !is_negated;
  }
  return is_match;
}

/// `branch` is the one that the event's branch filters apply to.
WorkflowTrigger evaluate_filters(const YAML::Node& filters, const std::string& branch) {
  using enum WorkflowTrigger;
  if (!filters.IsMap()) return always;
  const auto has_type = [&](std::string_view type) {
    return std::ranges::contains(list_scalars(filters["types"]), type);
  };
  if (filters["types"] && !(has_type("opened") && has_type("synchronize"))) return never;
  const auto included = filters["branches"], excluded = filters["branches-ignore"];
  if (!included && !excluded && (filters["tags"] || filters["tags-ignore"])) return never;
  if ((included && !matches_filter_list(included, branch)) || (excluded && matches_filter_list(excluded, branch)))
    return never;
  return filters["paths"] || filters["paths-ignore"] ? some_paths : always;
}

}  // namespace

bool matches_branch_filter(std::string_view pattern, std::string_view branch) {
  static const RE2 token{R"((\*\*/?|\[[[:alnum:]-]+\]|\\?(?s:.)))"};
  std::string expression;
  re2::StringPiece rest(pattern);
  for (std::string text; RE2::Consume(&rest, token, &text);) {
    if (text.starts_with('*'))
      expression += text == "*" ? "(?:[^/]*)" : text == "**" ? "(?:.*)" : "(?:(?:.*/)?)";
    else if (text == "?" || text == "+" || (text.starts_with('[') && text.size() > 1))
      expression += text;
    else
      expression += RE2::QuoteMeta(text.substr(text.starts_with('\\') && text.size() > 1 ? 1 : 0));
  }
  return RE2::FullMatch(branch, RE2(expression, RE2::Quiet));
}

WorkflowTrigger evaluate_backport_trigger(const std::string& workflow, const std::string& target) try {
  const auto file = YAML::Load(workflow);
  auto trigger = WorkflowTrigger::never;
  if (!file.IsMap() || !file["on"]) return trigger;
  const auto events = file["on"];
  for (const auto& event : list_scalars(events)) {
    if (event != "pull_request" && event != "pull_request_target" && event != "push") continue;
    const auto branch = event == "push" ? format_backport_branch(1, target) : target;
    trigger = std::max(trigger, evaluate_filters(events.IsMap() ? events[event] : YAML::Node(), branch));
  }
  return trigger;
} catch (const YAML::Exception&) {
  // GitHub does not run a malformed workflow either.
  return WorkflowTrigger::never;
}

}  // namespace policy
