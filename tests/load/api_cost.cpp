// API calls under large loads. The service runs in this process on a fake clock, so that a day takes seconds.
#include "tests/fake_github/test_user.h"
#include "tests/integration/in_process_service.h"
#include "tests/load/stress.h"

namespace load {
namespace {

using namespace std::chrono_literals;
using fake_github::Number;

const std::string target_branch = "release/3.3", gate_check = "cherrybot/backport";
constexpr auto sync_interval = 5min;

struct CostFixture {
  CostFixture() { alice.set_branch(target_branch, alice.push("develop", {{"README", "Widget\n"}})); }

  Number merge_fix() {
    const auto file = fmt::format("fix{}.cc", ++fix_count);
    const auto source = alice.open_pull("Add " + file, {{file, file}});
    alice.add_label(source, "backport 3.3");
    alice.merge(source);
    return source;
  }

  int measure_quota(const std::function<void()>& action) {
    github.interceptor.clear_requests();
    action();
    return github.interceptor.get_quota_usage();
  }

  /// Advances the clock by one sync interval, and runs the sync.
  void run_sync_interval() {
    service.advance_time(sync_interval);
    service.sync();
  }

  std::string get_conclusion(Number pull) const {
    const auto check = repo.check(repo.thread(pull).head_sha, gate_check);
    return check ? check->conclusion : "absent";
  }

  fake_github::FakeClock clock;
  fake_github::FakeGitHub github{clock};
  fake_github::Repo& repo = github.add_repo("acme/widget", {.roles = {{"alice", "write"}, {"bob", "write"}},
                                                            .workflows = {fake_github::create_ci_build_workflow()}});
  /// Their actions take no time.
  const fake_github::TestUser alice{repo, "alice"}, bob{repo, "bob"};
  integration::InProcessService service{github, clock};
  int fix_count = 0;
};

void sync_open_pulls() {
  constexpr int pull_count = 2000, intervals_per_hour = 1h / sync_interval;
  CostFixture fixture;
  for (int index = 0; index < pull_count; ++index) {
    fixture.alice.open_pull("Bump the version", {{"VERSION", std::to_string(index)}}, {.base = target_branch});
    fixture.clock.advance(1s);
  }
  fixture.clock.advance(1h);
  const auto count_checks = [&] {
    return std::ranges::count_if(fixture.repo.state()->checks,
                                 [](const auto& entry) { return entry.second.name == gate_check; });
  };

  std::vector<int> quota_usage{fixture.measure_quota([&] { fixture.service.start(); })};
  expect_at_least("the newest has its check, and the oldest none yet",
                  fixture.get_conclusion(pull_count) != "absent" && fixture.get_conclusion(1) == "absent" ? 1 : 0, 1);
  fixture.merge_fix();
  fixture.service.run_until_idle();
  expect_at_least("backports opened at once for a new request",
                  static_cast<double>(fixture.repo.list_pulls_into(target_branch).size()) - pull_count, 1);
  while (count_checks() <= pull_count && std::ssize(quota_usage) / intervals_per_hour < 72)
    quota_usage.push_back(fixture.measure_quota([&] { fixture.run_sync_interval(); }));

  int max_hourly_usage = 0;
  for (const auto hour : quota_usage | std::views::slide(intervals_per_hour))
    max_hourly_usage = std::max(max_hourly_usage, std::ranges::fold_left(hour, 0, std::plus{}));
  expect_at_least("pull requests with a check", static_cast<double>(count_checks()), pull_count + 1);
  print_measurement("hours", static_cast<double>(quota_usage.size()) / intervals_per_hour);
  expect_at_most("calls on quota in any hour", max_hourly_usage, 0.2 * fake_github::Limits{}.calls_per_hour);

  for (int interval = 0; interval < 2 * intervals_per_hour; ++interval) fixture.run_sync_interval();
  fixture.github.credentials.revoke_all();
  expect_at_most("calls on quota for a new token", fixture.measure_quota([&] { fixture.run_sync_interval(); }), 100);
  expect_at_most("calls on quota for a restart", fixture.measure_quota([&] { fixture.service.start(); }), 100);
}

void move_target_past_backports() {
  constexpr int backport_count = 200;
  CostFixture fixture;
  fixture.github.credentials.set_limits({.calls_per_hour = 1'000'000});
  fixture.service.start();
  for (int index = 0; index < backport_count; ++index) fixture.merge_fix();
  fixture.service.run_until_idle();
  const auto backports = fixture.repo.list_pulls_into(target_branch);
  for (const auto& backport : backports) {
    fixture.bob.approve(backport.number);
    fixture.repo.finish_runs(backport.head_sha);
  }
  fixture.run_sync_interval();
  expect_at_least(
      "green backports",
      static_cast<double>(std::ranges::count_if(
          backports, [&](const auto& backport) { return fixture.get_conclusion(backport.number) == "success"; })),
      backport_count);

  expect_at_most("calls on quota", fixture.measure_quota([&] {
    fixture.alice.push(target_branch, {{"VERSION", "3.3.1\n"}});
    fixture.run_sync_interval();
  }),
                 100);
}

void merge_at_once() {
  constexpr size_t merge_count = 100;
  CostFixture fixture;
  fixture.github.credentials.set_limits({.writes_per_minute = 80});
  fixture.service.options.writes_per_minute = bot::Options{}.writes_per_minute;
  fixture.service.start();
  fixture.github.interceptor.clear_requests();
  std::vector<Number> sources(merge_count);
  std::ranges::generate(sources, [&] { return fixture.merge_fix(); });
  const auto is_complete = [&] {
    const auto backports = fixture.repo.list_pulls_into(target_branch);
    return backports.size() == merge_count &&
           std::ranges::none_of(backports,
                                [&](const auto& pull) { return fixture.get_conclusion(pull.number) == "absent"; }) &&
           std::ranges::none_of(sources, [&](Number source) { return fixture.repo.thread(source).comments.empty(); });
  };

  const auto start = fixture.clock.now();
  for (auto next_sync = start + sync_interval; !is_complete() && fixture.clock.now() < start + 3h;
       fixture.service.run_until_idle()) {
    if (fixture.clock.now() < next_sync) continue;
    fixture.service.sync();
    next_sync += sync_interval;
  }
  print_measurement("minutes", static_cast<double>((fixture.clock.now() - start) / 1s) / 60);
  fixture.run_sync_interval();

  const auto calls = fixture.github.interceptor.calls();
  expect_at_least("each has its backport, check and comment", is_complete() ? 1 : 0, 1);
  expect_at_most("requests", static_cast<double>(calls.size()), 4000);
  expect_at_most("of them on quota", fixture.github.interceptor.get_quota_usage(), 2000);
  expect_at_most("rejected for the write limit",
                 static_cast<double>(std::ranges::count(calls, 403, &fake_github::Call::status)), 0);
}

void backport_rebased_series() {
  constexpr int commit_count = 30;
  CostFixture fixture;
  const auto create_file = [](std::string_view first, int last) {
    return fake_github::Files{{"file", fmt::format("{}\n1\n2\n3\n4\n{}\n", first, last)}};
  };
  fixture.alice.push("develop", create_file("develop", 0));
  fixture.alice.push(target_branch, create_file("release", 0));
  fixture.service.start();
  const auto source = fixture.alice.open_pull("Fix", create_file("develop", 1));
  for (int index = 2; index <= commit_count; ++index) fixture.alice.push_to(source, create_file("develop", index));
  fixture.alice.merge(source, fake_github::Method::rebase);
  fixture.alice.add_label(source, "backport 3.3");

  fixture.measure_quota([&] { fixture.service.run_until_idle(); });

  expect_at_least("commits of the backport",
                  static_cast<double>(fixture.repo.list_pulls_into(target_branch).at(0).commits.size()), commit_count);
  expect_at_most("git requests", static_cast<double>(fixture.github.interceptor.calls("\\.git/").size()), 10);
}

}  // namespace

void check_api_cost() {
  fmt::print("A rebase merge of 30 commits\n");
  backport_rebased_series();
  fmt::print("100 merges at once, with default pacing\n");
  merge_at_once();
  fmt::print("A target moves past 200 green backports\n");
  move_target_past_backports();
  fmt::print("The first sync of 2,000 open pull requests into a target\n");
  sync_open_pulls();
}

}  // namespace load
