#include "bot/store/database.h"

#include <condition_variable>
#include <deque>
#include <mutex>

#include "bot/store/schema.h"
#include "bot/store/sql.h"

namespace bot {

std::string get_default_data_dir() {
  const char* given = std::getenv("STATE_DIRECTORY");
  return given != nullptr && *given != '\0' ? given : "cherrybot-data";
}

/// Up to `size` connections, opened on demand.
class Database::Pool {
 public:
  Pool(std::string location, int size) : location_(std::move(location)), available_count_(size) {}

  void with_connection(const std::function<void(Sql&)>& work) {
    std::unique_ptr<Sql> sql = acquire();
    try {
      if (!sql || !sql->is_alive()) sql = std::make_unique<Sql>(location_);
      work(*sql);
    } catch (...) {
      sql.reset();
      release(nullptr);
      throw;
    }
    release(std::move(sql));
  }

 private:
  /// Callers are served in FIFO order, so that workers cannot starve a webhook delivery.
  std::unique_ptr<Sql> acquire() {
    std::unique_lock lock(mutex_);
    std::condition_variable condition;
    waiting_.push_back(&condition);
    condition.wait(lock, [&] { return available_count_ > 0 && waiting_.front() == &condition; });
    waiting_.pop_front();
    if (--available_count_ > 0 && !waiting_.empty()) waiting_.front()->notify_one();
    if (idle_.empty()) return nullptr;
    auto sql = std::move(idle_.back());
    idle_.pop_back();
    return sql;
  }

  void release(std::unique_ptr<Sql> sql) {
    const std::scoped_lock lock(mutex_);
    if (sql) idle_.push_back(std::move(sql));
    ++available_count_;
    if (!waiting_.empty()) waiting_.front()->notify_one();
  }

  const std::string location_;
  std::mutex mutex_;
  int available_count_;
  std::vector<std::unique_ptr<Sql>> idle_;
  std::deque<std::condition_variable*> waiting_;
};

Database::Database(const std::string& location, Schema schema)
    : is_shared_(is_postgresql_url(location)),
      readers_(std::make_unique<Pool>(location, 6)),
      writers_(std::make_unique<Pool>(location, is_shared_ ? 6 : 1)) {
  if (schema == Schema::migrate)
    write(Durability::durable, migrate_schema);
  else
    read(expect_current_schema);
}

Database::~Database() = default;

bool Database::is_shared() const { return is_shared_; }

bool Database::is_healthy() try {
  read(expect_current_schema);
  return !is_corrupt_;
} catch (const DatabaseError&) {
  return false;
}

bool Database::is_writable() try {
  // Anyone can request the readiness probe, which must not delay the writes of deliveries.
  const auto now = std::chrono::steady_clock::now();
  if (now - writable_at_.load() < std::chrono::milliseconds{100}) return true;
  // SQLite skips a write that changes nothing.
  static const auto upsert = format_upsert_statement("notes", "repository, name", "value, expires");
  write(Durability::lazy,
        [&](Sql& sql) { sql.run(upsert, 0, std::string("probe"), std::to_string(now.time_since_epoch().count()), 0); });
  writable_at_ = now;
  return true;
} catch (const DatabaseError&) {
  return false;
}

void Database::run_with_connection(Pool& pool, const std::function<void(Sql&)>& work) try {
  pool.with_connection(work);
} catch (const DatabaseCorruptionError&) {
  is_corrupt_ = true;
  throw;
}

void Database::read(const std::function<void(Sql&)>& work) { run_with_connection(*readers_, work); }

void Database::write(Durability commit, const std::function<void(Sql&)>& work) {
  run_with_connection(*writers_, [&](Sql& sql) {
    sql.begin(commit);
    work(sql);
    sql.commit();
  });
}

}  // namespace bot
