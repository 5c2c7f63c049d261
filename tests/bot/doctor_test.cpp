#include <gmock/gmock.h>

#include "tests/fake_github/fake_github.h"
#include "tests/fake_github/test_user.h"

namespace {

using testing::AllOf;
using testing::HasSubstr;

class DoctorTest : public testing::Test {
 protected:
  DoctorTest() { alice.set_branch("release/3.3", alice.push("develop", {{"README", "Hello\n"}})); }

  fake_github::ProcessResult run_against_fake_github(const std::string& command, std::vector<std::string> more = {},
                                                     fake_github::Id app = fake_github::app_id) const {
    more.insert(more.begin(), {CHERRYBOT_BINARY, command, "--api-url", github.url(), "--app-id", std::to_string(app),
                               "--private-key-file", fake_github::Credentials::key_file()});
    return fake_github::run({more});
  }

  github::SystemClock clock;
  fake_github::FakeGitHub github{clock};
  fake_github::Repo& repo = github.add_repo(
      "acme/widget", {.roles = {{"alice", "write"}}, .workflows = {fake_github::create_ci_build_workflow()}});
  const fake_github::TestUser alice{repo, "alice"};
  const fake_github::TempDirectory directory;
};

TEST_F(DoctorTest, ServerWithoutFilterIsNamedByDoctorAndSync) {
  alice.add_label(alice.merge_pull("Fix", {{"file", "fixed"}}), "backport 3.3");
  repo.git()({"config", "uploadpack.allowFilter", "false"});

  const auto doctor = run_against_fake_github("doctor");
  EXPECT_EQ(doctor.status, 1);
  EXPECT_THAT(doctor.output, HasSubstr("does not advertise `filter`"));
  EXPECT_THAT(run_against_fake_github("sync", {"--data-dir", directory.path()}).errors,
              HasSubstr("does not advertise `filter`"));
}

TEST_F(DoctorTest, UntriggeredCiIsReportedUntilFixed) {
  const auto workflow = ".github/workflows/" + fake_github::create_ci_build_workflow().file;
  alice.push("release/3.3", {{workflow, "on: {pull_request: {branches: [develop]}}"}});
  const auto before = run_against_fake_github("doctor");
  EXPECT_EQ(before.status, 1);
  EXPECT_THAT(before.output, AllOf(HasSubstr("FAULT   release/3.3: no workflow starts"),
                                   HasSubstr("on.pull_request.branches"), HasSubstr("is not required")));

  alice.push("release/3.3", {{workflow, "on: pull_request"}});
  const auto after = run_against_fake_github("doctor");
  EXPECT_EQ(after.status, 0) << after.output << after.errors;
  EXPECT_THAT(github.interceptor.calls("^(POST|PUT|PATCH|DELETE) /repos"), testing::IsEmpty());
}

TEST_F(DoctorTest, WrongAppInvalidFileAndMissingInstallationAreReported) {
  EXPECT_THAT(run_against_fake_github("doctor", {}, 1).output, HasSubstr("check the App id"));
  EXPECT_THAT(run_against_fake_github("doctor", {"--repo", "acme/other"}).output,
              HasSubstr("not installed on acme/other"));
  alice.push("develop", {{".github/cherrybot.yml", "tragets: a"}});
  EXPECT_THAT(run_against_fake_github("doctor").output, HasSubstr("line 1: `tragets`"));
}

TEST_F(DoctorTest, FileIsValidatedOfflineAndPrintedAsParsed) {
  fake_github::write_file(directory.path() / "a.yml", "branches: {release/1.10: {frozen: Yes}}");
  const auto checked = fake_github::run({{CHERRYBOT_BINARY, "doctor", directory.path() / "a.yml"}});
  EXPECT_EQ(checked.status, 0);
  EXPECT_THAT(checked.output, HasSubstr("on release/1.10, frozen: true"));
  EXPECT_EQ(fake_github::run({{CHERRYBOT_BINARY, "doctor", directory.path()}}).status, 2);
}

TEST_F(DoctorTest, SyncCoversOnlySelectedRepositories) {
  github.add_repo("acme/other");
  alice.add_label(alice.merge_pull("Fix", {{"fix.cc", "fixed\n"}}), "backport 3.3");

  EXPECT_EQ(run_against_fake_github("sync", {"--data-dir", directory.path(), "--repo", "acme/other"}).status, 0);

  EXPECT_THAT(repo.list_pulls_into("release/3.3"), testing::IsEmpty());
}

TEST_F(DoctorTest, MalformedTokenFileIsRejectedWithItsFlag) {
  const auto file = directory.path() / "token";
  for (const auto& content : {std::string("token\ncomment\n"), std::string("t\0o\0k\0", 6)}) {
    fake_github::write_file(file, content);
    EXPECT_THAT(run_against_fake_github(
                    "sync", {"--data-dir", directory.path(), "--token-file", file, "--repo", "acme/widget"}),
                testing::FieldsAre(2, testing::_, HasSubstr("--token-file " + file.string())));
  }
}

TEST_F(DoctorTest, ExistingDataDirectoryBecomesPrivate) {
  using std::filesystem::perms;
  permissions(directory.path(), perms::all);

  EXPECT_EQ(run_against_fake_github("sync", {"--data-dir", directory.path()}).status, 0);

  EXPECT_EQ(status(directory.path()).permissions(), perms::owner_all);
  EXPECT_EQ(status(directory.path() / "cherrybot.db").permissions(), perms::owner_read | perms::owner_write);
}

TEST_F(DoctorTest, InvalidDateIsRejected) {
  for (const char* date : {"2027-02-30", "26-12-01"})
    EXPECT_THAT(run_against_fake_github("sync", {"--data-dir", directory.path(), "--since", date}).errors,
                HasSubstr("--since takes"));
}

TEST_F(DoctorTest, SyncOpensBackportAndDryRunDoesNot) {
  alice.add_label(alice.merge_pull("Fix", {{"fix.cc", "fixed\n"}}), "backport 3.3");
  EXPECT_THAT(run_against_fake_github("sync", {"--data-dir", directory.path(), "--dry-run"}).errors,
              HasSubstr("would open a pull request"));
  EXPECT_THAT(repo.list_pulls_into("release/3.3"), testing::IsEmpty());
  EXPECT_EQ(run_against_fake_github("sync", {"--data-dir", directory.path()}).status, 0);
  EXPECT_THAT(repo.list_pulls_into("release/3.3"), testing::SizeIs(1));
}

}  // namespace
