// Parsing of commands, labels, branch names and backport references.
#include <gmock/gmock.h>

#include "policy/command/command_parser.h"
#include "policy/gate/codeowners.h"
#include "policy/settings/branch_names.h"
#include "policy/source/backport_references.h"

namespace policy {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

std::vector<Command> parse_comment(std::string_view comment) { return parse_commands(extract_command_lines(comment)); }

TEST(Commands, AcceptCommonSpellings) {
  const Command both{CommandType::request, {"3.3", "release/__x__"}};
  for (const char* comment :
       {"/cherry-pick 3.3 release/__x__", "Yes.\r\n/Backport to `3.3`, release/__x__.\r\n",
        "  /CHERRYPICK\t3.3 and release/__x__", "/cherry-pick\u00A03.3 “release/__x__” <!-- why -->",
        "/cherry-pick 3.3 release/__x__\n---", "\uFEFF/backport 3.3 release/__x__",
        "> quoted\n\n/backport 3.3 release/__x__\n> quoted"}) {
    EXPECT_THAT(parse_comment(comment), ElementsAre(both)) << comment;
  }
}

TEST(Commands, AreParsedDirectlyBelowListOrHtml) {
  for (const char* comment :
       {"- a\n- b\n/retest", "- [x] tests\r\n/retest", "1. a\n   /retest", "<img src=a.png>\n/retest",
        "<details>\n\nlog\n\n</details>\n/retest", "<p>\n<!--\na\n-->\n/retest", "<!-- a -->\n/retest"})
    EXPECT_THAT(parse_comment(comment), ElementsAre(Command{CommandType::retest})) << comment;
}

TEST(Commands, AreIgnoredInQuotesCodeAndComments) {
  for (const char* comment : {"> /retest",
                              "> lazy\n/retest",
                              "```\n/retest\n```",
                              "    /retest",
                              "- /retest",
                              "<!--\n/retest\n-->",
                              "<p>\n<!--\n/retest\n-->",
                              "<pre>\n/retest\n</pre>",
                              "<details>\n```\n/retest\n```",
                              "<blockquote>\n/retest\n</blockquote>",
                              "- > a\n/retest",
                              "- a\n  ```\n  /retest\n  ```",
                              "a <!--\n/retest\n--> b",
                              "`a\n/retest\nb`",
                              "Try /retest",
                              "/test all",
                              "/reset",
                              "/release notes",
                              "/re-run approval",
                              "/usr/bin/env",
                              "/"}) {
    EXPECT_THAT(parse_comment(comment), IsEmpty()) << comment;
  }
}

TEST(Commands, ParseCommitsAndControlCommands) {
  EXPECT_THAT(parse_comment("/cherry-pick 1234567 ABCDEF012 to 20260415"),
              ElementsAre(Command{CommandType::pick_commits, {"20260415"}, {"1234567", "abcdef012"}}));
  EXPECT_THAT(parse_comment("/cherry-pick 20260415"), ElementsAre(Command{CommandType::request, {"20260415"}}));
  EXPECT_THAT(parse_comment("/backport Cancel 3.3\n/re-run all-failed\n/release cut 3.4 from v3"),
              ElementsAre(Command{CommandType::cancel, {"3.3"}}, Command{CommandType::retest},
                          Command{CommandType::cut, {"3.4"}, {"v3"}}));
}

TEST(Commands, TypoSuggestsClosestCommand) {
  for (const auto& [typed, meant] : std::map<std::string, std::string>{{"/cherry-pik 3.3", "`/cherry-pick`"},
                                                                       {"/cherry pick 3.3", "`/cherry-pick`"},
                                                                       {"/cherry-pick retyr", "`/cherry-pick retry`"},
                                                                       {"/retset", "`/retest`"},
                                                                       {"/release alow", "`/release allow`"}}) {
    EXPECT_THAT(parse_comment(typed).at(0).error_message, HasSubstr(meant));
  }
}

TEST(Labels, RequestOnlyIfPatternMatches) {
  const auto settings = parse_settings("state_labels: {merged: 'backport {target}-done'}").value();
  for (const char* label : {"cherry-pick: 3.3", "Cherry-Pick:3.3", "BACKPORT  3.3", "cherrypick/3.3"})
    EXPECT_EQ(parse_request_label(settings, label), "3.3") << label;
  for (const char* label : {"backport-failed", "no-backport", "backport", "backport not needed", "backport 3.3-done"})
    EXPECT_EQ(parse_request_label(settings, label), "") << label;
}

TEST(Targets, ShortNameResolvesToOnlyBranchWithThatSuffix) {
  git::Branches branches;
  for (const char* name :
       {"release/3.1", "release/3.10", "release/13.1", "release/1.3.1", "release/4.0", "release/lts/4.0", "production"})
    branches[name] = {};
  const auto meant = [&](const char* name) {
    const auto target = resolve_target({}, branches, name);
    return target ? *target : target.error();
  };
  EXPECT_EQ(meant("3.1"), "release/3.1");
  EXPECT_EQ(meant("Release/3.10"), "release/3.10");
  EXPECT_EQ(meant("4.0"), "That fits `release/4.0`, `release/lts/4.0`. Name one in full.");
  EXPECT_EQ(meant("relaese/3.10"), "There is no such branch. Did you mean `release/3.10`?");
  EXPECT_THAT(meant("production"), HasSubstr("not among the targets"));
}

TEST(Targets, CutUsesFirstTargetPattern) {
  EXPECT_EQ(format_release_branch({}, "3.4"), "release/3.4");
  EXPECT_EQ(format_release_branch({.targets = {"r2.*"}}, "2.17"), "r2.17");
  EXPECT_EQ(format_release_branch({.targets = {"*-stable"}}, "7.1"), "7.1-stable");
  EXPECT_EQ(format_release_branch({}, "../main"), "");
}

TEST(Globs, SingleStarDoesNotMatchSlash) {
  EXPECT_TRUE(matches_path("**/CHANGELOG.md", "CHANGELOG.md") && matches_path("**/CHANGELOG.md", "a/b/CHANGELOG.md") &&
              matches_path("release/**", "release/a/b"));
  EXPECT_FALSE(matches_path("**/CHANGELOG.md", "OLD_CHANGELOG.md") || matches_path("release/*", "release/a/b") ||
               matches_path("a?b", "a/b"));
  EXPECT_TRUE(matches_any_name({"linux*"}, "Linux-build / Build"));
}

TEST(BackportReferences, AreParsedFromNumberOrUrl) {
  const auto get_claim = [](const char* base, const char* body) {
    return find_backport_reference(
        {}, {.number = 9, .body = body, .repository = {.full_name = "acme/widget"}, .base = base});
  };
  EXPECT_EQ(get_claim("release/2.1", "This is a cherry-pick of #5 to `release/2.1`."),
            (BackportReference{5, "release/2.1"}));
  EXPECT_EQ(get_claim("develop", "cherry pick https://github.com/acme/widget/pull/5 to release/2.1"),
            (BackportReference{5, "release/2.1"}));
  EXPECT_EQ(get_claim("develop", "We should cherry pick #5 to release/2.1 too."), std::nullopt);
  EXPECT_EQ(get_claim("release/2.1", "cherry pick other/repo#5 to release/2.1"), std::nullopt);
  EXPECT_EQ(get_claim("release/2.1", "<!-- Write: cherry pick #5 to release/2.1 -->"), std::nullopt);
}

TEST(CodeOwners, LastMatchingRuleApplies) {
  const std::string file =
      "\uFEFF* @acme/core # All\r\ndocs/* @writer a@example.com\r\n*.png\r\n/src/my\\ dir/ @dev\r\nbuild "
      "@builder\r\n[x] @skipped\r\n/* @root\r\ndocs/deep/ @departed\r\n";
  const auto owners = [&](const char* path) {
    for (std::map<std::string, bool> is_writer;;) {
      const auto groups = list_owner_groups(file, {path}, is_writer);
      if (groups) return *groups;
      for (const auto& login : groups.error()) is_writer[login] = login != "departed";
    }
  };
  EXPECT_THAT(owners("docs/a.md"), ElementsAre(std::vector<std::string>{"writer"}));
  EXPECT_THAT(owners("docs/deep/a.md"), ElementsAre(std::vector<std::string>{"acme/core"}));
  EXPECT_THAT(owners("docs/a.png"), IsEmpty());
  EXPECT_THAT(owners("README"), ElementsAre(std::vector<std::string>{"root"}));
  EXPECT_THAT(owners("src/my dir/a/b.cc"), ElementsAre(std::vector<std::string>{"dev"}));
  EXPECT_THAT(owners("a/build/b"), ElementsAre(std::vector<std::string>{"builder"}));
}

}  // namespace
}  // namespace policy
