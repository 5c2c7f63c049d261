// The threads that reconcile the queue's items, renew their leases, and enqueue the scheduled sync.
#pragma once

#include <condition_variable>
#include <list>
#include <thread>

#include "bot/service_context.h"

namespace bot {

/// The second limit keeps a slow repository from blocking the others.
inline constexpr int max_workers = 16, max_workers_per_repository = 6;

class WorkerPool {
 public:
  /// Throws std::system_error if the thread cannot be started.
  using ThreadFactory = std::function<std::jthread(std::function<void()>)>;

  explicit WorkerPool(ServiceContext& service, ThreadFactory create_thread = {});
  /// Waits for the running reconciles.
  ~WorkerPool();

  void start();
  /// Call it when an item may have become due.
  void notify_enqueued();

 private:
  /// For intervals, which a change of the system time must not affect.
  using Timer = std::chrono::steady_clock;

  struct Worker {
    Lease lease;
    std::atomic<bool> is_done = false;
    std::jthread thread;
  };

  void notify_dispatcher();
  void run_dispatcher();
  /// Returns the time until the next scheduled work.
  github::Duration dispatch_due_items(bool is_stopping);
  /// If the thread cannot be started, releases `lease` and throws.
  void start_worker(const Lease& lease);
  void run_maintenance(Time now);

  ServiceContext& service_;
  const ThreadFactory create_thread_;
  std::mutex mutex_;
  std::condition_variable notified_;
  bool is_notified_ = false;
  bool is_stopping_ = false;
  /// While a repository may have all of its workers, the dispatcher polls the queue.
  std::atomic<bool> is_saturated_ = false;
  /// Only the dispatcher uses these five.
  std::list<Worker> workers_;
  Timer::time_point next_renewal_, next_sync_, next_prune_;
  github::Duration clock_offset_{};
  std::jthread dispatcher_;
};

}  // namespace bot
