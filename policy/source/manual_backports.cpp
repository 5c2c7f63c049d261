#include "policy/source/manual_backports.h"

namespace policy {
namespace {

std::optional<bool> is_merged_or_trusted(PlanBuilder& plan, const github::PullRequest& pull) {
  if (pull.merged_at || plan.repository.self.is(pull.author)) return true;
  std::vector logins{pull.author};
  // Another tool's backport is trusted once a writer has pushed to it.
  if (is_app_login(pull.author) && !pull.from_fork) {
    const auto* pushes = plan.find(PushesQuery{pull.head});
    if (pushes == nullptr) return std::nullopt;
    for (const auto& push : *pushes) append_unique(logins, push.actor);
  }
  for (const auto& login : logins) {
    const auto* permission = plan.find(PermissionQuery{login});
    if (permission == nullptr) return std::nullopt;
    if (*permission != github::Permission::none) return true;
  }
  return false;
}

}  // namespace

std::optional<bool> is_tracked_backport(PlanBuilder& plan, const github::PullRequest& pull,
                                        const ManualBackport& backport) {
  if (backport.has_wrong_base()) return false;
  const bool is_by_source_author = !pull.author.empty() && equals_ignore_case(pull.author, backport.source.pull.author);
  if (backport.is_same_patch || is_by_source_author) return true;
  return is_merged_or_trusted(plan, pull);
}

std::optional<const BackportPullRequest*> select_manual_backport(
    PlanBuilder& plan, const std::vector<ManualBackportCandidate>& candidates) {
  for (const auto& [backport, manual_backport, contains_pick] : candidates) {
    if (!backport.is_active() || (!manual_backport && !contains_pick)) continue;
    const auto is_tracked = manual_backport ? is_tracked_backport(plan, backport.pull, *manual_backport)
                                            : is_merged_or_trusted(plan, backport.pull);
    if (!is_tracked) return std::nullopt;
    if (*is_tracked) return &backport;
  }
  return nullptr;
}

}  // namespace policy
