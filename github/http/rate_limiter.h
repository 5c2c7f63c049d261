// One installation's state under GitHub's rate limits. Time is an argument.
#pragma once

#include <deque>
#include <expected>
#include <mutex>

#include "github/http/http.h"
#include "github/model/clock.h"

namespace github {

/// Thread-safe.
class RateLimiter {
 public:
  /// An hour allows eight times `writes_per_minute`, which keeps the default of 60 under GitHub's 80 a minute and 500
  /// an hour. 0 disables the write budget.
  explicit RateLimiter(int writes_per_minute) : writes_per_minute_(writes_per_minute) {}

  /// Throws RetryAfter while GitHub has blocked the installation.
  void check_not_blocked(Time now);
  /// Throws RetryAfter if `response` reports that a limit was exceeded.
  void update_from_response(const HttpResponse& response, Time now);
  void count_write(Time now);

  /// Returns the time to try again if background work has used its share of the last hour's quota, which is a fifth.
  std::expected<void, Time> test_background_budget(Time now);
  void count_background_calls(int count, Time now);

 private:
  friend class WriteReservation;
  /// Returns the time to try again if the budget lacks room for `count` writes beside those reserved.
  std::expected<void, Time> reserve_writes(size_t count, Time now);
  void release_writes(size_t count);

  const size_t writes_per_minute_;
  std::mutex mutex_;
  Time blocked_until_;
  int consecutive_hits_ = 0;
  std::deque<Time> write_times_;
  size_t reserved_count_ = 0;
  std::int64_t hourly_quota_ = 5000;
  /// One entry for each call of the last hour.
  std::deque<Time> background_call_times_;
};

/// One worker's share of the write budget, which no other worker can use. For one thread.
class WriteReservation {
 public:
  explicit WriteReservation(RateLimiter& limiter) : limiter_(limiter) {}
  WriteReservation(const WriteReservation&) = delete;
  ~WriteReservation() { limiter_.release_writes(unassigned_count_ + assigned_count_); }

  /// Reserves `count` writes for a later `assign`. On failure, returns the time to try again.
  std::expected<void, Time> reserve(size_t count, Time now);
  /// Like `reserve`, and assigns the writes to one group of effects.
  std::expected<void, Time> assign(size_t count, Time now);
  /// Releases one assigned write, which the limiter has now counted.
  void complete_write();

 private:
  RateLimiter& limiter_;
  size_t unassigned_count_ = 0;
  size_t assigned_count_ = 0;
};

}  // namespace github
