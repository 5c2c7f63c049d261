// The demo: the real service makes a release's backports on the fake server. Each line is printed only after its event
// has been observed.
#pragma once

#include "tests/fake_github/service_process.h"
#include "tests/fake_github/test_user.h"

class Demo {
 public:
  static inline std::atomic<bool> interrupted = false;

  explicit Demo(std::filesystem::path binary);

  /// Throws if an expected event does not occur.
  void run_steps();
  /// Blocks until a signal arrives.
  void wait_for_signal();

 private:
  using Number = fake_github::Number;

  Number label_and_merge();
  void retry_and_merge(Number backport);
  void resolve_conflict_by_prerequisite();
  void build_round();
  void report();

  void wait_for(const std::string& what, const std::function<bool()>& holds) const;
  /// The pull request from `cherry-pick/SOURCE/TARGET`.
  Number wait_for_backport(const std::string& source, const std::string& target) const;
  /// An empty `conclusion` is a check that is still pending.
  fake_github::Check wait_for_check(Number pull, const std::string& name, const std::string& conclusion,
                                    const std::string& words = {}) const;
  void wait_for_state(Number source, const std::string& target, const std::string& state) const;
  void approve_and_pass(Number backport);
  std::string headline(Number pull) const;

  std::filesystem::path binary_;
  github::SystemClock clock_;
  fake_github::FakeGitHub github_{clock_};
  fake_github::Repo& repo_;
  fake_github::TestUser alice_{repo_, "alice"};
  fake_github::TestUser bob_{repo_, "bob"};
  fake_github::ServiceProcess service_{binary_, github_};
};
