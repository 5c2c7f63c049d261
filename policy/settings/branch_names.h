// Branch names: the service's own, and the targets that labels and command arguments resolve to.
#pragma once

#include "git/model/branches.h"
#include "github/model/values.h"
#include "policy/model/identity.h"
#include "policy/model/work_item.h"
#include "policy/settings/settings.h"

namespace policy {

inline constexpr std::string_view own_branch_prefix = "cherry-pick/";
inline constexpr std::string_view round_branch_prefix = "cherry-pick/round-";
inline constexpr std::string_view queue_branch_prefix = "gh-readonly-queue/";

std::string format_backport_branch(const SourceId& source, std::string_view target);
std::string format_round_branch(int round, std::string_view target);

struct OwnBranch {
  /// One of `source` and `round` is set.
  SourceId source;
  int round = 0;
  std::string target;
};
std::optional<OwnBranch> parse_own_branch(std::string_view branch);
/// Returns nullopt unless the service opened `pull`, and its base is still the target in its branch name.
std::optional<OwnBranch> find_own_branch(const github::PullRequest& pull, const Identity& self);
/// Returns the subject whose reconcile covers `pull`.
WorkSubject get_work_subject(const github::PullRequest& pull, const Identity& self);

/// Returns a branch whose ref conflicts with `name`, as `a` does with `a/b`, or an empty string.
std::string find_conflicting_branch(const git::Branches& branches, const std::string& name);

std::string substitute_target(std::string pattern, std::string_view target);
/// Returns the requested target as typed, or an empty string if the text is no request.
std::string parse_request_label(const Settings& settings, std::string_view label);
std::string parse_request_milestone(const Settings& settings, std::string_view milestone);
bool is_state_label(const Settings& settings, std::string_view label);
/// Whether a label or the milestone of `pull` has the form of a request.
bool has_backport_request(const Settings& settings, const github::PullRequest& pull);

/// Whether `word`, which matches no target, looks like a branch name: `3.9` does, and `needed` does not.
bool is_branch_like(std::string_view word);
/// The targets that `name` can mean.
std::vector<std::string> list_matching_targets(const Settings& settings, const git::Branches& branches,
                                               const std::string& name);
/// Returns the only target that `name` matches, or an error message.
std::expected<std::string, std::string> resolve_target(const Settings& settings, const git::Branches& branches,
                                                       const std::string& name);
/// Returns the branch that `/release cut` creates for `name`, or an empty string if no `targets` pattern yields one.
std::string format_release_branch(const Settings& settings, const std::string& name);

}  // namespace policy
