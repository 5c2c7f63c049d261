// Whose approval counts, and for which patch.
#include "tests/integration/integration_fixture.h"

namespace integration {
namespace {

class ApprovalTest : public IntegrationTest {
 protected:
  /// A backport that lacks nothing but approvals.
  Number open_passing_backport(const std::string& settings = "{}") {
    configure(settings);
    const auto backport = open_backport();
    finish_ci(backport);
    return backport;
  }

  std::string get_conclusion_after(const TestUser& approver, Number number) {
    approver.approve(number);
    bot.run_until_idle();
    return get_check_conclusion(number);
  }

  Number open_backport_of_approved_source() {
    const auto fix = alice.open_pull("Fix the leak", create_file_change("pool"));
    bob.approve(fix);
    label_and_merge(fix);
    return get_backport(fix);
  }
};

TEST_F(ApprovalTest, EachWriterCountsOnceAndNonWritersDoNot) {
  const auto backport = open_passing_backport("approvals: {count: 2}");
  EXPECT_THAT(get_service_output(backport), contains_all_ignore_case({"2 more approvals", "write access"}));

  for (const auto* user : {&external_user, &triager, &bob, &bob})
    EXPECT_EQ(get_conclusion_after(*user, backport), "pending");

  EXPECT_EQ(get_conclusion_after(carol, backport), "success");
  EXPECT_EQ(get_backport_state(1), "ready");
  EXPECT_TRUE(get_pull(backport).is_open());
}

TEST_F(ApprovalTest, CommentKeepsApprovalAndDismissalEndsIt) {
  const auto backport = open_passing_backport();
  const auto review = bob.approve(backport);
  repo.review(backport, "COMMENTED", "bob");
  bot.run_until_idle();
  EXPECT_EQ(get_check_conclusion(backport), "success");

  maintainer.dismiss(backport, review);
  bot.run_until_idle();

  EXPECT_EQ(get_check_conclusion(backport), "pending");
}

TEST_F(ApprovalTest, ChangeRequestBlocksUntilItsAuthorApproves) {
  const auto backport = open_passing_backport();
  carol.request_changes(backport);

  EXPECT_NE(get_conclusion_after(bob, backport), "success");
  EXPECT_THAT(get_service_output(backport), contains_all_ignore_case({"carol", "changes"}));
  EXPECT_EQ(get_conclusion_after(carol, backport), "success");
}

TEST_F(ApprovalTest, OnlyConfiguredUsersAndTeamsCount) {
  const auto backport = open_passing_backport("approvals: {from: '@acme/release'}");

  EXPECT_EQ(get_conclusion_after(bob, backport), "pending");
  EXPECT_THAT(get_service_output(backport), HasSubstr("acme/release"));
  EXPECT_EQ(get_conclusion_after(carol, backport), "success");
}

TEST_F(ApprovalTest, EachChangedPathNeedsCodeOwnerFromTarget) {
  maintainer.push(default_branch, {{"CODEOWNERS", "* @bob\n"}});
  maintainer.push(release, {{".github/CODEOWNERS", "* @bob\n/src/pool.cc @acme/release\n/src/cache.cc @alice\n"}});
  const auto backport = open_passing_backport("approvals: {codeowners: true}");

  EXPECT_EQ(get_conclusion_after(bob, backport), "pending");
  EXPECT_THAT(get_service_output(backport), contains_all_ignore_case({"owner", "acme/release"}));
  EXPECT_EQ(get_conclusion_after(maintainer, backport), "success");
}

TEST_F(ApprovalTest, SourceAuthorApprovalCanBeRequired) {
  const auto backport = open_passing_backport("approvals: {source_author: true}");

  EXPECT_EQ(get_conclusion_after(bob, backport), "pending");
  EXPECT_THAT(get_service_output(backport), contains_all_ignore_case({"author", "alice"}));
  EXPECT_EQ(get_conclusion_after(alice, backport), "success");
}

TEST_F(ApprovalTest, BranchRulesSetMinimumApprovals) {
  repo.state()->setup.rulesets = {{.branches = {release}, .approvals = 2}};
  const auto backport = open_passing_backport("approvals: {count: 0}");

  EXPECT_EQ(get_conclusion_after(bob, backport), "pending");
  EXPECT_EQ(get_conclusion_after(carol, backport), "success");
}

TEST_F(ApprovalTest, UserPushInvalidatesApprovalsAndPusherCannotApprove) {
  const auto backport = open_passing_backport();
  bob.approve(backport);

  carol.push_to(backport, create_file_change("cache"));
  finish_ci(backport);

  EXPECT_EQ(get_conclusion_after(carol, backport), "pending");
  EXPECT_EQ(get_conclusion_after(bob, backport), "success");
}

TEST_F(ApprovalTest, ReviewMovedToForcePushedHeadDoesNotCount) {
  repo.state()->setup.force_push_moves_reviews = true;
  const auto backport = open_passing_backport();
  bob.approve(backport);

  carol.set_branch(get_pull(backport).head,
                   git.edit(repo.tip(release), create_file_change("pool", "unseen();"), "Redo", "carol"));
  finish_ci(backport);

  EXPECT_EQ(get_check_conclusion(backport), "pending");
}

TEST_F(ApprovalTest, ApprovalSurvivesRebuildWithSamePatch) {
  configure("ci: {retries: 0}");
  const auto backport = open_backport();
  bob.approve(backport);
  finish_ci(backport, {"Test"});

  maintainer.push(release, {{"src/pool.cc", generate_file_content("pool", {{25, "mended();"}})}});
  bot.run_until_idle();
  finish_ci(backport);

  EXPECT_EQ(get_check_conclusion(backport), "success");
}

TEST_F(ApprovalTest, SourceApprovalsCarryOverUntilPatchChanges) {
  configure("approvals: {carry_over: true}");
  const auto backport = open_backport_of_approved_source();
  finish_ci(backport);
  EXPECT_EQ(get_check_conclusion(backport), "success");

  carol.push_to(backport, create_file_change("cache"));
  finish_ci(backport);

  EXPECT_EQ(get_check_conclusion(backport), "pending");
}

TEST_F(ApprovalTest, SourceReviewAndDismissalAfterMergeCarryOver) {
  const auto backport = open_passing_backport("approvals: {carry_over: true}");

  const auto review = bob.approve(1);
  bot.run_until_idle();
  EXPECT_EQ(get_check_conclusion(backport), "success");

  maintainer.dismiss(1, review);
  github.webhooks.drop_pending();
  bot.sync();
  EXPECT_EQ(get_check_conclusion(backport), "pending");
}

TEST_F(ApprovalTest, ApprovalsDoNotCarryOverThroughModifiedBackport) {
  configure("approvals: {carry_over: true}");
  const auto first = open_backport_of_approved_source();
  carol.push_to(first, create_file_change("cache"));
  maintainer.merge(first);

  maintainer.comment(first, "/cherry-pick 3.2");
  bot.run_until_idle();
  finish_ci(get_backport(1, older));

  EXPECT_EQ(get_check_conclusion(get_backport(1, older)), "pending");
}

TEST_F(ApprovalTest, ApprovalOfSourcePusherDoesNotCarryOver) {
  configure("approvals: {carry_over: true}");
  const auto fix = alice.open_pull("Fix the leak", create_file_change("pool"), {.branch = "topic"});
  bob.push_to(fix, create_file_change("cache"));
  bob.approve(fix);
  label_and_merge(fix);
  alice.set_branch("topic", "");

  finish_ci(get_backport(fix));

  EXPECT_EQ(get_check_conclusion(get_backport(fix)), "pending");
}

TEST_F(ApprovalTest, BaseChangeInvalidatesApprovalsAndCi) {
  const auto external_pull = external_user.open_pull("Mend a typo", {{"README", "Hello\n"}});
  approve_and_pass_ci(external_pull);

  repo.set_base(external_pull, release, "sam");
  bot.run_until_idle();

  EXPECT_THAT(get_gate_check(external_pull).summary, contains_all_ignore_case({"1 more approval", "has not reported"}));
}

TEST_F(ApprovalTest, ForwardMergeCountsOnlyPushesThatItContains) {
  maintainer.set_branch(release, bob.push(older, create_file_change("cache")));
  alice.push(older, create_file_change("pool"));
  const auto forward = repo.open_pull({.title = "Merge 3.2 into 3.3", .base = release, .head = older}, "carol");
  finish_ci(forward);

  EXPECT_EQ(get_conclusion_after(alice, forward), "pending");
  EXPECT_EQ(get_conclusion_after(bob, forward), "success");
}

TEST_F(ApprovalTest, ApprovalsDoNotCarryOverByDefault) {
  const auto backport = open_backport_of_approved_source();

  finish_ci(backport);

  EXPECT_EQ(get_check_conclusion(backport), "pending");
}

TEST_F(ApprovalTest, ApprovalOfEarlierSourceHeadDoesNotCarryOver) {
  configure("approvals: {carry_over: true}");
  const auto fix = alice.open_pull("Fix the leak", create_file_change("pool"));
  bob.approve(fix);
  alice.push_to(fix, create_file_change("cache", "unseen();"));
  label_and_merge(fix);

  finish_ci(get_backport(fix));

  EXPECT_EQ(get_check_conclusion(get_backport(fix)), "pending");
}

TEST_F(ApprovalTest, ApprovalCountIsConfigurablePerBranch) {
  configure("branches: {'release/3.2': {approvals: {count: 2}}}");
  const auto fix = label_and_merge(create_file_change("pool"), {release, older});

  for (const auto& target : {release, older}) approve_and_pass_ci(get_backport(fix, target));

  EXPECT_EQ(get_check_conclusion(get_backport(fix)), "success");
  EXPECT_EQ(get_check_conclusion(get_backport(fix, older)), "pending");
}

}  // namespace
TEST_F(ApprovalTest, SourceAuthorAloneCannotApproveRound) {
  configure("branches: {'release/3.3': {mode: round}}");
  label_and_merge();
  const auto round = list_backports().at(0);

  alice.approve(round);
  finish_ci(round);
  EXPECT_EQ(get_check_conclusion(round), "pending");

  bob.approve(round);
  bot.run_until_idle();
  EXPECT_EQ(get_check_conclusion(round), "success");
}

TEST_F(ApprovalTest, CommitAuthorAloneCannotApproveItsBackport) {
  const auto commit = alice.push(default_branch, create_file_change("pool"));
  alice.comment(alice.open_issue("Backports"), fmt::format("/cherry-pick {} to 3.3", commit));
  bot.run_until_idle();
  const auto backport = list_backports().at(0);

  alice.approve(backport);
  finish_ci(backport);

  EXPECT_THAT(get_gate_check(backport).title, HasSubstr("alice"));
  EXPECT_EQ(get_check_conclusion(backport), "pending");
}

}  // namespace integration
