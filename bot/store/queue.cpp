#include "bot/store/queue.h"

#include <future>
#include <map>
#include <random>
#include <thread>

#include "bot/store/rows.h"
#include "bot/store/sql.h"

namespace bot {
namespace {

// In these two, :1 is the time, and `q` is a row of the queue.
constexpr std::string_view is_subject_free = R"(NOT EXISTS (
  SELECT 1 FROM leases WHERE repository = q.repository AND kind = q.kind AND subject = q.subject AND expires > :1))";
constexpr std::string_view saturated_repositories =
    "(SELECT repository FROM leases WHERE expires > :1 GROUP BY repository HAVING count(*) >= :2)";
constexpr std::string_view item_condition = "repository = :1 AND kind = :2 AND subject = :3 AND backport = :4";
constexpr std::string_view lease_condition = "repository = :1 AND kind = :2 AND subject = :3 AND token = :4";

auto get_lease_key(const Lease& lease) {
  const auto row = encode_work_item(lease.entry.item);
  return std::tuple(row.repository, row.kind, row.subject, lease.token);
}

/// Usually one of the oldest few items is claimable. If a saturated repository has a long backlog at the front, the
/// search skips from one repository to the next instead of scanning it.
std::optional<WorkItemRow> find_claimable_item(Sql& sql, Time now, int max_per_repository, bool is_background) {
  constexpr int scan_count = 32;
  static const auto select_among_oldest = fmt::format(
      R"(SELECT repository, kind, subject, backport FROM (
           SELECT repository, kind, subject, backport, due FROM queue
           WHERE is_background = :3 AND due <= :1 ORDER BY due LIMIT {}) q
         WHERE {} AND repository NOT IN {} ORDER BY due LIMIT 1)",
      scan_count, is_subject_free, saturated_repositories);
  static const auto select_unscanned = fmt::format(
      "SELECT 1 FROM queue WHERE is_background = :2 AND due <= :1 ORDER BY due LIMIT 1 OFFSET {}", scan_count);
  static const auto select_repository = fmt::format(
      R"(WITH RECURSIVE queued (id) AS (
           SELECT min(repository) FROM queue UNION ALL
           SELECT (SELECT min(repository) FROM queue WHERE repository > id) FROM queued WHERE id IS NOT NULL)
         SELECT id FROM (
           SELECT id, (SELECT due FROM queue q WHERE repository = id AND is_background = :3 AND due <= :1 AND {}
                       ORDER BY due LIMIT 1) AS oldest
           FROM queued WHERE id NOT IN {}) heads
         WHERE oldest IS NOT NULL ORDER BY oldest LIMIT 1)",
      is_subject_free, saturated_repositories);
  static const auto select_in_repository = fmt::format(
      "SELECT repository, kind, subject, backport FROM queue q WHERE repository = :2 AND is_background = :3 "
      "AND due <= :1 AND {} ORDER BY due LIMIT 1",
      is_subject_free);

  if (auto row = sql.select_first<WorkItemRow>(select_among_oldest, now, max_per_repository, is_background)) return row;
  if (!sql.select_first<int>(select_unscanned, now, is_background)) return std::nullopt;
  const auto repository = sql.select_first<std::int64_t>(select_repository, now, max_per_repository, is_background);
  return repository ? sql.select_first<WorkItemRow>(select_in_repository, now, *repository, is_background)
                    : std::nullopt;
}

std::optional<WorkItemRow> find_next_item(Sql& sql, Time now, int max_per_repository) {
  return find_claimable_item(sql, now, max_per_repository, false).or_else([&] {
    return find_claimable_item(sql, now, std::min(max_per_repository, 2), true);
  });
}

/// A lease guards writes to GitHub, so it has to survive a crash of a shared database. SQLite's are dropped at start.
Durability get_lease_durability(const Database& database) {
  return database.is_shared() ? Durability::durable : Durability::lazy;
}

}  // namespace

std::int64_t generate_token() {
  thread_local std::random_device source;
  return std::uniform_int_distribution<std::int64_t>(1)(source);
}

Time get_background_due_time(Time due, Time earliest) {
  using std::chrono::minutes;
  return std::chrono::ceil<minutes>(earliest) + (due - std::chrono::floor<minutes>(due));
}

void insert_queue_entries(Sql& sql, const std::vector<QueueEntry>& entries) {
  // Replicas that lock rows in the same order cannot deadlock.
  std::multimap<WorkItemRow, const QueueEntry&> entries_by_item;
  for (const QueueEntry& entry : entries) entries_by_item.emplace(encode_work_item(entry.item), entry);
  for (const auto& [item, entry] : entries_by_item)
    sql.run(R"(INSERT INTO queue (repository, kind, subject, backport, due, added_for, delivery, hint, failures,
                                  is_background, waiting_since)
               VALUES (:1, :2, :3, :4, :5, :5, :6, :7, 0, :8, :5)
               ON CONFLICT (repository, kind, subject, backport) DO UPDATE SET
                 due = CASE WHEN excluded.due < queue.due THEN excluded.due ELSE queue.due END,
                 added_for = CASE WHEN excluded.due < queue.added_for THEN excluded.due ELSE queue.added_for END,
                 waiting_since = CASE WHEN excluded.due < queue.waiting_since THEN excluded.due ELSE queue.waiting_since END,
                 is_background = queue.is_background * excluded.is_background,
                 wait_reason = 0,
                 delivery = COALESCE(NULLIF(excluded.delivery, ''), queue.delivery),
                 hint = COALESCE(NULLIF(excluded.hint, ''), queue.hint))",
            item, entry.due, entry.delivery, entry.hint, entry.is_background);
}

bool delete_lease(Sql& sql, const Lease& lease) {
  static const auto statement = fmt::format("DELETE FROM leases WHERE {}", lease_condition);
  return sql.run(statement, get_lease_key(lease)) > 0;
}

void reschedule_queue_entry(Sql& sql, const Lease& lease, const Retry& retry) {
  static const auto delete_entry = fmt::format("DELETE FROM queue WHERE {} AND added_for = :5", item_condition);
  static const auto update_entry = fmt::format(
      R"(UPDATE queue SET due = CASE WHEN added_for < :5 THEN added_for ELSE :5 END, failures = :6,
                          wait_reason = CASE WHEN added_for <= :5 THEN 0 ELSE CAST(:7 AS BIGINT) END, wait_count = :8,
           waiting_since = CASE WHEN :9 = 1 THEN waiting_since WHEN added_for < :5 THEN added_for ELSE :5 END
         WHERE {})",
      item_condition);
  const auto item = encode_work_item(lease.entry.item);
  if (!retry.due && sql.run(delete_entry, item, never) > 0) return;
  sql.run(update_entry, item, retry.due.value_or(never), retry.failure_count, retry.wait,
          retry.failure_count > 0 || retry.wait.reason != policy::WaitReason::none);
}

/// Entries that arrive while a commit waits for the disk share the next commit. The first caller of a batch writes it.
class Queue::GroupCommit {
 public:
  void add(Database& database, std::span<const QueueEntry> entries) {
    std::unique_lock lock(mutex_);
    const bool is_leader = !open_batch_;
    if (is_leader) open_batch_ = std::make_shared<Batch>();
    const std::shared_ptr<Batch> batch = open_batch_;
    batch->entries.append_range(entries);
    lock.unlock();
    if (is_leader) write_batch(database, *batch);
    std::shared_future(batch->future).get();
  }

 private:
  struct Batch {
    std::vector<QueueEntry> entries;
    std::promise<void> promise;
    const std::shared_future<void> future = promise.get_future();
  };

  void write_batch(Database& database, Batch& batch) {
    const std::scoped_lock write_lock(write_mutex_);
    // Only a burst waits, and then shares each fsync between more entries.
    std::this_thread::sleep_until(last_write_time_ + std::chrono::milliseconds{6});
    last_write_time_ = std::chrono::steady_clock::now();
    const auto close_batch = [&] {
      const std::scoped_lock lock(mutex_);
      if (open_batch_.get() == &batch) open_batch_.reset();
    };
    try {
      database.write(Durability::durable, [&](Sql& sql) {
        close_batch();
        insert_queue_entries(sql, batch.entries);
      });
      batch.promise.set_value();
    } catch (...) {
      close_batch();
      batch.promise.set_exception(std::current_exception());
    }
  }

  std::mutex write_mutex_;
  std::chrono::steady_clock::time_point last_write_time_;
  std::mutex mutex_;
  std::shared_ptr<Batch> open_batch_;
};

Queue::Queue(Database& database) : database_(database), group_commit_(std::make_unique<GroupCommit>()) {}

Queue::~Queue() = default;

void Queue::enqueue(std::span<const QueueEntry> entries) {
  if (!entries.empty()) group_commit_->add(database_, entries);
}

std::optional<Lease> Queue::claim(Time now, int max_per_repository) {
  // A renewal takes no lock, so it can happen between the search and this statement.
  static const auto insert_lease =
      format_upsert_statement("leases", "repository, kind, subject", "token, expires") + " WHERE leases.expires <= :6";
  static const auto start_entry = fmt::format(
      "UPDATE queue SET added_for = :5 WHERE {} RETURNING due, delivery, hint, failures, wait_reason, wait_count, "
      "is_background",
      item_condition);
  // Most calls find nothing, and a read does not block the writes of deliveries.
  bool has_item = false;
  database_.read([&](Sql& sql) { has_item = find_next_item(sql, now, max_per_repository).has_value(); });
  if (!has_item) return std::nullopt;
  std::optional<Lease> claimed;
  database_.write(get_lease_durability(database_), [&](Sql& sql) {
    sql.acquire_lock(Sql::Lock::leases);
    const auto row = find_next_item(sql, now, max_per_repository);
    if (!row) return;
    Lease lease{.entry = {decode_work_item(*row)}, .token = generate_token()};
    if (encode_work_item(lease.entry.item) != *row) {
      // Version 1 could enqueue an id with leading zeros, which names no source.
      sql.run(fmt::format("DELETE FROM queue WHERE {}", item_condition), *row);
      return;
    }
    if (sql.run(insert_lease, get_lease_key(lease), Time{now + lease_time}, now) == 0) return;
    std::tie(lease.entry.due, lease.entry.delivery, lease.entry.hint, lease.failure_count, lease.wait,
             lease.entry.is_background) =
        sql.select_first<std::tuple<Time, std::string, std::string, int, policy::WaitCondition, bool>>(start_entry,
                                                                                                       *row, never)
            .value();
    claimed = std::move(lease);
  });
  return claimed;
}

bool Queue::renew(const Lease& lease, Time now) {
  static const auto statement = fmt::format("UPDATE leases SET expires = :5 WHERE {}", lease_condition);
  bool is_held = false;
  database_.write(get_lease_durability(database_),
                  [&](Sql& sql) { is_held = sql.run(statement, get_lease_key(lease), Time{now + lease_time}) > 0; });
  return is_held;
}

void Queue::release(const Lease& lease, const Retry& retry) {
  database_.write(Durability::lazy, [&](Sql& sql) {
    sql.acquire_lock(Sql::Lock::leases);
    if (delete_lease(sql, lease)) reschedule_queue_entry(sql, lease, retry);
  });
}

void Queue::drop_all_leases() {
  database_.write(Durability::lazy, [](Sql& sql) { sql.run("DELETE FROM leases"); });
}

QueueStats Queue::get_stats(Time now) {
  static const auto statement = fmt::format(
      R"(SELECT (SELECT count(*) FROM queue q WHERE due <= :1 AND {}),
                (SELECT count(*) FROM leases WHERE expires > :1),
                (SELECT count(*) FROM queue WHERE failures > 0),
                (SELECT COALESCE(min(waiting_since), :2) FROM queue WHERE is_background = 0))",
      is_subject_free);
  const auto [due, leased, failing, oldest_due] =
      *read_first<std::tuple<std::int64_t, std::int64_t, std::int64_t, Time>>(database_, statement, now, never);
  return {due, leased, failing, oldest_due <= now ? std::optional(oldest_due) : std::nullopt};
}

std::optional<Time> Queue::find_next_due_time(Time now) {
  static const auto statement =
      fmt::format("SELECT due FROM queue q WHERE is_background = :2 AND {} ORDER BY due LIMIT 1", is_subject_free);
  const auto due = std::min(read_first<Time>(database_, statement, now, false).value_or(never),
                            read_first<Time>(database_, statement, now, true).value_or(never));
  return due != never ? std::optional(due) : std::nullopt;
}

void Queue::apply_clock_correction(Time previous_now, Time now) {
  database_.write(Durability::lazy, [&](Sql& sql) {
    sql.acquire_lock(Sql::Lock::leases);
    for (const char* column : {"due", "added_for", "waiting_since"})
      sql.run(fmt::format("UPDATE queue SET {0} = :1 WHERE {0} > :1 AND {0} <= :2", column), now, previous_now);
  });
}

std::int64_t Queue::count_unfinished_items(policy::RepositoryId repository, Time now) {
  return *read_first<std::int64_t>(database_,
                                   "SELECT count(*) FROM queue WHERE repository IN (0, :1) AND (waiting_since <= :2 OR "
                                   "failures > 0 OR wait_reason <> 0)",
                                   repository, now);
}

std::int64_t Queue::count_blocked_items() {
  return *read_first<std::int64_t>(database_, "SELECT count(*) FROM queue WHERE failures > 0 OR wait_reason = :1",
                                   policy::WaitReason::rate_limit);
}

}  // namespace bot
