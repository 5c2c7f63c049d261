// Reverts, freezes and the cutting of branches.
#include "tests/integration/integration_fixture.h"

namespace integration {
namespace {

using RevertTest = IntegrationTest;

TEST_F(RevertTest, RevertedSourceIsNotPicked) {
  const auto fix = alice.merge_pull("Fix the leak", create_file_change("pool"));
  bob.revert(fix);

  alice.add_label(fix, format_request_label(release));
  bot.run_until_idle();

  EXPECT_THAT(list_backports(), IsEmpty());
  EXPECT_THAT(get_service_output(fix), contains_all_ignore_case({"reverted"}));
  EXPECT_EQ(get_backport_state(fix), "reverted");
}

TEST_F(RevertTest, LaterRevertFailsOpenBackportUntilReapplied) {
  const auto backport = open_backport();
  approve_and_pass_ci(backport);

  const auto revert = bob.revert(1);
  bot.run_until_idle();
  EXPECT_EQ(get_check_conclusion(backport), "failure");
  EXPECT_THAT(get_service_output(backport), contains_all_ignore_case({"reverted"}));

  bob.revert(revert);
  bot.run_until_idle();
  EXPECT_EQ(get_check_conclusion(backport), "success");
}

TEST_F(RevertTest, TitleOnlySquashedRevertIsDetected) {
  const auto backport = open_backport();
  const auto title = fmt::format("Revert \"{}\"", get_pull(1).title);
  const auto revert =
      bob.open_pull(title, {{"src/pool.cc", generate_file_content("pool")}}, {.body = "Reverts acme/engine#1"});

  repo.merge({revert}, Method::squash, "bob", fmt::format("{} (#{})", title, revert));
  bot.run_until_idle();

  EXPECT_EQ(get_check_conclusion(backport), "failure");
}

TEST_F(RevertTest, PendingRequestContinuesAfterReapply) {
  const auto fix = alice.merge_pull("Fix the leak", create_file_change("pool"));
  const auto revert = bob.revert(fix);
  alice.add_label(fix, format_request_label(release));
  bot.run_until_idle();

  bob.revert(revert);
  bot.run_until_idle();

  EXPECT_EQ(get_backport_state(fix), "open");
}

TEST_F(RevertTest, BackportRevertedOnTargetIsClosedUntilRetry) {
  const auto backport = open_backport();
  const auto landed = maintainer.merge(backport);
  bot.run_until_idle();

  maintainer.push(release, {{"src/pool.cc", generate_file_content("pool")}},
                  fmt::format("Undo\n\nThis reverts commit {}.", landed));
  bot.run_until_idle();
  EXPECT_EQ(get_backport_state(1), "closed");
  EXPECT_THAT(get_service_output(1), contains_all_ignore_case({"reverted on the branch"}));

  alice.comment(1, "/cherry-pick retry");
  bot.run_until_idle();
  EXPECT_THAT(list_backports(), SizeIs(2));
}

TEST_F(RevertTest, LandedBackportOfRevertedSourceIsFlaggedInReport) {
  maintainer.merge(open_backport());
  bot.run_until_idle();

  bob.revert(1);
  bot.run_until_idle();

  EXPECT_THAT(bot.get_admin_page("/api/backports?repo=acme/engine&target=release/3.3"),
              HasSubstr(R"("reverted_since":true)"));
}

using ReleaseTest = IntegrationTest;

TEST_F(ReleaseTest, FreezeBlocksUntilAllowedOrLifted) {
  configure("merge: {auto: true}\nbranches: {'release/*': {frozen: true}}");
  const auto urgent = open_backport();
  const auto other = open_backport(create_file_change("cache"));
  for (const auto backport : {urgent, other}) approve_and_pass_ci(backport);

  bob.comment(other, "/release allow");
  maintainer.comment(urgent, "/release allow");
  bot.run_until_idle();
  EXPECT_TRUE(get_pull(urgent).is_merged());
  EXPECT_EQ(get_check_conclusion(other), "pending");
  EXPECT_THAT(get_service_output(other), contains_all_ignore_case({"frozen", "maintain role"}));

  configure("merge: {auto: true}");
  EXPECT_TRUE(get_pull(other).is_merged());
}

TEST_F(ReleaseTest, AllowCoversNeitherLaterPushNorLaterFreeze) {
  const std::string frozen = "branches: {'release/*': {frozen: true}}";
  configure(frozen);
  const auto from_fork = alice.open_pull("Fix a typo", {{"README", "Typo\n"}}, {.base = release});
  for (const auto number : {open_backport(), from_fork}) {
    const auto allow = [&] {
      maintainer.comment(number, "/release allow");
      bot.run_until_idle();
      return get_check_conclusion(number);
    };
    approve_and_pass_ci(number);
    EXPECT_EQ(allow(), "success");

    alice.push_to(number, {{"feature.cc", "feature();\n"}});
    bot.run_until_idle();
    approve_and_pass_ci(number);
    EXPECT_EQ(get_check_conclusion(number), "pending");
    EXPECT_EQ(allow(), "success");

    configure("{}");
    configure(frozen);
    EXPECT_EQ(get_check_conclusion(number), "pending");
  }
}

TEST_F(ReleaseTest, EndedBranchBlocksOnlyNewPullRequestsUntilAllowed) {
  const auto earlier = alice.open_pull("Fix a typo", {{"README", "Typo\n"}}, {.base = older});
  bot.run_until_idle();
  configure("branches: {'release/3.2': {ended: true}}");
  const auto later = alice.open_pull("Add a file", {{"new.cc", "feature();\n"}}, {.base = older});
  for (const auto number : {earlier, later}) approve_and_pass_ci(number);
  EXPECT_EQ(get_check_conclusion(earlier), "success");
  EXPECT_THAT(get_gate_check(later).title, HasSubstr("has ended"));

  maintainer.comment(later, "/release allow");
  bot.run_until_idle();

  EXPECT_EQ(get_check_conclusion(later), "success");
}

TEST_F(ReleaseTest, EndedBranchRefusesRequests) {
  configure("branches: {'release/3.2': {ended: true}}");

  const auto fix = label_and_merge(create_file_change("pool"), {release, older});

  EXPECT_THAT(list_backports(older), IsEmpty());
  EXPECT_THAT(get_service_output(fix), contains_all_ignore_case({"ended", format_source_reference(get_backport(fix))}));
  EXPECT_EQ(get_backport_state(fix, older), "refused");
}

TEST_F(ReleaseTest, CutCreatesBranchAndUsableLabel) {
  const auto issue = maintainer.open_issue("Release 3.4");

  bob.comment(issue, "/release cut 3.5");
  maintainer.comment(issue, "/release cut 3.4");
  maintainer.comment(issue, "/release cut 3.3.1 from release/3.3");
  bot.run_until_idle();

  EXPECT_EQ(repo.tip("release/3.5"), "");
  EXPECT_EQ(repo.tip("release/3.4"), repo.tip(default_branch));
  EXPECT_EQ(repo.tip("release/3.3.1"), repo.tip(release));
  EXPECT_THAT(repo.state()->labels, Contains(format_request_label("release/3.4")));
  label_and_merge(create_file_change("pool"), {"release/3.4"});
  EXPECT_THAT(list_backports("release/3.4"), SizeIs(1));
}

TEST_F(ReleaseTest, RejectedCutIsReportedOnceAndBlocksNoLaterCommand) {
  github.interceptor.inject({.request = "POST .*/git/refs$",
                             .status = 422,
                             .message = "Rules forbid it",
                             .times = RequestInterceptor::always});
  const auto issue = alice.open_issue("Release 3.4");

  maintainer.comment(issue, "/release cut 3.4");
  alice.comment(issue, fmt::format("/cherry-pick {} to 3.3", alice.push(default_branch, create_file_change("pool"))));
  bot.advance_time(1min);

  EXPECT_EQ(count_occurrences(get_service_output(issue), "Rules forbid it"), 1);
  EXPECT_THAT(list_backports(), SizeIs(1));
}

TEST_F(ReleaseTest, RequestIsPickedWhenBranchIsCutDaysLater) {
  const auto fix = label_and_merge(create_file_change("pool"), {"3.4"});
  clock.advance(days{3});

  maintainer.set_branch("release/3.4", repo.tip(release));
  bot.run_until_idle();

  EXPECT_EQ(get_backport_state(fix, "release/3.4"), "open");
}

TEST_F(ReleaseTest, CutOfExistingBranchMovesNothing) {
  const auto tip = repo.tip(release);
  const auto issue = maintainer.open_issue("Release 3.3");

  maintainer.comment(issue, "/release cut 3.3");
  bot.run_until_idle();

  EXPECT_EQ(repo.tip(release), tip);
  EXPECT_THAT(get_service_output(issue), contains_all_ignore_case({"exists"}));
}

}  // namespace
}  // namespace integration
