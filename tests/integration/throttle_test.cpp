// Work items that wait for the write throttle.
#include "tests/integration/integration_fixture.h"

namespace integration {
namespace {

class ThrottleTest : public IntegrationTest {
 protected:
  /// Restarts the service with a small write budget, and requests more backports than it allows.
  void exhaust_write_budget() {
    bot.options.writes_per_minute = 6;
    bot.start();
    for (int index = 0; index < source_count; ++index) {
      const auto source = alice.merge_pull("Add a file", {{fmt::format("file{}", index), "content\n"}});
      alice.add_label(source, format_request_label(older));
    }
    bot.run_until_idle();
    ASSERT_LT(std::ssize(list_backports(older)), source_count);
  }

  static constexpr int source_count = 8;
};

TEST_F(ThrottleTest, WaitingItemsMakeNoRequestsAndCompleteLater) {
  exhaust_write_budget();
  github.interceptor.clear_requests();

  bot.advance_time(10s);
  EXPECT_THAT(github.interceptor.calls(), IsEmpty());

  for (int minute = 0; minute < 15; ++minute) bot.advance_time(1min);
  EXPECT_THAT(list_backports(older), SizeIs(source_count));
}

TEST_F(ThrottleTest, DismissalRevokesCheckDespiteThrottledReplyAndStaleList) {
  const auto backport = open_backport();
  github.interceptor.set_lag("/reviews", 0, 0);
  const auto review = bob.approve(backport);
  finish_ci(backport);
  ASSERT_EQ(get_check_conclusion(backport), "success");
  exhaust_write_budget();

  bob.comment(backport, "/cherry-pick status");
  bot.run_until_idle();
  github.interceptor.set_lag("/reviews", 1, 0);

  maintainer.dismiss(backport, review);
  bot.advance_time(2s);

  EXPECT_EQ(get_check_conclusion(backport), "pending");
  for (int minute = 0; minute < 15; ++minute) bot.advance_time(1min);
}

}  // namespace
}  // namespace integration
