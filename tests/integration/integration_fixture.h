// The fixture of the integration tests: one repository with a default branch and two release branches, several users,
// and the service. `TearDown` checks the invariants after each test.
#pragma once

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "tests/fake_github/test_user.h"
#include "tests/integration/in_process_service.h"

namespace integration {

using namespace fake_github;
using namespace std::chrono_literals;
using std::chrono::days;
using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::SizeIs;
using testing::StartsWith;
using testing::UnorderedElementsAre;

inline const std::string release = "release/3.3";
inline const std::string older = "release/3.2";
inline const std::string gate_check = "cherrybot/backport";
inline const std::string preview_check = "cherrybot/preview";

/// Returns thirty lines that are unique to `name`, with `edits` applied by line number.
std::string generate_file_content(const std::string& name, const std::map<int, std::string>& edits = {});
/// `src/NAME.cc` with its tenth line replaced.
Files create_file_change(const std::string& name, const std::string& line = "fixed();");
inline std::string format_source_reference(Number number) { return fmt::format("#{}", number); }
inline std::string format_request_label(const std::string& target) { return "cherry-pick: " + target; }
std::ptrdiff_t count_occurrences(const std::string& text, const std::string& part);
/// Matches text that contains each of the strings, ignoring case.
testing::Matcher<const std::string&> contains_all_ignore_case(const std::vector<std::string>& words);

/// The name of a table's row.
inline constexpr auto get_case_name = [](const auto& info) { return std::string(info.param.name); };

class IntegrationTest : public testing::Test {
 protected:
  explicit IntegrationTest(const std::string& default_branch_name = "develop",
                           const ServerOptions& server_options = {});
  void TearDown() override;

  // User actions. Those that return a pull request run the service until it is idle.

  void configure(const std::string& settings);
  /// The same files on the default branch and on both release branches.
  void push_to_all_branches(const Files& files);
  /// Alice labels her pull request for each target, and merges it.
  void label_and_merge(Number source, const std::vector<std::string>& targets = {release},
                       Method method = Method::squash);
  Number label_and_merge(const Files& files = create_file_change("pool"),
                         const std::vector<std::string>& targets = {release}, const PullOptions& proposal = {});
  /// Lands a change for `release`, and returns its backport.
  Number open_backport(const Files& files = create_file_change("pool"));
  /// The same for a change whose line `release` has changed too.
  Number open_conflict();
  /// Ends the runs on the pull request's head, and lets the service run.
  void finish_ci(Number number, const std::vector<std::string>& failing = {});
  /// Bob approves and CI passes.
  void approve_and_pass_ci(Number number);
  /// Runs a shell script in a new clone, as this user, and returns its output.
  std::string run_in_fresh_clone(const TestUser& user, const std::string& script);

  // Queries.

  Thread get_pull(Number number) const { return repo.thread(number); }
  /// The service's pull requests, in any state.
  std::vector<Number> list_backports(const std::string& target = release) const;
  /// Returns the latest backport. If there is none, throws with the service's output.
  Number get_backport(Number source, const std::string& target = release) const;
  /// The commits that the pull request adds to its base.
  std::vector<Commit> list_pull_commits(Number number) const;
  std::vector<std::string> list_changed_paths(Number number) const;
  std::string read_pull_file(Number number, const std::string& path = "src/pool.cc") const;
  /// The check's conclusion, `pending`, or `absent`.
  std::string get_check_conclusion(Number number, const std::string& name = gate_check) const;
  Check get_gate_check(Number number) const { return repo.check(get_pull(number).head_sha, gate_check).value(); }
  std::vector<std::string> list_service_comments(Number number) const;
  /// The service's description, comments and checks on it.
  std::string get_service_output(Number number) const;
  /// Returns the commands of the first `sh` block of `get_service_output`, with `edit` as the resolution step.
  std::string get_printed_commands(Number number, const std::string& edit) const;
  fake_github::Run get_last_run(Number number) const {
    return repo.list_runs_for_pull(number).at(repo.list_runs_for_pull(number).size() - 1);
  }
  /// As the report's API has it; empty for no row.
  std::string get_backport_state(Number source, const std::string& target = release) const;
  /// Returns the write requests since the last `clear_requests`.
  std::vector<std::string> list_write_requests() const;

  const std::string default_branch;
  FakeClock clock;
  FakeGitHub github;
  Repo& repo;
  const Git& git = repo.git();
  const TestUser alice{repo, "alice", &clock};
  const TestUser bob{repo, "bob", &clock};
  const TestUser carol{repo, "carol", &clock};
  const TestUser maintainer{repo, "mia", &clock};
  const TestUser triager{repo, "tom", &clock};
  const TestUser external_user{repo, "sam", &clock};
  InProcessService bot{github, clock};

 private:
  void expect_valid_api_usage() const;
};

}  // namespace integration
