// The real service in the test's process. It reconciles only when the test calls it, so tests need no sleeps.
#pragma once

#include "bot/service.h"
#include "tests/fake_github/fake_clock.h"
#include "tests/fake_github/fake_github.h"

namespace integration {

class InProcessService {
 public:
  InProcessService(fake_github::FakeGitHub& github, fake_github::FakeClock& clock);

  /// Read at each `start`.
  bot::Options options;
  /// The number of threads that reconcile work items concurrently.
  int worker_count = 1;

  /// Stops the service if it is running, starts it, and runs its first sync.
  void start();
  /// What is delivered from now on is lost.
  void stop();
  bool is_running() const { return service_.has_value(); }
  /// Starts again with an empty data directory.
  void restart_with_empty_store();

  /// Delivers webhooks and reconciles until both queues are empty. Returns the number of reconciles.
  int run_until_idle();
  /// Advances the clock in growing steps, and reconciles the items that become due.
  void advance_time(github::Duration time);
  void sync(std::optional<github::Time> since = std::nullopt);

  std::int64_t count_failing_items() { return service_->count_failing_items(); }
  std::string get_admin_page(const std::string& path) const;

 private:
  /// Returns the number of reconciles.
  int reconcile_due_items();

  fake_github::FakeGitHub& github_;
  fake_github::FakeClock& clock_;
  fake_github::TempDirectory directory_;
  std::optional<bot::Service> service_;
};

}  // namespace integration
