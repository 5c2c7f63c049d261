// With `merge.auto`, the service merges only the head that passed the gate.
#include "tests/integration/integration_fixture.h"

namespace integration {
namespace {

class MergeTest : public IntegrationTest {
 protected:
  MergeTest() { configure("merge: {auto: true}"); }

  std::size_t merge_attempts() const { return github.interceptor.calls("PUT .*/merge$").size(); }
};

TEST_F(MergeTest, ReadyBackportIsMergedAndBranchDeleted) {
  repo.state()->setup.rulesets = {{.branches = {release}, .approvals = 1, .required_checks = {gate_check}}};
  const auto backport = open_backport();

  approve_and_pass_ci(backport);

  EXPECT_EQ(git.read(release, "src/pool.cc"), generate_file_content("pool", {{10, "fixed();"}}));
  EXPECT_EQ(repo.tip(get_pull(backport).head), "");
  EXPECT_EQ(get_backport_state(1), "merged");
  EXPECT_THAT(list_service_comments(1), ElementsAre(contains_all_ignore_case({"merged"})));
}

TEST_F(MergeTest, HeadPushedJustBeforeMergeIsNotMerged) {
  const auto backport = open_backport();
  github.interceptor.inject({.request = "PUT .*/merge$", .status = 0, .on_request = [&] {
                               carol.push_to(backport, create_file_change("cache"));
                             }});

  approve_and_pass_ci(backport);
  bot.advance_time(10s);

  EXPECT_EQ(merge_attempts(), 1U);
  EXPECT_TRUE(get_pull(backport).is_open());
  EXPECT_EQ(get_check_conclusion(backport), "pending");
}

TEST_F(MergeTest, MergeRejectedForStaleCheckIsRetried) {
  const auto backport = open_backport();
  github.interceptor.inject({.request = "PUT .*/merge$",
                             .status = 405,
                             .message = "Required status check cherrybot/backport is in progress."});

  approve_and_pass_ci(backport);
  bot.advance_time(10s);

  EXPECT_EQ(get_backport_state(1), "merged");
}

TEST_F(MergeTest, MergeQueueIsJoinedOnceAndItsCommitGetsCheck) {
  repo.state()->setup.rulesets = {{.branches = {release}, .required_checks = {gate_check}, .has_merge_queue = true}};
  const auto backport = open_backport();

  approve_and_pass_ci(backport);
  bot.sync();
  EXPECT_THAT(repo.state()->merge_queue, ElementsAre(testing::Key(backport)));
  EXPECT_THAT(github.interceptor.calls("graphql"), SizeIs(1));

  repo.run_merge_queue();
  bot.run_until_idle();
  EXPECT_EQ(get_backport_state(1), "merged");
}

TEST_F(MergeTest, SyncWritesCheckOfMergeQueueCommit) {
  repo.state()->setup.rulesets = {{.branches = {release}, .required_checks = {gate_check}, .has_merge_queue = true}};
  const auto backport = open_backport();
  bob.approve(backport);
  repo.finish_runs(get_pull(backport).head_sha);
  github.webhooks.set_faults({.lost = 1});
  github.webhooks.drop_pending();

  bot.sync();
  bot.sync();

  EXPECT_EQ(repo.check(repo.tip(repo.state()->merge_queue.at(backport)), gate_check).value().conclusion, "success");
}

TEST_F(MergeTest, HoldFailsCheckInMergeQueue) {
  repo.state()->setup.rulesets = {{.branches = {release}, .required_checks = {gate_check}, .has_merge_queue = true}};
  const auto backport = open_backport();
  approve_and_pass_ci(backport);

  carol.comment(backport, "/cherry-pick hold");
  bot.run_until_idle();

  EXPECT_EQ(repo.check(repo.tip(repo.state()->merge_queue.at(backport)), gate_check).value().conclusion, "failure");
}

TEST_F(MergeTest, NothingIsMergedIntoFormerTarget) {
  const auto backport = open_backport();
  configure("{merge: {auto: true}, targets: release/3.2}");

  approve_and_pass_ci(backport);

  EXPECT_EQ(merge_attempts(), 0U);
}

TEST_F(MergeTest, ForbiddenMergeMethodFallsBackToAllowedOne) {
  repo.state()->setup.merge_methods = {"squash", "merge"};
  repo.state()->setup.rulesets = {{.branches = {release}, .merge_methods = {"rebase", "merge"}}};

  approve_and_pass_ci(open_backport());

  EXPECT_THAT(git.show(release).parents, SizeIs(2));
}

TEST_F(MergeTest, MergeRejectionIsReportedOnceAndRetriedOnCommand) {
  github.interceptor.inject({.request = "PUT .*/merge$", .status = 405, .message = "A deployment is required"});
  const auto backport = open_backport();

  approve_and_pass_ci(backport);
  bot.advance_time(1h);
  bot.restart_with_empty_store();
  EXPECT_EQ(merge_attempts(), 1U);
  EXPECT_THAT(list_service_comments(backport), ElementsAre(contains_all_ignore_case({"A deployment is required"})));

  bob.comment(backport, "/cherry-pick retry");
  bot.run_until_idle();
  EXPECT_TRUE(get_pull(backport).is_merged());
}

TEST_F(MergeTest, ExternalPullIsNeverMerged) {
  const auto external_pull = alice.open_pull("Bump the version", {{"VERSION", "3.3.1\n"}}, {.base = release});

  approve_and_pass_ci(external_pull);

  EXPECT_EQ(get_check_conclusion(external_pull), "success");
  EXPECT_EQ(merge_attempts(), 0U);
}

TEST_F(MergeTest, RetargetedBackportIsNotMerged) {
  const auto backport = open_backport();
  finish_ci(backport);

  repo.set_base(backport, default_branch, "alice");
  bob.approve(backport);
  bot.run_until_idle();

  EXPECT_EQ(merge_attempts(), 0U);
  EXPECT_NE(get_check_conclusion(backport), "success");
}

TEST_F(MergeTest, ForkWithServiceBranchNameIsExternal) {
  const auto fix = alice.merge_pull("Fix the leak", create_file_change("pool"));
  const auto external_pull =
      repo.open_pull({.title = "[release/3.3] Fix the leak",
                      .base = release,
                      .head = "cherry-pick/1/release/3.3",
                      .fork_sha = git.edit(repo.tip(release), create_file_change("cache"), "Fix", "sam")},
                     "sam");

  alice.add_label(fix, format_request_label(release));
  approve_and_pass_ci(external_pull);

  EXPECT_THAT(list_backports(), SizeIs(1));
  EXPECT_EQ(merge_attempts(), 0U);
}

TEST_F(MergeTest, NothingIsMergedWhileSettingsAreInvalid) {
  const auto backport = open_backport();
  configure("merge: {auto: true}\napprovals: {count: two}");

  approve_and_pass_ci(backport);

  EXPECT_EQ(merge_attempts(), 0U);
  EXPECT_THAT(get_service_output(backport), contains_all_ignore_case({"count", "line 2"}));
}

TEST_F(MergeTest, HoldOnSourceAppliesWithoutWebhook) {
  const auto backport = open_backport();
  carol.comment(1, "/cherry-pick hold");
  github.webhooks.drop_pending();

  approve_and_pass_ci(backport);
  bot.restart_with_empty_store();

  EXPECT_EQ(merge_attempts(), 0U);
}

TEST_F(MergeTest, RevertAppliesWithoutWebhook) {
  const auto backport = open_backport();
  carol.revert(1);
  github.webhooks.drop_pending();

  approve_and_pass_ci(backport);

  EXPECT_EQ(merge_attempts(), 0U);
}

TEST_F(MergeTest, MergeWithLostResponseIsFollowedUp) {
  github.interceptor.inject({.request = "PUT .*/merge$", .after_effect = true});
  const auto backport = open_backport();

  approve_and_pass_ci(backport);
  bot.advance_time(10s);

  EXPECT_EQ(get_backport_state(1), "merged");
  EXPECT_THAT(list_service_comments(backport), IsEmpty());
}

}  // namespace
}  // namespace integration
