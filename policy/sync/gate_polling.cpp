#include "policy/sync/gate_polling.h"

#include <ranges>

#include "policy/sync/digests.h"

namespace policy {
namespace {

void plan_ci_poll(PlanBuilder& plan, const GateRecord& gate) {
  const auto stored_digest = plan.find_note(notes::ci_digest(gate.pull));
  const auto* ci = plan.find_result(CiQuery{gate.head});
  if (ci == nullptr) return;
  // The gate's own reconcile handles a rejection.
  if (!*ci && !ci->error().is_rejection()) return plan.fail(ci->error());
  if (!*ci || compute_ci_digest(**ci) != stored_digest) plan.enqueue(gate.subject);
}

void plan_daily_refresh(PlanBuilder& plan, const std::vector<GateRecord>& open_gates) {
  // A passing gate is first, since a stale one permits a merge.
  std::multimap<std::pair<bool, Time>, const GateRecord*> stale_gates;
  for (const auto& gate : open_gates) {
    const auto read_at = plan.find_note(notes::pull_read(gate.pull)).value_or(PullRead{gate.result.since}).read_at;
    if (plan.snapshot.now - read_at >= std::chrono::days{1})
      stale_gates.emplace(std::pair{gate.result.state != BackportState::ready, read_at}, &gate);
  }
  for (const auto* gate : stale_gates | std::views::values | std::views::take(max_refreshed_gate_count))
    plan.enqueue(FollowUpItem{.item = {plan.repository.record.id, gate->subject}, .is_background = true});
}

}  // namespace

std::vector<const GateRecord*> select_polled_gates(const std::vector<GateRecord>& open_gates, Time now) {
  enum Group { awaiting_backport, awaiting_other, passing, stalled, group_count };
  std::array<std::vector<const GateRecord*>, group_count> groups;
  for (const auto& gate : open_gates) {
    const auto& result = gate.result;
    if (result.awaits_ci && now - result.since < std::chrono::days{1})
      groups[gate.is_tracked ? awaiting_backport : awaiting_other].push_back(&gate);
    else if (result.state == BackportState::ready)
      groups[passing].push_back(&gate);
    else if (result.awaits_ci || result.obstacle == Obstacle::red ||
             (result.obstacle == Obstacle::conflict && gate.is_own()))
      groups[stalled].push_back(&gate);
  }

  // A small group leaves the rest of its share to the larger ones.
  std::ranges::stable_sort(groups, {}, std::ranges::size);
  const size_t hour = now.time_since_epoch() / std::chrono::hours{1};
  std::vector<const GateRecord*> selected;
  for (size_t remaining_count = groups.size(); const auto& group : groups) {
    const size_t count = std::min(group.size(), (max_polled_gate_count - selected.size()) / remaining_count--);
    for (size_t index = 0; index < count; ++index) selected.push_back(group[(hour * count + index) % group.size()]);
  }
  return selected;
}

void plan_gate_polls(PlanBuilder& plan, const std::vector<GateRecord>& open_gates) {
  for (const auto* gate : select_polled_gates(open_gates, plan.snapshot.now)) plan_ci_poll(plan, *gate);
  plan_daily_refresh(plan, open_gates);
}

}  // namespace policy
