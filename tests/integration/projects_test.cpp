// With its settings from deploy/examples, a backport meets each project's own conventions.
#include "tests/integration/integration_fixture.h"

namespace integration {
namespace {

class ProjectTest : public IntegrationTest {
 protected:
  ProjectTest(const std::string& project, const std::string& default_branch_name, std::vector<Workflow> workflows)
      : IntegrationTest(default_branch_name) {
    repo.state()->setup.workflows = std::move(workflows);
    configure(read_file(fmt::format("{}/deploy/examples/{}.yml", SOURCE_DIR, project)));
  }

  std::string get_pull_url(Number number) const { return fmt::format("{}/acme/engine/pull/{}", github.url(), number); }

  fake_github::Run run_from(Number number, const std::string& file) const {
    auto runs = repo.list_runs_for_pull(number);
    std::erase_if(runs, [&](const auto& other_run) { return other_run.workflow.file != file; });
    return runs.at(runs.size() - 1);
  }
};

/// CI, the workflow of the same name that cancels it on a close, and a job that checks approvals.
std::vector<Workflow> create_paddle_workflows(const std::string& approval_job,
                                              const std::vector<std::string>& approval_branches) {
  auto cancel_workflow = create_ci_build_workflow();
  cancel_workflow.file = "cancel-CI-build.yml";
  cancel_workflow.triggers = {"closed"};
  cancel_workflow.jobs = {{"cancel"}};
  cancel_workflow.passes_at_once = true;
  return {create_ci_build_workflow(),
          cancel_workflow,
          {"Approval", "Approval.yml", {"opened", "synchronize"}, approval_branches, {}, {{approval_job}}}};
}

class PaddleTest : public ProjectTest {
 protected:
  PaddleTest() : ProjectTest("paddle", "develop", create_paddle_workflows("Check approval", {})) {}
};

TEST_F(PaddleTest, TitleAndBodyPassTemplateCheck) {
  const std::string body =
      "<!-- Template -->\r\n### PR Category\r\nCI\r\n\r\n### PR Types\r\nBug fixes\r\n\r\n### Description\r\nIt "
      "leaked.";
  const auto tagged = alice.open_pull("[CI] Fix the leak", create_file_change("pool"), {.body = body});
  label_and_merge(tagged);
  const auto untagged = label_and_merge(create_file_change("cache"));

  EXPECT_EQ(get_pull(get_backport(tagged)).title, "[release/3.3][CI] Fix the leak");
  EXPECT_EQ(get_pull(get_backport(untagged)).title, "[release/3.3] Fix the leak");
  EXPECT_THAT(*get_pull(get_backport(tagged)).body,
              AllOf(StartsWith(body), HasSubstr("\ndevPR:" + get_pull_url(tagged) + '\n')));
}

TEST_F(PaddleTest, ApprovalJobRerunsAfterReviewAndFlakyJobKeepsRetry) {
  const auto backport = open_backport();
  finish_ci(backport, {"Check approval", "Clone"});
  EXPECT_EQ(run_from(backport, "Approval.yml").attempt, 1);
  EXPECT_EQ(run_from(backport, "CI-Build.yml").attempt, 2);
  finish_ci(backport);
  EXPECT_EQ(get_check_conclusion(backport), "pending");

  bob.approve(backport);
  bot.run_until_idle();
  finish_ci(backport);

  EXPECT_EQ(run_from(backport, "Approval.yml").attempt, 2);
  EXPECT_EQ(get_check_conclusion(backport), "success");
}

TEST_F(PaddleTest, SameNamedCancelWorkflowDoesNotCountAsCi) {
  const auto backport = open_backport();
  bob.approve(backport);
  maintainer.close(backport);
  maintainer.reopen(backport);
  finish_ci(backport);
  EXPECT_NE(get_check_conclusion(backport), "success");

  bob.comment(backport, "/re-run all-failed");
  bot.run_until_idle();
  finish_ci(backport);

  EXPECT_EQ(get_check_conclusion(backport), "success");
}

TEST_F(PaddleTest, TargetMoveRerunsSameHeadAndNoTextTriggersProjectRerun) {
  const auto backport = open_backport();
  const auto head = get_pull(backport).head_sha;
  for (int attempt = 0; attempt < 2; ++attempt) finish_ci(backport, {"Build"});
  bob.comment(backport, "/cherry-pick help");

  maintainer.push(release, {{"build.sh", "make\n"}});
  bot.run_until_idle();

  EXPECT_EQ(get_pull(backport).head_sha, head);
  EXPECT_EQ(run_from(backport, "CI-Build.yml").attempt, 3);
  EXPECT_THAT(list_service_comments(backport), ElementsAre(Not(HasSubstr("/re-run"))));
}

class FastDeployTest : public ProjectTest {
 protected:
  FastDeployTest() : ProjectTest("fastdeploy", "develop", create_paddle_workflows("Approval", {"release/?.?"})) {}
};

TEST_F(FastDeployTest, TitleAndBodyPassApprovalJobWhichRerunsAfterReview) {
  const std::string body =
      "## Motivation\nIt leaked.\n## Modifications\nFreed.\n## Usage or Command\nNone.\n## Accuracy Tests\nSame.";
  const auto fix = alice.open_pull("[CI] Fix the leak", create_file_change("pool"), {.body = body});
  label_and_merge(fix);
  const auto backport = get_backport(fix);
  EXPECT_EQ(get_pull(backport).title, "[Cherry-Pick][CI] Fix the leak(#1)");
  EXPECT_THAT(*get_pull(backport).body, HasSubstr("devPR:" + get_pull_url(fix) + "\n\n" + body));

  finish_ci(backport, {"Approval"});
  bob.approve(backport);
  bot.run_until_idle();
  finish_ci(backport);

  EXPECT_EQ(get_check_conclusion(backport), "success");
}

TEST_F(FastDeployTest, OnlineBranchIgnoresJobThatNeverReports) {
  const std::string online = "release/online/20260415";
  maintainer.set_branch(online, repo.tip(release));
  const auto backport = get_backport(label_and_merge(create_file_change("pool"), {online}), online);

  approve_and_pass_ci(backport);

  EXPECT_EQ(get_check_conclusion(backport), "success");
}

class OnnxRuntimeTest : public ProjectTest {
 protected:
  OnnxRuntimeTest()
      : ProjectTest("onnxruntime", "main",
                    {{"Linux CI", "linux_ci.yml", {"opened", "synchronize"}, {"rel-*"}, {}, {{"build"}}}}) {
    maintainer.set_branch("rel-1.24.2", repo.tip(release));
    for (const char* name : {"pool", "cache"})
      alice.add_label(alice.merge_pull("Fix a leak", create_file_change(name)), "release:1.24.2");
    bot.run_until_idle();
    round = list_backports("rel-1.24.2").at(0);
    approve_and_pass_ci(round);
  }

  void report_azure_check(const std::string& conclusion) {
    clock.advance(1s);
    for (int index = 1; index <= 12; ++index)
      repo.put_check({.name = fmt::format("Win {} CI Pipeline", index),
                      .sha = get_pull(round).head_sha,
                      .app = "azure-pipelines",
                      .conclusion = conclusion});
    bot.run_until_idle();
  }

  Number round = 0;
};

TEST_F(OnnxRuntimeTest, RoundMatchesReleaseNotesScript) {
  EXPECT_THAT(get_pull(round).title, contains_all_ignore_case({"1.24.2", "cherry pick round 1"}));
  EXPECT_THAT(*get_pull(round).body, contains_all_ignore_case({"(#1)", "(#2)"}));
}

TEST_F(OnnxRuntimeTest, AzureCommentsHaveAtMostTenNames) {
  report_azure_check("failure");

  const auto comments = list_service_comments(round);
  ASSERT_THAT(comments, ElementsAre(StartsWith("/azp run Win "), StartsWith("/azp run Win ")));
  EXPECT_EQ(count_occurrences(comments[0], "Pipeline"), 10);
  EXPECT_EQ(count_occurrences(comments[1], "Pipeline"), 2);

  report_azure_check("success");
  EXPECT_EQ(get_check_conclusion(round), "success");
}

TEST_F(OnnxRuntimeTest, IgnoredCommentIsFollowedByNewHead) {
  const auto before = git.show(get_pull(round).head_sha);
  report_azure_check("failure");

  bot.advance_time(16min);

  EXPECT_NE(get_pull(round).head_sha, before.sha);
  EXPECT_EQ(git.show(get_pull(round).head_sha).tree, before.tree);
  EXPECT_THAT(list_service_comments(round), SizeIs(2));
}

std::vector<Workflow> create_lightning_workflows() {
  const std::vector<std::string> triggers{"opened", "reopened", "ready_for_review", "synchronize", "workflow_dispatch"};
  return {{.name = "Docs",
           .file = "docs-build.yml",
           .triggers = triggers,
           .paths = {"docs/*"},
           .jobs = {{"docs-make"}},
           .skips_drafts = true},
          {.name = "Probot",
           .file = "probot-check-group.yml",
           .triggers = triggers,
           .jobs = {{"required-jobs"}},
           .skips_drafts = true}};
}

class LightningTest : public ProjectTest {
 protected:
  LightningTest() : ProjectTest("lightning", "master", create_lightning_workflows()) {
    maintainer.set_branch(stable, repo.tip(release));
    maintainer.push(stable, {{".github/CODEOWNERS", "* @carol\n/docs/ @bob\n"}});
  }

  Number merge_with_milestone(const Files& files, const std::string& milestone) {
    alice.set_milestone(alice.merge_pull("Fix the leak", files), milestone);
    bot.run_until_idle();
    return list_backports(stable).at(0);
  }

  const std::string stable = "release/stable";
};

TEST_F(LightningTest, MilestoneFillsRoundWithOnlyItsChangelogEntries) {
  const std::string path = "src/lightning/pytorch/CHANGELOG.md";
  const auto changelog = [](const std::string& version, const std::string& entries) {
    return fmt::format("# Changelog\n\n## [{}]\n\n### Fixed\n\n{}\n\n\n## [2.6.0]\n\n- The first\n", version, entries);
  };
  maintainer.push(stable, {{path, changelog("2.6.1", "- An old fix")}});
  maintainer.push(default_branch, {{path, changelog("unreleased", "- Only on master")}});

  merge_with_milestone(create_file_change("cache"), "v2.6.x");
  const auto round =
      merge_with_milestone({{path, changelog("unreleased", "- Only on master\n\n\n- The leak")}}, "2.6.x");

  EXPECT_THAT(get_pull(round).title, StartsWith("[Rebase & Merge] Patch release"));
  EXPECT_THAT(list_pull_commits(round), SizeIs(2));
  EXPECT_THAT(read_pull_file(round, path),
              AllOf(contains_all_ignore_case({"[2.6.1]", "- An old fix", "- The leak"}), Not(HasSubstr("master"))));

  // The docs build is filtered out by path, and is not awaited.
  approve_and_pass_ci(round);
  EXPECT_THAT(get_gate_check(round).title, contains_all_ignore_case({"owner", "carol"}));
  carol.approve(round);
  bot.run_until_idle();
  EXPECT_EQ(get_check_conclusion(round), "success");
}

TEST_F(LightningTest, JobsSkippedOnDraftDoNotPassAndDocsAreNeverDispatched) {
  repo.state()->setup.merge_methods = {"squash"};
  maintainer.push(stable, {{"docs/index.rst", "Ours\n"}});
  const auto draft = merge_with_milestone({{"docs/index.rst", "Theirs\n"}}, "v2.6.x");
  ASSERT_EQ(get_check_conclusion(draft, "docs-make"), "skipped");

  alice.push_to(draft, {{"docs/index.rst", "Both\n"}});
  bob.approve(draft);
  bot.advance_time(1min);
  EXPECT_EQ(get_check_conclusion(draft), "pending");
  finish_ci(draft, {"docs-make", "required-jobs"});
  finish_ci(draft);

  EXPECT_EQ(get_check_conclusion(draft), "success");
  EXPECT_THAT(github.interceptor.calls("dispatches"), IsEmpty());
}

class TensorFlowTest : public ProjectTest {
 protected:
  TensorFlowTest() : ProjectTest("tensorflow", "master", {}) {
    repo.state()->setup.roles["release-owner"] = "write";
    maintainer.set_branch("r2.16", repo.tip(release));
  }

  void report_kokoro_check(Number number, const std::string& state) {
    clock.advance(1s);
    repo.set_status(
        {.sha = get_pull(number).head_sha, .context = "Kokoro Ubuntu", .state = state, .creator = "kokoro"});
    bot.run_until_idle();
  }
};

TEST_F(TensorFlowTest, CommitIsPickedWithProjectTitleLinkAndReviewer) {
  const auto sha = bob.push(default_branch, create_file_change("pool"), "Fix the leak\n\nPiperOrigin-RevId: 123456");
  const auto similar = "r2.16-" + sha.substr(0, 7);
  maintainer.set_branch(similar, repo.tip(release));

  maintainer.comment(maintainer.open_issue("2.16.1"), fmt::format("/cherry-pick {} to r2.16 {}", sha, similar));
  bot.run_until_idle();

  const auto backport = get_pull(list_backports("r2.16").at(0));
  EXPECT_THAT(backport.title,
              AllOf(StartsWith("r2.16 cherry-pick: " + sha.substr(0, 7)), EndsWith(" \"Fix the leak\"")));
  EXPECT_THAT(*backport.body, HasSubstr("/commit/" + sha));
  EXPECT_THAT(backport.reviewers, ElementsAre("release-owner"));
  EXPECT_THAT(list_backports(similar), IsEmpty());
}

TEST_F(TensorFlowTest, PresubmitsRestartByLabelAndNoOtherLabelIsCopied) {
  const auto fix = alice.open_pull("Fix the leak", create_file_change("pool"));
  for (const char* label : {"build and push to gcr.io for staging", "ready to pull"}) alice.add_label(fix, label);
  label_and_merge(fix, {"r2.16"});
  const auto backport = get_backport(fix, "r2.16");
  bob.approve(backport);
  report_kokoro_check(backport, "failure");
  EXPECT_THAT(get_pull(backport).labels, ElementsAre("kokoro:force-run"));

  // The label is still present, so it has to be removed before it can trigger a run.
  report_kokoro_check(backport, "failure");
  EXPECT_EQ(get_check_conclusion(backport), "failure");
  bob.comment(backport, "/retest");
  bot.run_until_idle();
  EXPECT_EQ(std::ranges::count(get_pull(backport).events, "labeled", &Event::kind), 2);

  report_kokoro_check(backport, "success");
  EXPECT_EQ(get_check_conclusion(backport), "success");
}

}  // namespace
}  // namespace integration
