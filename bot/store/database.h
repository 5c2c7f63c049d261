// The connections to SQLite or PostgreSQL. Thread-safe. A failed connection is discarded and the next call opens
// another, so the service survives a server restart.
#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <memory>
#include <stdexcept>
#include <string>

namespace bot {

class Sql;

/// The SQLite file within the data directory.
inline constexpr const char* database_file_name = "cherrybot.db";
/// $STATE_DIRECTORY, which systemd sets, or else ./cherrybot-data.
std::string get_default_data_dir();

/// Its message contains no password and no stored value.
struct DatabaseError : std::runtime_error {
  using runtime_error::runtime_error;
};

struct DatabaseCorruptionError : DatabaseError {
  using DatabaseError::DatabaseError;
};

/// Both survive a process crash. Only `durable` survives a power failure, and waits for fsync.
enum class Durability { durable, lazy };

class Database {
 public:
  /// `expect` is for read-only commands: it does not migrate, and throws on any other schema version.
  enum class Schema { migrate, expect };

  /// `location` is a `postgresql://` URL, or the path of an SQLite file.
  explicit Database(const std::string& location, Schema schema = Schema::migrate);
  ~Database();

  /// Whether other processes may be working from the same database.
  bool is_shared() const;
  /// False if the database is unreachable, or if any statement has found it corrupt.
  bool is_healthy();
  /// Tests with a write, which fails on a read-only database or a full disk.
  bool is_writable();

  /// Does not block on writers. Calls of `read` and `write` must not be nested.
  void read(const std::function<void(Sql&)>& work);
  /// One transaction, rolled back if `work` throws.
  void write(Durability commit, const std::function<void(Sql&)>& work);

 private:
  class Pool;
  void run_with_connection(Pool& pool, const std::function<void(Sql&)>& work);

  bool is_shared_;
  std::atomic<bool> is_corrupt_ = false;
  std::atomic<std::chrono::steady_clock::time_point> writable_at_;
  std::unique_ptr<Pool> readers_;
  std::unique_ptr<Pool> writers_;
};

}  // namespace bot
