#include <gmock/gmock.h>

#include "bot/service.h"
#include "bot/store/report_reader.h"
#include "tests/fake_github/fake_github.h"
#include "tests/fake_github/test_user.h"

namespace bot {
namespace {

TEST(ForksTest, SourceMergedBeforeBranchPointIsNotMissing) {
  fake_github::FakeClock clock;
  fake_github::FakeGitHub hub(clock);
  fake_github::Repo& repo = hub.add_repo("acme/widget", {.roles = {{"alice", "write"}}});
  const fake_github::TestUser alice(repo, "alice", &clock);
  alice.set_branch("release/3.9", alice.push("develop", {{"README", "Widget\n"}}));
  const auto inherited = alice.merge_pull("Before the cut", {{"a.cc", "fixed\n"}});
  alice.set_branch("release/3.10", alice.push("develop", {{"VERSION", "3.10\n"}}));
  const auto omitted = alice.merge_pull("After the cut", {{"b.cc", "fixed\n"}});
  // A merge back into the default branch moves the merge base, and not the cut.
  alice.push("release/3.10", {{"VERSION", "3.10.1\n"}});
  alice.merge(repo.open_pull({.title = "Merge back", .base = "develop", .head = "release/3.10"}, "alice"),
              fake_github::Method::merge);
  for (const auto fix : {inherited, omitted}) alice.add_label(fix, "cherry-pick: release/3.9");

  const fake_github::TempDirectory data;
  Service service({.app_id = fake_github::app_id,
                   .private_key = fake_github::read_file(fake_github::Credentials::key_file()),
                   .api_url = hub.url(),
                   .data_dir = data.path(),
                   .writes_per_minute = 0},
                  clock);
  service.request_sync();
  service.run_until_idle();
  for (const fake_github::Thread& backport : repo.list_pulls_into("release/3.9")) alice.merge(backport.number);
  service.request_sync();
  service.run_until_idle();

  Database database(data.path() / database_file_name);
  ReportReader reader(database, repo.state()->id);
  EXPECT_THAT(reader.targets(), testing::ElementsAre("release/3.10", "release/3.9"));
  EXPECT_EQ(reader.count_landed("release/3.9"), 2);
  const auto missing_backports = reader.report("release/3.10").missing_backports;
  ASSERT_EQ(missing_backports.size(), 1);
  EXPECT_EQ(missing_backports[0].record.source, policy::SourceId(omitted));
}

}  // namespace
}  // namespace bot
