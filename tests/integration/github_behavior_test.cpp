// Behaviour of the real GitHub that a simple fake server would not have.
#include "tests/integration/integration_fixture.h"

namespace integration {
namespace {

using GitHubTest = IntegrationTest;

TEST_F(GitHubTest, SettingsFileThatReturns404DoesNotLiftFreeze) {
  const std::string frozen = "branches: {'release/3.3': {frozen: true}}";
  const auto backport = open_backport();
  configure(frozen);
  approve_and_pass_ci(backport);
  github.interceptor.inject({.request = "GET .*/contents/", .status = 404, .message = "Not Found"});

  configure(frozen + "\n# A comment");
  bot.advance_time(1min);

  EXPECT_THAT(get_gate_check(backport).title, HasSubstr("frozen"));
}

TEST_F(GitHubTest, NewTokenThatIsBrieflyUnknownIsKept) {
  github.interceptor.inject(
      {.request = "GET /installation/repositories", .status = 401, .message = "Bad credentials", .times = 2});
  const auto token_count = github.credentials.issued().size();

  bot.start();

  EXPECT_EQ(bot.count_failing_items(), 0);
  EXPECT_THAT(github.credentials.issued(), SizeIs(token_count + 1));
}

TEST_F(GitHubTest, BackportIsMergedUnderApiVersionWithoutMergeCommitField) {
  github.is_old_version_retired = true;
  configure("merge: {auto: true}");
  bot.stop();
  const auto fix = alice.merge_pull("Fix the leak", create_file_change("pool"));
  alice.add_label(fix, format_request_label(release));
  bot.start();

  approve_and_pass_ci(get_backport(fix));

  EXPECT_EQ(get_backport_state(fix), "merged");
}

TEST_F(GitHubTest, DynamicRunIsNeitherCiNorRerun) {
  const auto backport = open_backport();
  const auto run =
      repo.start_run({.name = "Code review", .file = "review", .jobs = {{"review"}}},
                     {.event = "dynamic", .branch = get_pull(backport).head, .sha = get_pull(backport).head_sha});
  repo.finish_run(run, {"review"});

  approve_and_pass_ci(backport);

  EXPECT_EQ(get_check_conclusion(backport), "success");
  EXPECT_THAT(github.interceptor.calls("rerun"), IsEmpty());
}

TEST_F(GitHubTest, RunListThatLagsIsReadAgain) {
  github.interceptor.set_lag("/actions/runs", 0, 0);
  const auto backport = open_backport();
  bob.approve(backport);
  bot.run_until_idle();
  github.interceptor.set_lag("/actions/runs", 1, 0);

  finish_ci(backport);
  bot.advance_time(30s);

  EXPECT_EQ(github.interceptor.get_stale_response_count(), 1);
  EXPECT_EQ(get_check_conclusion(backport), "success");
}

TEST_F(GitHubTest, StrictChecksUpdateHeadBeforeMerge) {
  for (const bool is_classic : {false, true}) {
    configure(fmt::format("merge: {{auto: true}} # {}", is_classic));
    repo.state()->setup.rulesets = {
        {.branches = {release}, .required_checks = {gate_check}, .is_strict = true, .classic = is_classic}};
    const auto backport = open_backport(create_file_change(is_classic ? "pool" : "cache"));
    maintainer.push(release, {{"VERSION", is_classic ? "3.3.2" : "3.3.1"}});

    approve_and_pass_ci(backport);
    ASSERT_TRUE(git.is_ancestor(repo.tip(release), get_pull(backport).head_sha)) << is_classic;
    finish_ci(backport);

    EXPECT_TRUE(get_pull(backport).is_merged()) << is_classic;
  }
}

TEST_F(GitHubTest, MergeQueueOfClassicProtectionIsJoined) {
  configure("merge: {auto: true}");
  repo.state()->setup.rulesets = {{.branches = {release}, .has_merge_queue = true, .classic = true}};
  const auto backport = open_backport();

  approve_and_pass_ci(backport);

  EXPECT_THAT(repo.state()->merge_queue, ElementsAre(testing::Key(backport)));
  EXPECT_THAT(github.interceptor.calls("graphql"), SizeIs(1));
}

TEST_F(GitHubTest, UpperLayerOfStackIsPickedAlone) {
  const auto lower = alice.open_pull("Prepare", create_file_change("cache"), {.branch = "lower"});
  const auto upper = alice.open_pull("Fix the leak", create_file_change("pool"), {.base = "lower", .branch = "upper"});
  repo.state()->threads.at(upper).stack_base = default_branch;
  alice.add_label(upper, format_request_label(release));
  bot.run_until_idle();
  EXPECT_EQ(get_check_conclusion(upper, preview_check), "success");

  alice.merge(lower, Method::merge);
  repo.set_base(upper, default_branch, "alice");
  label_and_merge(upper, {});

  EXPECT_THAT(list_changed_paths(get_backport(upper)), ElementsAre("src/pool.cc"));
}

TEST_F(GitHubTest, LockedSourceGetsBackportWithoutComment) {
  const auto fix = alice.open_pull("Fix the leak", create_file_change("pool"));
  repo.state()->threads.at(fix).is_locked = true;

  label_and_merge(fix);

  EXPECT_EQ(get_backport_state(fix), "open");
  EXPECT_THAT(github.interceptor.calls("POST .*/comments$"), IsEmpty());
}

TEST_F(GitHubTest, RepositoryWithoutPullRequestsIsSkipped) {
  github.add_repo("acme/mirror", {.has_pull_requests = false});

  bot.sync();

  EXPECT_THAT(github.interceptor.calls("/acme/mirror/"), IsEmpty());
}

TEST_F(GitHubTest, BotWithoutSuffixIsNeitherAssignedNorMentioned) {
  configure("pull_request: {assign: [author, merger]}");
  maintainer.push(release, create_file_change("pool", "only_here();"));
  const auto fix = TestUser(repo, coding_agent_login, &clock).open_pull("Fix the leak", create_file_change("pool"));

  label_and_merge(fix);

  EXPECT_THAT(get_pull(get_backport(fix)).assignees, ElementsAre("alice"));
  EXPECT_THAT(get_service_output(fix), Not(HasSubstr("@" + coding_agent_login)));
}

TEST_F(GitHubTest, LabelOfAppIsRequest) {
  const auto fix = alice.open_pull("Fix the leak", create_file_change("pool"));
  TestUser(repo, "labeler[bot]", &clock).add_label(fix, format_request_label(release));

  label_and_merge(fix, {});

  EXPECT_EQ(get_backport_state(fix), "open");
}

}  // namespace
TEST_F(GitHubTest, Single404OfNewTokenRefusesNoCommand) {
  const auto fix = alice.merge_pull("Fix the leak", create_file_change("pool"));
  github.credentials.revoke_all();
  github.interceptor.inject({.request = "/permission$", .status = 404, .message = "Not Found"});

  bob.comment(fix, "/cherry-pick 3.3");
  bot.run_until_idle();

  EXPECT_EQ(get_backport_state(fix), "open");
}

TEST_F(GitHubTest, Settings404IsNotCachedForRepositoryWithoutMirror) {
  auto& other_repo = github.add_repo("acme/other", {.roles = {{"alice", "write"}}});
  const TestUser author(other_repo, "alice", &clock);
  author.set_branch("lts-1", author.push("develop", {{".github/cherrybot.yml", "targets: lts-*"}}));
  author.add_label(author.merge_pull("Fix the leak", create_file_change("pool")), "backport lts-1");
  github.webhooks.drop_pending();
  github.interceptor.inject({.request = "other/contents/", .status = 404, .message = "Not Found", .times = 2});

  bot.sync();
  bot.advance_time(1min);

  EXPECT_THAT(other_repo.list_pulls_into("lts-1"), SizeIs(1));
}

TEST_F(GitHubTest, LayerMergedIntoLowerLayerIsPickedOnceStackLands) {
  const auto lower = alice.open_pull("Prepare", create_file_change("cache"), {.branch = "lower"});
  const auto upper = alice.open_pull("Fix the leak", create_file_change("pool"), {.base = "lower", .branch = "upper"});
  repo.state()->threads.at(upper).stack_base = default_branch;
  label_and_merge(upper);
  EXPECT_THAT(get_backport_state(upper), testing::AnyOf("waiting", "failed"));

  alice.merge(lower, Method::merge);
  bot.advance_time(20min);

  EXPECT_EQ(get_backport_state(upper), "open");
}

TEST_F(GitHubTest, Settings404AfterStoreLossOpensNoBackport) {
  bot.stop();
  maintainer.push(default_branch, {{".github/cherrybot.yml", "branches: {'release/3.3': {ended: true}}"}});
  github.interceptor.inject({.request = "GET .*/contents/", .status = 404, .times = RequestInterceptor::always});
  bot.restart_with_empty_store();

  const auto fix = label_and_merge();
  github.interceptor.clear_faults();
  bot.advance_time(5min);

  EXPECT_EQ(get_backport_state(fix), "refused");
  EXPECT_THAT(list_backports(), IsEmpty());
}

}  // namespace integration
