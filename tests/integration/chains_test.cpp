// One change that is requested in several threads: on its source, on a backport, on a round, or by its commit id.
#include "tests/integration/integration_fixture.h"

namespace integration {
namespace {

class ChainTest : public IntegrationTest {
 protected:
  void send_command(Number thread, const std::string& text) {
    alice.comment(thread, text);
    bot.run_until_idle();
  }

  /// The merged backport of #1 to `release`, to which a user has added a file.
  Number merge_adapted_backport() {
    const auto backport = open_backport();
    carol.push_to(backport, create_file_change("compat"));
    maintainer.merge(backport);
    bot.run_until_idle();
    return backport;
  }
};

TEST_F(ChainTest, RetryKeepsCommitsOfIntermediateBackport) {
  send_command(merge_adapted_backport(), "/cherry-pick 3.2");
  maintainer.close(get_backport(1, older));
  bot.run_until_idle();

  send_command(1, "/cherry-pick retry 3.2");

  EXPECT_THAT(list_backports(older), SizeIs(2));
  EXPECT_THAT(list_changed_paths(get_backport(1, older)), ElementsAre("src/compat.cc", "src/pool.cc"));
}

TEST_F(ChainTest, RoundKeepsCommitsOfIntermediateBackport) {
  configure("branches: {'release/3.2': {mode: round}}");
  send_command(merge_adapted_backport(), "/cherry-pick 3.2");
  bot.restart_with_empty_store();

  ASSERT_THAT(list_backports(older), SizeIs(1));
  EXPECT_THAT(list_changed_paths(list_backports(older).front()), ElementsAre("src/compat.cc", "src/pool.cc"));
  EXPECT_EQ(get_backport_state(1, older), "open");
}

TEST_F(ChainTest, RequestOnSourceEndsWaitForClosedIntermediateBackport) {
  const auto backport = open_backport();
  send_command(backport, "/cherry-pick 3.2");
  maintainer.close(backport);

  send_command(1, "/cherry-pick 3.2");

  EXPECT_EQ(get_backport_state(1, older), "open");
}

TEST_F(ChainTest, RequestOnManualBackportUsesItsCommitsAndOriginalNumber) {
  const auto fix = alice.merge_pull("Fix the leak", create_file_change("pool"));
  const auto external_pull =
      alice.open_pull("Cherry pick #1 to release/3.3", create_file_change("pool", "adapted();"), {.base = release});

  label_and_merge(external_pull, {older});
  send_command(fix, "/cherry-pick 3.2");

  EXPECT_THAT(list_backports(older), ElementsAre(get_backport(fix, older)));
  EXPECT_THAT(read_pull_file(get_backport(fix, older)), HasSubstr("adapted();"));
}

TEST_F(ChainTest, HoldWithBranchNameAppliesFromRequestThread) {
  const auto first = merge_adapted_backport();
  send_command(first, "/cherry-pick 3.2");
  approve_and_pass_ci(get_backport(1, older));

  send_command(first, "/cherry-pick hold");
  EXPECT_EQ(get_check_conclusion(get_backport(1, older)), "success");
  send_command(first, "/cherry-pick hold 3.2");
  EXPECT_EQ(get_check_conclusion(get_backport(1, older)), "pending");
}

TEST_F(ChainTest, RequestOnRoundRequestsEachMember) {
  configure("branches: {'release/3.3': {mode: round}}");
  const auto fix = label_and_merge();
  send_command(fix, fmt::format("/cherry-pick {} to 3.3", alice.push(default_branch, create_file_change("cache"))));

  alice.add_label(list_backports().at(0), format_request_label(older));
  bot.run_until_idle();

  EXPECT_THAT(list_backports(older), SizeIs(2));
}

class DuplicateRequestTest : public ChainTest {
 protected:
  void request_by_commit() { send_command(issue, fmt::format("/cherry-pick {} to 3.3", repo.tip(default_branch))); }

  const Number fix = alice.merge_pull("Fix the leak", create_file_change("pool"));
  const Number issue = alice.open_issue("Patches for 3.3");
};

TEST_F(DuplicateRequestTest, SharedBackportIsNotDuplicatedAfterStoreLoss) {
  request_by_commit();
  send_command(fix, "/cherry-pick 3.3");

  bot.restart_with_empty_store();

  EXPECT_THAT(list_backports(), SizeIs(1));
}

TEST_F(DuplicateRequestTest, HoldOnPullRequestAppliesToCommitsBackport) {
  request_by_commit();
  send_command(fix, "/cherry-pick 3.3");
  approve_and_pass_ci(list_backports().at(0));

  send_command(fix, "/cherry-pick hold");

  EXPECT_EQ(get_check_conclusion(list_backports().at(0)), "pending");
}

TEST_F(DuplicateRequestTest, ClosingSharedBackportClosesBothRequests) {
  send_command(fix, "/cherry-pick 3.3");
  request_by_commit();

  maintainer.close(get_backport(fix));
  bot.run_until_idle();

  EXPECT_THAT(list_backports(), SizeIs(1));
}

}  // namespace
}  // namespace integration
