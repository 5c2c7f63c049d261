#include "policy/source/own_pulls.h"

#include "policy/settings/branch_names.h"
#include "policy/text/markdown.h"
#include "policy/text/utf8.h"

namespace policy {
namespace {

/// The values of the marker field `retired`.
const char* encode_close_reason(CloseReason reason) {
  return reason == CloseReason::superseded ? "replaced" : "needless";
}

}  // namespace

bool is_service_only_branch(const std::vector<github::Push>& pushes, git::CommitId tip, const Identity& self) {
  git::CommitId head;
  for (const auto& push : pushes) {
    if (!self.is(push.actor) || push.before != head) return false;
    head = push.after;
  }
  return tip && head == tip;
}

git::CommitId find_last_service_head(const std::vector<github::Push>& pushes, const Identity& self) {
  const auto user_push = std::ranges::find_if(pushes, [&](const auto& push) { return !self.is(push.actor); });
  return user_push == pushes.begin() ? git::CommitId{} : std::prev(user_push)->after;
}

std::chrono::sys_seconds get_commit_time(const Settings& settings, const git::Branches& branches,
                                         const BranchName& target, std::chrono::sys_seconds earliest) {
  const auto target_tip = git::get_tip(branches, target);
  std::int64_t target_count = 1, index = 0;
  for (const auto& [branch, tip] : branches) {
    if (tip != target_tip || branch == target || !settings.is_target(branch)) continue;
    ++target_count;
    index += branch < target ? 1 : 0;
  }
  while (earliest.time_since_epoch().count() % target_count != index) earliest += std::chrono::seconds{1};
  return earliest;
}

EditPull plan_pull_close(const github::PullRequest& pull, CloseReason reason, const std::string& message) {
  auto marker = parse_marker(pull.body);
  if (marker.kind.empty()) marker.kind = "backport";
  marker.fields["retired"] = encode_close_reason(reason);
  const auto suffix = "\n\n" + message + marker.text();
  return {pull.number, truncate_characters(strip_marker(pull.body), max_body - suffix.size()) + suffix, true};
}

bool is_conflict_draft(const github::PullRequest& pull) {
  return pull.draft && parse_marker(pull.body).field("draft") == "1";
}

BackportPullRequest to_backport_pull(const github::PullRequest& pull, BackportPullRequest::Kind kind,
                                     const Settings& settings, const BranchName& target) {
  using enum BackportPullRequest::Status;
  if (settings.get_current_name(pull.base) != target) return {pull, kind, retargeted, pull.created_at};
  if (pull.open || pull.merged_at) return {pull, kind, pull.open ? open : merged};
  const auto reason = parse_marker(pull.body).field("retired");
  const auto status = reason == encode_close_reason(CloseReason::superseded) ? superseded
                      : reason == encode_close_reason(CloseReason::empty)    ? empty
                                                                             : closed;
  return {pull, kind, status, pull.closed_at.value_or(Time{})};
}

PutGateRecord create_initial_gate_record(const github::PullRequest& pull, const Identity& self, Time now) {
  return {{.pull = pull.number,
           .target = pull.base,
           .head = pull.head_sha,
           .subject = get_work_subject(pull, self),
           .source = parse_own_branch(pull.head).value_or(OwnBranch{}).source,
           .is_tracked = true,
           .result = {.state = pull.draft ? BackportState::conflict : BackportState::open,
                      .obstacle = pull.draft ? Obstacle::conflict : Obstacle::ci,
                      .since = now}}};
}

}  // namespace policy
