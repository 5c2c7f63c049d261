#include "github/webhook/webhook.h"

#include <gmock/gmock.h>

namespace github {
namespace {

TEST(Webhook, DocumentedSignatureIsAcceptedWithEitherSecret) {
  const std::vector<std::string> secrets{"the next secret", "It's a Secret to Everybody"};
  const std::string signature = "sha256=757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17";
  EXPECT_TRUE(is_signed("Hello, World!", signature, secrets));
  EXPECT_FALSE(is_signed("Hello, World?", signature, secrets));
  EXPECT_FALSE(is_signed("Hello, World!", "", secrets));
  EXPECT_FALSE(is_signed("Hello, World!", signature, {}));
}

TEST(Webhook, NullsAndLargeIdsAreParsed) {
  const auto hook = parse_webhook(
      "pull_request", "application/json",
      R"({"repository": {"id": 9007199254740993}, "sender": null, "pull_request": {"number": 3, "body": null, "user": {"login": "ghost"}, "labels": 7}})");
  EXPECT_EQ(hook.repository.id, 9007199254740993);
  EXPECT_EQ(std::get<PullChanged>(hook.event).pull.author, "");
}

TEST(Webhook, FormEncodedPayloadIsParsed) {
  const auto hook = parse_webhook("push", "application/x-www-form-urlencoded",
                                  "payload=%7B%22ref%22%3A+%22refs%2Fheads%2Fa%2Bb%22%7D");
  EXPECT_EQ(std::get<Pushed>(hook.event).branch, "a+b");
}

TEST(Webhook, InvalidJsonIsRejectedWithCause) {
  const auto refused_for = [](const char* cause) {
    return testing::ThrowsMessage<std::invalid_argument>(testing::HasSubstr(cause));
  };
  EXPECT_THAT([] { parse_webhook("push", "", R"({"a": )"); }, refused_for("malformed"));
  EXPECT_THAT([] { parse_webhook("push", "", std::string(65, '[') + '1' + std::string(65, ']')); },
              refused_for("deeper than 64"));
  std::string many_values = R"({"a": [0)";
  for (int index = 0; index < 1'000'000; ++index) many_values += ",0";
  EXPECT_THAT([&] { parse_webhook("push", "", many_values + "]}"); }, refused_for("more than 1000000 values"));
  EXPECT_THAT([] { parse_webhook("push", "", "[]"); }, refused_for("not an object"));
  EXPECT_NO_THROW(parse_webhook("push", "", R"({"a": "\")" + std::string(99, '[') + R"("})"));
}

}  // namespace
}  // namespace github
