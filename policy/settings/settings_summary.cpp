#include <fmt/ranges.h>

#include "policy/settings/settings.h"

namespace policy {
namespace {

/// By key, with text in quotes.
std::map<std::string, std::string> list_values(const TargetSettings& rules) {
  std::map<std::string, std::string> values;
  const auto put = [&](std::string_view key, const auto& value) {
    // fmt 9 quotes and escapes a value only inside a range.
    const auto listed = fmt::format("{}", std::array{value});
    values[std::string(key)] = listed.substr(1, listed.size() - 2);
  };
  const auto& [pull, state_labels, commits, conflicts, approvals, ci, merge, rounds, frozen, ended] = rules;
  put("mode", std::string(rounds ? "round" : "each"));
  put("frozen", frozen);
  put("ended", ended);
  put("pull_request.title", pull.title);
  put("pull_request.body", pull.body);
  put("pull_request.round_title", pull.round_title);
  put("pull_request.copy_labels", pull.copy_labels);
  put("pull_request.labels", pull.labels);
  put("pull_request.assign", pull.assign);
  put("pull_request.reviewers", pull.reviewers);
  for (const auto& [state, label] : state_labels) put(fmt::format("state_labels.{}", to_string(state)), label);
  put("commits.sign_off", commits.sign_off);
  put("commits.committer", commits.committer);
  put("conflicts.action", std::string(conflicts.drafts ? "draft" : "comment"));
  std::vector<std::pair<std::vector<std::string>, std::string>> resolving, restarting;
  for (const auto& rule : conflicts.rules)
    resolving.emplace_back(rule.paths,
                           std::array{"changelog", "target", "source"}.at(static_cast<size_t>(rule.resolve)));
  put("conflicts.rules", resolving);
  put("approvals.count", approvals.count);
  put("approvals.from", approvals.from);
  put("approvals.codeowners", approvals.codeowners);
  put("approvals.source_author", approvals.source_author);
  put("approvals.carry_over", approvals.carry_over);
  put("ci.retries", ci.retries);
  if (ci.required) put("ci.required", *ci.required);
  for (const auto& rule : ci.restart) {
    restarting.emplace_back(
        rule.checks,
        fmt::format("{}: {}", std::array{"label", "comment", "dispatch"}.at(static_cast<size_t>(rule.by)), rule.value));
  }
  put("ci.restart", restarting);
  put("ci.after_review", ci.after_review);
  put("ci.on_branch_move", std::string(ci.rerun_on_move ? "rerun" : "push"));
  put("merge.auto", merge.automatic);
  put("merge.method", merge.method);
  return values;
}

}  // namespace

std::string describe_settings(const Settings& settings) {
  auto text = fmt::format("sources: {}\ntargets: {}\nlabels: {}\naliases: {}\nmilestones: {}\n", settings.sources,
                          settings.targets, settings.labels, settings.aliases, settings.milestones);
  std::vector<std::string> globs;
  for (const auto& assignment : settings.assignments) append_unique(globs, assignment.glob);
  TargetSettings general;
  for (const auto& glob : globs) {
    auto rules = general;
    for (const auto& assignment : settings.assignments) {
      if (assignment.glob == glob) assignment.apply(rules);
    }
    auto inherited = list_values(general);
    for (const auto& [key, value] : list_values(rules)) {
      if (value != inherited[key])
        text += fmt::format("{}{}: {}\n", glob == "**" ? "" : "on " + glob + ", ", key, value);
    }
    if (glob == "**") general = rules;
  }
  return text;
}

}  // namespace policy
