// The durable queue of work items. It contains an item once, however often that is enqueued. Time is an argument.
#pragma once

#include <span>

#include "bot/store/database.h"
#include "policy/model/error.h"
#include "policy/model/work_item.h"

namespace bot {

using github::Time;

struct QueueEntry {
  policy::WorkItem item;
  Time due;
  /// The id of the webhook delivery that enqueued it, for the log.
  std::string delivery;
  /// A value from the event, such as the merge commit to prefetch. Its meaning depends on the type of the item.
  std::string hint;
  /// It runs after all other due items, and within a share of the quota. Enqueuing it without this flag clears it.
  bool is_background = false;
};

struct Lease {
  QueueEntry entry;
  /// The number of consecutive failures before this attempt.
  int failure_count = 0;
  /// What the last attempt had to wait for. Enqueuing the item clears it.
  policy::WaitCondition wait;
  /// Unique to each claim, so that a worker whose lease has expired cannot release its successor's.
  std::int64_t token = 0;
};

/// What a release passes on to the item's next claim.
struct Retry {
  /// Unset if the item is complete.
  std::optional<Time> due;
  int failure_count = 0;
  policy::WaitCondition wait;
};

struct QueueStats {
  /// The items that are due and not under a lease.
  std::int64_t due = 0;
  std::int64_t leased = 0;
  std::int64_t failing = 0;
  /// When the oldest unfinished item, other than background work, first became due.
  std::optional<Time> oldest_due;
};

class Queue {
 public:
  static constexpr std::chrono::seconds lease_time{30};

  explicit Queue(Database& database);
  ~Queue();

  /// The entries are on disk when this returns. An item keeps its earliest due time, and its latest non-empty delivery
  /// and hint. An item that is under a lease is reconciled again afterwards.
  void enqueue(std::span<const QueueEntry> entries);
  /// Leases the item that has been due longest, among those whose subject has no lease and whose repository has fewer
  /// than `max_per_repository` leases.
  /// A background item is leased only if no other is, and its repository has fewer than two leases.
  std::optional<Lease> claim(Time now, int max_per_repository);
  /// Returns false if the lease has passed to another worker.
  bool renew(const Lease& lease, Time now);
  /// For a lease that has no result; see Store::commit_result. Does nothing if it has passed to another worker.
  void release(const Lease& lease, const Retry& retry);
  /// For the only process that uses a database, at its start.
  void drop_all_leases();

  QueueStats get_stats(Time now);
  /// Returns the earliest due time, past or future, of an item that is not under a lease.
  std::optional<Time> find_next_due_time(Time now);
  /// For a clock that was set back from `previous_now`: makes the items due that were due by then.
  void apply_clock_correction(Time previous_now, Time now);
  /// Counts the items of `repository`, and the App's sync, that are due, running, waiting or failing. Timers do not
  /// count.
  std::int64_t count_unfinished_items(policy::RepositoryId repository, Time now);
  /// Counts the items whose last attempt failed or hit GitHub's rate limit.
  std::int64_t count_blocked_items();

 private:
  class GroupCommit;
  Database& database_;
  std::unique_ptr<GroupCommit> group_commit_;
};

/// Returns a random positive number.
std::int64_t generate_token();

/// The position of a background item is the offset of its due time within a minute. Returns a time after `earliest`
/// with the position of `due`.
Time get_background_due_time(Time due, Time earliest);

// The steps of `enqueue` and `release`, within the caller's transaction.
void insert_queue_entries(Sql& sql, const std::vector<QueueEntry>& entries);
/// Returns false if the lease has passed to another worker.
bool delete_lease(Sql& sql, const Lease& lease);
/// The item is due at `retry.due` or at the time for which it was enqueued during the lease, whichever is earlier. With
/// neither, it is deleted.
void reschedule_queue_entry(Sql& sql, const Lease& lease, const Retry& retry);

}  // namespace bot
