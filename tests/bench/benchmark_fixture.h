// A generated repository on the fake server, a real service, and a timer that also counts API calls.
#pragma once

#include <benchmark/benchmark.h>

#include "tests/fake_github/fake_github.h"
#include "tests/fake_github/service_process.h"
#include "tests/fake_github/test_user.h"

namespace bench {

using fake_github::Number;

class BenchmarkFixture {
 public:
  /// The benchmark's argument is the number of files. The history has a commit for every ten.
  explicit BenchmarkFixture(benchmark::State& state, const std::string& settings = {},
                            std::vector<fake_github::Workflow> workflows = {fake_github::create_ci_build_workflow()});

  void start();
  /// Delivers webhooks until `is_done`.
  void wait_for(const std::function<bool()>& is_done);
  /// Blocks until the service is idle.
  void wait_until_idle();
  /// Measures from the end of `action` until `is_done`, and counts the API calls until the service is idle.
  void measure(const std::function<void()>& action, const std::function<bool()>& is_done);

  /// An open pull request that changes a file of its own, which the release branches have changed elsewhere.
  Number open_fix();
  Number merge_fix(int targets);
  static std::string target(int index) { return "release/" + std::to_string(index); }
  /// Returns nullopt until the backport is open.
  std::optional<fake_github::Thread> backport(Number source, int index = 0) const;
  /// The conclusion of a check on a pull request's head; empty while it is missing or pending.
  std::string get_check_conclusion(Number pull, const std::string& check) const;
  static std::string get_path(int file);
  /// A file's text, with one line replaced where `line` is not 0.
  static std::string get_text(int file, int line = 0, const std::string& replacement = {});

  github::SystemClock clock;
  fake_github::FakeGitHub github{clock, {.limits = {.calls_per_hour = 1'000'000}}};
  fake_github::Repo& repo;
  const fake_github::TestUser alice{repo, "alice"}, bob{repo, "bob"};
  fake_github::ServiceProcess service;

 private:
  benchmark::State& state_;
  int fixes_ = 0;
};

}  // namespace bench
