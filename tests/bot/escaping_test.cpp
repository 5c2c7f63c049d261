// One property test for each context that user text is written into. The terminal's is in
// policy/text/terminal_test.cpp.
#include <cmark-gfm.h>
#include <gmock/gmock.h>
#include <re2/re2.h>
#include <spdlog/spdlog.h>

#include <boost/algorithm/string/replace.hpp>
#include <nlohmann/json.hpp>
#include <random>

#include "bot/log.h"
#include "bot/web/page.h"
#include "policy/text/markdown.h"
#include "tests/support/subprocess.h"

namespace bot {
namespace {

const std::vector<std::string> inline_fragments{"a",   "中", " ",     "`", "``",         "*",       "_", "~~",   "\\",
                                                "<b>", "</", "&amp;", "[", "](x)",       "![",      "|", "#",    "@x",
                                                "'",   "\"", "$(x)",  ";", "http://x.y", "www.x.y", "-", "{{x}}"};
const std::vector<std::string> block_fragments{"\n", "\n\n",      "\r",  "```", "~~~~", "<!--", "-->", "<pre>",
                                               "<?", "<![CDATA[", "<!A", "> ",  "- ",   "    ", "\x1b"};

/// The texts start and end with a letter, since Markdown drops the spaces around a text.
std::vector<std::string> generate_texts(bool has_blocks) {
  auto fragments = inline_fragments;
  if (has_blocks) fragments.append_range(block_fragments);
  std::mt19937 random(1);
  std::vector<std::string> texts(1500, "x");
  for (auto& text : texts) {
    for (auto count = random() % 9; count > 0; --count) text += fragments[random() % fragments.size()];
    text += 'y';
  }
  return texts;
}

std::string render_markdown(const std::string& markdown) {
  const std::unique_ptr<char, void (*)(void*)> html(
      cmark_markdown_to_html(markdown.data(), markdown.size(), CMARK_OPT_DEFAULT), std::free);
  return html.get();
}

/// Also removes the word joiners.
std::string decode_html(std::string html) {
  const std::vector<std::pair<std::string, std::string>> entities{{"&lt;", "<"},   {"&gt;", ">"},  {"&quot;", "\""},
                                                                  {"&apos;", "'"}, {"\u2060", ""}, {"&amp;", "&"}};
  for (const auto& [entity, text] : entities) boost::replace_all(html, entity, text);
  return html;
}

/// Returns the text of the HTML that `pattern` captures, or an empty string.
std::string extract_text(const std::string& html, const RE2& pattern) {
  std::string content;
  RE2::PartialMatch(html, pattern, &content);
  return decode_html(content);
}

TEST(EscapingTest, MarkdownTextRendersAsItself) {
  const RE2 paragraph("^<p>([^<]*)</p>\n$");
  for (const auto& text : generate_texts(false))
    ASSERT_EQ(extract_text(render_markdown(policy::escape_markdown_text(text)), paragraph), text);
  for (const auto& text : generate_texts(true)) {
    const auto html = render_markdown(policy::escape_markdown_text(text));
    ASSERT_TRUE(RE2::FullMatch(html, paragraph) && !html.contains("@x") && !html.contains("://")) << html;
  }
}

TEST(EscapingTest, CodeSpanRendersAsItself) {
  const RE2 span("^<p><code>([^<]*)</code></p>\n$");
  for (const auto& text : generate_texts(false))
    ASSERT_EQ(extract_text(render_markdown(policy::format_code_span(text)), span), text);
  for (const auto& text : generate_texts(true))
    ASSERT_TRUE(RE2::FullMatch(render_markdown(policy::format_code_span(text)), span)) << text;
}

TEST(EscapingTest, ClosedBlockDoesNotSwallowNextParagraph) {
  for (const auto& text : generate_texts(true))
    ASSERT_THAT(render_markdown(policy::close_open_block(text.substr(1)) + "\n\nfooter"),
                testing::EndsWith("<p>footer</p>\n"))
        << text;
}

TEST(EscapingTest, ShellReceivesEachArgumentUnchanged) {
  const auto texts = generate_texts(true);
  std::string script = "printf '%s\\0'";
  for (const auto& text : texts) script += " " + policy::quote_shell_argument(text);

  EXPECT_EQ(fake_github::split(fake_github::run_for_output({{"sh"}, script}), '\0'), texts);
}

TEST(EscapingTest, LogEntryIsOneLine) {
  const auto texts = generate_texts(true);
  for (const bool is_json : {false, true}) {
    testing::internal::CaptureStderr();
    start_logging(is_json);
    for (const auto& text : texts) spdlog::warn("{}", text);
    const auto lines = fake_github::split(testing::internal::GetCapturedStderr());

    ASSERT_EQ(lines.size(), texts.size());
    for (const auto& [line, text] : std::views::zip(lines, texts)) {
      ASSERT_EQ(line.find_first_of("\r\x1b"), std::string::npos) << line;
      ASSERT_TRUE(!is_json || nlohmann::json::parse(line).at("message") == text) << line;
    }
  }
}

TEST(EscapingTest, HtmlRendersAsItself) {
  const RE2 paragraph("<p[^>]*>(x[^<\"']*y)</p>");
  for (const auto& text : generate_texts(true))
    ASSERT_EQ(extract_text(render_page("message", {{"message", text}}).body, paragraph), text);
}

}  // namespace
}  // namespace bot
