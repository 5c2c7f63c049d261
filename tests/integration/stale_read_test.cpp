// GitHub's lists can lag behind its webhooks, or be incomplete.
#include "tests/integration/integration_fixture.h"

namespace integration {
namespace {

using StaleReadTest = IntegrationTest;

TEST_F(StaleReadTest, HoldMissingFromCommentListPreventsMerge) {
  configure("merge: {auto: true}");
  const auto backport = open_backport();
  finish_ci(backport);
  github.interceptor.inject(
      {.request = fmt::format("GET .*/issues/{}/comments$", backport), .status = 200, .body = "[]", .times = 3});

  carol.comment(backport, "/cherry-pick hold");
  bob.approve(backport);
  bot.advance_time(1min);

  EXPECT_FALSE(get_pull(backport).is_merged());
  EXPECT_THAT(get_gate_check(backport).title, contains_all_ignore_case({"hold", "carol"}));
}

TEST_F(StaleReadTest, DismissalMissingFromReviewListStillRevokesCheck) {
  const auto backport = open_backport();
  github.interceptor.set_lag("/reviews", 0, 0);
  const auto review = bob.approve(backport);
  finish_ci(backport);
  ASSERT_EQ(get_check_conclusion(backport), "success");
  github.interceptor.set_lag("/reviews", 1, 0);

  maintainer.dismiss(backport, review);
  bot.advance_time(1min);

  EXPECT_EQ(github.interceptor.get_stale_response_count(), 1);
  EXPECT_EQ(get_check_conclusion(backport), "pending");
}

TEST_F(StaleReadTest, OneEmptyRepositoryListDeletesNothing) {
  const auto source = label_and_merge();
  github.interceptor.inject(
      {.request = "GET /installation/repositories", .status = 200, .body = R"({"total_count":0,"repositories":[]})"});

  bot.sync();

  EXPECT_EQ(get_backport_state(source), "open");
}

}  // namespace
}  // namespace integration
