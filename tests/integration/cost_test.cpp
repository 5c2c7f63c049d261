// What events cost in calls to GitHub.
#include "tests/integration/integration_fixture.h"

namespace integration {
namespace {

class CostTest : public IntegrationTest {
 protected:
  std::vector<std::string> requests() const {
    std::vector<std::string> lines;
    for (const auto& call : github.interceptor.calls())
      lines.push_back(fmt::format("{} {}", call.request, call.status));
    return lines;
  }
};

TEST_F(CostTest, SyncWithNewTokenCostsThreeCallsPerOpenBackport) {
  const auto measure_sync_quota = [&] {
    clock.advance(std::chrono::minutes{5});
    bot.sync();
    bot.sync();
    github.credentials.revoke_all();
    github.interceptor.clear_requests();
    bot.sync();
    return github.interceptor.get_quota_usage();
  };
  label_and_merge(create_file_change("pool"));
  const int with_one = measure_sync_quota();
  label_and_merge({{"NOTES", "Another change\n"}});

  EXPECT_EQ(measure_sync_quota(), with_one + 3);
}

TEST_F(CostTest, IrrelevantEventsCostNoCall) {
  github.interceptor.clear_requests();

  const auto feature = alice.open_pull("Add a feature", create_file_change("feature"), {.branch = "feature"});
  alice.add_label(feature, "enhancement");
  external_user.comment(feature, "Nice.");
  alice.push_to(feature, create_file_change("cache"));
  approve_and_pass_ci(feature);
  label_and_merge(feature, {});
  external_user.open_issue("It is slow");
  bot.run_until_idle();

  EXPECT_THAT(requests(), IsEmpty());
}

TEST_F(CostTest, CleanBackportCostsAtMostTwentyCallsUntilFirstCheck) {
  label_and_merge(create_file_change("cache"));
  const auto fix = alice.open_pull("Fix the leak", create_file_change("pool"));
  alice.add_label(fix, format_request_label(release));
  bot.run_until_idle();
  github.interceptor.clear_requests();

  label_and_merge(fix, {});

  EXPECT_EQ(get_check_conclusion(get_backport(fix)), "pending");
  EXPECT_LE(github.interceptor.get_quota_usage(), 20) << testing::PrintToString(requests());
}

TEST_F(CostTest, HundredSequentialJobsCostFewEvaluations) {
  std::vector<Job> jobs(100);
  for (int index = 0; auto& job : jobs) job.name = fmt::format("Shard {}", ++index);
  repo.state()->setup.workflows[0].jobs = jobs;
  const auto backport = open_backport();
  bob.approve(backport);
  bot.run_until_idle();

  int evaluations = 0;
  for (const auto& job : jobs) {
    repo.finish_job(get_last_run(backport).id, job.name, "success");
    evaluations += bot.run_until_idle();
  }

  EXPECT_EQ(get_check_conclusion(backport), "success");
  EXPECT_LE(evaluations, 5);
}

TEST_F(CostTest, IdleSyncCostsNoQuota) {
  label_and_merge();
  bot.sync();
  bot.sync();
  clock.advance(5min);
  github.interceptor.clear_requests();

  bot.sync();

  EXPECT_THAT(requests(), Contains(EndsWith("304")));
  EXPECT_EQ(github.interceptor.get_quota_usage(), 0) << testing::PrintToString(requests());
}

TEST_F(CostTest, ExternalUserCannotExhaustQuotaOrFloodThread) {
  const auto fix = alice.merge_pull("Fix the leak", create_file_change("pool"));
  const auto post_unauthorized_commands = [&] {
    github.interceptor.clear_requests();
    for (int count = 0; count < 20; ++count) {
      external_user.comment(fix, fmt::format("/cherry-pick 3.{}", count));
      bot.run_until_idle();
    }
    return github.interceptor.get_quota_usage();
  };

  EXPECT_LE(post_unauthorized_commands(), 40);
  EXPECT_EQ(post_unauthorized_commands(), 0) << testing::PrintToString(requests());

  EXPECT_THAT(list_service_comments(fix), SizeIs(1));
  EXPECT_THAT(list_backports(), IsEmpty());
}

}  // namespace
TEST_F(CostTest, TargetMoveCostsNoCallForUnaffectedBackports) {
  const auto measure_move_quota = [&] {
    github.interceptor.clear_requests();
    maintainer.push(release, {{"VERSION", github::format_time(clock.now())}});
    bot.run_until_idle();
    return github.interceptor.get_quota_usage();
  };
  approve_and_pass_ci(open_backport());
  measure_move_quota();
  const int with_one = measure_move_quota();
  for (const char* name : {"cache", "queue"}) approve_and_pass_ci(open_backport(create_file_change(name)));

  EXPECT_EQ(measure_move_quota(), with_one);
}

TEST_F(CostTest, FirstSyncStaysWithinFifthOfQuotaAndDelaysNoRequest) {
  constexpr int hourly_quota = 300, pull_count = 20;
  bot.stop();
  for (int index = 0; index < pull_count; ++index)
    alice.open_pull("Bump the version", {{"VERSION", std::to_string(index)}}, {.base = older});
  clock.advance(1h);
  github.credentials.set_limits({.calls_per_hour = hourly_quota});
  github.interceptor.clear_requests();

  bot.restart_with_empty_store();
  bot.advance_time(30min);
  EXPECT_LE(github.interceptor.get_quota_usage(), hourly_quota / 5);
  EXPECT_EQ(get_check_conclusion(pull_count), "pending");
  EXPECT_EQ(get_check_conclusion(1), "absent");
  EXPECT_EQ(get_backport_state(label_and_merge()), "open");

  for (int hour = 0; hour < 8; ++hour) bot.advance_time(1h);
  EXPECT_EQ(get_check_conclusion(1), "pending");
}

TEST_F(CostTest, RebaseMergeOfThirtyCommitsCostsAtMostTenGitRequests) {
  label_and_merge(create_file_change("cache"));
  maintainer.push(release, {{"src/pool.cc", generate_file_content("pool", {{1, "only_here();"}})}});
  const auto fix = alice.open_pull("Fix the leak", create_file_change("pool"));
  for (int index = 1; index < 30; ++index) alice.push_to(fix, create_file_change("pool", std::to_string(index)));
  bot.run_until_idle();
  github.interceptor.clear_requests();

  label_and_merge(fix, {release}, Method::rebase);

  EXPECT_THAT(list_pull_commits(get_backport(fix)), SizeIs(30));
  EXPECT_THAT(github.interceptor.calls("\\.git/"), SizeIs(testing::Le(10)));
}

}  // namespace integration
