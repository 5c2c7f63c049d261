#include "policy/gate/gate_effects.h"

#include "policy/gate/gate.h"
#include "policy/source/own_pulls.h"
#include "policy/source/requests.h"
#include "policy/sync/digests.h"
#include "policy/text/gate_messages.h"
#include "policy/text/managed_content.h"

namespace policy {
namespace {

/// Whether a retry of the same merge is likely to succeed.
bool is_transient_merge_rejection(const Error& error, int failure_count) {
  // The branch rules can take a while to see that the check has just passed, and mergeability is computed anew after
  // each merge into the base.
  const bool is_lag = error.message.contains(gate_check) || error.message.contains("not mergeable") ||
                      error.message.contains("mergeability");
  return error.message.contains("was modified") || (is_lag && failure_count < failure_report_threshold);
}

/// Adds the rejection of `effect` to `facts`. Returns false if the gate has no alternative to that effect.
bool add_rejection(PlanBuilder& plan, const Effect& effect, const Error& error, GateFacts& facts) {
  if (std::holds_alternative<Rerun>(effect) || std::holds_alternative<RerunJob>(effect))
    return facts.is_rerun_rejected |= !error.message.contains("permission");
  if (const auto* draft = std::get_if<SetDraft>(&effect)) return facts.is_draft_rejected |= draft->draft;

  const auto* merge = std::get_if<Merge>(&effect);
  if (merge == nullptr && !std::holds_alternative<JoinMergeQueue>(effect)) return false;
  if (is_transient_merge_rejection(error, plan.snapshot.failure_count)) return false;
  if (merge != nullptr) {
    // An App cannot read these two rules of classic protection.
    if (error.message.contains("merge queue")) return facts.branch_rules.merge_queue = true;
    if (error.message.contains("out of date") && facts.base != facts.tip) return facts.branch_rules.is_strict = true;
    const auto* methods = plan.find(MergeMethodsQuery{});
    if (methods == nullptr) return false;
    const bool is_first_rejection = facts.merge_methods.empty();
    facts.merge_methods = *methods;
    if (is_first_rejection && !methods->empty() && !std::ranges::contains(*methods, merge->method)) return true;
  }
  facts.merge_rejection = error.message;
  return true;
}

void add_rejections(PlanBuilder& plan, GateFacts& facts) {
  const WriteCheck* last_write = nullptr;
  for (const auto& [effect, result, priority] : plan.snapshot.effect_results) {
    const bool is_rejected =
        !result && result.error().is_rejection() && add_rejection(plan, effect, result.error(), facts);
    // The evaluation changes, and must be compared with the check that the previous evaluation wrote.
    if (is_rejected && last_write != nullptr)
      facts.check = {.result = github::CheckConclusion::neutral, .external_id = last_write->report.external_id};
    if (const auto* write = std::get_if<WriteCheck>(&effect);
        result && write != nullptr && write->report.name == gate_check)
      last_write = write;
  }
}

/// For an `evaluation` whose effects cannot be executed: only revokes a passing check, and a `ready` record.
void plan_revocation(PlanBuilder& plan, const GateEvaluation& evaluation, GateRecord& record) {
  if (evaluation.revocation.empty()) return;
  plan.execute(evaluation.revocation, Priority::high);
  record.result = has_ended(evaluation.result.state)
                      ? GateResult{.obstacle = Obstacle::hold, .since = plan.snapshot.now}
                      : evaluation.result;
}

/// Returns the new head, or zero if it was not pushed.
git::CommitId plan_branch_rebuild(PlanBuilder& plan, const GateFacts& facts, RebuildMode mode) {
  const auto& pull = facts.thread.pull;
  RebuildQuery query{pull.number, mode, is_service_only_branch(facts.pushes, pull.head_sha, facts.self)};
  for (const auto& conflict : facts.conflicts.open) {
    if (conflict.proposal && mode == RebuildMode::accepted) query.edits.push_back(*conflict.proposal);
  }
  const auto* branch_update = plan.find(query);
  return branch_update != nullptr && plan.execute({PushBranch{*branch_update}}) ? branch_update->to : git::CommitId{};
}

}  // namespace

void plan_gate_effects(PlanBuilder& plan, const GateSources& sources,
                       const std::optional<std::vector<AcceptedCommand>>& commands, PutGateRecord& update) {
  const auto& repository = plan.repository;
  if (!commands && plan.has_unresolved_queries()) return;
  const auto* loaded_facts = plan.find(GateQuery{update.record.pull});
  if (loaded_facts == nullptr) return;
  GateFacts facts = *loaded_facts;
  const auto& pull = facts.thread.pull;
  const RequestFacts names{repository.settings, repository.branches};
  facts.commands = commands.value_or(std::vector<AcceptedCommand>{});
  std::erase_if(facts.commands, [&](const auto& command) { return !applies_to_target(names, command, pull.base); });
  if (facts.is_own && !repository.settings.is_target(pull.base))
    facts.blockers.push_back(format_target_removed_message(pull.base));
  if (!add_source_facts(plan, sources, facts) || !commands) {
    if (!plan.has_unresolved_queries()) plan_revocation(plan, evaluate_gate(facts), update.record);
    return;
  }
  plan.update(put_note(notes::ci_digest(pull.number), facts.ci_digest));
  plan.update(put_note(notes::review_digest(pull.number), compute_review_digest(facts.approvals.reviews)));
  // A move of the target enqueues only the gates that it affects as stored. This read requeues a running one.
  plan.find_note(notes::branch_tip(pull.base));
  add_rejections(plan, facts);

  const auto evaluation = evaluate_gate(facts);
  // Another pull request with the same head trusts a `ready` record, so that needs the same confirmation as the check.
  const bool is_ready = evaluation.result.state == BackportState::ready;
  if (is_ready && (evaluation.opens_gate || update.record.result.state != BackportState::ready) &&
      !plan.require_trigger({pull.number, GateReady{pull.head_sha}}))
    return;

  const auto status = plan.try_execute(evaluation.effects);
  const auto is_executed = [&]<class EffectType>(std::type_identity<EffectType>) {
    return std::ranges::any_of(evaluation.effects, [&](const Effect& effect) {
      return std::holds_alternative<EffectType>(effect) && plan.find_success(effect) != nullptr;
    });
  };
  if (status.error != nullptr) {
    plan.fail(*status.error);
    if (!is_executed(std::type_identity<WriteCheck>{})) plan_revocation(plan, evaluation, update.record);
  }
  if (status.has_succeeded() || (!is_ready && !has_ended(evaluation.result.state))) {
    update.record.result = evaluation.result;
    update.pending_checks = evaluation.pending_checks;
  } else if (update.record.result.reason.empty() && is_executed(std::type_identity<WriteCheck>{})) {
    // See `predict_write_count`.
    update.record.result.reason = evaluation.result.reason;
  }
  if (!status.has_succeeded()) return;

  if (evaluation.requeue_at) plan.requeue_at(*evaluation.requeue_at);
  if (is_executed(std::type_identity<Merge>{}) || is_executed(std::type_identity<EditPull>{}))
    plan.requeue_at(facts.now);
  if (evaluation.rebuild_mode) {
    const auto head = plan_branch_rebuild(plan, facts, *evaluation.rebuild_mode);
    if (!head) return;
    update.record.head = head;
    plan.requeue_at(facts.now);
  }
  // Removes the report of an earlier failure.
  if (facts.is_own && !plan.has_error())
    plan.execute(plan_comment_update(facts.thread, facts.self, "", {"status", {{"of", std::to_string(pull.number)}}}));
}

}  // namespace policy
