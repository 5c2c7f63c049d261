#include "policy/model/plan_builder.h"

#include "policy/text/strings.h"

namespace policy {

void PlanBuilder::add_query(Query query) { queries_.push_back(std::move(query)); }

const EffectResult* PlanBuilder::find_success(const Effect& effect) const {
  return find_element(snapshot.effect_results,
                      [&](const EffectResult& executed) { return executed.result && executed.effect == effect; });
}

const github::PullRequest* PlanBuilder::find_opened_pull(const Effects& effects) const {
  for (const auto& effect : effects) {
    if (const auto* executed = find_success(effect); executed != nullptr && *executed->result)
      return &**executed->result;
  }
  return nullptr;
}

GroupStatus PlanBuilder::try_execute(const Effects& effects, Priority priority) {
  EffectGroup remaining{.priority = priority};
  for (const auto& effect : effects) {
    if (find_success(effect) != nullptr) continue;
    const auto* failure = find_element(snapshot.effect_results, [&](const EffectResult& executed) {
      return executed.priority == priority && executed.effect == effect;
    });
    if (failure != nullptr && remaining.effects.empty())
      return {.failed_effect = &failure->effect, .error = &failure->result.error()};
    if (failure != nullptr) break;
    remaining.effects.push_back(effect);
  }
  if (remaining.effects.empty()) return {};
  result_.effect_groups.push_back(std::move(remaining));
  return {.is_pending = true};
}

bool PlanBuilder::execute(const Effects& effects, Priority priority) {
  const auto status = try_execute(effects, priority);
  if (status.error != nullptr) fail(*status.error);
  return status.has_succeeded();
}

bool PlanBuilder::is_observed(const Observation& observation) const {
  return std::ranges::contains(snapshot.observations, observation);
}

bool PlanBuilder::require_trigger(const Observation& trigger) {
  append_unique(result_.triggers, trigger);
  return is_observed(trigger);
}

void PlanBuilder::update(StoreUpdate store_update) { result_.store_updates.push_back(std::move(store_update)); }

void PlanBuilder::enqueue(WorkSubject subject, std::string hint) {
  enqueue(FollowUpItem{{repository.record.id, std::move(subject)}, std::move(hint)});
}

void PlanBuilder::enqueue(FollowUp follow_up) { result_.follow_ups.push_back(std::move(follow_up)); }

void PlanBuilder::requeue_at(Time time) { result_.requeue_at = std::min(time, result_.requeue_at.value_or(time)); }

void PlanBuilder::fail(const Error& error) {
  auto& kept = result_.error;
  if (!kept || (kept->is_wait() && (!error.is_wait() || error.retry_at < kept->retry_at))) kept = error;
}

Plan PlanBuilder::build() && {
  if (queries_.empty()) return std::move(result_);
  return std::unexpected(std::move(queries_));
}

}  // namespace policy
