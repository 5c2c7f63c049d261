// A repository's settings. Values are text as typed, and the defaults are those of a repository with no file.
#pragma once

#include <expected>
#include <functional>
#include <map>

#include "policy/model/records.h"
#include "policy/text/strings.h"

namespace policy {

inline constexpr std::string_view settings_path = ".github/cherrybot.yml";
inline constexpr size_t max_settings_size = size_t{64} << 10;

struct PullSettings {
  std::string title = "[{{target}}] {{title}} (#{{number}})";
  std::string body = "{{body}}\n\nBackport of #{{number}} to `{{target}}`.";
  std::string round_title = "[{{target}}] Cherry-pick round {{round}}";
  std::vector<std::string> copy_labels;
  std::vector<std::string> labels;
  std::vector<std::string> assign;
  std::vector<std::string> reviewers;
};

struct CommitSettings {
  bool sign_off = false;
  /// Empty for the App itself.
  std::string committer;
};

struct ConflictRule {
  enum class Resolve { changelog, target, source };
  std::vector<std::string> paths;
  Resolve resolve = Resolve::changelog;
};

struct ConflictSettings {
  bool drafts = true;
  std::vector<ConflictRule> rules;
};

struct ApprovalSettings {
  int count = 1;
  /// Logins and `org/team`, without the `@`.
  std::vector<std::string> from;
  bool codeowners = false;
  bool source_author = false;
  bool carry_over = false;
};

struct RestartRule {
  enum class By { label, comment, dispatch };
  std::vector<std::string> checks;
  By by = By::label;
  std::string value;
};

struct CiSettings {
  int retries = 1;
  std::optional<std::vector<std::string>> required;
  std::vector<RestartRule> restart;
  std::vector<std::string> after_review;
  bool rerun_on_move = false;
};

struct MergeSettings {
  bool automatic = false;
  /// Empty unless it is configured; see `select_merge_method`.
  std::string method;
};

/// The settings that can differ between targets.
struct TargetSettings {
  PullSettings pull_request;
  std::map<BackportState, std::string> state_labels;
  CommitSettings commits;
  ConflictSettings conflicts;
  ApprovalSettings approvals;
  CiSettings ci;
  MergeSettings merge;
  bool rounds = false;
  bool frozen = false;
  bool ended = false;
};

struct Settings {
  std::vector<std::string> sources;
  std::vector<std::string> targets{"release/**"};
  std::vector<std::string> labels{"cherry-pick: {target}", "backport {target}", "cherrypick/{target}"};
  std::map<std::string, std::string> aliases;
  std::vector<std::string> milestones;
  /// Every pattern under any `state_labels`.
  std::vector<std::string> state_labels;

  /// One value of the file, for the targets that `glob` matches.
  struct Assignment {
    std::string glob;
    std::function<void(TargetSettings&)> apply;
  };
  /// The top level's first, then those under `branches` in the file's order.
  std::vector<Assignment> assignments;

  /// Not from the file: the current name of each renamed target, by its former name.
  std::map<BranchName, BranchName> renamed_targets;

  /// Returns `branch` unless it is the former name of a target.
  BranchName get_current_name(const BranchName& branch) const {
    return renamed_targets.contains(branch) ? renamed_targets.at(branch) : branch;
  }
  TargetSettings get_target_settings(std::string_view target) const;
  bool is_target(std::string_view branch) const;
  bool is_source(std::string_view branch, std::string_view default_branch) const;
};

/// The error names the line, the key and the remedy.
std::expected<Settings, std::string> parse_settings(std::string_view text);

/// Returns the parsed lists, and each other value that differs from its default.
std::string describe_settings(const Settings& settings);

/// Returns each valid key, such as `ci.retries`. Per-branch keys are listed once, such as `branches.*.mode`.
std::vector<std::string> list_settings_keys();

}  // namespace policy
