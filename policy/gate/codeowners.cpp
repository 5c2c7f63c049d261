#include "policy/gate/codeowners.h"

#include <re2/re2.h>

#include <boost/algorithm/string.hpp>
#include <set>
#include <unordered_map>

namespace policy {
namespace {

struct OwnerRule {
  std::vector<std::string> globs;
  /// The pattern's parts between wildcards and slashes. Each is a substring of every match.
  std::vector<std::string> literals;
  std::vector<std::string> owners;
};

std::optional<OwnerRule> parse_owner_rule(std::string_view line) {
  static const RE2 word{R"(\s*((?:\\.|[^\s\\#])(?:\\.|[^\s\\])*))"}, owner{R"(@[\w-]+(/[\w.-]+)?|\S+@\S+)"};
  re2::StringPiece rest(line);
  std::string pattern;
  if (!RE2::Consume(&rest, word, &pattern) || pattern[0] == '!' || pattern.contains('[')) return std::nullopt;
  OwnerRule rule;
  for (std::string name; RE2::Consume(&rest, word, &name);) {
    if (!RE2::FullMatch(name, owner)) return std::nullopt;
    if (name[0] == '@') rule.owners.push_back(name.substr(1));
  }

  boost::erase_all(pattern, "\\");
  const bool is_directory = pattern.ends_with('/');
  if (is_directory) pattern.pop_back();
  const bool is_anchored = pattern.contains('/');
  // Unlike in gitignore, `docs/*` goes one level deep.
  const bool is_shallow = !is_directory && pattern.ends_with("/*");
  if (pattern.starts_with('/')) pattern.erase(0, 1);
  boost::split(rule.literals, pattern, boost::is_any_of("*?/"));
  std::erase(rule.literals, "");
  if (!is_anchored) pattern.insert(0, "**/");
  if (!is_directory) rule.globs.push_back(pattern);
  if (!is_shallow) rule.globs.push_back(pattern + "/**");
  return rule;
}

/// Indexes each rule by its rarest literal, so that a path is matched against few rules however many there are.
class RuleIndex {
 public:
  explicit RuleIndex(const std::vector<OwnerRule>& rules) {
    std::unordered_map<std::string_view, size_t> rule_counts;
    for (const auto& rule : rules) {
      for (const auto& literal : rule.literals) ++rule_counts[literal];
    }
    for (size_t index = 0; index < rules.size(); ++index) {
      const auto& literals = rules[index].literals;
      const auto rarest = std::ranges::min_element(literals, {}, [&](const std::string& literal) {
        return std::pair{rule_counts[literal], -std::ssize(literal)};
      });
      const auto key = rarest != literals.end() ? std::string_view(*rarest) : std::string_view();
      rules_by_literal_[key].push_back(index);
      literal_sizes_.insert(key.size());
    }
  }

  /// Returns the indexes of the rules that may match `path`, in ascending order.
  std::set<size_t> list_candidates(std::string_view path) const {
    std::set<size_t> candidates;
    for (const size_t size : literal_sizes_) {
      for (size_t start = 0; start + size <= (size == 0 ? 0 : path.size()); ++start) {
        if (const auto found = rules_by_literal_.find(path.substr(start, size)); found != rules_by_literal_.end())
          candidates.insert_range(found->second);
      }
    }
    return candidates;
  }

 private:
  std::unordered_map<std::string_view, std::vector<size_t>> rules_by_literal_;
  std::set<size_t> literal_sizes_;
};

}  // namespace

std::expected<OwnerGroups, std::vector<std::string>> list_owner_groups(std::string_view codeowners,
                                                                       const std::vector<std::string>& paths,
                                                                       const std::map<std::string, bool>& is_writer) {
  if (codeowners.starts_with("\uFEFF")) codeowners.remove_prefix(3);
  std::vector<OwnerRule> reversed_rules;
  for (const auto line : split_lines(codeowners)) {
    if (auto rule = parse_owner_rule(line)) reversed_rules.push_back(std::move(*rule));
  }
  std::ranges::reverse(reversed_rules);
  std::set<std::string> unknown_logins;
  const auto can_own = [&](const std::string& name) {
    if (name.contains('/')) return true;
    if (!is_writer.contains(name)) unknown_logins.insert(name);
    return !is_writer.contains(name) || is_writer.at(name);
  };
  const RuleIndex index(reversed_rules);
  OwnerGroups groups;
  std::set<std::vector<std::string>> seen_groups;
  for (const auto& path : paths) {
    for (const size_t candidate : index.list_candidates(path)) {
      const auto& rule = reversed_rules[candidate];
      if (!matches_any_path(rule.globs, path) || !(rule.owners.empty() || std::ranges::any_of(rule.owners, can_own)))
        continue;
      if (!rule.owners.empty() && seen_groups.insert(rule.owners).second) groups.push_back(rule.owners);
      break;
    }
  }
  if (!unknown_logins.empty()) return std::unexpected(std::vector(std::from_range, unknown_logins));
  return groups;
}

}  // namespace policy
