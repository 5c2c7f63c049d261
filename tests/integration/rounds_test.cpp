// On a target in round mode, requests share one pull request.
#include "tests/integration/integration_fixture.h"

namespace integration {
namespace {

class RoundTest : public IntegrationTest {
 protected:
  RoundTest() { configure("branches: {'release/3.3': {mode: round}}"); }

  Number get_round(int number) const {
    const auto pulls = repo.list_pulls_into(release);
    const auto found = std::ranges::find(pulls, fmt::format("cherry-pick/round-{}/{}", number, release), &Thread::head);
    if (found == pulls.end()) throw std::runtime_error(fmt::format("there is no round {}", number));
    return found->number;
  }

  /// By the commits' subjects, which end in their sources' numbers.
  std::vector<Number> list_members(int number) const {
    std::vector<Number> sources;
    for (const auto& commit : list_pull_commits(get_round(number)))
      sources.push_back(std::stoll(commit.message.substr(commit.message.find("(#") + 2)));
    return sources;
  }
};

TEST_F(RoundTest, MembersAreInMergeOrderRegardlessOfRequestOrder) {
  const auto first = alice.merge_pull("Rework the pool", create_file_change("pool", "reworked();"));
  const auto second = alice.merge_pull("Fix the pool", create_file_change("pool"));
  const auto third = alice.merge_pull("Fix the cache", create_file_change("cache"));

  for (const auto fix : {third, first, second}) {
    alice.add_label(fix, format_request_label(release));
    bot.run_until_idle();
  }

  EXPECT_THAT(list_backports(), ElementsAre(get_round(1)));
  EXPECT_EQ(get_pull(get_round(1)).title, "[release/3.3] Cherry-pick round 1");
  EXPECT_THAT(list_members(1), ElementsAre(first, second, third));
  EXPECT_THAT(*get_pull(get_round(1)).body, contains_all_ignore_case({"(#1)", "(#2)", "(#3)"}));
  EXPECT_THAT(get_service_output(third), HasSubstr(format_source_reference(get_round(1))));
}

TEST_F(RoundTest, CancelledMemberIsRemovedAndEmptyRoundCloses) {
  const auto first = label_and_merge();
  const auto second = label_and_merge(create_file_change("cache"));

  alice.comment(first, "/cherry-pick cancel 3.3");
  bot.run_until_idle();
  EXPECT_THAT(list_members(1), ElementsAre(second));

  alice.comment(second, "/cherry-pick cancel 3.3");
  bot.run_until_idle();
  EXPECT_FALSE(get_pull(get_round(1)).is_open());
}

TEST_F(RoundTest, ApprovalSealsRoundAndLateMemberJoinsNext) {
  const auto first = label_and_merge();
  approve_and_pass_ci(get_round(1));

  const auto late = label_and_merge(create_file_change("cache"));
  EXPECT_THAT(list_members(1), ElementsAre(first));
  EXPECT_EQ(get_check_conclusion(get_round(1)), "success");

  maintainer.merge(get_round(1));
  bot.run_until_idle();
  EXPECT_THAT(list_members(2), ElementsAre(late));
}

TEST_F(RoundTest, SquashedMembersStayMergedAfterStoreLoss) {
  const auto first = label_and_merge();
  const auto second = label_and_merge(create_file_change("cache"));

  maintainer.merge(get_round(1), Method::squash);
  bot.run_until_idle();
  EXPECT_EQ(get_backport_state(first), "merged");
  bot.restart_with_empty_store();

  EXPECT_EQ(get_backport_state(first), "merged");
  EXPECT_EQ(get_backport_state(second), "merged");
  EXPECT_THAT(list_backports(), SizeIs(1));
}

TEST_F(RoundTest, OpenRoundKeepsMembersAfterStoreLoss) {
  const auto first = label_and_merge();
  clock.advance(days{3});
  bot.restart_with_empty_store();

  const auto second = label_and_merge(create_file_change("cache"));

  EXPECT_THAT(list_members(1), ElementsAre(first, second));
}

TEST_F(RoundTest, ConflictingMemberGetsDraftAndJoinsWhenClean) {
  const auto needed = bob.merge_pull("Rework the pool", create_file_change("pool", "reworked();"));
  const auto blocked = label_and_merge();
  const auto other = label_and_merge(create_file_change("cache"));
  EXPECT_TRUE(get_pull(get_backport(blocked)).draft);
  EXPECT_THAT(list_members(1), ElementsAre(other));

  bob.add_label(needed, format_request_label(release));
  bot.run_until_idle();

  EXPECT_THAT(list_members(1), ElementsAre(needed, blocked, other));
  EXPECT_FALSE(get_pull(get_backport(blocked)).is_open());
  EXPECT_EQ(get_backport_state(blocked), "open");
}

TEST_F(RoundTest, ConcurrentRequestsCostOnePush) {
  std::vector<Number> fixes;
  fixes.reserve(10);
  for (int index = 0; index < 10; ++index)
    fixes.push_back(alice.merge_pull("Add one", create_file_change(std::to_string(index))));

  for (const auto fix : fixes) alice.add_label(fix, format_request_label(release));
  bot.run_until_idle();

  EXPECT_EQ(list_members(1), fixes);
  EXPECT_THAT(github.interceptor.calls("git-receive-pack"), SizeIs(1));
}

TEST_F(RoundTest, RevertedMemberIsRemoved) {
  const auto first = label_and_merge();
  const auto second = label_and_merge(create_file_change("cache"));

  bob.revert(first);
  bot.run_until_idle();

  EXPECT_THAT(list_members(1), ElementsAre(second));
  EXPECT_EQ(get_backport_state(first), "reverted");
}

TEST_F(RoundTest, SealedRoundWithCancelledMemberCannotPass) {
  const auto first = label_and_merge();
  label_and_merge(create_file_change("cache"));
  approve_and_pass_ci(get_round(1));

  alice.comment(first, "/cherry-pick cancel");
  bot.run_until_idle();

  EXPECT_EQ(get_check_conclusion(get_round(1)), "failure");
}

TEST_F(RoundTest, RoundWithUserCommitsIsOnlyAppendedTo) {
  label_and_merge();
  const auto external_pull = maintainer.push_to(get_round(1), {{"VERSION", "3.3.1\n"}}, "Bump the version");

  label_and_merge(create_file_change("cache"));

  EXPECT_TRUE(git.is_ancestor(external_pull, get_pull(get_round(1)).head_sha));
  EXPECT_THAT(list_changed_paths(get_round(1)), ElementsAre("VERSION", "src/cache.cc", "src/pool.cc"));
}

TEST_F(RoundTest, RoundDoesNotRestoreCommitRemovedByForcePush) {
  const auto good = repo.tip(release);
  maintainer.push(release, {{"password.txt", "hunter2\n"}}, "A mistake");
  label_and_merge();
  approve_and_pass_ci(get_round(1));

  maintainer.set_branch(release, good);
  bot.run_until_idle();

  EXPECT_THAT(list_changed_paths(get_round(1)), ElementsAre("src/pool.cc"));
}

TEST_F(RoundTest, RoundWithUserCommitsDoesNotRestoreRemovedCommit) {
  const auto good = repo.tip(release);
  maintainer.push(release, {{"password.txt", "hunter2\n"}}, "A mistake");
  const auto early = alice.merge_pull("Fix the cache", create_file_change("cache"));
  label_and_merge();
  maintainer.push_to(get_round(1), {{"VERSION", "3.3.1\n"}}, "Bump the version");
  alice.add_label(early, format_request_label(release));
  bot.run_until_idle();
  approve_and_pass_ci(get_round(1));
  EXPECT_EQ(get_check_conclusion(get_round(1)), "success");

  maintainer.set_branch(release, good);
  bot.run_until_idle();

  EXPECT_EQ(get_check_conclusion(get_round(1)), "failure");
}

TEST_F(RoundTest, ConflictingRequestGetsDraftWhileRoundIsSealed) {
  maintainer.push(release, create_file_change("cache", "only_here();"));
  const auto first = label_and_merge(create_file_change("pool", "reworked();"));
  approve_and_pass_ci(get_round(1));

  const auto needs_the_round = label_and_merge();
  const auto blocked = label_and_merge(create_file_change("cache"));

  EXPECT_TRUE(get_pull(get_backport(blocked)).draft);
  EXPECT_EQ(get_backport_state(needs_the_round), "waiting");
  EXPECT_THAT(list_members(1), ElementsAre(first));
}

TEST_F(RoundTest, UserTextInDescriptionIsKept) {
  const auto first = label_and_merge();
  maintainer.edit_body(get_round(1), "Ships on Friday.\r\n\r\n- `pool` (#77)\r\n\r\n" + *get_pull(get_round(1)).body +
                                         "\r\n\r\nThanks!");

  const auto second = label_and_merge(create_file_change("cache"));
  alice.comment(first, "/cherry-pick cancel");
  bot.run_until_idle();

  EXPECT_THAT(*get_pull(get_round(1)).body,
              contains_all_ignore_case({"Ships on Friday.", "(#77)", "Thanks!", fmt::format("(#{})", second)}));
  EXPECT_THAT(*get_pull(get_round(1)).body, Not(HasSubstr("(#1)")));
}

TEST_F(RoundTest, RewrittenDescriptionKeepsMembersAndHolds) {
  const std::vector fixes{label_and_merge(), label_and_merge(create_file_change("cache"))};
  carol.comment(fixes[1], "/cherry-pick hold");
  approve_and_pass_ci(get_round(1));

  maintainer.edit_body(get_round(1), "Release notes");
  bot.restart_with_empty_store();
  EXPECT_THAT(get_gate_check(get_round(1)).title, contains_all_ignore_case({"hold"}));
  EXPECT_THAT(*get_pull(get_round(1)).body, StartsWith("Release notes"));

  maintainer.edit_body(get_round(1), "Better release notes");
  maintainer.merge(get_round(1));
  bot.run_until_idle();
  for (const auto fix : fixes) EXPECT_EQ(get_backport_state(fix), "merged");
}

TEST_F(RoundTest, OpenRoundSurvivesModeChange) {
  const auto fix = label_and_merge();

  configure("{}");
  maintainer.merge(get_round(1));
  bot.run_until_idle();

  EXPECT_THAT(list_backports(), SizeIs(1));
  EXPECT_EQ(get_backport_state(fix), "merged");
}

TEST_F(RoundTest, DescriptionReportsAutoResolutions) {
  configure("{conflicts: {rules: [{paths: src/pool.cc, resolve: source}]}, branches: {'release/3.3': {mode: round}}}");
  maintainer.push(release, create_file_change("pool", "only_here();"));

  label_and_merge();
  label_and_merge(create_file_change("cache"));

  EXPECT_EQ(count_occurrences(*get_pull(get_round(1)).body, "Resolved by `conflicts.rules`: `src/pool.cc`"), 1);
}

TEST_F(RoundTest, RoundClosedByUserStaysClosed) {
  const auto fix = label_and_merge();

  maintainer.close(get_round(1));
  bot.run_until_idle();

  EXPECT_THAT(list_backports(), SizeIs(1));
  EXPECT_EQ(get_backport_state(fix), "closed");
}

TEST_F(RoundTest, ClosedRoundStaysClosedForMemberWithEarlierDraft) {
  label_and_merge(create_file_change("cache"));
  const auto needed = bob.merge_pull("Rework the pool", create_file_change("pool", "reworked();"));
  const auto rebuilt = label_and_merge();
  bob.add_label(needed, format_request_label(release));
  bot.run_until_idle();

  maintainer.close(get_round(1));
  bot.run_until_idle();

  EXPECT_EQ(get_backport_state(rebuilt), "closed");
}

TEST_F(RoundTest, RetestRunsOnceWhileMemberIsOnHold) {
  configure("{ci: {retries: 0}, branches: {'release/3.3': {mode: round}}}");
  carol.comment(label_and_merge(), "/cherry-pick hold");
  finish_ci(get_round(1), {"Test"});

  carol.comment(get_round(1), "/retest");
  bot.run_until_idle();
  finish_ci(get_round(1), {"Test"});

  EXPECT_EQ(get_last_run(get_round(1)).attempt, 2);
}

TEST_F(RoundTest, CancelClosesWholeRoundAndRetryRestoresAllMembers) {
  const std::vector fixes{label_and_merge(), label_and_merge(create_file_change("cache"))};

  alice.comment(get_round(1), "/cherry-pick cancel");
  bot.run_until_idle();
  EXPECT_FALSE(get_pull(get_round(1)).is_open());
  EXPECT_THAT(*get_pull(get_round(1)).body, Not(HasSubstr("no member is left")));

  alice.comment(get_round(1), "/cherry-pick retry");
  bot.run_until_idle();
  EXPECT_EQ(list_members(2), fixes);
}

TEST_F(RoundTest, MemberHoldOrRevertWithoutWebhookPreventsMerge) {
  configure("{merge: {auto: true}, branches: {'release/3.3': {mode: round}}}");
  const auto fix = label_and_merge();
  carol.comment(fix, "/cherry-pick hold");
  github.webhooks.drop_pending();
  approve_and_pass_ci(get_round(1));
  EXPECT_EQ(get_check_conclusion(get_round(1)), "pending");

  carol.revert(fix);
  github.webhooks.drop_pending();
  carol.approve(get_round(1));
  carol.comment(fix, "/cherry-pick unhold");
  bot.run_until_idle();
  EXPECT_EQ(get_check_conclusion(get_round(1)), "failure");
}

TEST_F(RoundTest, MemberWithResolvedDraftLandsSeparately) {
  const auto draft = open_conflict();

  alice.push_to(draft, create_file_change("pool"));
  approve_and_pass_ci(draft);
  maintainer.merge(draft);
  bot.run_until_idle();

  EXPECT_EQ(get_backport_state(1), "merged");
  EXPECT_THAT(list_backports(), ElementsAre(draft));
}

}  // namespace
}  // namespace integration
