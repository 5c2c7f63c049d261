// Backports that users make themselves.
#include <latch>

#include "tests/integration/integration_fixture.h"

namespace integration {
namespace {

class ManualBackportTest : public IntegrationTest {
 protected:
  Number by_hand(const TestUser& user, const Files& files, PullOptions proposal = {}) {
    if (proposal.base.empty()) proposal.base = release;
    if (!proposal.body) proposal.body = "cherry pick #1 to release/3.3";
    const auto number = user.open_pull("Bring the fix over", files, proposal);
    bot.run_until_idle();
    return number;
  }

  void request_backport() {
    alice.add_label(fix, format_request_label(release));
    bot.run_until_idle();
  }

  const Number fix = alice.open_pull("Fix the leak", create_file_change("pool"));
};

TEST_F(ManualBackportTest, IsTrackedInsteadOfNewBackportAndShowsDifference) {
  alice.merge(fix);
  const auto external_pull = by_hand(bob, create_file_change("pool", "fixed_differently();"));

  request_backport();
  EXPECT_THAT(list_backports(), IsEmpty());
  EXPECT_THAT(get_service_output(fix), HasSubstr(format_source_reference(external_pull)));
  EXPECT_THAT(get_service_output(external_pull), contains_all_ignore_case({"differs", "+fixed_differently();"}));

  maintainer.merge(external_pull);
  bot.run_until_idle();
  EXPECT_EQ(get_backport_state(fix), "merged");
}

TEST_F(ManualBackportTest, TrailerIdentifiesSourceAndExternalExactPatchIsTracked) {
  const auto trailer = fmt::format("Fix it\n\n(cherry picked from commit {})", alice.merge(fix));
  const auto external_pull = by_hand(external_user, create_file_change("pool"), {.body = "", .message = trailer});

  request_backport();

  EXPECT_THAT(list_backports(), IsEmpty());
  EXPECT_THAT(get_service_output(fix), HasSubstr(format_source_reference(external_pull)));
}

TEST_F(ManualBackportTest, CommitPushedAndRequestedBetweenReadsIsPicked) {
  bot.run_until_idle();
  const auto pushed = std::make_shared<std::latch>(2);
  // The branches are listed, then the commit and its command arrive, and only then are the comments read.
  github.interceptor.inject(
      {.request = "git-upload-pack", .status = 0, .after_effect = true, .on_request = [=, this] {
         bob.comment(fix,
                     fmt::format("/cherry-pick {} to {}", bob.push(default_branch, {{"NOTES", "Direct\n"}}), release));
         pushed->count_down();
       }});
  github.interceptor.inject(
      {.request = "GET .*/comments", .status = 0, .on_request = [=] { pushed->arrive_and_wait(); }});

  bob.comment(fix, "/cherry-pick help");
  bot.run_until_idle();

  EXPECT_THAT(list_backports(), SizeIs(1));
}

TEST_F(ManualBackportTest, RequestByCommitSharesExistingBackport) {
  const auto commit = alice.merge(fix);
  request_backport();
  const auto tracker = bob.open_issue("Still to backport");

  bob.comment(tracker, fmt::format("/cherry-pick {} to {}", commit, release));
  bot.run_until_idle();
  ASSERT_THAT(list_backports(), SizeIs(1));
  maintainer.merge(get_backport(fix));
  bot.run_until_idle();

  EXPECT_THAT(get_service_output(tracker),
              contains_all_ignore_case({format_source_reference(get_backport(fix)), "merged"}));
}

TEST_F(ManualBackportTest, TrailerMayNameCommitOfUnmergedSource) {
  const auto trailer = fmt::format("Fix it\n\n(cherry picked from commit {})", get_pull(fix).head_sha);
  const auto external_pull = by_hand(alice, create_file_change("pool"), {.body = "", .message = trailer});
  approve_and_pass_ci(external_pull);
  EXPECT_EQ(get_check_conclusion(external_pull), "pending");

  label_and_merge(fix);

  EXPECT_THAT(list_backports(), IsEmpty());
}

TEST_F(ManualBackportTest, UnobservedMergeWithOnlyTrailerIsNotDuplicated) {
  const auto trailer = fmt::format("Fix it\n\n(cherry picked from commit {})", alice.merge(fix));
  bot.stop();
  const auto external_pull =
      bob.open_pull("Bring it over", create_file_change("pool", "adapted();"), {.base = release, .message = trailer});
  repo.merge({external_pull}, Method::squash, "mia", "Bring it over");
  bot.start();

  request_backport();

  EXPECT_THAT(list_backports(), IsEmpty());
}

TEST_F(ManualBackportTest, ExternalUsersDifferentPatchIsNotTracked) {
  alice.merge(fix);
  by_hand(external_user, create_file_change("pool", "something_else();"));

  request_backport();

  EXPECT_THAT(list_backports(), SizeIs(1));
}

TEST_F(ManualBackportTest, CheckWaitsForSourceMerge) {
  const auto external_pull = by_hand(alice, create_file_change("pool"));
  approve_and_pass_ci(external_pull);
  EXPECT_EQ(get_check_conclusion(external_pull), "pending");

  label_and_merge(fix, {});

  EXPECT_EQ(get_check_conclusion(external_pull), "success");
}

TEST_F(ManualBackportTest, RetestWorksWhileSourceIsUnmerged) {
  const auto external_pull = by_hand(alice, create_file_change("pool"));
  finish_ci(external_pull, {"Test"});

  alice.comment(external_pull, "/retest");
  bot.run_until_idle();

  EXPECT_EQ(get_last_run(external_pull).attempt, 2);
}

TEST_F(ManualBackportTest, ReleaseCommitsIntoDefaultBranchFailWithCountAndRemedy) {
  alice.merge(fix);
  for (int index = 0; index < 11; ++index)
    maintainer.push(release, create_file_change(std::to_string(index)), "An earlier backport");

  const auto external_pull =
      by_hand(bob, create_file_change("pool"),
              {.base = default_branch,
               .body = fmt::format("cherry pick {}/acme/engine/pull/1 to {}", github.url(), release),
               .start = repo.tip(release)});

  EXPECT_EQ(get_check_conclusion(external_pull), "failure");
  EXPECT_THAT(get_service_output(external_pull),
              contains_all_ignore_case({"12 other commits", "base", release, "git rebase"}));
}

TEST_F(ManualBackportTest, DefaultBranchCommitsIntoReleaseBranchFail) {
  const auto start = repo.tip(default_branch);
  alice.merge(fix);

  const auto external_pull = by_hand(bob, create_file_change("pool"), {.start = start});

  EXPECT_EQ(get_check_conclusion(external_pull), "failure");
  EXPECT_THAT(get_service_output(external_pull), contains_all_ignore_case({"1 other commit"}));
}

TEST_F(ManualBackportTest, OldMergedBackportIsNotDuplicatedAfterStoreLoss) {
  alice.merge(fix);
  maintainer.merge(by_hand(bob, create_file_change("pool", "fixed_differently();")));
  clock.advance(days{3});
  bot.restart_with_empty_store();

  request_backport();

  EXPECT_THAT(list_backports(), IsEmpty());
}

TEST_F(ManualBackportTest, TrailerOnlyBackportIsNotDuplicatedDuringItsReconcile) {
  const auto landed = alice.merge(fix);
  github.interceptor.inject({.request = "GET .*/pulls/2/reviews", .times = 3});
  github.interceptor.inject({.request = "GET .*/commits/.*/pulls", .status = 422});
  by_hand(alice, create_file_change("pool"),
          {.body = "", .message = fmt::format("Fix\n\n(cherry picked from commit {})", landed)});

  request_backport();
  bot.advance_time(1min);

  EXPECT_THAT(list_backports(), IsEmpty());
}

TEST_F(ManualBackportTest, BackportOfSeveralSourcesCountsForEach) {
  const auto picked = [](const Sha& sha) { return fmt::format("Fix\n\n(cherry picked from commit {})", sha); };
  const auto external_pull =
      by_hand(alice, create_file_change("pool"), {.body = "", .message = picked(alice.merge(fix))});
  alice.push_to(external_pull, create_file_change("cache"),
                picked(alice.push(default_branch, create_file_change("cache"))));
  request_backport();
  EXPECT_THAT(list_backports(), IsEmpty());

  maintainer.merge(external_pull);
  bot.run_until_idle();
  EXPECT_EQ(get_backport_state(fix), "merged");
}

TEST_F(ManualBackportTest, AdaptedBackportMergedDuringOutageGetsNoDraft) {
  bot.stop();
  alice.merge(fix);
  maintainer.merge(
      alice.open_pull("Cherry pick #1 to 3.3", create_file_change("pool", "adapted();"), {.base = release}));
  alice.add_label(fix, format_request_label(release));

  bot.start();

  EXPECT_THAT(list_backports(), IsEmpty());
  EXPECT_EQ(get_backport_state(fix), "merged");
}

TEST_F(ManualBackportTest, ExternalBackportCountsFromSourceMergeUntilPatchChanges) {
  const auto external_pull = by_hand(external_user, create_file_change("pool"));
  approve_and_pass_ci(external_pull);

  label_and_merge(fix);
  EXPECT_EQ(get_check_conclusion(external_pull), "success");
  EXPECT_THAT(list_backports(), IsEmpty());

  external_user.push_to(external_pull, create_file_change("cache"));
  bot.run_until_idle();
  EXPECT_THAT(list_backports(), SizeIs(1));
}

TEST_F(ManualBackportTest, RetargetedBackportNoLongerCountsForOriginalTarget) {
  maintainer.set_branch("release/3.4", repo.tip(release));
  const auto message = fmt::format("Fix\n\n(cherry picked from commit {})", alice.merge(fix));
  const auto external_pull = by_hand(alice, create_file_change("pool"), {.body = "", .message = message});
  request_backport();

  repo.set_base(external_pull, "release/3.4", "alice");
  bot.run_until_idle();

  EXPECT_THAT(list_backports(), SizeIs(1));
}

TEST_F(ManualBackportTest, RemainingConflictMarkerFailsCheck) {
  alice.merge(fix);

  const auto external_pull =
      by_hand(alice, create_file_change("pool", "<<<<<<< HEAD\nold();\n=======\nfixed();\n>>>>>>> abc"));

  EXPECT_THAT(get_gate_check(external_pull).title, contains_all_ignore_case({"markers", "src/pool.cc"}));
}

TEST_F(ManualBackportTest, UnknownTargetReferenceFailsCheck) {
  alice.merge(fix);

  EXPECT_EQ(
      get_check_conclusion(by_hand(alice, create_file_change("pool"), {.body = "- cherry pick #1 to release/2.1"})),
      "failure");
}

TEST_F(ManualBackportTest, SourceCommitIsNotCountedAsUnrelated) {
  const auto early =
      alice.open_pull("Fix the cache", create_file_change("cache"), {.start = git.show(release).parents.at(0)});
  alice.merge(early, Method::merge);

  const auto external_pull = repo.open_pull(
      {.title = "Cherry pick #2 to 3.3", .base = release, .head = "same", .fork_sha = get_pull(early).head_sha},
      "alice");
  approve_and_pass_ci(external_pull);

  EXPECT_EQ(get_check_conclusion(external_pull), "success");
}

TEST_F(ManualBackportTest, ClosedManualBackportIsReplacedByOwn) {
  alice.merge(fix);
  const auto external_pull = by_hand(bob, create_file_change("pool"));
  request_backport();

  bob.close(external_pull);
  bot.run_until_idle();

  EXPECT_THAT(list_backports(), SizeIs(1));
}

}  // namespace
TEST_F(ManualBackportTest, EmptyBackportFailsCheck) {
  alice.merge(fix);

  EXPECT_EQ(get_check_conclusion(by_hand(alice, {})), "failure");
}

}  // namespace integration
