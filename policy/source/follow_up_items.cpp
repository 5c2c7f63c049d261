#include "policy/source/follow_up_items.h"

namespace policy {
namespace {

bool is_record_changed(const BackportRecord* stored, const BackportRecord& record) {
  return stored == nullptr || std::tie(stored->state, stored->pull, stored->membership, stored->commit) !=
                                  std::tie(record.state, record.pull, record.membership, record.commit);
}

bool is_merged_and_outstanding(const BackportRecord* record) {
  return record != nullptr && record->commit && is_outstanding(record->state);
}

void enqueue_round(PlanBuilder& plan, const BranchName& target) {
  plan.enqueue(BranchItem{target});
  plan.enqueue(GateFilter{.target = target, .is_open = true, .is_round = true});
}

/// Enqueues the own backports and the rounds of the record's target.
void enqueue_backports(PlanBuilder& plan, const SourceRequests& requests, const BackportRecord& record) {
  bool has_rounds = plan.repository.settings.get_target_settings(record.target).rounds;
  plan.enqueue(GateFilter{.source = record.source, .target = record.target, .is_open = true});
  if (const auto facts = requests.targets.find(record.target); facts != requests.targets.end() && facts->second) {
    for (const auto& backport : facts->second->backports) {
      const bool is_open = backport.status == BackportPullRequest::Status::open;
      // These may have no gate record yet.
      if (is_open && backport.kind == BackportPullRequest::Kind::own)
        plan.enqueue(GateItem{record.source, backport.pull.number});
      if (is_open && backport.kind == BackportPullRequest::Kind::round)
        plan.enqueue(GateItem{record.target, backport.pull.number});
      has_rounds |= backport.kind == BackportPullRequest::Kind::round;
    }
  }
  if (has_rounds) plan.enqueue(BranchItem{record.target});
}

/// A change that undoes part of an earlier one picks as empty while the target lacks the earlier one.
void enqueue_dependent_sources(PlanBuilder& plan, const BackportRecord* stored, const BackportRecord& record) {
  if (is_merged_and_outstanding(stored) == is_merged_and_outstanding(&record)) return;
  RecordFilter filter{.target = record.target, .source_merged_since = record.source_merged_at};
  if (is_merged_and_outstanding(stored))
    filter.blocking_source = record.source;
  else
    filter.state = BackportState::already;
  plan.enqueue(filter);
}

}  // namespace

void enqueue_record_follow_ups(PlanBuilder& plan, const SourceRequests& requests,
                               const std::vector<BackportRecord>& stored_records,
                               const std::vector<BackportRecord>& records, bool has_new_commands) {
  const bool has_new_merge = std::ranges::any_of(records, [&](const BackportRecord& record) {
    return record.state == BackportState::merged &&
           is_record_changed(find_record(stored_records, record.target), record);
  });
  for (const auto& record : records) {
    const auto* stored = find_record(stored_records, record.target);
    const bool is_changed = is_record_changed(stored, record);
    // A draft can reuse the resolution of a backport that has just been merged.
    if (has_new_commands || is_changed || (has_new_merge && record.state == BackportState::conflict))
      enqueue_backports(plan, requests, record);
    // A draft lists its prerequisites with their states.
    if (is_changed && record.commit && plan.find_note(notes::prerequisite_use(record.source, record.target)))
      plan.enqueue(GateFilter{.target = record.target, .state = BackportState::conflict, .is_open = true});
    enqueue_dependent_sources(plan, stored, record);
  }
  for (const auto& stored : stored_records) {
    if (stored.membership != RoundMembership::none && find_record(records, stored.target) == nullptr)
      enqueue_round(plan, stored.target);
  }
}

}  // namespace policy
