// Slash commands: who may give them, and that each runs once.
#include "tests/integration/integration_fixture.h"

namespace integration {
namespace {

class CommandTest : public IntegrationTest {
 protected:
  /// Returns the service's reactions to the comment.
  std::vector<std::string> send_command(const TestUser& user, Number thread, const std::string& text) {
    const auto id = user.comment(thread, text);
    bot.run_until_idle();
    std::vector<std::string> contents;
    for (const auto& reaction : repo.get_mutable_comment(id).reactions) contents.push_back(reaction.content);
    return contents;
  }

  const Number fix = alice.merge_pull("Fix the leak", create_file_change("pool"));
};

TEST_F(CommandTest, OneCommandCanNameTwoBranches) {
  EXPECT_THAT(send_command(bob, fix, "/cherry-pick 3.3 3.2"), SizeIs(1));

  EXPECT_THAT(list_service_comments(fix),
              ElementsAre(contains_all_ignore_case(
                  {format_source_reference(get_backport(fix)), format_source_reference(get_backport(fix, older))})));
}

TEST_F(CommandTest, CommandBeforeMergeIsExecutedAfterMerge) {
  const auto later = alice.open_pull("Fix the cache", create_file_change("cache"));
  send_command(bob, later, "We need this.\r\n\r\n/Backport to `release/3.3`\r\n");
  EXPECT_THAT(list_backports(), IsEmpty());

  label_and_merge(later, {});

  EXPECT_THAT(list_backports(), ElementsAre(get_backport(later)));
}

TEST_F(CommandTest, MergeDuringCommandReconcileIsNotMissed) {
  const auto later = alice.open_pull("Fix the cache", create_file_change("cache"));
  github.interceptor.inject({.request = "/permission$", .status = 0, .on_request = [&] {
                               alice.merge(later);
                               github.webhooks.deliver_pending();
                             }});

  send_command(bob, later, "/cherry-pick 3.3");

  EXPECT_THAT(list_backports(), SizeIs(1));
}

TEST_F(CommandTest, CommandInDescriptionRequiresWritePermission) {
  const auto ours = alice.open_pull("Fix the cache", create_file_change("cache"), {.body = "/cherry-pick 3.3"});
  const auto external_pull =
      external_user.open_pull("Fix the queue", create_file_change("queue"), {.body = "/cherry-pick 3.3"});

  label_and_merge(ours, {});
  label_and_merge(external_pull, {});

  EXPECT_THAT(list_backports(), ElementsAre(get_backport(ours)));
  EXPECT_THAT(get_service_output(external_pull), contains_all_ignore_case({"write access"}));
}

TEST_F(CommandTest, CommandsInQuotesCodeAndHiddenTextAreIgnored) {
  EXPECT_THAT(
      send_command(bob, fix,
                   "> /backport 3.3\n\n```\n/backport 3.3\n```\n\n<!--\n/backport 3.3\n-->\n\nOr /backport 3.3"),
      IsEmpty());

  EXPECT_THAT(list_backports(), IsEmpty());
}

TEST_F(CommandTest, RefusalPersistsAfterPermissionGrant) {
  const auto refused = send_command(external_user, fix, "/cherry-pick 3.3");
  EXPECT_THAT(get_service_output(fix), contains_all_ignore_case({"write access"}));

  repo.state()->setup.roles["sam"] = "write";
  bot.restart_with_empty_store();

  EXPECT_THAT(list_backports(), IsEmpty());
  EXPECT_NE(send_command(external_user, fix, "/cherry-pick 3.2"), refused);
  EXPECT_THAT(list_backports(older), SizeIs(1));
}

TEST_F(CommandTest, AcceptedCommandPersistsAfterEditOrRevocation) {
  const auto later = alice.open_pull("Fix the cache", create_file_change("cache"));
  const auto comment = bob.comment(later, "/cherry-pick 3.3");
  bot.run_until_idle();

  bob.edit_comment(comment, "/cherry-pick 3.2");
  repo.state()->setup.roles.erase("bob");
  label_and_merge(later, {});

  EXPECT_THAT(list_backports(), SizeIs(1));
  EXPECT_THAT(list_backports(older), IsEmpty());
}

TEST_F(CommandTest, MistypedCommandOrBranchSuggestsClosestMatch) {
  send_command(bob, fix, "/chery-pick 3.3");
  EXPECT_THAT(get_service_output(fix), contains_all_ignore_case({"did you mean", "/cherry-pick"}));

  send_command(bob, fix, "/cherry-pick relase/3.2");
  EXPECT_THAT(get_service_output(fix), HasSubstr(older));
  EXPECT_THAT(repo.state()->threads, SizeIs(1));
}

TEST_F(CommandTest, OnlyTargetsCanBeRequested) {
  maintainer.set_branch("production", repo.tip(release));

  send_command(bob, fix, "/cherry-pick production");

  EXPECT_THAT(list_backports("production"), IsEmpty());
  EXPECT_THAT(get_service_output(fix), contains_all_ignore_case({"production", "targets"}));
}

TEST_F(CommandTest, HelpIsPostedOnceEvenAfterStoreLoss) {
  send_command(bob, fix, "/cherry-pick help");

  bot.restart_with_empty_store();

  EXPECT_THAT(list_service_comments(fix), ElementsAre(contains_all_ignore_case({"retry", "cancel", "/retest"})));
}

TEST_F(CommandTest, StatusReportsEachBackport) {
  send_command(bob, fix, "/cherry-pick 3.3");

  send_command(bob, fix, "/cherry-pick status");

  ASSERT_THAT(list_service_comments(fix), SizeIs(2));
  EXPECT_THAT(list_service_comments(fix).back(),
              contains_all_ignore_case({release, format_source_reference(get_backport(fix))}));
}

TEST_F(CommandTest, CancelClosesBackportAndRetryOpensAnother) {
  send_command(bob, fix, "/cherry-pick 3.3 3.2");

  send_command(bob, fix, "/cherry-pick cancel 3.3");
  EXPECT_FALSE(get_pull(get_backport(fix)).is_open());
  EXPECT_TRUE(get_pull(get_backport(fix, older)).is_open());
  EXPECT_EQ(get_backport_state(fix), "closed");

  send_command(bob, fix, "/cherry-pick retry");
  EXPECT_TRUE(get_pull(get_backport(fix)).is_open());
}

TEST_F(CommandTest, ClosedBackportStaysClosedUntilRetryWhichAppliesOnce) {
  send_command(bob, fix, "/cherry-pick 3.3");
  maintainer.close(get_backport(fix));
  alice.add_label(fix, "bug");
  bot.sync();
  EXPECT_FALSE(get_pull(get_backport(fix)).is_open());

  send_command(bob, fix, "/cherry-pick retry");
  EXPECT_TRUE(get_pull(get_backport(fix)).is_open());
  EXPECT_EQ(get_last_run(get_backport(fix)).conclusion, "");

  maintainer.close(get_backport(fix));
  bot.restart_with_empty_store();
  EXPECT_FALSE(get_pull(get_backport(fix)).is_open());
}

TEST_F(CommandTest, RetryAppliesOnceIfBackportClosesInSameSecond) {
  send_command(bob, fix, "/cherry-pick 3.3");
  maintainer.close(get_backport(fix));
  bot.run_until_idle();
  bob.comment(fix, "/cherry-pick retry");
  const auto then = clock.now();
  bot.run_until_idle();

  maintainer.close(get_backport(fix));
  repo.state()->threads.at(get_backport(fix)).closed = then;
  bot.run_until_idle();

  EXPECT_THAT(list_backports(), SizeIs(2));
}

TEST_F(CommandTest, RetriedOrUnrelatedCancelBlocksNothing) {
  send_command(bob, fix, "/cherry-pick 3.3");
  const auto backport = get_backport(fix);
  bob.comment(fix, "/cherry-pick cancel 3.3");
  bob.comment(fix, "/cherry-pick 3.3");
  bob.comment(backport, "/cherry-pick cancel 3.2");

  approve_and_pass_ci(backport);

  EXPECT_EQ(get_check_conclusion(backport), "success");
}

TEST_F(CommandTest, CommandDecidedByOneGateAppliesToOtherBackports) {
  send_command(bob, fix, "/cherry-pick 3.3 3.2");
  approve_and_pass_ci(get_backport(fix, older));
  carol.comment(fix, "/cherry-pick hold");
  github.webhooks.drop_pending();

  approve_and_pass_ci(get_backport(fix));

  EXPECT_EQ(get_check_conclusion(get_backport(fix, older)), "pending");
}

TEST_F(CommandTest, BareCommitCanBeRequestedOnBackport) {
  send_command(bob, fix, "/cherry-pick 3.3");
  const auto sha = bob.push(default_branch, create_file_change("cache"), "Mend the cache");

  send_command(bob, get_backport(fix), "/cherry-pick " + sha + " to 3.2");

  EXPECT_THAT(list_backports(older), SizeIs(1));
}

TEST_F(CommandTest, EditedHoldSurvivesStoreLoss) {
  send_command(bob, fix, "/cherry-pick 3.3");
  const auto hold = carol.comment(get_backport(fix), "/cherry-pick hold");
  approve_and_pass_ci(get_backport(fix));

  carol.edit_comment(hold, "/cherry-pick hold\n\nUntil Monday.");
  bot.restart_with_empty_store();

  EXPECT_EQ(get_check_conclusion(get_backport(fix)), "pending");
}

TEST_F(CommandTest, EditedRequestOfWriterSurvivesStoreLoss) {
  const auto later = alice.open_pull("Fix the cache", create_file_change("cache"));
  const auto ask = bob.comment(later, "/cherry-pick 3.3");
  bot.run_until_idle();

  bob.edit_comment(ask, "/cherry-pick 3.3\n\nPlease.");
  bot.restart_with_empty_store();
  label_and_merge(later, {});

  EXPECT_THAT(list_backports(), SizeIs(1));
}

TEST_F(CommandTest, StoreLossGrantsNoPermissionToEditedCommand) {
  configure("branches: {'release/3.3': {frozen: true}}");
  const auto external_pull =
      alice.open_pull("Bump the version", {{"VERSION", "3.3.1\n"}}, {.base = release, .body = "/cherry-pick status"});
  const auto maintainers = maintainer.comment(external_pull, "/cherry-pick status");
  const auto former_members = carol.comment(fix, "/cherry-pick status");
  approve_and_pass_ci(external_pull);

  alice.edit_body(external_pull, "/release allow");
  alice.edit_comment(maintainers, "/release allow");
  repo.state()->setup.roles.erase("carol");
  carol.edit_comment(former_members, "/cherry-pick 3.2");
  bot.restart_with_empty_store();

  EXPECT_THAT(get_gate_check(external_pull).title, contains_all_ignore_case({"frozen"}));
  EXPECT_THAT(list_backports(older), IsEmpty());
}

TEST_F(CommandTest, ReasonMayFollowCommand) {
  send_command(bob, fix, "/cherry-pick 3.3 3.2");
  for (const auto& target : {release, older}) approve_and_pass_ci(get_backport(fix, target));

  send_command(carol, get_backport(fix), "/cherry-pick hold until 3.2 has shipped");
  EXPECT_EQ(get_check_conclusion(get_backport(fix)), "pending");

  send_command(carol, fix, "/cherry-pick cancel 3.2 - only 3.3 needs it");
  EXPECT_FALSE(get_pull(get_backport(fix, older)).is_open());
  EXPECT_TRUE(get_pull(get_backport(fix)).is_open());

  send_command(carol, get_backport(fix), "/cherry-pick cancel, not needed");
  EXPECT_FALSE(get_pull(get_backport(fix)).is_open());
}

TEST_F(CommandTest, MistypedBranchHoldsAllTargetsAndCancelsNone) {
  send_command(bob, fix, "/cherry-pick 3.3");
  approve_and_pass_ci(get_backport(fix));

  send_command(carol, fix, "/cherry-pick cancel stabel");
  send_command(carol, fix, "/cherry-pick hold relase/3.3");

  EXPECT_THAT(get_service_output(fix),
              contains_all_ignore_case({"`stabel`: There is no such branch", "Did you mean `release/3.3`"}));
  EXPECT_TRUE(get_pull(get_backport(fix)).is_open());
  EXPECT_EQ(get_check_conclusion(get_backport(fix)), "pending");
}

TEST_F(CommandTest, CommandAppliesWhileItsReplyIsRetried) {
  send_command(bob, fix, "/cherry-pick 3.3");
  approve_and_pass_ci(get_backport(fix));
  github.interceptor.inject({.request = "POST .*/reactions", .status = 403, .times = RequestInterceptor::always});

  carol.comment(fix, "/cherry-pick hold");
  bot.advance_time(2min);
  EXPECT_EQ(get_check_conclusion(get_backport(fix)), "pending");
  EXPECT_LT(github.interceptor.calls("POST .*/reactions").size(), 30U);

  github.interceptor.clear_faults();
  bot.advance_time(20min);
}

TEST_F(CommandTest, HoldPreventsMergeOfReadyBackport) {
  configure("merge: {auto: true}");
  send_command(bob, fix, "/cherry-pick 3.3");
  const auto backport = get_backport(fix);
  send_command(carol, backport, "/cherry-pick hold");

  approve_and_pass_ci(backport);
  send_command(external_user, backport, "/cherry-pick unhold");
  EXPECT_EQ(get_check_conclusion(backport), "pending");
  EXPECT_THAT(get_gate_check(backport).summary, contains_all_ignore_case({"hold", "carol"}));

  send_command(carol, backport, "/cherry-pick unhold");
  EXPECT_TRUE(get_pull(backport).is_merged());
}

TEST_F(CommandTest, BareCommitIsPickedFromPullRequestOrIssue) {
  const auto sha = bob.push(default_branch, create_file_change("cache"), "Mend the cache");
  const auto issue = carol.open_issue("Release 3.2.1");

  send_command(carol, fix, "/cherry-pick " + sha + " to 3.3");
  send_command(carol, issue, "/cherry-pick " + sha.substr(0, 9) + " to 3.2");

  for (const auto& [thread, target] : {std::pair{fix, release}, {issue, older}}) {
    ASSERT_THAT(list_backports(target), SizeIs(1));
    const auto backport = get_pull(list_backports(target)[0]);
    EXPECT_THAT(backport.head, StartsWith("cherry-pick/" + sha.substr(0, 7)));
    EXPECT_THAT(backport.title, contains_all_ignore_case({"Mend the cache", sha.substr(0, 7)}));
    EXPECT_THAT(list_changed_paths(backport.number), ElementsAre("src/cache.cc"));
    EXPECT_THAT(get_service_output(thread), HasSubstr(format_source_reference(backport.number)));
  }
}

TEST_F(CommandTest, CommitOutsideSourceBranchesIsRefused) {
  const auto unmerged = get_pull(external_user.open_pull("Trust me", create_file_change("cache"))).head_sha;

  send_command(bob, fix, "/cherry-pick " + unmerged + " to 3.3");

  EXPECT_THAT(list_backports(), IsEmpty());
  EXPECT_THAT(get_service_output(fix), contains_all_ignore_case({"not on a source branch"}));
}

TEST_F(CommandTest, CommandAddedToDescriptionBelongsToEditor) {
  const auto external_pull = external_user.open_pull("Fix the cache", create_file_change("cache"), {.body = "Please."});

  bob.edit_body(external_pull, "Please.\n\n/cherry-pick 3.3");
  label_and_merge(external_pull, {});

  EXPECT_THAT(list_backports(), SizeIs(1));
}

TEST_F(CommandTest, CancelKeepsUserCommitsAndRetryReopensThem) {
  send_command(bob, fix, "/cherry-pick 3.3");
  const auto external_pull = carol.push_to(get_backport(fix), create_file_change("cache"));
  send_command(bob, get_backport(fix), "/cherry-pick cancel");
  ASSERT_FALSE(get_pull(get_backport(fix)).is_open());

  send_command(bob, fix, "/cherry-pick retry");

  EXPECT_TRUE(get_pull(get_backport(fix)).is_open());
  EXPECT_EQ(get_pull(get_backport(fix)).head_sha, external_pull);
}

TEST_F(CommandTest, BareCommitRequestedTwiceIsPickedOnceAfterStoreLoss) {
  const auto command =
      "/cherry-pick " + bob.push(default_branch, create_file_change("cache"), "Mend the cache") + " to 3.3";
  send_command(bob, fix, command);
  clock.advance(days{2});
  bot.restart_with_empty_store();
  const auto issue = carol.open_issue("Release 3.3.1");

  send_command(carol, issue, command);

  ASSERT_THAT(list_backports(), SizeIs(1));
  EXPECT_THAT(get_service_output(issue), HasSubstr(format_source_reference(list_backports()[0])));
}

TEST_F(CommandTest, SecondBareCommitIsRebuiltAfterFirstLands) {
  const auto first = bob.push(default_branch, create_file_change("cache", "reworked();"), "Rework the cache");
  const auto second = bob.push(default_branch, create_file_change("cache"), "Mend the cache");
  send_command(bob, fix, fmt::format("/cherry-pick {} {} to 3.3", first, second));
  auto both = list_backports();
  ASSERT_THAT(both, SizeIs(2));
  std::ranges::partition(both, [&](Number number) { return !get_pull(number).draft; });

  maintainer.merge(both[0]);
  bot.run_until_idle();

  EXPECT_FALSE(get_pull(both[1]).draft);
  EXPECT_EQ(read_pull_file(both[1], "src/cache.cc"), generate_file_content("cache", {{10, "fixed();"}}));
}

}  // namespace
}  // namespace integration
