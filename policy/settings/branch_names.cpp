#include "policy/settings/branch_names.h"

#include <re2/re2.h>

#include <boost/algorithm/string.hpp>

#include "policy/text/messages.h"

namespace policy {
namespace {

constexpr std::string_view target_placeholder = "{target}";

/// `cherry-pick:3.3` and `cherry-pick : 3.3` are equivalent to `cherry-pick: 3.3`.
std::string normalize_spaces(std::string_view text) {
  static const RE2 spaces{R"([\s\x{A0}]+)"}, colon{" ?: ?"};
  std::string normalized(trim(text));
  RE2::GlobalReplace(&normalized, spaces, " ");
  RE2::GlobalReplace(&normalized, colon, ":");
  return normalized;
}

/// Returns the text that `{target}` matches in the first matching pattern.
std::string match_target_pattern(const std::vector<std::string>& patterns, std::string_view input) {
  const auto text = normalize_spaces(input);
  for (const auto& accepted : patterns) {
    const auto pattern = normalize_spaces(accepted);
    const auto placeholder_index = pattern.find(target_placeholder);
    if (placeholder_index == std::string::npos) continue;
    const auto before = pattern.substr(0, placeholder_index),
               after = pattern.substr(placeholder_index + target_placeholder.size());
    if (text.size() <= before.size() + after.size() || !boost::istarts_with(text, before) ||
        !boost::iends_with(text, after))
      continue;
    auto value = text.substr(before.size(), text.size() - before.size() - after.size());
    if (!value.contains(' ') && !value.contains(':')) return value;
  }
  return {};
}

std::string resolve_alias(const Settings& settings, const std::string& name) {
  const auto alias = settings.aliases.find(to_lower(name));
  return alias == settings.aliases.end() ? name : alias->second;
}

/// `3.3` ends `release/3.3`, `rel-3.3` and `r3.3`, but not `release/13.3` or `release/1.3.3`.
bool has_name_suffix(std::string_view branch, std::string_view name) {
  if (name.empty() || branch.size() <= name.size() || !boost::iends_with(branch, name)) return false;
  const char before = branch[branch.size() - name.size() - 1];
  const auto is_digit = [](char letter) { return letter >= '0' && letter <= '9'; };
  return std::string_view("/-_").contains(before) || (is_digit(name[0]) && !is_digit(before) && before != '.');
}

}  // namespace

std::string format_backport_branch(const SourceId& source, std::string_view target) {
  return fmt::format("{}{}/{}", own_branch_prefix, source.to_string(), target);
}

std::string format_round_branch(int round, std::string_view target) {
  return fmt::format("{}{}/{}", round_branch_prefix, round, target);
}

std::optional<OwnBranch> parse_own_branch(std::string_view branch) {
  static const RE2 backport{R"(cherry-pick/(\d{1,9}|[0-9a-f]{10})/(.+))"},
      round{R"(cherry-pick/round-([1-9]\d{0,5})/(.+))"};
  OwnBranch own;
  std::string source;
  if (RE2::FullMatch(branch, round, &own.round, &own.target)) return own;
  if (RE2::FullMatch(branch, backport, &source, &own.target)) own.source = SourceId::parse(source);
  return own.source ? std::optional{own} : std::nullopt;
}

std::optional<OwnBranch> find_own_branch(const github::PullRequest& pull, const Identity& self) {
  auto own = pull.from_fork || !self.is(pull.author) ? std::nullopt : parse_own_branch(pull.head);
  return own && own->target == pull.base ? own : std::nullopt;
}

WorkSubject get_work_subject(const github::PullRequest& pull, const Identity& self) {
  const auto own = find_own_branch(pull, self);
  if (!own) return SourceItem{pull.number};
  return own->source ? GateItem{own->source, pull.number} : GateItem{own->target, pull.number};
}

std::string find_conflicting_branch(const git::Branches& branches, const std::string& name) {
  for (auto slash = name.find('/'); slash != std::string::npos; slash = name.find('/', slash + 1)) {
    if (branches.contains(name.substr(0, slash))) return name.substr(0, slash);
  }
  const auto below = branches.lower_bound(name + "/");
  return below != branches.end() && below->first.starts_with(name + "/") ? below->first : "";
}

std::string substitute_target(std::string pattern, std::string_view target) {
  boost::replace_all(pattern, target_placeholder, target);
  return pattern;
}

bool is_state_label(const Settings& settings, std::string_view label) {
  // With the pattern `in-{target}`, `in-progress` is still a user's label.
  const auto target = match_target_pattern(settings.state_labels, label);
  return contains_name(settings.state_labels, label) || is_branch_like(target) ||
         (!target.empty() && settings.is_target(target));
}

std::string parse_request_label(const Settings& settings, std::string_view label) {
  return is_state_label(settings, label) ? "" : match_target_pattern(settings.labels, label);
}

std::string parse_request_milestone(const Settings& settings, std::string_view milestone) {
  return match_target_pattern(settings.milestones, milestone);
}

bool has_backport_request(const Settings& settings, const github::PullRequest& pull) {
  return !parse_request_milestone(settings, pull.milestone).empty() ||
         std::ranges::any_of(pull.labels,
                             [&](const auto& label) { return !parse_request_label(settings, label).empty(); });
}

bool is_branch_like(std::string_view word) {
  return word.find_first_of("0123456789/") != std::string_view::npos && !word.contains('#');
}

std::vector<std::string> list_matching_targets(const Settings& settings, const git::Branches& branches,
                                               const std::string& name) {
  const auto resolved = resolve_alias(settings, name);
  if (branches.contains(resolved) && settings.is_target(resolved)) return {resolved};
  std::vector<std::string> case_insensitive_matches, suffix_matches;
  for (const auto& [branch, tip] : branches) {
    if (equals_ignore_case(branch, resolved) && settings.is_target(branch)) case_insensitive_matches.push_back(branch);
    if (has_name_suffix(branch, resolved) && settings.is_target(branch)) suffix_matches.push_back(branch);
  }
  if (!case_insensitive_matches.empty()) return case_insensitive_matches;
  if (!suffix_matches.empty()) return suffix_matches;
  std::vector<std::string> renamed_matches;
  for (const auto& [former_name, current_name] : settings.renamed_targets) {
    const bool is_match = equals_ignore_case(former_name, resolved) || has_name_suffix(former_name, resolved);
    if (is_match && branches.contains(current_name)) append_unique(renamed_matches, current_name);
  }
  return renamed_matches;
}

std::expected<std::string, std::string> resolve_target(const Settings& settings, const git::Branches& branches,
                                                       const std::string& name) {
  const auto matches = list_matching_targets(settings, branches, name);
  if (matches.size() == 1) return matches.front();
  if (!matches.empty()) return std::unexpected(format_ambiguous_target_message(matches));
  const auto resolved = resolve_alias(settings, name);
  if (branches.contains(resolved)) return std::unexpected(format_not_target_message(settings.targets));

  std::vector<std::string> targets;
  for (const auto& [branch, tip] : branches) {
    if (settings.is_target(branch)) targets.push_back(branch);
  }
  auto suggestion = find_closest_match(resolved, targets, 3);
  for (const auto& target : targets) {
    if (suggestion.empty() && !find_closest_match(resolved, {target.substr(target.rfind('/') + 1)}, 1).empty())
      suggestion = target;
  }
  return std::unexpected(format_unknown_branch_message(suggestion));
}

std::string format_release_branch(const Settings& settings, const std::string& name) {
  static const RE2 valid{R"([\w][\w+-]*(?:[./][\w+-]+)*)"}, wildcard{R"(\*+)"};
  if (!RE2::FullMatch(name, valid) || name.ends_with(".lock") || settings.targets.empty()) return {};
  if (settings.is_target(name)) return name;
  // In `r2.*`, the name 2.17 supplies the `2.` itself.
  const auto& pattern = settings.targets.front();
  auto prefixed = pattern.substr(0, pattern.find_first_of("*?0123456789")) + name;
  if (settings.is_target(prefixed)) return prefixed;
  auto filled = pattern;
  return RE2::Replace(&filled, wildcard, name) && RE2::FullMatch(filled, valid) ? filled : "";
}

}  // namespace policy
