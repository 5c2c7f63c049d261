// The Prometheus metrics. Thread-safe.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "github/model/clock.h"

namespace bot {

struct QueueStats;

class Metrics {
 public:
  Metrics();
  ~Metrics();

  /// `event` is untrusted, so one that the App does not subscribe to is counted as `other`.
  void count_delivery(std::string_view event, int status);
  void count_work_item(bool failed);
  /// Counts a request to GitHub. `status` is 0 if no response arrived.
  void count_request(int status);
  void observe_time_to_backport(github::Duration time);
  void set_remaining_quota(std::int64_t installation, std::int64_t left);

  /// Returns Prometheus's text format. `stats` is unset while the database is unreadable.
  std::string scrape(const std::optional<QueueStats>& stats, bool is_database_up, github::Time now);

 private:
  struct Families;
  std::unique_ptr<Families> families_;
};

}  // namespace bot
