#include "bot/store/store.h"

#include "bot/store/selects.h"
#include "bot/store/text.h"
#include "bot/store/updates.h"

namespace bot {
namespace {

std::vector<QueueEntry> expand_follow_ups(Sql& sql, const QueueEntry& origin,
                                          const std::vector<policy::FollowUp>& follow_ups, Time now) {
  const auto repository = origin.item.repository;
  std::vector<QueueEntry> entries;
  const auto add = [&](policy::WorkItem item, std::string hint = {}) {
    entries.push_back({std::move(item), now, origin.delivery, std::move(hint)});
  };
  for (const auto& follow_up : follow_ups) {
    if (const auto* item = std::get_if<policy::FollowUpItem>(&follow_up)) {
      add(item->item, item->hint);
      if (!item->is_background) continue;
      entries.back().is_background = true;
      entries.back().due =
          get_background_due_time(Time{github::Duration{entries.size()}}, now - std::chrono::minutes{2});
    } else if (const auto* filter = std::get_if<policy::RecordFilter>(&follow_up)) {
      for (const auto& record : select_backport_records(sql, repository, *filter))
        add({repository, policy::SourceItem{record.source}});
    } else {
      for (const auto& gate : select_gate_records(sql, repository, std::get<policy::GateFilter>(follow_up)))
        add({repository, gate.subject});
    }
  }
  return entries;
}

}  // namespace

bool Store::commit_result(const Lease& lease, const policy::ReconcileResult& result, const ReadSet& read_set,
                          Retry retry, Time now) {
  // A lost transaction leaves its item in the queue, and GitHub has everything but a command's original text.
  const bool has_command = std::ranges::any_of(result.store_updates, [](const policy::StoreUpdate& update) {
    return std::holds_alternative<policy::PutCommandComment>(update);
  });
  bool is_held = false;
  database_.write(has_command ? Durability::durable : Durability::lazy, [&](Sql& sql) {
    sql.acquire_lock(Sql::Lock::leases);
    is_held = delete_lease(sql, lease);
    if (!is_held) return;
    if (!std::ranges::all_of(read_set, [&](const auto& is_unchanged) { return is_unchanged(sql); }))
      retry = {.due = now, .failure_count = retry.failure_count};
    for (const auto& update : result.store_updates) apply_update(sql, lease.entry.item.repository, update, now);
    insert_queue_entries(sql, expand_follow_ups(sql, lease.entry, result.follow_ups, now));
    reschedule_queue_entry(sql, lease, retry);
  });
  return is_held;
}

void Store::apply_updates(policy::RepositoryId repository, std::span<const policy::StoreUpdate> updates, Time now) {
  if (updates.empty()) return;
  database_.write(Durability::lazy, [&](Sql& sql) {
    sql.acquire_lock(Sql::Lock::leases);
    for (const auto& update : updates) apply_update(sql, repository, update, now);
  });
}

Store::PendingChecks Store::remove_pending_check(policy::RepositoryId repository, policy::PullNumber pull,
                                                 const std::string& check) {
  PendingChecks pending;
  database_.write(Durability::lazy, [&](Sql& sql) {
    // Locks the gate's row, so that if the last two checks complete concurrently, one of them sees none remaining.
    sql.run("UPDATE judged SET since = since WHERE repository = :1 AND pull = :2", repository, pull);
    pending.was_pending = sql.run("DELETE FROM awaited WHERE repository = :1 AND pull = :2 AND name = :3", repository,
                                  pull, to_index_key(check)) > 0;
    pending.remaining_count = *sql.select_first<std::int64_t>(
        "SELECT count(*) FROM awaited WHERE repository = :1 AND pull = :2", repository, pull);
  });
  return pending;
}

void Store::prune(Time now) {
  const Time cutoff = now - std::chrono::days{365};
  database_.write(Durability::lazy, [&](Sql& sql) {
    sql.run("DELETE FROM notes WHERE expires < :1", now);
    sql.run("DELETE FROM observations WHERE observed_at < :1", Time{now - policy::observation_lifetime});
    sql.run("DELETE FROM judged WHERE ended = 1 AND since < :1", cutoff);
    sql.run("DELETE FROM records WHERE state IN ('closed', 'refused') AND since < :1", cutoff);
    sql.run(R"(DELETE FROM orders WHERE given_at < :1
                 AND NOT EXISTS (SELECT 1 FROM records
                                 WHERE repository = orders.repository AND source = CAST(orders.thread AS TEXT))
                 AND NOT EXISTS (SELECT 1 FROM judged WHERE repository = orders.repository AND pull = orders.thread))",
            cutoff);
  });
}

}  // namespace bot
