// The latency from each user action to its result, with 50 ms added to each request.
#include <fmt/format.h>

#include <csignal>

#include "tests/bench/benchmark_fixture.h"

namespace bench {
namespace {

using benchmark::State;
const std::string gate = "cherrybot/backport";

/// The service is running, and has its mirror.
void warm_up(BenchmarkFixture& fixture) {
  fixture.start();
  fixture.merge_fix(1);
  fixture.wait_until_idle();
}

void merge_to_backports(State& state, int targets) {
  BenchmarkFixture fixture(state);
  warm_up(fixture);
  while (state.KeepRunning()) {
    const auto fix = fixture.open_fix();
    for (int index = 0; index < targets; ++index)
      fixture.alice.add_label(fix, "backport " + BenchmarkFixture::target(index));
    fixture.wait_until_idle();
    fixture.measure([&] { fixture.alice.merge(fix); },
                    [&] {
                      for (int index = 0; index < targets; ++index) {
                        if (!fixture.backport(fix, index)) return false;
                      }
                      return true;
                    });
  }
}

void merge_to_backport(State& state) { merge_to_backports(state, 1); }
void merge_to_ten_backports(State& state) { merge_to_backports(state, 10); }

void command_to_backport(State& state) {
  BenchmarkFixture fixture(state);
  warm_up(fixture);
  while (state.KeepRunning()) {
    const auto fix = fixture.merge_fix(0);
    fixture.wait_until_idle();
    fixture.measure([&] { fixture.bob.comment(fix, "/cherry-pick 0"); },
                    [&] { return fixture.backport(fix).has_value(); });
  }
}

void command_to_answer(State& state) {
  BenchmarkFixture fixture(state);
  warm_up(fixture);
  while (state.KeepRunning()) {
    const auto fix = fixture.merge_fix(1);
    fixture.wait_until_idle();
    fixture.measure([&] { fixture.bob.comment(fix, "/cherry-pick status"); },
                    [&] { return fixture.repo.thread(fix).comments.size() == 3; });
  }
}

void label_to_preview(State& state) {
  BenchmarkFixture fixture(state);
  warm_up(fixture);
  while (state.KeepRunning()) {
    const auto fix = fixture.open_fix();
    fixture.measure([&] { fixture.alice.add_label(fix, "backport 0"); },
                    [&] { return fixture.get_check_conclusion(fix, "cherrybot/preview") == "success"; });
  }
}

void review_to_gate(State& state) {
  BenchmarkFixture fixture(state);
  warm_up(fixture);
  while (state.KeepRunning()) {
    const auto fix = fixture.merge_fix(1);
    fixture.wait_until_idle();
    const auto made = *fixture.backport(fix);
    fixture.repo.finish_runs(made.head_sha);
    fixture.wait_until_idle();
    fixture.measure([&] { fixture.bob.approve(made.number); },
                    [&] { return fixture.get_check_conclusion(made.number, gate) == "success"; });
  }
}

void hundred_jobs_to_gate(State& state) {
  auto workflow = fake_github::create_ci_build_workflow();
  workflow.jobs.clear();
  for (int job = 0; job < 100; ++job) workflow.jobs.push_back({fmt::format("job {}", job)});
  BenchmarkFixture fixture(state, "approvals: {count: 0}", {workflow});
  warm_up(fixture);
  while (state.KeepRunning()) {
    const auto fix = fixture.merge_fix(1);
    fixture.wait_until_idle();
    const auto made = fixture.backport(fix)->number;
    const auto finish_one_by_one = [&] {
      for (const auto& job : workflow.jobs) {
        if (&job != &workflow.jobs.front()) fixture.wait_until_idle();
        fixture.repo.finish_job(fixture.repo.list_runs_for_pull(made).back().id, job.name, "success");
      }
    };
    fixture.measure(finish_one_by_one, [&] { return fixture.get_check_conclusion(made, gate) == "success"; });
  }
}

void merge_to_named_prerequisite(State& state) {
  BenchmarkFixture fixture(state);
  warm_up(fixture);
  for (int file = 100; state.KeepRunning(); ++file) {
    const auto version = [&](const char* line) {
      return fake_github::Files{{BenchmarkFixture::get_path(file), BenchmarkFixture::get_text(file, 10, line)}};
    };
    const auto first = fixture.alice.merge_pull("Rework", version("reworked();"));
    const auto fix = fixture.alice.open_pull("Fix", version("reworked(); fixed();"));
    fixture.alice.add_label(fix, "backport 0");
    fixture.wait_until_idle();
    fixture.measure([&] { fixture.alice.merge(fix); },
                    [&] {
                      const auto made = fixture.backport(fix);
                      const auto check = made ? fixture.repo.check(made->head_sha, gate) : std::nullopt;
                      return check && check->summary.contains(fmt::format("- #{}:", first));
                    });
  }
}

/// The second argument is the number of commits of a rebase merge. Each changes a line that the target has changed.
void backport_conflicting_series(State& state) {
  BenchmarkFixture fixture(state);
  warm_up(fixture);
  for (int file = 100; state.KeepRunning(); ++file) {
    const auto create_version = [&](std::int64_t index) {
      return fake_github::Files{
          {BenchmarkFixture::get_path(file), BenchmarkFixture::get_text(file, 30, std::to_string(index))}};
    };
    const auto fix = fixture.alice.open_pull("Fix", create_version(0));
    for (int index = 1; index < state.range(1); ++index) fixture.alice.push_to(fix, create_version(index));
    fixture.alice.merge(fix, fake_github::Method::rebase);
    fixture.wait_until_idle();
    const double start = fixture.service.get_cpu_seconds();
    fixture.measure([&] { fixture.alice.add_label(fix, "backport 0"); },
                    [&] { return fixture.backport(fix).has_value(); });
    state.counters["service_cpu_ms"] = 1000 * (fixture.service.get_cpu_seconds() - start);
  }
}

void hundred_merges(State& state, const std::string& settings,
                    const std::function<bool(const std::vector<fake_github::Thread>&)>& is_done) {
  BenchmarkFixture fixture(state, settings);
  fixture.start();
  while (state.KeepRunning()) {
    const auto merge_all = [&] {
      for (int merge = 0; merge < 100; ++merge) fixture.merge_fix(1);
    };
    fixture.measure(merge_all, [&] {
      std::this_thread::sleep_for(std::chrono::milliseconds{20});
      return is_done(fixture.repo.list_pulls_into(BenchmarkFixture::target(0)));
    });
  }
}

void burst_of_hundred_merges(State& state) {
  hundred_merges(state, "", [](const auto& pulls) { return pulls.size() == 100; });
}

void round_of_hundred(State& state) {
  hundred_merges(state, "branches: {release/0: {mode: round}}",
                 [](const auto& pulls) { return pulls.size() == 1 && pulls[0].commits.size() == 100; });
}

void first_clone_to_backport(State& state) {
  BenchmarkFixture fixture(state);
  fixture.start();
  while (state.KeepRunning()) {
    Number fix = 0;
    fixture.measure([&] { fix = fixture.merge_fix(1); }, [&] { return fixture.backport(fix).has_value(); });
  }
}

/// From the start of the process, whose first sync has to find `missed` merges.
void restart(State& state, int missed) {
  BenchmarkFixture fixture(state);
  warm_up(fixture);
  while (state.KeepRunning()) {
    fixture.service.stop(SIGKILL);
    std::vector<Number> fixes(missed);
    for (auto& fix : fixes) fix = fixture.merge_fix(1);
    fixture.github.webhooks.drop_pending();
    fixture.measure([] {},
                    [&] {
                      if (!fixture.service.running()) fixture.service.start();
                      return std::ranges::all_of(fixes, [&](Number fix) { return fixture.backport(fix).has_value(); });
                    });
  }
}

void restart_to_backport(State& state) { restart(state, 1); }
void busy_sync_of_twenty(State& state) { restart(state, 20); }

/// A change of the App's installations is the one webhook that starts a sync.
void idle_sync(State& state) {
  BenchmarkFixture fixture(state);
  warm_up(fixture);
  const auto sync = [&] { fixture.github.webhooks.send("installation", "{}"); };
  sync();
  fixture.wait_until_idle();
  while (state.KeepRunning()) {
    fixture.measure(sync, [&] { return !fixture.github.interceptor.calls("/actions/runs").empty(); });
  }
}

void unrelated_merge(State& state) {
  BenchmarkFixture fixture(state);
  warm_up(fixture);
  while (state.KeepRunning()) {
    fixture.measure([&] { fixture.alice.comment(fixture.merge_fix(0), "Thanks!"); },
                    [&] { return fixture.github.webhooks.idle(); });
  }
}

template <int Times>
void add_repository_sizes(benchmark::internal::Benchmark* bench) {
  bench->ArgName("files")->Arg(200)->Arg(20'000)->Iterations(Times)->UseManualTime()->Unit(benchmark::kMillisecond);
}

BENCHMARK(merge_to_backport)->Apply(add_repository_sizes<5>);
BENCHMARK(command_to_backport)->Apply(add_repository_sizes<3>);
BENCHMARK(command_to_answer)->Apply(add_repository_sizes<3>);
BENCHMARK(label_to_preview)->Apply(add_repository_sizes<3>);
BENCHMARK(review_to_gate)->Apply(add_repository_sizes<3>);
BENCHMARK(hundred_jobs_to_gate)->Apply(add_repository_sizes<1>);
BENCHMARK(merge_to_named_prerequisite)->Apply(add_repository_sizes<3>);
BENCHMARK(backport_conflicting_series)
    ->Args({200, 10})
    ->Args({200, 100})
    ->Iterations(1)
    ->UseManualTime()
    ->Unit(benchmark::kMillisecond);

BENCHMARK(merge_to_ten_backports)->Apply(add_repository_sizes<1>);
BENCHMARK(burst_of_hundred_merges)->Apply(add_repository_sizes<1>);
BENCHMARK(round_of_hundred)->Apply(add_repository_sizes<1>);
BENCHMARK(first_clone_to_backport)->Apply(add_repository_sizes<1>);
BENCHMARK(restart_to_backport)->Apply(add_repository_sizes<3>);
BENCHMARK(busy_sync_of_twenty)->Apply(add_repository_sizes<1>);
BENCHMARK(idle_sync)->Apply(add_repository_sizes<3>);
BENCHMARK(unrelated_merge)->Apply(add_repository_sizes<3>);

}  // namespace
}  // namespace bench
