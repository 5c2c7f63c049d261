// The readiness probe and the metrics of a running service show an outage, and its end.
#include <gmock/gmock.h>

#include "tests/bot/support/postgres.h"
#include "tests/fake_github/service_process.h"
#include "tests/fake_github/test_user.h"

namespace fake_github {
namespace {

using testing::HasSubstr;

class OutageTest : public testing::Test {
 protected:
  static bool wait_for_readiness(const ServiceProcess& service, bool is_ready) {
    return wait_until([&] { return get_page(service.port(), "/readyz").has_value() == is_ready; });
  }

  github::SystemClock clock;
  FakeGitHub github{clock};
  Repo& repo = github.add_repo("acme/widget");
};

TEST_F(OutageTest, RejectedCredentialsFailReadiness) {
  ServiceProcess service(CHERRYBOT_BINARY, github, {{"--sync-interval", "1"}});
  service.start();

  github.interceptor.inject({.request = "/app", .status = 401, .times = RequestInterceptor::always});
  EXPECT_TRUE(wait_for_readiness(service, false));

  github.interceptor.clear_faults();
  EXPECT_TRUE(wait_for_readiness(service, true));
}

TEST_F(OutageTest, ReadOnlyDatabaseFailsReadinessAndShowsInMetrics) {
  const support::Postgres postgres;
  ServiceProcess service(CHERRYBOT_BINARY, github, {{"--database", postgres.url()}});
  service.start();
  const auto set_read_only = [&](const std::string& value) {
    run_for_output({{"psql", postgres.url(), "-c", "ALTER SYSTEM SET default_transaction_read_only = " + value, "-c",
                     "SELECT pg_reload_conf()"}});
  };

  set_read_only("on");
  EXPECT_TRUE(wait_for_readiness(service, false));
  EXPECT_THAT(
      service.get_admin_page("/metrics").value_or(""),
      testing::AllOf(HasSubstr("\ncherrybot_database_up 0"), testing::Not(HasSubstr("\ncherrybot_queue_failing 0"))));

  set_read_only("off");
  EXPECT_TRUE(wait_for_readiness(service, true));
}

}  // namespace
}  // namespace fake_github
