// `cherrybot doctor --smoke-test`, with the real program.
#include <gmock/gmock.h>

#include "tests/fake_github/fake_github.h"
#include "tests/fake_github/service_process.h"
#include "tests/fake_github/test_user.h"

namespace fake_github {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Key;

class SmokeTest : public testing::Test {
 protected:
  SmokeTest() {
    const auto workflow = ".github/workflows/" + create_ci_build_workflow().file;
    alice.set_branch("release/3.3", alice.push("develop", {{workflow, "on: pull_request"}}));
    github.webhooks.drop_pending();
    github.webhooks.deliver_in_background();
  }

  void TearDown() override {
    EXPECT_THAT(repo.state()->branches, testing::ElementsAre(Key("develop"), Key("release/3.3")));
    for (const auto& pull : repo.list_pulls_into("release/3.3")) EXPECT_FALSE(pull.is_open());
  }

  ProcessResult run_smoke_test(const std::string& answer = "y\n") const {
    return run({{CHERRYBOT_BINARY, "doctor", "--smoke-test", "--ci-timeout", "1", "--api-url", github.url(), "--app-id",
                 std::to_string(app_id), "--private-key-file", Credentials::key_file()},
                answer});
  }

  github::SystemClock clock;
  FakeGitHub github{clock};
  Repo& repo =
      github.add_repo("acme/widget", {.roles = {{"alice", "write"}}, .workflows = {create_ci_build_workflow()}});
  const TestUser alice{repo, "alice"};
};

TEST_F(SmokeTest, EachStepPassesWithRunningService) {
  ServiceProcess service(CHERRYBOT_BINARY, github);
  service.start();
  github.webhooks.set_target_ports({service.port()});

  const auto result = run_smoke_test();

  EXPECT_EQ(result.status, 0) << result.output << result.errors;
  EXPECT_THAT(result.output,
              HasSubstr("passed  push a branch\npassed  open a draft\npassed  post a check\npassed  start CI\n"
                        "passed  deliver a webhook\npassed  close the draft\npassed  delete the branch"));
}

TEST_F(SmokeTest, NothingIsWrittenWithoutConfirmation) {
  EXPECT_THAT(run_smoke_test(""), testing::FieldsAre(2, testing::_, HasSubstr("--yes")));
  EXPECT_THAT(github.interceptor.calls("git-receive-pack"), testing::IsEmpty());
}

TEST_F(SmokeTest, EachMissingPermissionIsNamed) {
  const std::map<std::string, std::string> expected_lines{
      {"pull_requests=write", "open a draft: [^\n]*pull_requests: write"},
      {"checks=write", "post a check: [^\n]*checks: write"},
      {"actions=read", "actions=read"},
      {"statuses=read", "statuses=read"}};
  for (const auto& [permission, line] : expected_lines) {
    repo.state()->setup.denied_permissions = {permission};
    EXPECT_THAT(run_smoke_test(), testing::FieldsAre(1, ContainsRegex("FAULT [^\n]*" + line), testing::_));
  }
}

TEST_F(SmokeTest, ForbiddenPushNamesPermission) {
  github.interceptor.inject({.request = "git-receive-pack", .status = 403});

  EXPECT_THAT(run_smoke_test(),
              testing::FieldsAre(1, ContainsRegex("FAULT   push a branch: [^\n]*contents: write"), testing::_));
}

TEST_F(SmokeTest, CiThatNeverStartsIsNamedWithCause) {
  repo.state()->setup.workflows[0].branches = {"develop"};
  alice.push("release/3.3",
             {{".github/workflows/" + create_ci_build_workflow().file, "on: {pull_request: {branches: [develop]}}"}});

  const auto result = run_smoke_test();

  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(result.output, AllOf(ContainsRegex("FAULT   start CI: [^\n]*on.pull_request.branches"),
                                   HasSubstr("warning deliver a webhook")));
}

}  // namespace
}  // namespace fake_github
