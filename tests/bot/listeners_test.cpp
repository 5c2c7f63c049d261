#include "bot/web/listeners.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "bot/store/queue.h"
#include "tests/bot/support/socket.h"
#include "tests/support/subprocess.h"

namespace bot {
namespace {

using support::get;
using testing::HasSubstr;

TEST(PublicListenerTest, ForwardsDeliveryAndReportsHealth) {
  std::atomic<bool> ready = false;
  const PublicListener listener(
      "127.0.0.1:0",
      [](const Delivery& delivery) {
        if (delivery.body == "fail") throw std::runtime_error("the disk is full");
        return DeliveryResponse{202, fmt::format("{} {} {} {} {}", delivery.event, delivery.id, delivery.signature,
                                                 delivery.content_type, delivery.body)};
      },
      [&] { return ready.load(); });
  const int port = listener.port();

  const auto taken =
      support::post(port, "/webhook", "{}",
                    "x-github-event: push\r\nX-GitHub-Delivery: 1-2\r\nX-Hub-Signature-256: sha256=ab\r\n"
                    "Content-Type: application/json\r\n");
  EXPECT_EQ(taken.status, 202);
  EXPECT_EQ(taken.body, "push 1-2 sha256=ab application/json {}");
  const auto failed = support::post(port, "/webhook", "fail");
  EXPECT_EQ(failed.status, 503);
  EXPECT_THAT(failed.head + failed.body, testing::Not(HasSubstr("disk")));

  EXPECT_EQ(get(port, "/webhook").status, 405);
  EXPECT_EQ(get(port, "/metrics").status, 404);
  EXPECT_EQ(get(port, "/healthz").status, 200);
  EXPECT_EQ(get(port, "/readyz").status, 503);
  ready = true;
  EXPECT_EQ(get(port, "/readyz").status, 200);
}

class AdminListenerTest : public testing::Test {
 protected:
  AdminListener listen(const std::string& token, const std::string& address = "127.0.0.1:0") {
    return {address, token, database, clock, metrics};
  }
  fake_github::TempDirectory directory;
  Database database{directory.path() / "store.db"};
  github::SystemClock clock;
  Metrics metrics;
};

TEST_F(AdminListenerTest, RequiresLoopbackWithoutToken) {
  EXPECT_THAT([&] { listen("", "0.0.0.0:0"); },
              testing::ThrowsMessage<std::invalid_argument>(HasSubstr("--admin-token-file")));
  const auto admin = listen("");
  for (const auto& [host, status] : std::map<std::string, int>{
           {"localhost:9", 200}, {"[::1]:9", 200}, {"127.0.0.1", 200}, {"127.0.0.1.example", 403}, {"example:9", 403}})
    EXPECT_EQ(get(admin.port(), "/metrics", "Host: " + host + "\r\n").status, status) << host;
}

TEST_F(AdminListenerTest, AcceptsTokenAsBearerOrPassword) {
  const auto admin = listen("s3:cret");
  EXPECT_THAT(get(admin.port(), "/").head, HasSubstr("WWW-Authenticate: Basic"));
  for (const auto& [credentials, status] : std::map<std::string, int>{{"Bearer s3:cret", 200},
                                                                      {"Basic YW55OnMzOmNyZXQ=", 200},
                                                                      {"Bearer s3:cre", 401},
                                                                      {"Basic YW55Om5v", 401},
                                                                      {"Basic !", 401},
                                                                      {"s3:cret", 401}})
    EXPECT_EQ(get(admin.port(), "/metrics", "Host: example\r\nAuthorization: " + credentials + "\r\n").status, status)
        << credentials;
}

TEST_F(AdminListenerTest, MetricsReportCountersAndQueue) {
  metrics.count_delivery("push", 202);
  metrics.count_delivery("made \"up\"", 401);
  metrics.count_work_item(true);
  metrics.count_request(304);
  metrics.observe_time_to_backport(std::chrono::milliseconds{1500});
  metrics.set_remaining_quota(9, 4990);
  Queue(database).enqueue(std::vector<QueueEntry>(1));

  const std::string text = get(listen("").port(), "/metrics").body;
  for (const char* line : {R"(deliveries_total{event="push",status="202"} 1)",
                           R"(deliveries_total{event="other",status="401"} 1)", R"(keys_total{outcome="failed"} 1)",
                           R"(github_requests_total{status="304"} 1)", "time_to_backport_seconds_sum 1.5",
                           R"(github_quota_left{installation="9"} 4990)", "queue_depth 1", "database_up 1"})
    EXPECT_THAT(text, HasSubstr(fmt::format("\ncherrybot_{}\n", line)));
  EXPECT_THAT(text, testing::ContainsRegex("\ncherrybot_queue_age_seconds [1-9]"));
}

}  // namespace
}  // namespace bot
