#include "bot/worker/worker_pool.h"

#include <spdlog/spdlog.h>

#include "bot/reconcile/load/address_space.h"
#include "bot/reconcile/reconciler.h"

namespace bot {

using namespace std::chrono_literals;
using github::Duration;

WorkerPool::WorkerPool(ServiceContext& service, ThreadFactory create_thread)
    : service_(service), create_thread_(create_thread ? std::move(create_thread) : [](std::function<void()> run) {
        return std::jthread(std::move(run));
      }) {}

WorkerPool::~WorkerPool() {
  {
    const std::scoped_lock lock(mutex_);
    is_stopping_ = true;
  }
  notify_dispatcher();
  if (dispatcher_.joinable()) dispatcher_.join();
}

void WorkerPool::start() { dispatcher_ = std::jthread(&WorkerPool::run_dispatcher, this); }

void WorkerPool::notify_enqueued() {
  if (!is_saturated_) notify_dispatcher();
}

void WorkerPool::notify_dispatcher() {
  const std::scoped_lock lock(mutex_);
  is_notified_ = true;
  notified_.notify_one();
}

void WorkerPool::run_dispatcher() {
  for (bool is_stopping = false; !is_stopping || !workers_.empty();) {
    // Other replicas enqueue items without notifying this one.
    Duration delay = service_.database.is_shared() ? 250ms : 1s;
    try {
      delay = std::min(delay, dispatch_due_items(is_stopping));
    } catch (const std::exception& error) {
      spdlog::error("cannot dispatch work items: {}", error.what());
      std::this_thread::sleep_for(250ms);
    }
    std::unique_lock lock(mutex_);
    notified_.wait_for(lock, delay, [&] { return is_notified_; });
    is_notified_ = false;
    is_stopping = is_stopping_;
  }
}

Duration WorkerPool::dispatch_due_items(bool is_stopping) {
  is_saturated_ = false;
  workers_.remove_if([](const Worker& worker) { return worker.is_done.load(); });
  const auto now = service_.clock.now();
  if (const auto correction = service_.clock.get_offset() - clock_offset_; correction != Duration{}) {
    // An item that was enqueued before a fast local clock was corrected would otherwise be due too late.
    service_.queue.apply_clock_correction(now - correction, now);
    next_renewal_ = {};
    clock_offset_ += correction;
  }
  if (Timer::now() >= next_renewal_) {
    for (const auto& worker : workers_) service_.queue.renew(worker.lease, now);
    next_renewal_ = Timer::now() + Queue::lease_time / 4;
    service_.write_heartbeat(service_.options.sync_interval);
  }
  if (is_stopping) return Duration::max();

  run_maintenance(now);
  while (workers_.size() < max_workers && (workers_.empty() || has_room_for_thread())) {
    const auto lease = service_.queue.claim(service_.clock.now(), max_workers_per_repository);
    if (!lease) break;
    start_worker(*lease);
  }
  // A search of a long queue for each delivery would cost more than the deliveries do.
  is_saturated_ = workers_.size() >= max_workers_per_repository;
  if (is_saturated_) return 50ms;
  // A due item that was not claimed waits for a worker, which notifies the dispatcher when it ends.
  const auto earliest = service_.queue.find_next_due_time(now);
  return std::min(std::chrono::ceil<Duration>(next_sync_ - Timer::now()),
                  earliest > now ? *earliest - service_.clock.now() : Duration::max());
}

void WorkerPool::start_worker(const Lease& lease) {
  auto& worker = workers_.emplace_back(lease);
  try {
    worker.thread = create_thread_([this, &worker] {
      try {
        reconcile(service_, worker.lease);
      } catch (const std::exception& error) {
        spdlog::error("cannot complete a work item, which is retried when its lease expires: {}", error.what());
      }
      worker.is_done = true;
      notify_dispatcher();
    });
  } catch (const std::exception&) {
    workers_.pop_back();
    service_.queue.release(lease, {lease.entry.due, lease.failure_count, lease.wait});
    throw;
  }
}

void WorkerPool::run_maintenance(Time now) {
  if (Timer::now() >= next_sync_) {
    // Only one of several replicas enqueues each scheduled sync.
    const auto last_sync = StoreReader(service_.database, 0).find_note(policy::notes::scheduled_sync).value_or(Time{});
    if (next_sync_ == Timer::time_point{} || !service_.database.is_shared() ||
        std::chrono::abs(now - last_sync) >= service_.options.sync_interval) {
      service_.queue.enqueue(std::array{QueueEntry{.due = now}});
      service_.store.apply_updates(
          0, std::array<policy::StoreUpdate, 1>{policy::put_note(policy::notes::scheduled_sync, now)}, now);
    }
    next_sync_ = Timer::now() + service_.options.sync_interval;
  }
  if (Timer::now() >= next_prune_) {
    next_prune_ = Timer::now() + 6h;
    service_.store.prune(now);
  }
}

}  // namespace bot
