#include "policy/branch/branch_planner.h"

#include "policy/model/plan_builder.h"
#include "policy/round/round_planner.h"
#include "policy/settings/branch_names.h"
#include "policy/text/managed_content.h"

namespace policy {
namespace {

/// A merge queue requires each check again on a commit of its own, on the branch `gh-readonly-queue/BASE/pr-N-SHA`.
void plan_merge_queue_check(PlanBuilder& plan, const BranchName& branch) {
  constexpr std::string_view number_prefix = "/pr-";
  const auto prefix_index = branch.rfind(number_prefix);
  const auto tip = git::get_tip(plan.repository.branches, branch);
  if (prefix_index == std::string::npos || !tip) return;
  const auto suffix = std::string_view(branch).substr(prefix_index + number_prefix.size());
  const auto* gates = plan.find(GatesQuery{{.pull = parse_number(suffix.substr(0, suffix.find('-'))).value_or(0)}});
  if (gates == nullptr || gates->empty()) return;
  const auto* check = plan.find(OwnCheckQuery{tip, std::string(gate_check)});
  if (check == nullptr) return;
  const auto& result = gates->front().result;
  const bool is_ready = result.state == BackportState::ready;
  const auto title = result.reason.empty() ? std::string(to_string(result.state)) : result.reason;
  plan.execute(plan_check_update({std::string(gate_check), tip,
                                  is_ready ? github::CheckConclusion::success : github::CheckConclusion::failure, title,
                                  format_code_span(title)},
                                 *check),
               is_ready ? Priority::normal : Priority::high);
}

void enqueue_reverted_sources(PlanBuilder& plan, const BranchName& branch, const BranchMove& move) {
  for (const auto number : move.reverted_pulls) {
    plan.enqueue(RecordFilter{.source = number});
    plan.enqueue(RecordFilter{.pull = number});
  }
  for (const auto& commit : move.reverted_commits) plan.enqueue(RecordFilter{.commit = commit});
  for (const auto& source : move.restored_sources) plan.enqueue(SourceItem{source});
  if (move.has_reapply) {
    plan.enqueue(RecordFilter{.state = BackportState::reverted});
    plan.enqueue(RecordFilter{.is_source_reverted = true});
    // A backport that was reverted on its target is `closed`.
    plan.enqueue(RecordFilter{.target = branch, .state = BackportState::closed});
  }
  if (move.removed_since) {
    plan.update(put_note(notes::force_push_time(branch), plan.snapshot.now));
    plan.enqueue(RecordFilter{.target = branch, .landed_since = move.removed_since});
    plan.enqueue(RecordFilter{.target = branch, .state = BackportState::already});
    plan.enqueue(
        RecordFilter{.source_branch = branch, .source_merged_since = move.removed_since, .is_outstanding = true});
  }
  if (move.reverted_pulls.empty() && move.reverted_commits.empty() && !move.removed_since) return;
  // A revert may name an inner commit of a series, which no record has.
  plan.enqueue(GateFilter{.is_open = true, .is_tracked = true});
  plan.enqueue(RecordFilter{.is_outstanding = true, .has_round_membership = true});
}

/// Returns false while the target's former name is unknown.
bool plan_new_target(PlanBuilder& plan, const BranchName& target) {
  const auto* former_name = plan.find(FormerNameQuery{target});
  if (former_name == nullptr) return false;
  if (*former_name) plan.update(RenameTarget{**former_name, target});
  // It may have been requested before it existed, or have existed before at another commit.
  plan.update(PutBranchPoint{target});
  plan.update(RequestFullSync{});
  return true;
}

/// Whether a target has not been reconciled yet. A rename is atomic, so without one a missing target was deleted.
bool has_new_target(PlanBuilder& plan) {
  bool has_new = false;
  for (const auto& [branch, tip] : plan.repository.branches)
    has_new |= plan.repository.settings.is_target(branch) &&
               !plan.find_note(notes::branch_tip(branch)).value_or(git::CommitId{});
  return has_new;
}

/// Whether a fast-forward of the target changes the result of `gate`, whose head now merges with `status`.
bool is_gate_affected(const GateRecord& gate, git::PickStatus status) {
  if (gate.is_own()) return status != git::PickStatus::clean;
  return (status == git::PickStatus::conflict) != (gate.result.obstacle == Obstacle::conflict);
}

/// The mirror shows which gates a fast-forward affects, so the others cost no API call.
void enqueue_affected_gates(PlanBuilder& plan, const BranchName& target) {
  plan.enqueue(GateFilter{.target = target, .obstacle = Obstacle::blocked, .is_open = true});
  // A new tip can resolve a draft's conflict, and restarts failed CI.
  for (const auto obstacle : {Obstacle::conflict, Obstacle::red})
    plan.enqueue(GateFilter{.target = target, .obstacle = obstacle, .is_open = true, .is_tracked = true});
  const auto* gates = plan.find(GatesQuery{{.target = target, .is_open = true}});
  if (gates == nullptr) return;
  for (const auto& gate : *gates) {
    const auto* status = plan.find_result(MergeStatusQuery{target, gate.head});
    if (status != nullptr && (!*status || is_gate_affected(gate, **status))) plan.enqueue(gate.subject);
  }
  // A filter also selects a gate that becomes ready during this reconcile.
  const auto* rules =
      std::ranges::any_of(*gates, &GateRecord::is_own) ? plan.find_result(BranchRulesQuery{target}) : nullptr;
  if (rules != nullptr && (!*rules || (*rules)->is_strict))
    plan.enqueue(GateFilter{.target = target, .state = BackportState::ready, .is_open = true, .is_tracked = true});
}

void enqueue_target_items(PlanBuilder& plan, const BranchName& target) {
  plan.enqueue(RecordFilter{.target = target, .pull = 0, .is_outstanding = true});
  plan.enqueue(RecordFilter{.target = target, .state = BackportState::failed, .is_outstanding = true});
}

void plan_branch_move(PlanBuilder& plan, const BranchFacts& facts, git::CommitId tip) {
  const auto& repository = plan.repository;
  const auto& branch = facts.branch;
  const bool is_target = repository.settings.is_target(branch);
  const auto previous_tip = facts.stored_tip.value_or(facts.delivered_tip);
  if (is_target) {
    enqueue_target_items(plan, branch);
    if (tip && !facts.stored_tip.value_or(git::CommitId{}) && !plan_new_target(plan, branch)) return;
    if (!tip && previous_tip && has_new_target(plan)) plan.update(put_note(notes::deleted_tip(branch), previous_tip));
  }
  const bool has_history =
      previous_tip && tip && (is_target || repository.settings.is_source(branch, repository.record.default_branch));
  const auto* move = has_history ? plan.find(BranchMoveQuery{branch, previous_tip}) : nullptr;
  if (is_target && move != nullptr && !move->removed_since && !move->has_codeowners_change)
    enqueue_affected_gates(plan, branch);
  else if (is_target)
    plan.enqueue(GateFilter{.target = branch, .is_open = true});
  if (has_history && move == nullptr) return;
  if (move != nullptr) enqueue_reverted_sources(plan, branch, *move);
  plan.update(put_note(notes::branch_tip(branch), tip));
}

}  // namespace

std::optional<Duration> get_round_delay(std::int64_t due_count, std::int64_t leased_count, bool is_last_in_queue) {
  if (due_count > 0 && leased_count > 0) return std::chrono::milliseconds{100};
  // With a single worker, a delay of zero moves the item to the end of the queue.
  return due_count > 0 && !is_last_in_queue ? std::optional{Duration{}} : std::nullopt;
}

Plan plan_branch(const Snapshot<BranchFacts>& snapshot) {
  PlanBuilder plan(snapshot);
  const auto& facts = snapshot.facts;
  const auto& repository = snapshot.repository;
  const auto tip = git::get_tip(repository.branches, facts.branch);
  if (facts.branch.starts_with(queue_branch_prefix)) {
    plan_merge_queue_check(plan, facts.branch);
    return std::move(plan).build();
  }
  if (facts.stored_tip != tip) plan_branch_move(plan, facts, tip);
  const bool has_rounds = tip && repository.settings.is_target(facts.branch) && repository.settings_error.empty() &&
                          repository.settings.get_target_settings(facts.branch).rounds;
  if (has_rounds && facts.round_delay) plan.requeue_at(snapshot.now + *facts.round_delay);
  if (has_rounds && !facts.round_delay) plan_round(plan, facts.branch);
  return std::move(plan).build();
}

}  // namespace policy
