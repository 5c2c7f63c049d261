#include "tests/bench/benchmark_fixture.h"

#include <fmt/format.h>

namespace bench {
namespace {

using namespace std::chrono_literals;
using Stopwatch = std::chrono::steady_clock;

constexpr auto round_trip = 50ms;
constexpr int release_branches = 10, fixable_files = 120;

std::string generate_fast_import_stream(int files) {
  std::string stream;
  auto commit = [&, time = 1'700'000'000](const std::string& branch, std::string_view from = {}) mutable {
    stream += fmt::format("commit refs/heads/{}\ncommitter A <a@example.com> {} +0000\ndata 7\nChange\n{}", branch,
                          time += 600, from);
  };
  const auto put = [&](int file, const std::string& text) {
    stream += fmt::format("M 100644 inline {}\ndata {}\n{}\n", BenchmarkFixture::get_path(file), text.size(), text);
  };
  commit("develop");
  for (int file = 0; file < files; ++file) put(file, BenchmarkFixture::get_text(file));
  for (int index = 0; index < release_branches; ++index) {
    commit(BenchmarkFixture::target(index), "from refs/heads/develop\n");
    for (int file = 0; file < fixable_files; ++file)
      put(file, BenchmarkFixture::get_text(file, 30, BenchmarkFixture::target(index)));
  }
  for (int step = 0; step < files / 10; ++step) {
    const int file = fixable_files + step * 7919 % (files - fixable_files);
    commit("develop");
    put(file, BenchmarkFixture::get_text(file, 20, std::to_string(step)));
  }
  return stream;
}

}  // namespace

BenchmarkFixture::BenchmarkFixture(benchmark::State& state, const std::string& settings,
                                   std::vector<fake_github::Workflow> workflows)
    : repo(github.add_repo("acme/widget",
                           {.roles = {{"alice", "write"}, {"bob", "write"}}, .workflows = std::move(workflows)})),
      service(CHERRYBOT_BINARY, github, {{"--sync-interval", "3600"}}),
      state_(state) {
  if (const auto import =
          repo.git().attempt({"fast-import", "--quiet"}, generate_fast_import_stream(static_cast<int>(state.range(0))));
      import.status != 0) {
    throw std::runtime_error(import.errors);
  }
  repo.detect_pushes("alice");
  if (!settings.empty()) alice.push("develop", {{".github/cherrybot.yml", settings}});
  github.webhooks.drop_pending();
  github.webhooks.set_target_ports({service.port()});
  github.interceptor.set_latency(round_trip);
}

void BenchmarkFixture::start() {
  service.start();
  wait_until_idle();
}

void BenchmarkFixture::wait_for(const std::function<bool()>& is_done) {
  for (const auto deadline = Stopwatch::now() + 5min; !is_done(); std::this_thread::sleep_for(2ms)) {
    if (Stopwatch::now() > deadline) throw std::runtime_error("the service never got there:\n" + service.log());
    github.webhooks.deliver_pending();
  }
}

void BenchmarkFixture::wait_until_idle() {
  int idle_poll_count = 0;
  wait_for([&] {
    std::this_thread::sleep_for(20ms);
    const auto metrics = service.get_admin_page("/metrics").value_or("");
    const auto is_zero = [&](const char* name) {
      return metrics.contains(fmt::format("\ncherrybot_queue_{} 0\n", name));
    };
    idle_poll_count =
        github.webhooks.idle() && is_zero("depth") && is_zero("leased") && is_zero("failing") ? idle_poll_count + 1 : 0;
    return idle_poll_count == 3;
  });
}

void BenchmarkFixture::measure(const std::function<void()>& action, const std::function<bool()>& is_done) {
  github.interceptor.clear_requests();
  action();
  const auto start = Stopwatch::now();
  wait_for(is_done);
  state_.SetIterationTime(std::chrono::duration<double>(Stopwatch::now() - start).count());
  wait_until_idle();
  const auto count = [&](const char* name, size_t more) {
    state_.counters[name] = {state_.counters[name].value + static_cast<double>(more),
                             benchmark::Counter::kAvgIterations};
  };
  count("quota", github.interceptor.get_quota_usage());
  count("requests", github.interceptor.calls().size());
  count("pushes", github.interceptor.calls("git-receive-pack").size());
}

Number BenchmarkFixture::open_fix() {
  const int file = fixes_++ % fixable_files;
  return alice.open_pull(fmt::format("Fix {}", fixes_),
                         {{get_path(file), get_text(file, 10, fmt::format("fixed({});", fixes_))}});
}

Number BenchmarkFixture::merge_fix(int targets) {
  const auto fix = open_fix();
  for (int index = 0; index < targets; ++index) alice.add_label(fix, "backport " + target(index));
  alice.merge(fix);
  return fix;
}

std::optional<fake_github::Thread> BenchmarkFixture::backport(Number source, int index) const {
  const auto head = fmt::format("cherry-pick/{}/{}", source, target(index));
  const auto state = repo.state();
  for (const auto& [number, thread] : state->threads) {
    if (thread.head == head) return thread;
  }
  return std::nullopt;
}

std::string BenchmarkFixture::get_check_conclusion(Number pull, const std::string& check) const {
  return repo.check(repo.thread(pull).head_sha, check).value_or(fake_github::Check{}).conclusion;
}

std::string BenchmarkFixture::get_path(int file) {
  return fmt::format("src/part{}/unit{}/file{}.cc", file % 30, file / 30 % 30, file);
}

std::string BenchmarkFixture::get_text(int file, int line, const std::string& replacement) {
  std::string text;
  for (int number = 1; number <= 40; ++number)
    text += (number == line ? replacement : fmt::format("int value_{}_{};", file, number)) + "\n";
  return text;
}

}  // namespace bench
