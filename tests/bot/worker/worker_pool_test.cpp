#include "bot/worker/worker_pool.h"

#include <gmock/gmock.h>

#include "tests/fake_github/service_process.h"

namespace bot {
namespace {

TEST(WorkerPoolTest, ThreadCreationFailureLosesNoItem) {
  const github::SystemClock clock;
  fake_github::FakeGitHub server(clock);
  const auto repository = server.add_repo("acme/widget").state()->id;
  const fake_github::TempDirectory directory;
  ServiceContext service({.app_id = fake_github::app_id,
                          .private_key = fake_github::read_file(fake_github::Credentials::key_file()),
                          .api_url = server.url(),
                          .data_dir = directory.path()},
                         clock);
  int attempt_count = 0;
  {
    WorkerPool workers(service, [&](std::function<void()> run) {
      if (++attempt_count <= 2)
        throw std::system_error(std::make_error_code(std::errc::resource_unavailable_try_again));
      return std::jthread(std::move(run));
    });
    workers.start();
    EXPECT_TRUE(fake_github::wait_until([&] { return find_repository(service.database, repository).has_value(); }));
  }
  EXPECT_GT(attempt_count, 2);
  EXPECT_EQ(service.queue.get_stats(clock.now()).leased, 0);
}

}  // namespace
}  // namespace bot
