#include "policy/sync/event_filter.h"

#include "policy/command/command_parser.h"
#include "policy/model/ci.h"
#include "policy/settings/branch_names.h"
#include "policy/source/backport_references.h"

namespace policy {

bool is_backport_related(const Settings& settings, const github::PullRequest& pull) {
  if (!extract_command_lines(pull.body).empty()) return true;
  if (pull.is_issue) return false;
  return ((pull.open || pull.merged_at) && settings.is_target(pull.base)) || has_backport_request(settings, pull) ||
         (!pull.from_fork && parse_own_branch(pull.head)) || find_backport_reference(settings, pull);
}

bool is_relevant_action(std::string_view action) {
  constexpr std::array<std::string_view, 9> ignored_actions{
      "assigned", "unassigned",         "review_requested",    "review_request_removed",
      "locked",   "auto_merge_enabled", "auto_merge_disabled", "enqueued",
      "dequeued"};
  return !std::ranges::contains(ignored_actions, action);
}

bool uses_source_approvals(const Settings* settings, const GateRecord& gate) {
  return is_outstanding(gate.result.state) &&
         (settings == nullptr || settings->get_target_settings(gate.target).approvals.carry_over);
}

bool is_urgent(const CheckEvent& event) {
  if (event.is_optional && !event.was_pending) return false;
  const bool is_completed = event.result != github::CheckConclusion::pending;
  // No run event follows an external check. A check that a glob matches is stored as pending under that glob.
  if (!event.is_job && is_completed && (event.is_reconciling || (event.is_named && !event.was_pending))) return true;
  if (event.is_job && !event.is_named && !event.was_pending && !event.is_gate_passing) return false;
  if (!is_completed) return event.is_gate_passing || (!event.is_job && event.pending_check_count == 0);
  return event.pending_check_count == 0 || (has_failed(event.result) && !event.is_job);
}

}  // namespace policy
