#include "policy/source/backport_references.h"

#include <re2/re2.h>

#include "policy/settings/branch_names.h"
#include "policy/text/markdown.h"

namespace policy {

std::optional<BackportReference> find_backport_reference(const Settings& settings, const github::PullRequest& pull) {
  static const RE2 arguments{
      R"((?i)^(.*?)\b(?:cherry[ -]?pick(?:ed|s)?|backport(?:ed|s)?)[:\]]?\s+(?:of\s+|from\s+)?(?:PR\s*)?)"
      R"((?:([\w.-]+/[\w.-]+)?#|https?://[^/\s]+/([\w.-]+/[\w.-]+)/pull/)(\d{1,9})\S*)"
      R"(\s+(?:to|onto|into)\s+(?:the\s+)?(?:branch\s+)?[`"'*]*([\w./+-]*\w))"};
  static const RE2 only_tags{R"((?:\[[^\]]*\]?\s*)*)"}, likely{"(?i)cherry|backport"};
  auto lines = RE2::PartialMatch(pull.body, likely) ? list_prose_lines(pull.body) : std::vector<std::string_view>{};
  lines.insert(lines.begin(), pull.title);
  for (const auto line : lines) {
    BackportReference claim;
    std::string before, cited, linked;
    if (!RE2::PartialMatch(line, arguments, &before, &cited, &linked, &claim.source, &claim.target)) continue;
    const auto repository = cited + linked;
    if (claim.source == pull.number ||
        (!repository.empty() && !equals_ignore_case(repository, pull.repository.full_name)))
      continue;
    if (settings.is_target(pull.base) || RE2::FullMatch(before, only_tags)) return claim;
  }
  return std::nullopt;
}

BranchName resolve_referenced_target(const Settings& settings, const git::Branches& branches, const Identity& self,
                                     const BackportReference& reference, const github::PullRequest& pull) {
  const bool is_into_target = settings.is_target(pull.base);
  // The service's own text names the base that the pull request had before it was retargeted, or its base renamed.
  if (self.is(pull.author) && is_into_target) return settings.get_current_name(pull.base);
  if (const auto target = resolve_target(settings, branches, reference.target)) return *target;
  if (!is_into_target || !is_branch_like(reference.target)) return {};
  // A version such as 3.3.1 means the base.
  return settings.is_target(reference.target) ? reference.target : pull.base;
}

}  // namespace policy
