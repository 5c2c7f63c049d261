// GitHub's time: the local clock, corrected by the `Date` header of responses. Thread-safe.
#pragma once

#include <atomic>

#include "github/model/clock.h"

namespace github {

class ServerClock final : public Clock {
 public:
  /// `Date` has a resolution of one second, so a smaller disagreement is ignored.
  static constexpr std::chrono::seconds tolerance{2};

  explicit ServerClock(const Clock& local_clock) : local_clock_(local_clock) {}

  Time now() const override { return get_local_time() + get_offset(); }
  Time get_local_time() const { return local_clock_.now(); }
  Duration get_offset() const { return offset_; }

  /// `date` is that of a response which has just arrived, to a request that was sent at the local time `sent_at`.
  void update_from_date(Time date, Time sent_at) {
    if (date > now() + tolerance || date < sent_at + get_offset() - tolerance) offset_ = date - get_local_time();
  }

 private:
  const Clock& local_clock_;
  std::atomic<Duration> offset_{};
};

}  // namespace github
