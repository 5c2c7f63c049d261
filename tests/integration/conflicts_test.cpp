// A conflict is previewed, blocks the merge, and is rebuilt once the pick is clean.
#include "tests/integration/integration_fixture.h"

namespace integration {
namespace {

using ConflictTest = IntegrationTest;

const std::string resolution = generate_file_content("pool", {{10, "only_here(); fixed();"}});
const std::string resolve_in_shell = "printf '%s' '" + resolution + "' > src/pool.cc";

TEST_F(ConflictTest, PreviewFollowsHeadAndTargets) {
  const auto fix = alice.open_pull("Fix the leak", create_file_change("pool"));
  for (const auto& target : {release, older}) alice.add_label(fix, format_request_label(target));
  bot.run_until_idle();
  EXPECT_EQ(get_check_conclusion(fix, preview_check), "success");

  maintainer.push(older, create_file_change("pool", "only_here();"));
  bot.advance_time(1min);
  EXPECT_EQ(get_check_conclusion(fix, preview_check), "neutral");
  EXPECT_THAT(get_service_output(fix), contains_all_ignore_case({release, older, "src/pool.cc"}));

  alice.push_to(fix, {{"src/pool.cc", generate_file_content("pool", {{20, "fixed();"}})}});
  bot.run_until_idle();
  EXPECT_EQ(get_check_conclusion(fix, preview_check), "success");
  EXPECT_THAT(github.interceptor.calls("git-receive-pack"), IsEmpty());
}

TEST_F(ConflictTest, ConflictCreatesDraftWithMarkersAnnotationsAndNoCi) {
  const auto backport = open_conflict();

  EXPECT_TRUE(get_pull(backport).draft);
  EXPECT_THAT(read_pull_file(backport), contains_all_ignore_case({"<<<<<<<", "only_here();", "fixed();"}));
  EXPECT_EQ(get_check_conclusion(backport), "failure");
  ASSERT_THAT(get_gate_check(backport).annotations, SizeIs(1));
  EXPECT_EQ(get_gate_check(backport).annotations[0].path, "src/pool.cc");
  EXPECT_EQ(get_gate_check(backport).annotations[0].start_line, 10);
  EXPECT_EQ(get_last_run(backport).conclusion, "cancelled");
  EXPECT_EQ(get_backport_state(1), "conflict");
}

TEST_F(ConflictTest, PrintedCommandsResolveDraftInFreshClone) {
  const auto backport = open_conflict();

  run_in_fresh_clone(alice, "set -e\n" + get_printed_commands(backport, resolve_in_shell));
  bot.run_until_idle();

  EXPECT_EQ(read_pull_file(backport), resolution);
  EXPECT_FALSE(get_pull(backport).draft);
  approve_and_pass_ci(backport);
  EXPECT_EQ(get_check_conclusion(backport), "success");
}

TEST_F(ConflictTest, MarkersInEarlierCommitBlockUntilSquashWhichKeepsApprovals) {
  configure("merge: {auto: true, method: rebase}");
  const auto backport = open_conflict();
  const auto previous_tip = repo.tip(release);
  carol.push_to(backport, {{"src/pool.cc", resolution}});
  bot.run_until_idle();
  approve_and_pass_ci(backport);
  ASSERT_THAT(get_gate_check(backport).title, HasSubstr("/cherry-pick squash"));

  bob.press(get_gate_check(backport), "squash");
  bot.run_until_idle();
  finish_ci(backport);

  const auto commits = git.log({previous_tip + ".." + release});
  ASSERT_THAT(commits, SizeIs(1));
  EXPECT_THAT(commits[0].message,
              AllOf(HasSubstr("cherry picked from commit"), HasSubstr("Co-authored-by: " + get_identity("carol"))));
  EXPECT_EQ(git.read(release, "src/pool.cc"), resolution);
  EXPECT_EQ(get_backport_state(1), "merged");
}

TEST_F(ConflictTest, ResolutionThatOmitsPathIsPartialAlsoAfterStoreLoss) {
  maintainer.push(release, create_file_change("pool", "only_here();"));
  const auto backport = open_backport({*create_file_change("pool").begin(), *create_file_change("cache").begin()});
  alice.push_to(backport, create_file_change("pool", "only_here();"));
  bot.run_until_idle();
  const auto is_partial = contains_all_ignore_case({"partial", "src/pool.cc"});
  EXPECT_THAT(get_gate_check(backport).summary, AllOf(is_partial, HasSubstr("-fixed();")));

  maintainer.merge(backport);
  bot.restart_with_empty_store();

  EXPECT_THAT(list_service_comments(1), ElementsAre(is_partial));
  EXPECT_THAT(bot.get_admin_page("/api/backports?repo=acme/engine"), testing::ContainsRegex(R"("partial": ?true)"));
}

struct NoDraftRow {
  const char* name;
  const char* settings;
  bool allows_drafts;
  Method method;
};
class NoDraftTest : public IntegrationTest, public testing::WithParamInterface<NoDraftRow> {};
INSTANTIATE_TEST_SUITE_P(
    Reasons, NoDraftTest,
    testing::Values(NoDraftRow{"NoneAllowed", "{}", false, Method::squash},
                    NoDraftRow{"AfterARebase", "conflicts: {action: comment}", true, Method::rebase},
                    NoDraftRow{"AfterAMerge", "conflicts: {action: comment}", true, Method::merge}),
    get_case_name);

TEST_P(NoDraftTest, PrintedCommandsCreateTrackedBackport) {
  configure(GetParam().settings);
  repo.state()->setup.allows_drafts = GetParam().allows_drafts;
  maintainer.push(release, create_file_change("pool", "only_here();"));
  const auto fix = alice.open_pull("Fix the leak", create_file_change("pool"));
  alice.push_to(fix, create_file_change("cache"));
  label_and_merge(fix, {release}, GetParam().method);
  EXPECT_THAT(list_backports(), IsEmpty());
  EXPECT_EQ(repo.tip("cherry-pick/1/release/3.3"), "");
  EXPECT_THAT(get_service_output(fix), HasSubstr("src/pool.cc"));

  run_in_fresh_clone(alice, get_printed_commands(fix, resolve_in_shell) + "git push upstream HEAD:refs/heads/by-hand");
  const auto by_hand = repo.open_pull({.title = "Fix it here too", .base = release, .head = "by-hand"}, "alice");
  bot.run_until_idle();

  EXPECT_THAT(list_changed_paths(by_hand), ElementsAre("src/cache.cc", "src/pool.cc"));
  EXPECT_EQ(read_pull_file(by_hand), resolution);
  EXPECT_THAT(get_service_output(fix), HasSubstr(format_source_reference(by_hand)));
}

TEST_F(ConflictTest, ConflictingSeriesIsSquashedToOneCommit) {
  maintainer.push(release, create_file_change("pool", "only_here();"));
  const auto fix = alice.open_pull("Fix the cache", create_file_change("cache"));
  alice.push_to(fix, create_file_change("pool"), "Fix the pool");
  alice.push_to(fix, create_file_change("queue"), "Fix the queue");

  label_and_merge(fix, {release}, Method::rebase);

  EXPECT_THAT(list_pull_commits(get_backport(fix)), SizeIs(1));
  EXPECT_THAT(list_changed_paths(get_backport(fix)), ElementsAre("src/cache.cc", "src/pool.cc", "src/queue.cc"));
}

TEST_F(ConflictTest, ReadyPullWithMarkerReturnsToDraft) {
  const auto backport = open_conflict();

  alice.push_to(backport, create_file_change("pool", "fixed();\n======="));
  alice.set_draft(backport, false);
  bot.run_until_idle();

  EXPECT_TRUE(get_pull(backport).draft);
  EXPECT_EQ(get_check_conclusion(backport), "failure");
}

TEST_F(ConflictTest, UserDraftStaysDraft) {
  const auto backport = open_backport();

  alice.set_draft(backport, true);
  alice.push_to(backport, create_file_change("cache"));
  approve_and_pass_ci(backport);

  EXPECT_TRUE(get_pull(backport).draft);
  EXPECT_EQ(get_check_conclusion(backport), "pending");
}

TEST_F(ConflictTest, PreexistingMarkerLikeLineIsNoConflict) {
  const auto guide = [](const std::string& line) { return Files{{"guide.rst", "Options\n=======\n\n" + line + '\n'}}; };
  push_to_all_branches(guide("None."));
  maintainer.push(release, guide("One."));
  const auto backport = open_backport(guide("Two."));
  ASSERT_TRUE(get_pull(backport).draft);

  alice.push_to(backport, guide("Three."));
  bot.run_until_idle();

  EXPECT_FALSE(get_pull(backport).draft);
}

TEST_F(ConflictTest, ConflictWithoutMarkersSurvivesPushToOtherPath) {
  const auto backport = open_backport(create_file_change("novelty"));

  alice.push_to(backport, create_file_change("cache"));
  bot.run_until_idle();

  EXPECT_TRUE(get_pull(backport).draft);
  EXPECT_THAT(get_gate_check(backport).summary, HasSubstr("src/novelty.cc"));
}

TEST_F(ConflictTest, PrerequisiteIsReportedAndItsMergeRebuildsDraft) {
  const auto needed = bob.merge_pull("Rework the pool", create_file_change("pool", "reworked();"));
  const auto unrelated = bob.merge_pull(
      "Tidy the pool", {{"src/pool.cc", generate_file_content("pool", {{10, "reworked();"}, {25, "tidy();"}})}});
  const auto backport =
      open_backport({{"src/pool.cc", generate_file_content("pool", {{10, "fixed();"}, {25, "tidy();"}})}});
  EXPECT_THAT(get_gate_check(backport).summary,
              AllOf(HasSubstr(format_source_reference(needed)), Not(HasSubstr(format_source_reference(unrelated)))));

  bob.add_label(needed, format_request_label(release));
  bot.run_until_idle();
  maintainer.merge(get_backport(needed));
  bot.run_until_idle();

  EXPECT_FALSE(get_pull(backport).draft);
  EXPECT_EQ(read_pull_file(backport), generate_file_content("pool", {{10, "fixed();"}}));
  EXPECT_EQ(get_last_run(backport).conclusion, "");
}

TEST_F(ConflictTest, DraftReportsPrerequisiteState) {
  const auto needed = bob.merge_pull("Rework the pool", create_file_change("pool", "reworked();"));
  const auto draft = open_backport();
  github.interceptor.inject({.request = "git-receive-pack", .status = 403, .times = RequestInterceptor::always});

  bob.add_label(needed, format_request_label(release));
  bot.advance_time(1min);
  EXPECT_THAT(get_gate_check(draft).summary, HasSubstr("#1: failed"));

  github.interceptor.clear_faults();
  bot.advance_time(5min);
  EXPECT_THAT(get_gate_check(draft).summary, HasSubstr("#1: open"));
}

TEST_F(ConflictTest, RebuildNeverDropsUserCommit) {
  const auto backport = open_conflict();
  const auto external_pull = alice.push_to(backport, {{"TODO", "Half done.\n"}});
  github.webhooks.drop_pending();

  maintainer.push(release, {{"src/pool.cc", generate_file_content("pool")}});
  bot.run_until_idle();

  EXPECT_TRUE(git.is_ancestor(external_pull, get_pull(backport).head_sha));
}

TEST_F(ConflictTest, ResolutionPushedDuringStoreLossMarksPullReady) {
  const auto backport = open_conflict();
  bot.stop();
  alice.push_to(backport, create_file_change("pool"));

  bot.restart_with_empty_store();

  EXPECT_FALSE(get_pull(backport).draft);
}

TEST_F(ConflictTest, ResolvedCommandDoesNotAcceptMarkers) {
  const auto backport = open_conflict();

  alice.comment(backport, "/cherry-pick resolved");
  bot.run_until_idle();

  EXPECT_TRUE(get_pull(backport).draft);
  EXPECT_EQ(get_check_conclusion(backport), "failure");
}

TEST_F(ConflictTest, PrintedCommandsResolveUserBranchAfterTargetMove) {
  const auto backport = open_backport();
  const auto external_pull = alice.push_to(backport, create_file_change("cache"));
  maintainer.push(release, create_file_change("pool", "only_here();"));
  bot.run_until_idle();
  ASSERT_EQ(get_check_conclusion(backport), "failure");

  run_in_fresh_clone(alice, get_printed_commands(backport, resolve_in_shell));
  approve_and_pass_ci(backport);

  EXPECT_TRUE(git.is_ancestor(external_pull, get_pull(backport).head_sha));
  EXPECT_EQ(get_check_conclusion(backport), "success");
}

TEST_F(ConflictTest, ClosedResolvedDraftReopensAsReady) {
  const auto draft = open_conflict();
  alice.push_to(draft, create_file_change("pool"));
  bot.run_until_idle();
  alice.close(draft);

  alice.comment(1, "/cherry-pick retry");
  bot.run_until_idle();

  EXPECT_NE(get_backport(1), draft);
  EXPECT_FALSE(get_pull(get_backport(1)).draft);
}

}  // namespace
}  // namespace integration
