// Formatting of the service's text, and escaping of user text.
#include <gmock/gmock.h>

#include <random>

#include "policy/command/command_parser.h"
#include "policy/model/gate_state.h"
#include "policy/text/commit_message.h"
#include "policy/text/conflict_markers.h"
#include "policy/text/markdown.h"
#include "policy/text/messages.h"

namespace policy {
namespace {

const auto picked_commit = *git::CommitId::parse(std::string(40, 'a'));
const auto origin_line = fmt::format("(cherry picked from commit {})\n", picked_commit);

TEST(Message, KeepsTrailersInOneBlock) {
  EXPECT_EQ(format_backport_message("Fix: the leak\n", picked_commit), "Fix: the leak\n\n" + origin_line);
  EXPECT_EQ(format_backport_message("Fix\n\nAcked-by: A <a@b>\n\n", picked_commit, "Bot <b@c>"),
            "Fix\n\nAcked-by: A <a@b>\n" + origin_line + "Signed-off-by: Bot <b@c>\n");
  EXPECT_EQ(format_backport_message("caf\xE9 [CI Skip]\n\nskip-checks:true", picked_commit),
            "caf\xE9 (CI-Skip)\n\nSource-skipped-checks: yes\n" + origin_line);
}

TEST(Escaping, StopsMentionsKeywordsAndCommandsOutsideCode) {
  EXPECT_EQ(escape_mentions_and_commands("Fixes #7, closes: a/b#8, cc @acme/all\r\n/lgtm\r\n"),
            "Refs #7, refs: a/b#8, cc @\u200Bacme/all\r\n/\u200Blgtm\r\n");
  EXPECT_EQ(escape_mentions_and_commands("`a\nb` @x `c`"), "`a\nb` @\u200Bx `c`");
  const std::string inert =
      "a@b.com `@x` fixes nothing\r\n\r\n```py\n@decorator\n/bin \n```\n<!-- Fixes #1 -->\n/usr/bin\n";
  EXPECT_EQ(escape_mentions_and_commands(inert), inert);
}

TEST(Escaping, LeavesNoCommandInRandomMarkdown) {
  const std::vector<std::string> pieces{
      "\n", "\n\n", "`",    "```", "> ", "<!--", "-->", "    ", "/retest ", "/cherry-pick 3.3", "/re-run all-failed",
      "a",  " ",    "\r\n", "---", "\r"};
  std::mt19937 random(7);
  int had_commands = 0;
  for (int round = 0; round < 3000; ++round) {
    std::string text;
    for (int i = 0; i < 8; ++i) text += pieces[random() % pieces.size()];
    had_commands += extract_command_lines(text).empty() ? 0 : 1;
    ASSERT_EQ(extract_command_lines(escape_mentions_and_commands(text)), "") << testing::PrintToString(text);
    ASSERT_EQ(extract_command_lines(format_code_span(text)) + extract_command_lines(format_code_block("", text, 99)),
              "")
        << testing::PrintToString(text);
  }
  EXPECT_GT(had_commands, 300);
}

TEST(Texts, HelpContainsNoCommand) {
  EXPECT_EQ(extract_command_lines(format_help_message()), "");
  EXPECT_THAT(format_help_message(), testing::Not(testing::HasSubstr("/re-run")));
}

TEST(Texts, StatusTableEscapesCellSeparators) {
  EXPECT_EQ(
      format_status_table(
          {{.target = "release/a|`b", .state = BackportState::conflict, .pull = 15}, {.target = "release/2"}}),
      "| Target | Pull request | State |\n|---|---|---|\n| `` release/a\\|`b `` | #15 | Conflict. |\n| `release/2` |  "
      "| Waiting for the merge. |");
}

TEST(CodeBlockTest, TruncationOfInvalidUtf8IsReported) {
  EXPECT_THAT(format_code_block("diff", "\xFF \xFF \xFF", 6), testing::HasSubstr("Cut to fit"));
}

TEST(Markers, OnlyLastHiddenMarkerIsParsed) {
  const auto text = "<!-- cherrybot:backport via=6 --> copied" + HiddenMarker{"backport", {{"draft", "1"}}}.text();
  EXPECT_EQ(parse_marker(text).field("via"), "");
  EXPECT_EQ(parse_marker(text).field("draft"), "1");
}

TEST(ConflictMarkers, ExcludeLinesThatAnySideContains) {
  const std::string heading = "Title\n=======\n";
  const Sides sides{heading, heading, heading};
  EXPECT_THAT(find_markers(heading + "text\n", sides, true), testing::IsEmpty());
  EXPECT_THAT(find_markers(heading + "<<<<<<< a\r\nx\r\n=======\r\ny\r\n>>>>>>> b\r\n", sides, true),
              testing::ElementsAre(LineSpan{3, 7}));
  EXPECT_THAT(find_markers(heading + "x\n=======\n", sides, true), testing::Not(testing::IsEmpty()));
  EXPECT_THAT(find_markers(heading + "x\n=======\n", sides, false), testing::IsEmpty());
}

TEST(GateStateTest, RoundTripsThroughVersion1Letters) {
  using std::chrono::seconds;
  const GateState state{.progress = {15, 2, 1, true},
                        .progress_after_push = GateState::Progress{16, 0, 1, true},
                        .is_service_draft = true,
                        .first_seen_at = Time{seconds{20}},
                        .draft_until = Time::max(),
                        .has_cancelled_runs = true,
                        .exempt_rerun_count = 6,
                        .exempt_reruns_by_run = {{0, 1}, {512, 3}},
                        .last_review_id = 18,
                        .rerun_target_prefix = 2,
                        .external_restart_count = 24,
                        .external_restart_time = Time{seconds{7}},
                        .last_restarted_check_id = 11,
                        .last_restarted_status_id = 12,
                        .merge_queue_attempt = 17};
  EXPECT_EQ(state.to_string(), "a7b2c1d1f6k11l12m2n1o15q17r18s1t20u1x24M0O16w0-1w512-3");
  EXPECT_EQ(GateState::parse(state.to_string() + "_0123abcd"), state);
  EXPECT_EQ(GateState::parse("not a gate state"), GateState{});
}

}  // namespace
}  // namespace policy
