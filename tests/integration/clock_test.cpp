// A wrong local clock loses no request.
#include "tests/integration/integration_fixture.h"

namespace integration {
namespace {

class SkewedClock final : public github::Clock {
 public:
  SkewedClock(const github::Clock& base, Duration skew) : base_(base), skew_(skew) {}
  Time now() const override { return base_.now() + skew_; }

 private:
  const github::Clock& base_;
  Duration skew_;
};

class ClockTest : public IntegrationTest, public testing::WithParamInterface<int> {};
INSTANTIATE_TEST_SUITE_P(SkewInHours, ClockTest, testing::Values(-50, 1, 50));

TEST_P(ClockTest, SyncFindsRequestWithoutWebhook) {
  bot.stop();
  const SkewedClock local_clock(clock, std::chrono::hours{GetParam()});
  bot::Service service(bot.options, local_clock);
  const auto sync = [&] {
    for (int pass = 0; pass < 2; ++pass) {
      clock.advance(5min);
      service.request_sync(std::nullopt);
      service.run_until_idle();
    }
  };
  sync();

  alice.add_label(alice.merge_pull("Fix the leak", create_file_change("pool")), format_request_label(release));
  sync();

  EXPECT_THAT(list_backports(), SizeIs(1));
}

}  // namespace
}  // namespace integration
