// Checks on real `cherrybot serve` processes against the fake server, too long for the test suite: `./run stress`.
#pragma once

#include <fmt/format.h>

#include <set>

#include "tests/bot/support/socket.h"
#include "tests/fake_github/service_process.h"
#include "tests/fake_github/test_user.h"

namespace load {

using fake_github::ServiceProcess;
using Stopwatch = std::chrono::steady_clock;

void check_faults();
void check_full_disk();
void check_load();
void check_scale();
void check_api_cost();
void check_resources();

/// Each prints a measurement. One that exceeds its bound fails the run, but does not stop it.
void print_measurement(std::string_view what, double figure);
void expect_at_most(std::string_view what, double figure, double bound);
void expect_at_least(std::string_view what, double figure, double bound);

double get_seconds_since(Stopwatch::time_point start);
/// Returns the peak resident set size.
double get_peak_megabytes(const ServiceProcess& service);

/// Whether no work item is due, running or failing.
bool is_queue_empty(const ServiceProcess& service);
/// Stops it with SIGTERM, which must end it soon and with status 0.
void expect_clean_stop(ServiceProcess& service);

/// Repositories of one owner on the fake server, and the backports that were asked for in them.
class LoadFixture {
 public:
  explicit LoadFixture(int repository_count, fake_github::Limits limits = {.calls_per_hour = 100'000'000});

  /// Merges a fix and asks for it on two branches: on one by a label, on the other by a command.
  void merge_and_request(size_t repository);
  size_t requested() const { return 2 * fixes_.size(); }
  size_t opened() const;
  /// Waits for all to be open, and then for the service's queue to empty.
  void wait_for_backports(const ServiceProcess& service, std::chrono::seconds timeout) const;
  /// Each request must have one pull request, with one commit that holds the fix, and each source one comment.
  void expect_each_done_once() const;

  github::SystemClock clock;
  fake_github::FakeGitHub github;
  std::vector<fake_github::Repo*> repositories;

 private:
  struct Fix {
    fake_github::Repo* repository;
    fake_github::Number number;
    std::string file;
  };
  std::vector<Fix> fixes_;
};

/// Signed deliveries of realistic size, each for the label of another merged pull request.
class Deliveries {
 public:
  /// Derives them from a delivery of the fake server, and changes the webhooks' target ports.
  explicit Deliveries(LoadFixture& fixture);
  size_t size() const { return before_.size() + after_.size(); }
  /// Returns the response status. `index` selects the pull request.
  int send(int port, int index) const;
  /// Counts the deliveries with these indexes that are neither in the stopped service's queue nor were read by it.
  size_t count_lost(const ServiceProcess& service, const std::vector<int>& accepted) const;

 private:
  LoadFixture& fixture_;
  std::string before_;
  std::string after_;
};

}  // namespace load
