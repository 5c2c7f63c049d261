#include "bot/cli/smoke_check.h"

#include <boost/scope_exit.hpp>
#include <csignal>
#include <iostream>

#include "bot/log.h"
#include "bot/store/queue.h"
#include "git/odb/repository.h"
#include "github/api/app.h"
#include "github/api/reader.h"
#include "github/api/writer.h"
#include "github/model/errors.h"
#include "policy/settings/branch_names.h"
#include "policy/text/strings.h"
#include "policy/text/terminal.h"

namespace bot {
namespace {

using namespace std::chrono_literals;
using policy::Diagnostic;

const std::string smoke_test_check = "cherrybot/smoke-test";

sigset_t get_stop_signals() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) sigaddset(&signals, signal);
  return signals;
}

/// Polls every second, and returns false after `timeout`. Throws on a stop signal, which the caller has blocked.
bool poll_until(const std::function<bool()>& is_done, std::chrono::seconds timeout) {
  const auto signals = get_stop_signals();
  const timespec interval{.tv_sec = 1};
  for (const auto deadline = std::chrono::steady_clock::now() + timeout; !is_done();) {
    if (std::chrono::steady_clock::now() >= deadline) return false;
    if (sigtimedwait(&signals, nullptr, &interval) > 0) throw std::runtime_error("interrupted by a signal");
  }
  return true;
}

class SmokeTest {
 public:
  SmokeTest(const SmokeTestSubject& subject, const SmokeTestOptions& options, const std::filesystem::path& directory)
      : subject_(subject), options_(options), git_(git::Repository::create_bare(directory)) {}

  bool run() {
    if (run_step("push a branch", "contents: write and workflows: write", &SmokeTest::push_branch) &&
        run_step("open a draft", "pull_requests: write", &SmokeTest::open_draft)) {
      run_step("post a check", "checks: write", &SmokeTest::post_check);
      run_step("start CI", "actions: write, checks: write and statuses: read", &SmokeTest::wait_for_ci);
      if (subject_.installation != github::token_installation)
        run_step("deliver a webhook", "", &SmokeTest::wait_for_webhook);
    }
    if (pull_ != 0) run_step("close the draft", "pull_requests: write", &SmokeTest::close_draft);
    if (head_) run_step("delete the branch " + branch_, "contents: write", &SmokeTest::delete_branch);
    return !has_error_;
  }

 private:
  /// Returns whether the step has passed. `permissions` are those that it needs.
  bool run_step(const std::string& name, std::string_view permissions, Diagnostic (SmokeTest::*step)()) {
    Diagnostic result;
    try {
      result = (this->*step)();
    } catch (const std::exception& error) {
      const auto* api_error = dynamic_cast<const github::Error*>(&error);
      const bool is_denied = api_error != nullptr ? api_error->status == 403 || api_error->status == 404
                                                  : dynamic_cast<const git::PushRejected*>(&error) != nullptr;
      result = {Diagnostic::Level::error, error.what(),
                is_denied && !permissions.empty()
                    ? fmt::format("Grant {}, and check the repository's rulesets.", permissions)
                    : "Run it again."};
    }
    constexpr std::array level_names{"passed", "warning", "FAULT"};
    const auto text = result.what.empty() ? name : fmt::format("{}: {}. {}", name, result.what, result.remedy);
    fmt::print("{:8}{}\n", level_names.at(std::to_underlying(result.level)),
               policy::escape_terminal_text(redact(text)));
    std::fflush(stdout);
    has_error_ |= result.level == Diagnostic::Level::error;
    return result.level != Diagnostic::Level::error;
  }

  Diagnostic push_branch() {
    const auto base = subject_.remote.branches().at(subject_.target.name);
    subject_.remote.fetch_shallow(git_, base);
    const git::Signature author{"cherrybot", "cherrybot@users.noreply." + subject_.client.get_web_host(),
                                std::chrono::floor<std::chrono::seconds>(started_at_)};
    const std::array edits{git::TreeEdit{"cherrybot-smoke-test.txt", git::TreeEntry{git_.write_blob(branch_ + "\n")}}};
    head_ = git_.write_commit({.tree = git_.edit_tree(git_.commit(base).tree, edits),
                               .parents = {base},
                               .author = author,
                               .committer = author,
                               .message = "Test the installation of cherrybot\n"});
    subject_.remote.push(git_, std::array{git::BranchUpdate{branch_, {}, head_, base}});
    return {};
  }

  Diagnostic open_draft() {
    github::NewPullRequest pull{"cherrybot smoke test", description_, branch_, subject_.target.name, true};
    try {
      pull_ = writer_.open_pull(pull).number;
      return {};
    } catch (const github::Error& error) {
      if (!error.message_contains("Draft pull requests are not supported")) throw;
    }
    pull.draft = false;
    pull_ = writer_.open_pull(pull).number;
    return {Diagnostic::Level::warning, "the repository has no drafts", "A conflict will get a comment instead."};
  }

  Diagnostic post_check() {
    const github::CheckReport report{smoke_test_check, head_, github::CheckConclusion::success, "Smoke test",
                                     description_};
    try {
      writer_.write_check(report, 0);
    } catch (const github::Error& error) {
      if (error.status != 403 || subject_.installation != github::token_installation) throw;
      writer_.write_status(report, subject_.repository.html_url);
    }
    return {};
  }

  Diagnostic wait_for_ci() {
    if (subject_.target.rules.ci.required == std::vector<std::string>{}) return {};
    const auto is_ci = [](const github::Check& check) {
      return !check.name.starts_with("cherrybot/") && !check.is_job();
    };
    const auto has_started = [&] {
      return !std::ranges::all_of(reader_.list_runs(head_), &github::WorkflowRun::is_dynamic) ||
             std::ranges::any_of(reader_.list_check_runs(head_), is_ci) ||
             std::ranges::any_of(reader_.list_statuses(head_), is_ci);
    };
    if (poll_until(has_started, std::chrono::seconds{options_.ci_timeout_seconds})) return {};
    auto cause = policy::diagnose_ci(subject_.target);
    return {
        Diagnostic::Level::error,
        fmt::format("no run or check started in {} s; {}", options_.ci_timeout_seconds,
                    cause.level == Diagnostic::Level::ok ? "the workflows' triggers are not the cause" : cause.what),
        cause.level == Diagnostic::Level::ok
            ? "Check that Actions is enabled and has minutes left, or raise --ci-timeout."
            : cause.remedy};
  }

  Diagnostic wait_for_webhook() {
    std::optional<github::HookDelivery> delivery;
    const auto find_delivery = [&] {
      for (const auto& candidate : github::list_recent_deliveries(subject_.client)) {
        if (!delivery && candidate.repository == subject_.repository.id && candidate.event == "pull_request" &&
            candidate.delivered_at >= started_at_ - github::ServerClock::tolerance)
          delivery = candidate;
      }
      return delivery.has_value();
    };
    poll_until(find_delivery, 10s);
    return policy::diagnose_delivery(delivery);
  }

  Diagnostic close_draft() {
    writer_.edit_pull(pull_, description_, true);
    return {};
  }

  /// A failed push may have created the branch. Its deletion also closes a draft whose creation seemed to fail.
  Diagnostic delete_branch() {
    if (const auto tip = git::get_tip(subject_.remote.branches(), branch_))
      subject_.remote.push(git_, std::array{git::BranchUpdate{branch_, tip}});
    return {};
  }

  const SmokeTestSubject& subject_;
  const SmokeTestOptions& options_;
  git::Repository git_;
  const github::Reader reader_{subject_.client, subject_.installation, subject_.repository.full_name};
  const github::Writer writer_{subject_.client, subject_.installation, subject_.repository.full_name};
  const github::Time started_at_ = subject_.client.get_clock().now();
  const std::string branch_ = fmt::format("{}smoke-test-{:x}", policy::own_branch_prefix, generate_token());
  const std::string description_ = "`cherrybot doctor --smoke-test` opened this, and closes it within a minute or two.";
  git::CommitId head_;
  github::PullNumber pull_ = 0;
  bool has_error_ = false;
};

void expect_confirmation(const SmokeTestSubject& subject) {
  fmt::print("The smoke test pushes a branch to {}, and opens a draft into {}, which starts CI. Continue? [y/N] ",
             subject.repository.full_name, policy::escape_terminal_text(subject.target.name));
  std::fflush(stdout);
  std::string answer;
  std::getline(std::cin, answer);
  if (!policy::contains_name({"y", "yes"}, policy::trim(answer)))
    throw std::invalid_argument("the smoke test was not confirmed; answer y, or pass --yes");
}

}  // namespace

bool run_smoke_test(const SmokeTestSubject& subject, const SmokeTestOptions& options) {
  fmt::print("\n");
  if (!options.is_confirmed) expect_confirmation(subject);
  // A signal must not skip the cleanup.
  const auto signals = get_stop_signals();
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  std::string directory = std::filesystem::temp_directory_path() / "cherrybot-XXXXXX";
  if (mkdtemp(directory.data()) == nullptr)
    throw std::system_error(errno, std::generic_category(), "cannot create " + directory);
  BOOST_SCOPE_EXIT_ALL(&) {
    std::error_code ignored;
    std::filesystem::remove_all(directory, ignored);
  };
  return SmokeTest(subject, options, directory).run();
}

}  // namespace bot
