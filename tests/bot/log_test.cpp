#include "bot/log.h"

#include <gmock/gmock.h>
#include <spdlog/spdlog.h>

#include <nlohmann/json.hpp>

namespace bot {
namespace {

std::string capture_log(bool as_json, const std::string& message) {
  testing::internal::CaptureStderr();
  start_logging(as_json);
  spdlog::warn("{}", message);
  return testing::internal::GetCapturedStderr();
}

TEST(LogTest, JsonLineHasContextAndNoSecret) {
  register_secret("open \"sesame\"");
  const LogContext outer{"acme/widget", "#7", "delivery-1"};
  {
    const LogContext inner{"acme/gadget", "", ""};
    EXPECT_FALSE(nlohmann::json::parse(capture_log(true, "x")).contains("key"));
  }
  auto line = nlohmann::json::parse(capture_log(true, "said open \"sesame\"\n\xFF"));
  EXPECT_EQ(line.erase("time"), 1);
  EXPECT_EQ(line, nlohmann::json({{"level", "warning"},
                                  {"message", "said [redacted]\n\uFFFD"},
                                  {"repository", "acme/widget"},
                                  {"key", "#7"},
                                  {"delivery", "delivery-1"}}));
}

TEST(LogTest, TextEntryIsOneLine) {
  const LogContext context{"acme/widget", "#7", ""};
  EXPECT_THAT(capture_log(false, "a\nb\x1b[2J"),
              testing::EndsWith(" warning a\\nb\\x1b[2J repository=acme/widget key=#7\n"));
}

TEST(LogTest, ConfiguredSecretsStayRedactedAfterManyTokens) {
  register_secret("the webhook secret");
  for (int i = 0; i < 1000; ++i) register_secret(fmt::format("token-{:04}", i));
  EXPECT_EQ(redact("the webhook secret, token-0500, token-0999"), "[redacted], token-0500, [redacted]");
  EXPECT_EQ(redact("user:ghs_1_aaaaaaaaaa.bbbbbbbbbb-cc@host, ghs_short"), "user:[redacted]@host, ghs_short");
}

}  // namespace
}  // namespace bot
