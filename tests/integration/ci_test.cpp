// The evaluation of CI, and each method of restarting it.
#include "tests/integration/integration_fixture.h"

namespace integration {
namespace {

class CiTest : public IntegrationTest {
 protected:
  /// Approved, with a first failure of CI and no retries to spend.
  Number open_failing_backport(const std::string& more_ci_settings = "") {
    configure("ci: {retries: 0, " + more_ci_settings + "}");
    const auto backport = open_backport();
    bob.approve(backport);
    finish_ci(backport, {"Test"});
    return backport;
  }

  void move_target() {
    maintainer.push(release, {{"build.sh", fmt::format("make {}\n", next_id())}});
    bot.run_until_idle();
  }

  void retest(Number number, const std::string& command = "/retest") {
    carol.comment(number, command);
    bot.run_until_idle();
  }

  void report(Number number, const std::string& context, const std::string& state) {
    repo.set_status({.sha = get_pull(number).head_sha, .context = context, .state = state, .creator = "jenkins"});
    bot.run_until_idle();
  }
};

TEST_F(CiTest, FailedJobIsRerunOnceAndThenReportedWithLog) {
  const auto backport = open_backport();
  finish_ci(backport, {"Test"});
  EXPECT_EQ(get_last_run(backport).attempt, 2);
  EXPECT_EQ(get_check_conclusion(backport, "Build"), "success");
  EXPECT_EQ(get_check_conclusion(backport), "pending");

  finish_ci(backport, {"Test"});
  bot.restart_with_empty_store();

  EXPECT_EQ(get_last_run(backport).attempt, 2);
  EXPECT_EQ(get_check_conclusion(backport), "failure");
  EXPECT_THAT(get_service_output(backport),
              contains_all_ignore_case({"Test", fmt::format("/job/{}", get_last_run(backport).jobs.at("Test"))}));
}

TEST_F(CiTest, FailureReportsSameFailureOnTarget) {
  repo.put_check({.name = "Test", .sha = repo.tip(release), .app = actions_slug, .conclusion = "failure"});

  EXPECT_THAT(get_service_output(open_failing_backport()), contains_all_ignore_case({"red on `release/3.3` too"}));
}

TEST_F(CiTest, RetestRequiresWriterAndRunsOnce) {
  const auto backport = open_failing_backport();
  external_user.comment(backport, "/retest");
  bot.run_until_idle();
  EXPECT_EQ(get_last_run(backport).attempt, 1);

  retest(backport, "/re-run all-failed");
  finish_ci(backport, {"Test"});
  bot.restart_with_empty_store();

  EXPECT_EQ(get_last_run(backport).attempt, 2);
}

TEST_F(CiTest, ExecutedButUnrecordedRetestIsNotRepeated) {
  const auto backport = open_failing_backport();
  github.interceptor.inject({.request = "POST .*/rerun", .after_effect = true, .on_request = [&] {
                               repo.finish_runs(get_pull(backport).head_sha, {"Test"});
                             }});

  retest(backport);
  bot.advance_time(10s);

  EXPECT_EQ(get_last_run(backport).attempt, 2);
}

TEST_F(CiTest, FailedPushDoesNotCountAsRestart) {
  const auto backport = open_failing_backport();
  github.interceptor.inject({.request = "git-receive-pack", .times = 3});

  move_target();
  bot.advance_time(1min);

  EXPECT_EQ(get_last_run(backport).base_sha, repo.tip(release));
}

TEST_F(CiTest, TargetMoveRebuildsFailedHeadAtMostThreeTimesUntilRetest) {
  const auto backport = open_failing_backport();
  for (int move = 0; move < 3; ++move) {
    move_target();
    ASSERT_EQ(get_last_run(backport).base_sha, repo.tip(release));
    finish_ci(backport, {"Test"});
  }

  move_target();
  EXPECT_THAT(repo.list_runs_for_pull(backport), SizeIs(4));
  EXPECT_EQ(get_check_conclusion(backport), "failure");

  retest(backport);
  EXPECT_EQ(get_last_run(backport).base_sha, repo.tip(release));
  EXPECT_THAT(list_pull_commits(backport), SizeIs(1));
}

TEST_F(CiTest, TargetMoveRerunsJobsThatMergeTheTip) {
  const auto backport = open_failing_backport("on_branch_move: rerun");

  move_target();
  finish_ci(backport, {"Test"});

  EXPECT_THAT(repo.list_runs_for_pull(backport), SizeIs(1));
  EXPECT_EQ(get_last_run(backport).attempt, 2);
}

TEST_F(CiTest, BranchWithUserCommitsIsOnlyAppendedTo) {
  const auto backport = open_failing_backport();
  const auto external_pull = carol.push_to(backport, create_file_change("cache"));
  finish_ci(backport, {"Test"});

  move_target();

  EXPECT_EQ(get_last_run(backport).base_sha, repo.tip(release));
  EXPECT_TRUE(git.is_ancestor(external_pull, get_pull(backport).head_sha));
}

TEST_F(CiTest, PassedHeadIsKeptUntilTargetConflicts) {
  const auto backport = open_backport();
  approve_and_pass_ci(backport);
  move_target();
  EXPECT_THAT(repo.list_runs_for_pull(backport), SizeIs(1));
  EXPECT_EQ(get_check_conclusion(backport), "success");

  maintainer.push(release, create_file_change("pool", "only_here();"));
  bot.run_until_idle();

  EXPECT_TRUE(get_pull(backport).draft);
  EXPECT_THAT(read_pull_file(backport), contains_all_ignore_case({"<<<<<<<", "only_here();", "fixed();"}));
  EXPECT_EQ(get_check_conclusion(backport), "failure");
}

TEST_F(CiTest, RunTooOldToRerunGetsNewHeadWithSameTree) {
  const auto backport = open_failing_backport();
  const auto tree = git.show(get_pull(backport).head_sha).tree;
  clock.advance(days{31});

  retest(backport);
  finish_ci(backport);

  EXPECT_THAT(repo.list_runs_for_pull(backport), SizeIs(2));
  EXPECT_EQ(git.show(get_pull(backport).head_sha).tree, tree);
  EXPECT_EQ(get_check_conclusion(backport), "success");
}

TEST_F(CiTest, RunMissingAfterFifteenMinutesGetsNewHead) {
  repo.state()->setup.workflows.clear();
  const auto backport = open_backport();
  const auto first = git.show(get_pull(backport).head_sha);
  repo.state()->setup.workflows = {create_ci_build_workflow()};

  bot.advance_time(14min);
  EXPECT_EQ(get_pull(backport).head_sha, first.sha);
  bot.advance_time(2min);

  EXPECT_THAT(repo.list_runs_for_pull(backport), SizeIs(1));
  EXPECT_EQ(git.show(get_pull(backport).head_sha).tree, first.tree);
}

TEST_F(CiTest, MissingRunsFailGateAfterRetriggerLimit) {
  repo.state()->setup.workflows.clear();
  const auto backport = open_backport();
  bob.approve(backport);

  for (int hour = 0; hour < 8; ++hour) {
    clock.advance(1h);
    bot.run_until_idle();
  }

  EXPECT_EQ(get_check_conclusion(backport), "failure");
  EXPECT_LE(github.interceptor.calls("git-receive-pack").size(), 4U);
  EXPECT_THAT(get_service_output(backport), contains_all_ignore_case({"silent", "ci.required"}));
}

TEST_F(CiTest, EmptyRequiredListPassesWithoutCi) {
  repo.state()->setup.workflows.clear();
  configure("ci: {required: []}");
  const auto backport = open_backport();

  bob.approve(backport);
  bot.run_until_idle();

  EXPECT_EQ(get_check_conclusion(backport), "success");
}

TEST_F(CiTest, RunSkippedOnDraftGetsNewHead) {
  repo.state()->setup.merge_methods = {"squash"};
  repo.state()->setup.workflows[0].skips_drafts = true;
  const auto backport = open_conflict();

  alice.push_to(backport, create_file_change("pool"));
  bob.approve(backport);
  bot.advance_time(1min);
  EXPECT_EQ(get_check_conclusion(backport), "pending");

  finish_ci(backport);
  EXPECT_EQ(get_check_conclusion(backport), "success");
}

TEST_F(CiTest, SkippedRunDoesNotPassIfDraftEndsBeforeReconcile) {
  repo.state()->setup.merge_methods = {"squash"};
  configure("ci: {required: Test}");
  repo.state()->setup.workflows[0].skips_drafts = true;
  const auto backport = open_conflict();

  alice.push_to(backport, create_file_change("pool"));
  alice.set_draft(backport, false);
  bob.approve(backport);
  bot.run_until_idle();

  EXPECT_EQ(get_check_conclusion(backport), "pending");
}

TEST_F(CiTest, RerunOfServiceCancelledRunDoesNotCountAsRetry) {
  const auto backport = open_backport(
      {{"src/novelty.cc", generate_file_content("novelty", {{10, "fixed();"}})}, *create_file_change("pool").begin()});
  ASSERT_EQ(get_last_run(backport).conclusion, "cancelled");

  alice.comment(backport, "/cherry-pick resolved");
  bot.run_until_idle();
  EXPECT_FALSE(get_pull(backport).draft);
  EXPECT_EQ(get_last_run(backport).attempt, 2);

  finish_ci(backport, {"Test"});
  EXPECT_EQ(get_last_run(backport).attempt, 3);
}

TEST_F(CiTest, ExternalCheckMatchingGlobTriggersReconcileImmediately) {
  configure("ci: {required: ['jenkins/*']}");
  const auto backport = open_backport();
  approve_and_pass_ci(backport);

  report(backport, "jenkins/gpu", "success");

  EXPECT_EQ(get_check_conclusion(backport), "success");
}

TEST_F(CiTest, CheckCompletedDuringReconcileIsNotLeftPending) {
  configure("ci: {required: [cpu, gpu]}");
  const auto backport = open_backport();
  finish_ci(backport);
  github.interceptor.inject(
      {.request = "PATCH .*/check-runs/", .status = 0, .on_request = [&] {
         repo.set_status(
             {.sha = get_pull(backport).head_sha, .context = "cpu", .state = "success", .creator = "jenkins"});
         github.webhooks.deliver_pending();
       }});
  bob.approve(backport);
  bot.run_until_idle();

  report(backport, "gpu", "success");

  EXPECT_EQ(get_check_conclusion(backport), "success");
}

TEST_F(CiTest, ExternalCheckWithoutRuleGetsNewHeadOnlyOnRetest) {
  const auto backport = open_backport();
  approve_and_pass_ci(backport);
  const auto head = get_pull(backport).head_sha;

  report(backport, "jenkins/gpu", "failure");
  bot.advance_time(1h);
  EXPECT_EQ(get_check_conclusion(backport), "failure");
  EXPECT_EQ(get_pull(backport).head_sha, head);

  retest(backport);
  EXPECT_NE(get_pull(backport).head_sha, head);
}

TEST_F(CiTest, WorkflowIsDispatchedOnlyWithRestartRule) {
  repo.state()->setup.workflows.push_back({"GPU", "gpu.yml", {"workflow_dispatch"}, {}, {}, {{"Start"}}});
  configure("ci: {restart: [{checks: 'jenkins/*', dispatch: gpu.yml}]}");
  const auto backport = open_backport();
  approve_and_pass_ci(backport);

  report(backport, "jenkins/gpu", "failure");

  ASSERT_THAT(repo.list_runs_for_pull(0), SizeIs(1));
  EXPECT_EQ(repo.list_runs_for_pull(0)[0].branch, get_pull(backport).head);
}

TEST_F(CiTest, ReviewRerunsOnlyApprovalJob) {
  configure("ci: {retries: 0, after_review: Build}");
  const auto backport = open_backport();
  finish_ci(backport, {"Build", "Test"});

  bob.approve(backport);
  bot.run_until_idle();

  EXPECT_EQ(get_check_conclusion(backport, "Build"), "pending");
  EXPECT_EQ(get_check_conclusion(backport, "Test"), "failure");
}

TEST_F(CiTest, ApprovalRerunsJobOnceWhileOtherApprovalCheckIsPending) {
  configure("ci: {retries: 0, after_review: [Build, policy-bot]}");
  const auto backport = open_backport();
  report(backport, "policy-bot", "pending");
  finish_ci(backport, {"Build"});

  bob.approve(backport);
  bot.run_until_idle();
  finish_ci(backport, {"Build"});

  EXPECT_EQ(get_last_run(backport).attempt, 2);
}

TEST_F(CiTest, ApprovalAfterDismissalRerunsApprovalJob) {
  configure("ci: {retries: 0, after_review: Build}");
  const auto backport = open_backport();
  finish_ci(backport, {"Build"});
  const auto wrong = bob.approve(backport);
  bot.run_until_idle();
  finish_ci(backport, {"Build"});

  maintainer.dismiss(backport, wrong);
  carol.approve(backport);
  bot.run_until_idle();

  EXPECT_EQ(get_last_run(backport).attempt, 3);
}

TEST_F(CiTest, WorkflowRunAgainstEarlierBaseCountsAsMissing) {
  repo.state()->setup.workflows.push_back({.name = "Title",
                                           .file = "title.yml",
                                           .triggers = {"opened", "edited"},
                                           .jobs = {{"title"}},
                                           .passes_at_once = true});
  const auto external_pull = alice.open_pull("Fix the leak", create_file_change("pool"));
  finish_ci(external_pull, {"Test"});

  repo.set_base(external_pull, release, "alice");
  bob.approve(external_pull);
  bot.run_until_idle();

  EXPECT_THAT(get_gate_check(external_pull).title,
              contains_all_ignore_case({create_ci_build_workflow().file, "has not reported"}));
}

TEST_F(CiTest, BranchRequiredChecksAreAwaited) {
  repo.state()->setup.rulesets = {{.branches = {release}, .required_checks = {"license", gate_check}},
                                  {.branches = {release}, .required_checks = {"cla"}, .classic = true}};
  const auto backport = open_backport();
  approve_and_pass_ci(backport);

  report(backport, "license", "success");
  EXPECT_EQ(get_check_conclusion(backport), "pending");
  EXPECT_THAT(get_service_output(backport), HasSubstr("cla"));

  report(backport, "cla", "success");
  EXPECT_EQ(get_check_conclusion(backport), "success");
}

TEST_F(CiTest, RerunResetsPassedGateToPending) {
  const auto backport = open_backport();
  approve_and_pass_ci(backport);

  repo.rerun(get_last_run(backport).id, [](const Check& job) { return job.name == "Test"; });
  bot.run_until_idle();

  EXPECT_EQ(get_check_conclusion(backport), "pending");
}

TEST_F(CiTest, ExternalPullIsEvaluatedAndRestartedOnlyOnRetest) {
  const auto external_pull =
      alice.open_pull("Bump the version", {{"VERSION", "3.3.1\n"}}, {.base = release, .branch = "bump"});
  const auto head = get_pull(external_pull).head_sha;
  finish_ci(external_pull, {"Test"});
  move_target();
  EXPECT_EQ(get_check_conclusion(external_pull), "failure");
  EXPECT_EQ(get_last_run(external_pull).attempt, 1);

  retest(external_pull);

  EXPECT_EQ(get_last_run(external_pull).attempt, 2);
  EXPECT_EQ(get_pull(external_pull).head_sha, head);
}

}  // namespace
TEST_F(CiTest, CheckOfSourceAndTargetIsExpectedOnBackport) {
  const auto report = [&](const Sha& commit) {
    repo.set_status({.sha = commit, .context = "ci/windows", .state = "success"});
  };
  const auto fix = alice.open_pull("Fix the leak", create_file_change("pool"));
  report(get_pull(fix).head_sha);
  report(repo.tip(release));
  maintainer.push(release, {{"VERSION", "3.3.1\n"}});
  repo.set_status({.sha = repo.tip(release), .context = "deploy", .state = "success"});
  label_and_merge(fix);
  const auto backport = get_backport(fix);

  approve_and_pass_ci(backport);
  EXPECT_THAT(get_gate_check(backport).title, HasSubstr("ci/windows"));

  report(get_pull(backport).head_sha);
  bot.run_until_idle();
  EXPECT_EQ(get_check_conclusion(backport), "success");
}

}  // namespace integration
