// The service's text is within GitHub's limits, and triggers no mention, closing keyword or command.
#include "tests/integration/integration_fixture.h"

namespace integration {
namespace {

using TextTest = IntegrationTest;

std::string repeat_text(const std::string& part, int times) {
  std::string whole;
  while (times-- > 0) whole += part;
  return whole;
}

TEST_F(TextTest, LongChineseTitleIsTruncatedAtCharacterBoundary) {
  const auto fix = alice.open_pull(repeat_text("修", 256), create_file_change("pool"));

  label_and_merge(fix);

  EXPECT_THAT(get_pull(get_backport(fix)).title,
              AllOf(StartsWith("[release/3.3] " + repeat_text("修", 200)), EndsWith("(#1)"), Not(HasSubstr("\uFFFD"))));
}

TEST_F(TextTest, LongBodyIsTruncatedWithNotice) {
  const auto fix = label_and_merge(create_file_change("pool"), {release}, {.body = repeat_text("长", 65'500)});

  EXPECT_THAT(*get_pull(get_backport(fix)).body,
              contains_all_ignore_case({repeat_text("长", 60'000), "cut", "Backport of #1"}));
}

class ManyConflictsTest : public IntegrationTest, public testing::WithParamInterface<const char*> {};
INSTANTIATE_TEST_SUITE_P(Actions, ManyConflictsTest, testing::Values("draft", "comment"));

TEST_P(ManyConflictsTest, ThreeThousandFilesAreTruncatedToLimit) {
  configure(fmt::format("conflicts: {{action: {}}}", GetParam()));
  const auto all_holding = [](const char* text) {
    Files files;
    for (int index = 0; index < 3000; ++index) files.emplace(fmt::format("generated/kernels/op_{}.cc", index), text);
    return files;
  };
  maintainer.push(release, all_holding("ours();\n"));

  const auto fix = label_and_merge(all_holding("theirs();\n"));

  EXPECT_THAT(get_service_output(list_backports().empty() ? fix : get_backport(fix)),
              contains_all_ignore_case({"op_0.cc", "cut", "git fetch"}));
}

TEST_F(TextTest, SourceWithoutBodyGetsBackport) {
  const auto fix = label_and_merge(create_file_change("pool"), {release}, {.body = std::nullopt});

  EXPECT_THAT(*get_pull(get_backport(fix)).body, AllOf(StartsWith("Backport of #1"), Not(HasSubstr("null"))));
}

TEST_F(TextTest, CopiedBodyTriggersNoKeywordMentionOrCommand) {
  const auto fix = label_and_merge(create_file_change("pool"), {release},
                                   {.body = "Fixes #7\r\n\r\nThanks, @acme/everyone.\r\n\r\n/deploy now"});

  const auto body = *get_pull(get_backport(fix)).body;
  EXPECT_THAT(body, contains_all_ignore_case({"#7\r\n", "everyone", "deploy now"}));
  for (const char* live : {"Fixes #7", " @acme/everyone", "\n/deploy"}) EXPECT_THAT(body, Not(HasSubstr(live)));
}

TEST_F(TextTest, TokenInGitErrorIsRedactedEverywhere) {
  const auto token = github.credentials.issued().at(0);
  repo.reject_pushes("denied to https://x-access-token:" + token + "@example.com/acme/engine.git");
  testing::internal::CaptureStderr();

  const auto fix = label_and_merge();
  bot.advance_time(1min);

  const auto log = testing::internal::GetCapturedStderr();
  EXPECT_THAT(get_service_output(fix), HasSubstr("denied"));
  EXPECT_THAT(get_service_output(fix) + log, Not(HasSubstr(token.substr(0, 30))));
  bot.stop();
}

TEST_F(TextTest, TemplatesAreNotHtmlEscaped) {
  configure("pull_request: {title: '{{title}} by {{author}} on {{target}}', body: '{{source}} {{url}} {{sha}}'}");
  const auto fix = alice.open_pull("Keep <b> & \"c\"", create_file_change("pool"));

  label_and_merge(fix);

  const auto backport = get_pull(get_backport(fix));
  EXPECT_EQ(backport.title, "Keep <b> & \"c\" by alice on release/3.3");
  EXPECT_THAT(*backport.body,
              StartsWith(fmt::format("#1 {}/acme/engine/pull/1 {}", github.url(), get_pull(fix).landed[0])));
}

}  // namespace
TEST_F(TextTest, UnclosedFenceOfSourceDoesNotHideFooter) {
  const auto fix = label_and_merge(create_file_change("pool"), {release}, {.body = "~~~~\nlog output"});

  EXPECT_THAT(*get_pull(get_backport(fix)).body, HasSubstr("log output\n~~~~\n"));
}

TEST_F(TextTest, OversizedSettingsAndBranchNameGetErrorWithLimit) {
  const auto fix = alice.merge_pull("Fix the leak", create_file_change("pool"));
  bob.comment(fix, "/cherry-pick " + repeat_text("x", 3000));
  bot.run_until_idle();
  EXPECT_THAT(get_service_output(fix), HasSubstr("255 bytes"));

  configure("#" + std::string(size_t{40} << 20, 'x'));
  bob.comment(fix, "/cherry-pick 3.3");
  bot.run_until_idle();
  EXPECT_THAT(get_service_output(fix), contains_all_ignore_case({"settings", "KiB"}));
}

}  // namespace integration
