#include "tests/load/history.h"
#include "tests/load/stress.h"

namespace load {
namespace {

void sync_two_hundred_repositories() {
  using namespace std::chrono_literals;
  constexpr int repositories = 200;
  constexpr fake_github::Limits real_quota;
  constexpr auto interval = 10s;
  LoadFixture fixture(repositories, real_quota);
  for (int i = 0; i < repositories; i += 10) fixture.merge_and_request(i);
  fixture.github.webhooks.deliver_in_background();  // To nowhere.

  const auto start = Stopwatch::now();
  ServiceProcess service(CHERRYBOT_BINARY, fixture.github, {{"--sync-interval", std::to_string(interval.count())}});
  service.start();
  fixture.wait_for_backports(service, 5min);
  print_measurement("seconds for the first sync and its backports", get_seconds_since(start));
  fixture.expect_each_done_once();

  // The syncs that follow see the service's own writes.
  std::this_thread::sleep_for(3 * interval);
  expect_at_most("calls on quota until all is idle", fixture.github.interceptor.get_quota_usage(),
                 real_quota.calls_per_hour);
  fixture.github.interceptor.clear_requests();
  std::this_thread::sleep_for(2 * interval);
  expect_at_least("requests in two idle syncs", static_cast<double>(fixture.github.interceptor.calls().size()),
                  repositories);
  expect_at_most("of them on quota", fixture.github.interceptor.get_quota_usage(), 0);
  expect_at_most("peak memory, MB", get_peak_megabytes(service), 200);
  expect_clean_stop(service);
}

struct HistoryCosts {
  double backports;
  double working_megabytes;
  double page;
  double page_megabytes;
};

HistoryCosts measure_costs_with_history(int stored) {
  LoadFixture fixture(1);
  ServiceProcess service(CHERRYBOT_BINARY, fixture.github);
  create_directories(service.get_data_directory());
  {
    bot::Database database(service.get_data_directory() / bot::database_file_name);
    store_history(bot::Store(database), fixture.repositories.front()->state()->id, stored, fixture.clock.now(), false);
  }
  for (int i = 0; i < 20; ++i) fixture.merge_and_request(0);
  fixture.github.webhooks.deliver_in_background();  // To nowhere.

  HistoryCosts costs{.page = std::numeric_limits<double>::max()};
  const auto start = Stopwatch::now();
  service.start();
  fixture.wait_for_backports(service, std::chrono::minutes{3});
  costs.backports = get_seconds_since(start);
  costs.working_megabytes = get_peak_megabytes(service);
  for (int i = 0; i < 5; ++i) {
    const auto requested = Stopwatch::now();
    service.get_admin_page("/acme/widget0/" + history_target).value();
    costs.page = std::min(costs.page, get_seconds_since(requested));
  }
  costs.page_megabytes = get_peak_megabytes(service);

  print_measurement(fmt::format("{} stored: seconds to start, sync and open 40", stored), costs.backports);
  print_measurement("  peak memory, MB", costs.working_megabytes);
  print_measurement("  the branch's page, best of 5, ms", 1000 * costs.page);
  print_measurement("  peak memory after it, MB", costs.page_megabytes);
  return costs;
}

}  // namespace

void check_scale() {
  fmt::print("200 repositories of one installation, on sync alone\n");
  sync_two_hundred_repositories();

  fmt::print("Ten times the stored backports\n");
  const HistoryCosts small = measure_costs_with_history(10'000);
  const HistoryCosts large = measure_costs_with_history(100'000);
  // The same work must cost the same, and a page with ten times the rows ten times as much, with a margin for noise.
  expect_at_most("growth of the time for the backports", large.backports / small.backports, 1.5);
  expect_at_most("growth of their memory", large.working_megabytes / small.working_megabytes, 1.5);
  expect_at_most("growth of the time for the page", large.page / small.page, 15);
  expect_at_most("growth of its memory", large.page_megabytes / small.page_megabytes, 10);
}

}  // namespace load
