// Only a writer withdraws a request that has a backport, whichever tool has opened it.
#include "tests/integration/integration_fixture.h"

namespace integration {
namespace {

class WithdrawalTest : public IntegrationTest {
 protected:
  /// Merges pull request 1, and returns another App's backport of it.
  Number open_other_tools_backport(const Files& files) {
    const auto source = get_pull(alice.merge_pull("Fix the leak", create_file_change("pool")));
    const auto message = fmt::format("Fix the leak\n\n(cherry picked from commit {})", source.landed.back());
    return other_app.open_pull("Fix the leak", files, {.base = release, .message = message, .branch = "bp/1"});
  }

  const TestUser other_app{repo, "other-app[bot]", &clock};
};

TEST_F(WithdrawalTest, CloseByStaleBotKeepsRequestOutstandingUntilRetry) {
  other_app.close(open_backport());
  bot.run_until_idle();
  EXPECT_EQ(get_backport_state(1), "failed");
  EXPECT_THAT(get_service_output(1), HasSubstr("the request stands"));

  bob.comment(1, "/cherry-pick retry");
  bot.run_until_idle();
  EXPECT_EQ(get_backport_state(1), "open");
}

TEST_F(WithdrawalTest, OtherToolsBackportIsTrackedOnceWriterHasResolvedIt) {
  const auto backport = open_other_tools_backport(create_file_change("pool", "wrong();"));
  bob.push_to(backport, create_file_change("pool", "adapted();"));

  alice.add_label(1, format_request_label(release));
  bot.run_until_idle();

  EXPECT_THAT(list_backports(), IsEmpty());
  EXPECT_EQ(get_backport_state(1), "open");
}

TEST_F(WithdrawalTest, OtherToolsBackportClosedByWriterIsNotCreatedAgain) {
  bot.stop();
  const auto backport = open_other_tools_backport(create_file_change("pool"));
  alice.add_label(1, format_request_label(release));
  bob.close(backport);

  bot.start();

  EXPECT_THAT(list_backports(), IsEmpty());
  EXPECT_EQ(get_backport_state(1), "closed");
}

}  // namespace
TEST_F(WithdrawalTest, CloseByStaleBotOnEndedBranchKeepsRequestOutstanding) {
  const auto backport = open_backport();
  configure("branches: {'release/3.3': {ended: true}}");

  other_app.close(backport);
  bot.run_until_idle();

  EXPECT_EQ(get_backport_state(1), "failed");
}

TEST_F(WithdrawalTest, ManualBackportClosedByStaleBotStaysOutstandingUntilCancel) {
  const auto fix = alice.merge_pull("Fix the leak", create_file_change("pool"));
  const auto backport = alice.open_pull("Cherry pick #1 to 3.3", create_file_change("pool"), {.base = release});
  bot.run_until_idle();

  other_app.close(backport);
  bot.run_until_idle();
  EXPECT_EQ(get_backport_state(fix), "failed");

  bob.comment(fix, "/cherry-pick cancel");
  bot.run_until_idle();
  EXPECT_NE(get_backport_state(fix), "failed");
}

TEST_F(WithdrawalTest, CloseOfOtherToolsPullWithUnrelatedCommitsIsNoDecision) {
  bot.stop();
  const auto fix = alice.merge_pull("Fix the leak", create_file_change("pool"));
  alice.add_label(fix, format_request_label(release));
  bob.close(other_app.open_pull(
      "Fix", create_file_change("cache"),
      {.base = release, .body = "Backport of #1 to 3.3", .start = repo.tip(default_branch), .branch = "bp/1"}));

  bot.start();

  EXPECT_THAT(list_backports(), SizeIs(1));
}

}  // namespace integration
