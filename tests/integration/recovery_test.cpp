// No failure loses or duplicates a request.
#include "tests/integration/integration_fixture.h"

namespace integration {
namespace {

class RecoveryTest : public IntegrationTest {
 protected:
  void expect_one_backport(Number fix) {
    const auto backport = get_backport(fix);
    EXPECT_THAT(list_backports(), ElementsAre(backport));
    EXPECT_THAT(list_service_comments(fix), ElementsAre(HasSubstr(format_source_reference(backport))));
    EXPECT_THAT(repo.list_runs_for_pull(backport), SizeIs(1));
    EXPECT_EQ(get_check_conclusion(backport), "pending");
  }

  Number merge_without_webhooks() {
    const auto fix = alice.merge_pull("Fix the leak", create_file_change("pool"));
    alice.add_label(fix, format_request_label(release));
    github.webhooks.drop_pending();
    return fix;
  }
};

TEST_F(RecoveryTest, SyncCompletesBackportWithoutWebhooks) {
  configure("merge: {auto: true}");
  github.webhooks.set_faults({.lost = 1});
  const auto fix = alice.merge_pull("Fix the leak", create_file_change("pool"));
  bob.comment(fix, "/cherry-pick 3.3");
  bot.sync();
  bob.approve(get_backport(fix));
  bot.sync();

  finish_ci(get_backport(fix));
  bot.sync();
  bot.sync();

  EXPECT_EQ(get_backport_state(fix), "merged");
}

TEST_F(RecoveryTest, StartupSyncFindsEventsMissedWhileDown) {
  bot.stop();
  const auto fix = merge_without_webhooks();
  clock.advance(days{3});

  bot.start();

  expect_one_backport(fix);
}

TEST_F(RecoveryTest, FirstSyncCoversOneDayAndSinceExtendsIt) {
  const auto start = clock.now();
  const auto fix = merge_without_webhooks();
  clock.advance(days{2});
  bot.restart_with_empty_store();
  EXPECT_THAT(list_backports(), IsEmpty());

  bot.sync(start);
  EXPECT_THAT(list_backports(), ElementsAre(get_backport(fix)));
  EXPECT_THAT(list_service_comments(fix), IsEmpty());
}

TEST_F(RecoveryTest, ServeSinceRebuildsHistoryWithoutPosting) {
  bot.options.history_start = clock.now();
  bot.stop();
  const auto fix = merge_without_webhooks();
  maintainer.merge(alice.open_pull("Cherry pick #1 to 3.3", create_file_change("pool"), {.base = release}));
  clock.advance(days{30});
  github.interceptor.clear_requests();

  bot.restart_with_empty_store();

  EXPECT_EQ(get_backport_state(fix), "merged");
  EXPECT_THAT(list_write_requests(), IsEmpty());
}

TEST_F(RecoveryTest, StoreLossDuplicatesNothing) {
  const auto fix = label_and_merge();
  github.interceptor.clear_requests();

  bot.restart_with_empty_store();

  EXPECT_THAT(list_write_requests(), IsEmpty());
  EXPECT_EQ(get_backport_state(fix), "open");
}

TEST_F(RecoveryTest, AcknowledgedDeliverySurvivesRestart) {
  const auto fix = alice.merge_pull("Fix the leak", create_file_change("pool"));
  alice.add_label(fix, format_request_label(release));
  github.webhooks.deliver_pending();
  // So that the first sync cannot be what finds it.
  github.interceptor.inject({.request = "GET .*/issues$", .status = 404, .times = RequestInterceptor::always});

  bot.start();

  expect_one_backport(fix);
  bot.stop();
}

struct FaultRow {
  const char* name;
  const char* request;
};
class FaultTest : public RecoveryTest, public testing::WithParamInterface<FaultRow> {};
INSTANTIATE_TEST_SUITE_P(Requests, FaultTest,
                         testing::Values(FaultRow{"Fetch", "git-upload-pack"}, FaultRow{"Push", "git-receive-pack"},
                                         FaultRow{"Pull", "POST .*/pulls$"}, FaultRow{"Comment", "POST .*/comments$"},
                                         FaultRow{"Check", "POST .*/check-runs$"},
                                         FaultRow{"Permission", "/permission$"}),
                         get_case_name);

TEST_P(FaultTest, FailureBeforeOrAfterEffectResultsInOneBackport) {
  github.interceptor.inject({.request = GetParam().request});
  github.interceptor.inject({.request = GetParam().request, .after_effect = true});

  const auto fix = label_and_merge();
  bot.advance_time(30s);

  expect_one_backport(fix);
}

TEST_F(RecoveryTest, PersistentFailureIsReportedAndBlocksNoOtherRequest) {
  github.interceptor.inject(
      {.request = "POST .*/pulls$", .status = 403, .message = "Not for Apps", .times = RequestInterceptor::always});
  const auto fix = label_and_merge();
  bot.advance_time(5min);
  EXPECT_THAT(get_service_output(fix), contains_all_ignore_case({"Not for Apps"}));
  const auto issue = bob.open_issue("How does this work?");
  bob.comment(issue, "/cherry-pick help");
  bot.run_until_idle();
  EXPECT_THAT(list_service_comments(issue), SizeIs(1));

  github.interceptor.clear_faults();
  bot.advance_time(2h);

  expect_one_backport(fix);
  EXPECT_THAT(get_service_output(fix), Not(HasSubstr("Not for Apps")));
}

TEST_F(RecoveryTest, RetryAfterHeaderDelaysRequests) {
  github.interceptor.inject({.request = "POST .*/pulls$",
                             .status = 403,
                             .message = "You have exceeded a secondary rate limit",
                             .headers = {{"Retry-After", "120"}}});
  const auto fix = label_and_merge();
  github.interceptor.clear_requests();

  bot.advance_time(100s);
  EXPECT_EQ(github.interceptor.get_quota_usage(), 0);
  bot.advance_time(30s);

  expect_one_backport(fix);
}

TEST_F(RecoveryTest, ExhaustedQuotaDelaysWorkUntilReset) {
  github.credentials.set_limits({.calls_per_hour = github.interceptor.get_quota_usage() + 2});
  const auto fix = label_and_merge();
  github.credentials.set_limits({});
  github.interceptor.clear_requests();

  bot.advance_time(50min);
  EXPECT_EQ(github.interceptor.get_quota_usage(), 0);
  bot.advance_time(15min);

  expect_one_backport(fix);
}

TEST_F(RecoveryTest, SettingsChangeAfterOutageKeepsSyncWindow) {
  bot.stop();
  const auto fix = alice.merge_pull("Fix the leak", create_file_change("pool"));
  alice.comment(fix, "/cherry-pick 3.3");
  clock.advance(days{3});
  maintainer.push(default_branch, {{".github/cherrybot.yml", "approvals: {count: 2}"}});

  bot.start();

  expect_one_backport(fix);
}

TEST_F(RecoveryTest, UnknownCommitIsNotTreatedAsMissingSettingsFile) {
  const auto backport = open_backport();
  github.interceptor.inject({.request = "GET .*/contents/", .status = 404, .message = "No commit found for the ref"});

  configure("approvals: {count: 2}");
  bot.advance_time(10s);
  approve_and_pass_ci(backport);

  EXPECT_EQ(get_check_conclusion(backport), "pending");
}

TEST_F(RecoveryTest, StalePullListCausesNoSecondPush) {
  const auto backport = open_backport();
  github.interceptor.clear_requests();
  github.interceptor.inject({.request = "GET .*/pulls$", .status = 200, .body = "[]", .times = 2});

  alice.add_label(1, "bug");
  bot.advance_time(10s);

  EXPECT_THAT(list_write_requests(), IsEmpty());
  EXPECT_TRUE(get_pull(backport).is_open());
}

TEST_F(RecoveryTest, HiddenPullBlocksNeitherSyncNorReport) {
  const auto hidden_source = external_user.open_pull("Buy now", create_file_change("cache"), {.base = older});
  alice.add_label(hidden_source, format_request_label(release));
  const auto backport = open_backport();
  github.interceptor.inject(
      {.request = "GET .*/(pulls|issues)/1($|/)", .status = 404, .times = RequestInterceptor::always});
  github.interceptor.inject({.request = "GET .*/commits/" + get_pull(hidden_source).head_sha,
                             .status = 422,
                             .times = RequestInterceptor::always});

  bob.approve(backport);
  bot.run_until_idle();
  repo.finish_runs(get_pull(backport).head_sha);
  github.webhooks.drop_pending();
  clock.advance(1h);
  bot.sync();
  bot.advance_time(1min);

  EXPECT_EQ(get_check_conclusion(backport), "success");
  EXPECT_EQ(get_backport_state(hidden_source), "closed");
}

TEST_F(RecoveryTest, RevokedTokenIsReplaced) {
  github.credentials.revoke_all();

  const auto fix = label_and_merge();
  bot.advance_time(5s);

  expect_one_backport(fix);
}

TEST_F(RecoveryTest, CorruptMirrorIsFetchedAgain) {
  label_and_merge(create_file_change("cache"), {older});
  bot.stop();
  int damaged = 0;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(bot.options.data_dir)) {
    if (entry.path().extension() != ".pack") continue;
    std::filesystem::permissions(entry, std::filesystem::perms::owner_all);
    write_file(entry, std::string(entry.file_size(), 'x'));
    ++damaged;
  }
  ASSERT_GT(damaged, 0);
  bot.start();

  const auto fix = label_and_merge();
  bot.advance_time(30s);

  expect_one_backport(fix);
}

TEST_F(RecoveryTest, PaginatedListsAreReadCompletely) {
  const auto fix = alice.merge_pull("Fix the leak", create_file_change("pool"));
  for (int index = 0; index < 120; ++index) {
    external_user.comment(fix, "Me too.");
    external_user.open_issue("It leaks");
  }
  bob.comment(fix, "/cherry-pick 3.3");
  github.webhooks.drop_pending();

  bot.sync();

  expect_one_backport(fix);
}

TEST_F(RecoveryTest, StaleCheckRunIsReplaced) {
  const auto backport = open_backport();
  finish_ci(backport);
  clock.advance(days{15});
  ASSERT_EQ(get_check_conclusion(backport), "stale");

  bot.sync();

  EXPECT_EQ(get_check_conclusion(backport), "pending");
}

TEST_F(RecoveryTest, ThrottledWritesStayUnderSecondaryLimit) {
  github.credentials.set_limits({.writes_per_minute = 80});
  bot.options.writes_per_minute = bot::Options{}.writes_per_minute;
  bot.start();
  for (int index = 0; index < 15; ++index)
    bob.comment(alice.merge_pull("Add one", create_file_change(std::to_string(index))), "/cherry-pick 3.3 3.2");

  bot.advance_time(10min);

  EXPECT_THAT(list_backports(), SizeIs(15));
  EXPECT_THAT(list_backports(older), SizeIs(15));
  EXPECT_EQ(std::ranges::count(github.interceptor.calls(), 403, &Call::status), 0);
}

using ModeTest = IntegrationTest;

TEST_F(ModeTest, DryRunLogsEffectsWithoutWriting) {
  bot.options.dry_run = true;
  bot.start();
  testing::internal::CaptureStderr();

  label_and_merge();

  EXPECT_THAT(testing::internal::GetCapturedStderr(), contains_all_ignore_case({"would", "cherry-pick/1/release/3.3"}));
  EXPECT_THAT(list_write_requests(), IsEmpty());
}

TEST_F(ModeTest, FixedTokenWritesCommitStatus) {
  repo.state()->setup.roles["release-bot"] = "write";
  github.webhooks.set_faults({.lost = 1});
  bot.options.app_id = 0;
  bot.options.private_key.clear();
  bot.options.token = github.credentials.issue({"release-bot"});
  bot.options.repositories = {"acme/engine"};
  const auto fix = label_and_merge(create_file_change("pool"));
  const auto gate_status = [&] {
    const auto statuses = repo.list_statuses_for_commit(get_pull(get_backport(fix)).head_sha);
    const auto found = std::ranges::find(statuses, gate_check, &Status::context);
    return found == statuses.end() ? "absent" : found->state;
  };

  // Like a scheduled workflow, each run starts with nothing.
  bot.restart_with_empty_store();
  EXPECT_EQ(gate_status(), "pending");
  approve_and_pass_ci(get_backport(fix));
  bot.restart_with_empty_store();

  EXPECT_EQ(gate_status(), "success");
  EXPECT_THAT(repo.list_pulls_into(release), SizeIs(1));
  EXPECT_THAT(get_pull(fix).comments, SizeIs(1));
}

TEST_F(ModeTest, UnreadableRepositoryBlocksNoOther) {
  repo.state()->setup.roles["release-bot"] = "write";
  bot.stop();
  bot.options.token = github.credentials.issue({"release-bot"});
  bot.options.repositories = {"acme/nope", "acme/engine"};
  alice.add_label(alice.merge_pull("Fix the leak", create_file_change("pool")), format_request_label(release));

  bot.restart_with_empty_store();

  EXPECT_THAT(repo.list_pulls_into(release), SizeIs(1));
  EXPECT_EQ(bot.count_failing_items(), 1);
  bot.stop();
}

class EnterpriseTest : public IntegrationTest {
 protected:
  EnterpriseTest() : IntegrationTest("develop", {.tls = true}) {
    bot.options.api_url = github.url() + "/api/v3";
    bot.start();
  }
};

TEST_F(EnterpriseTest, RestGraphQlAndGitWorkWithPrivateCa) {
  const auto backport = open_conflict();

  alice.push_to(backport, create_file_change("pool"));
  bot.run_until_idle();

  EXPECT_FALSE(get_pull(backport).draft);
}

TEST_F(EnterpriseTest, UntrustedCertificateGetsNoRequest) {
  bot.options.ca_file.clear();
  github.interceptor.clear_requests();

  bot.start();

  EXPECT_THAT(github.interceptor.calls(), IsEmpty());
  EXPECT_GT(bot.count_failing_items(), 0);
  bot.stop();
}

}  // namespace
}  // namespace integration
