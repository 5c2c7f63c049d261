#include "policy/text/terminal.h"

#include <gmock/gmock.h>
#include <re2/re2.h>

#include <random>

#include "policy/text/utf8.h"

namespace policy {
namespace {

TEST(EscapeTerminalText, RandomBytesBecomeValidUtf8WithoutControlCharacters) {
  const std::vector<std::string> fragments{"a",      "é",      "中",     "\x1b[2J", "\n",   "\r",      "\x7f",
                                           "\u009b", "\u202e", "\u2066", "\xc2",    "\x9b", "\xe2\x80"};
  const RE2 control_character{R"([\p{Cc}\x{202E}\x{2066}])"};
  std::mt19937 random(1);
  for (int iteration = 0; iteration < 2000; ++iteration) {
    std::string text;
    for (auto count = random() % 8; count > 0; --count) text += fragments[random() % fragments.size()];

    const auto escaped = escape_terminal_text(text);

    ASSERT_TRUE(is_valid_utf8(escaped));
    ASSERT_FALSE(RE2::PartialMatch(escaped, control_character)) << testing::PrintToString(text);
    ASSERT_EQ(std::ranges::count(escaped, 'a'), std::ranges::count(text, 'a'));
  }
}

}  // namespace
}  // namespace policy
