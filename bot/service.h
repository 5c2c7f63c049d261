// The whole service: listeners, queue, workers and the scheduled sync.
#pragma once

#include <memory>

#include "bot/options.h"
#include "github/model/clock.h"

namespace bot {

class Service {
 public:
  /// Opens the store and starts the listeners. No work item is reconciled until `start` or `run_until_idle`.
  Service(Options options, const github::Clock& clock);
  /// Stops accepting deliveries, and waits for the running reconciles.
  ~Service();

  int port() const;
  int admin_port() const;

  /// Enqueues a sync of every repository, from `since` or else from its cursor.
  void request_sync(std::optional<github::Time> since = std::nullopt);
  /// Starts the workers and the scheduled sync, whose first run is immediate.
  void start();
  /// Instead of `start`: reconciles on the calling thread until no item is due. Returns the number of reconciles.
  int run_until_idle();
  /// Returns the time until the next item is due, or nullopt if the queue is empty.
  std::optional<github::Duration> find_next_delay();
  /// Counts the items whose last attempt failed.
  std::int64_t count_failing_items();
  /// Also counts those that wait for GitHub's rate limit.
  std::int64_t count_blocked_items();

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace bot
