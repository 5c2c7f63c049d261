#include <gmock/gmock.h>

#include "github/api/reader.h"
#include "github/api/writer.h"
#include "github/model/errors.h"
#include "tests/fake_github/fake_github.h"
#include "tests/fake_github/test_user.h"

namespace github {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;
using testing::SizeIs;
using testing::ThrowsMessage;

class ClientTest : public testing::Test {
 protected:
  ClientOptions options(std::string ca_file = fake_github::FakeGitHub::ca_file()) const {
    return {.api_url = server.url() + "/api/v3/",
            .app_id = fake_github::app_id,
            .private_key = fake_github::read_file(fake_github::Credentials::key_file()),
            .ca_file = std::move(ca_file)};
  }

  fake_github::FakeClock clock;
  fake_github::FakeGitHub server{clock, {.tls = true}};
  fake_github::Repo& repo = server.add_repo("acme/widget", {.roles = {{"alice", "write"}}});
  const fake_github::TestUser alice{repo, "alice", &clock};
  const fake_github::Number issue = alice.open_issue("Talk");
  const std::int64_t installation = server.installations().at("acme");
  Client client{options(), clock};
  const Reader reader{client, installation, "acme/widget"};
  const Writer writer{client, installation, "acme/widget"};
};

TEST_F(ClientTest, UntrustedCertificateGetsNoRequest) {
  Client untrusting_client(options(""), clock);
  EXPECT_THAT([&] { untrusting_client.get(as_app, "/app"); },
              ThrowsMessage<Error>(HasSubstr("certificate is not trusted")));
  EXPECT_THAT(server.interceptor.calls(), testing::IsEmpty());
}

TEST_F(ClientTest, WrongKeyOrAppIsNamedInError) {
  auto wrong = options();
  wrong.app_id = 1;
  EXPECT_THAT([&] { Client(wrong, clock).get(as_app, "/app"); },
              ThrowsMessage<Error>(HasSubstr("check the App id and the private key")));
  wrong.private_key = "not a key";
  EXPECT_THAT([&] { Client(wrong, clock); }, ThrowsMessage<std::invalid_argument>(HasSubstr("not an RSA key")));
}

TEST_F(ClientTest, ConditionalRequestCostsNoQuotaAndDetectsNewPage) {
  for (int i = 0; i < 100; ++i) alice.comment(issue, "Hello");
  ASSERT_THAT(reader.list_comments(issue), SizeIs(100));
  alice.comment(issue, "On the second page");
  EXPECT_THAT(reader.list_comments(issue), SizeIs(101));
  server.interceptor.clear_requests();
  EXPECT_THAT(reader.list_comments(issue), SizeIs(101));
  EXPECT_EQ(server.interceptor.get_quota_usage(), 0);
}

TEST_F(ClientTest, ReadIsRetriedAndWriteIsNot) {
  server.interceptor.inject({.request = "GET .*/comments", .times = 2});
  server.interceptor.inject({.request = "POST .*/comments", .after_effect = true});
  EXPECT_THROW(writer.comment(issue, "Once"), Error);
  EXPECT_THAT(reader.list_comments(issue), SizeIs(1));
}

TEST_F(ClientTest, TokenIsRenewedBeforeExpiryAndAfterRevocation) {
  reader.list_comments(issue);
  clock.advance(58min);
  reader.list_comments(issue);
  server.credentials.revoke_all();
  writer.comment(issue, "Still here");
  EXPECT_THAT(server.interceptor.calls("access_tokens"), SizeIs(3));
  EXPECT_THAT(repo.thread(issue).comments, SizeIs(1));
}

TEST_F(ClientTest, ReadsAndWritesFollowRenameRedirect) {
  alice.add_label(issue, "a #1/2?");
  server.rename(repo, "acme/gadget");
  writer.remove_label(issue, "a #1/2?");
  EXPECT_THAT(reader.find_thread(issue).value().labels, testing::IsEmpty());
}

TEST_F(ClientTest, CrossOriginRedirectGetsNoToken) {
  const fake_github::FakeGitHub other(clock, {.tls = true});
  server.interceptor.inject(
      {.request = "/comments", .status = 301, .headers = {{"Location", other.url() + "/repositories/1"}}});
  EXPECT_THAT([&] { reader.list_comments(issue); }, ThrowsMessage<Error>(HasSubstr("not this GitHub")));
  EXPECT_THAT(other.interceptor.calls(), testing::IsEmpty());
}

TEST_F(ClientTest, NoRequestIsSentUntilRateLimitResets) {
  server.interceptor.inject({.request = "/comments", .status = 429, .headers = {{"Retry-After", "30"}}});
  EXPECT_THROW(reader.list_comments(issue), RetryAfter);
  clock.advance(29s);
  EXPECT_THROW(reader.list_comments(issue), RetryAfter);
  EXPECT_THAT(server.interceptor.calls("/comments"), SizeIs(1));
  clock.advance(2s);
  EXPECT_NO_THROW(reader.list_comments(issue));
}

TEST(WriteBudgetTest, ReservedWritesAreUnavailableToOthers) {
  RateLimiter limiter(3);
  WriteReservation second(limiter);
  {
    WriteReservation first(limiter);
    ASSERT_TRUE(first.reserve(2, Time{}));
    EXPECT_FALSE(second.assign(2, Time{}));
    EXPECT_TRUE(first.assign(2, Time{}));
    limiter.count_write(Time{});
    first.complete_write();
  }
  EXPECT_EQ(second.assign(3, Time{}), std::unexpected(Time{1min}));
  EXPECT_TRUE(second.assign(2, Time{}));
}

TEST(WriteBudgetTest, DefaultStaysUnderBothSecondaryLimits) {
  RateLimiter limiter(60);
  std::vector<Time> writes;
  for (Time now{}; now < Time{3h};) {
    if (const auto reserved = WriteReservation(limiter).assign(1, now)) {
      limiter.count_write(now);
      writes.push_back(now);
    } else {
      now = reserved.error();
    }
  }
  ASSERT_GT(writes.size(), 1400U);
  for (size_t i = 500; i < writes.size(); ++i)
    ASSERT_TRUE(writes[i] - writes[i - 80] >= 1min && writes[i] - writes[i - 500] >= 1h) << i;
}

}  // namespace
}  // namespace github
