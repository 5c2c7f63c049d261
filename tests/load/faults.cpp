#include "bot/store/queue.h"
#include "tests/bot/support/postgres.h"
#include "tests/load/stress.h"

namespace load {
namespace {

void inject_random_faults(fake_github::FakeGitHub& github) {
  using namespace std::chrono_literals;
  constexpr int always = fake_github::RequestInterceptor::always;
  github.webhooks.set_faults({.lost = 0.1, .duplicated = 0.1, .reordered = 0.3});
  github.interceptor.inject({.request = ".", .status = 503, .times = always, .chance = 0.02});
  github.interceptor.inject({.request = "^(POST|PATCH|PUT)", .times = always, .chance = 0.03, .after_effect = true});
  // Exceeds the service's timeout, and then takes effect.
  github.interceptor.inject(
      {.request = ".", .status = 504, .times = always, .chance = 0.001, .after_effect = true, .hang = 40s});
}

/// With `postgres`, three replicas share it, and it is restarted too.
void request_under_faults(support::Postgres* postgres) {
  constexpr int repositories = 20;
  constexpr int fixes = 500;
  constexpr double max_fault_duration = 420;
  LoadFixture fixture(repositories);
  std::map<std::string, std::string> flags{{"--sync-interval", "20"}};
  if (postgres != nullptr) flags["--database"] = postgres->url();
  std::deque<ServiceProcess> replicas;
  std::vector<int> ports;
  while (replicas.size() < (postgres != nullptr ? 3U : 1U)) {
    replicas.emplace_back(CHERRYBOT_BINARY, fixture.github, flags).start();
    ports.push_back(replicas.back().port());
  }
  fixture.github.webhooks.set_target_ports(ports);
  fixture.github.webhooks.deliver_in_background();
  inject_random_faults(fixture.github);

  const auto start = Stopwatch::now();
  std::mt19937 random(1);
  int kills = 0;
  int restarts = 0;
  int crashes = 0;
  double next_fault_time = 0;
  // The faults continue until nearly all backports are open, so that the work overlaps with them.
  for (int merged = 0; merged < fixes || (fixture.opened() < fixture.requested() * 95 / 100 &&
                                          get_seconds_since(start) < max_fault_duration);) {
    if (merged < fixes)
      fixture.merge_and_request(merged++ % repositories);
    else
      std::this_thread::sleep_for(std::chrono::milliseconds{100});
    if (get_seconds_since(start) < next_fault_time) continue;
    if (postgres != nullptr && random() % 4 == 0) {
      postgres->stop(++restarts % 2 == 0 ? SIGINT : SIGQUIT);
      postgres->start();
    } else {
      ServiceProcess& killed_replica = replicas[random() % replicas.size()];
      crashes += killed_replica.running() ? 0 : 1;
      killed_replica.stop(SIGKILL);
      killed_replica.start();
      ++kills;
    }
    next_fault_time = get_seconds_since(start) + std::uniform_real_distribution(0.5, 8.0)(random);
  }
  print_measurement("opened while the faults lasted", static_cast<double>(fixture.opened()));
  fixture.github.interceptor.clear_faults();
  const auto lease_expiry = Stopwatch::now() + bot::Queue::lease_time;
  fake_github::wait_until([&] { return fixture.opened() >= fixture.requested(); }, std::chrono::minutes{4});
  for (ServiceProcess& replica : replicas) expect_clean_stop(replica);
  // Each sync polls every open backport, so the remaining work uses a longer sync interval.
  flags.erase("--sync-interval");
  flags["--data-dir"] = replicas.front().get_data_directory();
  if (postgres != nullptr) std::this_thread::sleep_until(lease_expiry);
  ServiceProcess last(CHERRYBOT_BINARY, fixture.github, flags);
  last.start();
  fixture.wait_for_backports(last, std::chrono::minutes{3});

  print_measurement("seconds", get_seconds_since(start));
  expect_at_least("kill -9", kills, 5);
  if (postgres != nullptr) expect_at_least("restarts of PostgreSQL", restarts, 2);
  const auto calls = fixture.github.interceptor.calls();
  print_measurement("5xx replies",
                    static_cast<double>(std::ranges::count_if(calls, [](auto& call) { return call.status >= 500; })));
  print_measurement("of them time-outs",
                    static_cast<double>(std::ranges::count(calls, 504, &fake_github::Call::status)));
  expect_at_most("crashes", crashes, 0);
  fixture.expect_each_done_once();
}

}  // namespace

void check_faults() {
  fmt::print("Faults, on SQLite\n");
  request_under_faults(nullptr);
  fmt::print("Faults, on three replicas while PostgreSQL restarts\n");
  support::Postgres postgres;
  request_under_faults(&postgres);
}

}  // namespace load
