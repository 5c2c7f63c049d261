#include <re2/re2.h>

#include "policy/settings/settings.h"
#include "policy/settings/templates.h"
#include "policy/settings/yaml_value.h"

namespace policy {
namespace {

using Apply = std::function<void(TargetSettings&)>;
using ReadField = std::function<Apply(const YamlValue&)>;

constexpr int value_budget = 20'000;
const std::vector<std::string> top_level_keys{"sources", "targets", "labels", "aliases", "milestones", "branches"};
const std::vector<std::string> branch_keys{"mode", "frozen", "ended"};
const std::vector<std::string> section_keys{"pull_request", "state_labels", "commits", "conflicts",
                                            "approvals",    "ci",           "merge"};

template <auto Read>
auto read_list(const YamlValue& value) {
  std::vector<decltype(Read(value))> items;
  for (const auto& item : value.items()) items.push_back(Read(item));
  return items;
}

std::string read_word(const YamlValue& value) {
  std::string word(trim(value.text()));
  if (word.empty()) value.reject("is empty");
  return word;
}

std::string validate_branch(const YamlValue& value, const std::string& name) {
  if (RE2::PartialMatch(name, R"([\s\x{A0}~^:\[\\{,])")) {
    value.reject(fmt::format(
        "has \"{}\", which fits no branch; write several as a list, with `*`, `**` and `?` for patterns", name));
  }
  if (name.starts_with('!'))
    value.reject(fmt::format("has \"{}\", but a pattern cannot exclude; set `ended: true` under `branches`", name));
  if (name.starts_with("refs/heads/")) value.reject(fmt::format("has \"{}\"; leave out `refs/heads/`", name));
  return name;
}

/// Returns false only if no branch can match both globs.
bool may_overlap(std::string_view one, std::string_view other) {
  const auto excludes = [](std::string_view glob, std::string_view against) {
    const size_t wildcard = glob.find_first_of("*?");
    if (wildcard == std::string_view::npos) return !matches_path(against, glob);
    const size_t fixed = std::min(wildcard, against.find_first_of("*?"));
    const bool is_single_segment = !glob.contains('/') && !glob.contains("**");
    return glob.substr(0, fixed) != against.substr(0, fixed) ||
           (is_single_segment && against.substr(0, against.find("**")).contains('/'));
  };
  return !excludes(one, other) && !excludes(other, one);
}

std::string read_branch(const YamlValue& value) { return validate_branch(value, read_word(value)); }

std::string read_pattern(const YamlValue& value) {
  auto pattern = read_word(value);
  if (!RE2::FullMatch(pattern, R"([^{}]*\{target\}[^{}]*)"))
    value.reject(fmt::format("needs one `{{target}}` in \"{}\"", pattern));
  return pattern;
}

std::string read_label(const YamlValue& value) {
  auto label = read_word(value);
  if (count_characters(label) > 50) value.reject("is longer than the 50 characters of a label");
  return label;
}

std::string read_login(const YamlValue& value) {
  std::string name;
  if (!RE2::FullMatch(read_word(value), R"(@?([\w-]+(?:/[\w.-]+|\[bot\])?))", &name)) {
    value.reject(fmt::format("must be a login or @org/team, not \"{}\"", value.text()));
  }
  return name;
}

template <const std::vector<std::string>& Names>
std::string read_template(const YamlValue& value) {
  if (const auto problem = validate_template(value.text(), Names); !problem.empty()) value.reject(problem);
  return value.text();
}

template <const std::vector<std::string>& Names>
std::string read_title(const YamlValue& value) {
  if (trim(value.text()).empty()) value.reject("is empty");
  return read_template<Names>(value);
}

std::string read_committer(const YamlValue& value) {
  if (!RE2::FullMatch(read_word(value), R"([^<>\n]+ <[^<>\s]+@[^<>\s]+>)"))
    value.reject("must be written `Name <email>`");
  return read_word(value);
}

ConflictRule read_conflict_rule(const YamlValue& value) {
  ConflictRule rule;
  const auto entries = value.entries({"paths", "resolve"});
  if (entries.size() != 2) value.reject("needs both `paths` and `resolve` in each rule");
  for (const auto& [key, item] : entries) {
    if (key == "paths") rule.paths = read_list<read_word>(item);
    if (key == "resolve")
      rule.resolve = static_cast<ConflictRule::Resolve>(item.choice({"changelog", "target", "source"}));
  }
  return rule;
}

RestartRule read_restart_rule(const YamlValue& value) {
  RestartRule rule;
  const auto entries = value.entries({"checks", "label", "comment", "dispatch"});
  for (const auto& [key, item] : entries) {
    using enum RestartRule::By;
    if (key == "checks") rule.checks = read_list<read_word>(item);
    if (key == "label") rule = {rule.checks, label, read_label(item)};
    if (key == "comment") rule = {rule.checks, comment, read_template<restart_names>(item)};
    if (key == "dispatch") rule = {rule.checks, dispatch, read_word(item)};
  }
  if (entries.size() != 2 || rule.checks.empty())
    value.reject("needs `checks` and one of `label`, `comment` and `dispatch` in each rule");
  return rule;
}

std::string read_merge_method(const YamlValue& value) {
  const std::vector<std::string> methods{"squash", "merge", "rebase"};
  return methods[value.choice(methods)];
}

/// Parses an enumeration of two values as a boolean.
auto parse_boolean_choice(const char* no, const char* yes) {
  return [=](const YamlValue& value) { return value.choice({no, yes}) == 1; };
}

/// Parses a value into the member of TargetSettings that `path` selects.
template <class Read, class... Members>
ReadField field(Read read, Members... path) {
  return [=](const YamlValue& value) -> Apply {
    return [=, parsed = std::invoke(read, value)](TargetSettings& rules) { (rules.*....*path) = parsed; };
  };
}

std::map<std::string, ReadField> make_fields() {
  constexpr auto flag = &YamlValue::flag;
  constexpr auto pull = &TargetSettings::pull_request;
  constexpr auto approvals = &TargetSettings::approvals;
  std::map<std::string, ReadField> fields{
      {"mode", field(parse_boolean_choice("each", "round"), &TargetSettings::rounds)},
      {"frozen", field(flag, &TargetSettings::frozen)},
      {"ended", field(flag, &TargetSettings::ended)},
      {"pull_request.title", field(read_title<backport_names>, pull, &PullSettings::title)},
      {"pull_request.body", field(read_template<backport_names>, pull, &PullSettings::body)},
      {"pull_request.round_title", field(read_title<round_names>, pull, &PullSettings::round_title)},
      {"pull_request.copy_labels", field(read_list<read_word>, pull, &PullSettings::copy_labels)},
      {"pull_request.labels", field(read_list<read_label>, pull, &PullSettings::labels)},
      {"pull_request.assign", field(read_list<read_login>, pull, &PullSettings::assign)},
      {"pull_request.reviewers", field(read_list<read_login>, pull, &PullSettings::reviewers)},
      {"commits.sign_off", field(flag, &TargetSettings::commits, &CommitSettings::sign_off)},
      {"commits.committer", field(read_committer, &TargetSettings::commits, &CommitSettings::committer)},
      {"conflicts.action",
       field(parse_boolean_choice("comment", "draft"), &TargetSettings::conflicts, &ConflictSettings::drafts)},
      {"conflicts.rules", field(read_list<read_conflict_rule>, &TargetSettings::conflicts, &ConflictSettings::rules)},
      {"approvals.count", field(&YamlValue::count, approvals, &ApprovalSettings::count)},
      {"approvals.from", field(read_list<read_login>, approvals, &ApprovalSettings::from)},
      {"approvals.codeowners", field(flag, approvals, &ApprovalSettings::codeowners)},
      {"approvals.source_author", field(flag, approvals, &ApprovalSettings::source_author)},
      {"approvals.carry_over", field(flag, approvals, &ApprovalSettings::carry_over)},
      {"ci.retries", field(&YamlValue::count, &TargetSettings::ci, &CiSettings::retries)},
      {"ci.required", field(read_list<read_word>, &TargetSettings::ci, &CiSettings::required)},
      {"ci.restart", field(read_list<read_restart_rule>, &TargetSettings::ci, &CiSettings::restart)},
      {"ci.after_review", field(read_list<read_word>, &TargetSettings::ci, &CiSettings::after_review)},
      {"ci.on_branch_move",
       field(parse_boolean_choice("push", "rerun"), &TargetSettings::ci, &CiSettings::rerun_on_move)},
      {"merge.auto", field(flag, &TargetSettings::merge, &MergeSettings::automatic)},
      {"merge.method", field(read_merge_method, &TargetSettings::merge, &MergeSettings::method)}};
  for (size_t index = 0; index < state_names.size(); ++index) {
    fields[fmt::format("state_labels.{}", state_names[index])] = [index](const YamlValue& value) -> Apply {
      return [index, label = read_label(value)](TargetSettings& rules) {
        rules.state_labels[static_cast<BackportState>(index)] = label;
      };
    };
  }
  return fields;
}

const std::map<std::string, ReadField>& list_target_fields() {
  static const auto fields = make_fields();
  return fields;
}

std::vector<std::string> add_section_names(std::vector<std::string> keys) {
  keys.append_range(section_keys);
  return keys;
}

void read_rule(Settings& settings, const std::string& glob, const std::string& key, const YamlValue& value) {
  if (value.is_null()) return;
  if (const auto found = list_target_fields().find(key); found != list_target_fields().end()) {
    settings.assignments.push_back({glob, found->second(value)});
    if (key.starts_with("state_labels.")) settings.state_labels.push_back(read_label(value));
    return;
  }
  std::vector<std::string> known;
  for (const auto& [name, read] : list_target_fields()) {
    if (name.starts_with(key + ".")) known.push_back(name.substr(key.size() + 1));
  }
  for (const auto& [name, it] : value.entries(known)) read_rule(settings, glob, fmt::format("{}.{}", key, name), it);
}

/// An invisible character is the most likely cause of a syntax error, and the parser reports it only on a later line.
std::string find_invisible_cause(std::string_view text) {
  static const RE2 tab_indent{R"(^ *\t)"};
  for (int number = 1; const auto line : split_lines(text)) {
    if (RE2::PartialMatch(line, tab_indent))
      return fmt::format("; line {}: a tab stands where YAML needs spaces", number);
    ++number;
  }
  return {};
}

Settings read_settings(const YamlValue& file) {
  Settings settings;
  std::optional<YamlValue> branches;
  for (const auto& [key, value] : file.entries(add_section_names(top_level_keys))) {
    if (value.is_null()) continue;
    if (key == "sources") settings.sources = read_list<read_branch>(value);
    if (key == "targets") settings.targets = read_list<read_branch>(value);
    if (key == "labels") settings.labels = read_list<read_pattern>(value);
    if (key == "milestones") settings.milestones = read_list<read_pattern>(value);
    if (key == "branches") branches.emplace(value);
    if (key == "aliases") {
      for (const auto& [alias, branch] : value.entries()) settings.aliases[to_lower(alias)] = read_branch(branch);
    }
    if (std::ranges::contains(section_keys, key)) read_rule(settings, "**", key, value);
  }
  if (!branches) return settings;
  for (const auto& [glob, branch] : branches->entries()) {
    const auto& name = validate_branch(branch, glob);
    // A freeze whose glob matches no target would silently allow merges.
    if (std::ranges::none_of(settings.targets, [&](const auto& target) { return may_overlap(name, target); }))
      branch.reject("fits none of `targets`; write a branch's whole name, or `**` for all");
    for (const auto& [key, value] : branch.entries(add_section_names(branch_keys)))
      read_rule(settings, name, key, value);
  }
  return settings;
}

}  // namespace

std::expected<Settings, std::string> parse_settings(std::string_view text) {
  if (text.size() > max_settings_size)
    return std::unexpected(fmt::format("the file is larger than {} KiB", max_settings_size >> 10));
  try {
    int budget = value_budget;
    return read_settings(YamlValue::load(text, budget));
  } catch (const SettingsError& error) {
    return std::unexpected(fmt::format("{}{}", truncate_bytes(error.what(), 500), find_invisible_cause(text)));
  }
}

std::vector<std::string> list_settings_keys() {
  std::vector<std::string> keys = top_level_keys;
  for (const auto& [name, read] : list_target_fields())
    keys.push_back(std::ranges::contains(branch_keys, name) ? "branches.*." + name : name);
  return keys;
}

}  // namespace policy
