// Automatic resolution of conflicts: by a merged resolution, or by a rule.
#include "tests/integration/integration_fixture.h"

namespace integration {
namespace {

class ReuseTest : public IntegrationTest {
 protected:
  static inline const std::string resolution = generate_file_content("pool", {{10, "only_here(); fixed();"}});

  /// Returns the backport to the older branch, after the one to the newer has been resolved and merged.
  Number resolve_newer_backport(const std::string& older_line, const Files& resolved = {{"src/pool.cc", resolution}}) {
    maintainer.push(older, create_file_change("pool", older_line));
    const auto newer = open_conflict();
    alice.add_label(1, format_request_label(older));
    alice.push_to(newer, resolved);
    bot.run_until_idle();
    EXPECT_TRUE(get_pull(get_backport(1, older)).draft);
    maintainer.merge(newer);
    bot.run_until_idle();
    return get_backport(1, older);
  }
};

TEST_F(ReuseTest, MergedResolutionIsReusedForSameConflictAndReported) {
  const auto backport = resolve_newer_backport("only_here();");

  EXPECT_FALSE(get_pull(backport).draft);
  EXPECT_EQ(read_pull_file(backport), resolution);
  EXPECT_THAT(get_service_output(backport),
              contains_all_ignore_case({"reused", format_source_reference(get_backport(1))}));
}

TEST_F(ReuseTest, ResolutionWithEditsOutsideHunksIsNotReused) {
  const Files and_more{{"src/pool.cc", generate_file_content("pool", {{10, "both();"}, {25, "feature();"}})}};

  EXPECT_TRUE(get_pull(resolve_newer_backport("only_here();", and_more)).draft);
}

TEST_F(ReuseTest, ResolutionThatMovesFixToOtherFileIsNotReused) {
  const Files moved{*create_file_change("pool", "only_here();").begin(), *create_file_change("cache").begin()};

  EXPECT_TRUE(get_pull(resolve_newer_backport("only_here();", moved)).draft);
}

TEST_F(ReuseTest, ManualResolutionIsReusedWithoutDrafts) {
  configure("conflicts: {action: comment}");
  for (const auto& branch : {release, older}) maintainer.push(branch, create_file_change("pool", "only_here();"));
  const auto fix = label_and_merge(create_file_change("pool"), {release, older});
  const auto external_pull = alice.open_pull("Cherry pick #1 to 3.3", {{"src/pool.cc", resolution}}, {.base = release});
  bot.run_until_idle();

  maintainer.merge(external_pull);
  bot.run_until_idle();

  EXPECT_EQ(read_pull_file(get_backport(fix, older)), resolution);
}

TEST_F(ReuseTest, BranchRuleDoesNotApplyToOtherBranch) {
  configure("branches: {'release/3.3': {conflicts: {rules: {paths: src/pool.cc, resolve: source}}}}");
  for (const auto& branch : {release, older}) maintainer.push(branch, create_file_change("pool", "only_here();"));
  const auto fix = label_and_merge(create_file_change("pool"), {release, older});

  maintainer.merge(get_backport(fix));
  bot.run_until_idle();

  EXPECT_TRUE(get_pull(get_backport(fix, older)).draft);
}

TEST_F(ReuseTest, DifferentConflictInSameLinesIsNotResolved) {
  EXPECT_TRUE(get_pull(resolve_newer_backport("something_else();")).draft);
}

using RuleTest = IntegrationTest;

TEST_F(RuleTest, RuleThatEmptiesPickIsReported) {
  configure("conflicts: {rules: [{paths: src/pool.cc, resolve: target}]}");
  maintainer.push(release, create_file_change("pool", "only_here();"));

  EXPECT_THAT(get_service_output(label_and_merge()),
              contains_all_ignore_case({"conflicts.rules", "src/pool.cc", "nothing to pick"}));
}

TEST_F(RuleTest, RulesSelectOneSideAndAreReported) {
  configure("conflicts: {rules: [{paths: src/pool.cc, resolve: target}, {paths: 'src/c*', resolve: source}]}");
  for (const char* name : {"pool", "cache"}) maintainer.push(release, create_file_change(name, "only_here();"));

  const auto backport = open_backport({*create_file_change("pool").begin(), *create_file_change("cache").begin()});

  EXPECT_FALSE(get_pull(backport).draft);
  EXPECT_THAT(list_changed_paths(backport), ElementsAre("src/cache.cc"));
  EXPECT_EQ(read_pull_file(backport, "src/cache.cc"), generate_file_content("cache", {{10, "fixed();"}}));
  EXPECT_THAT(get_service_output(backport),
              contains_all_ignore_case({"conflicts.rules", "src/pool.cc", "src/cache.cc"}));
}

}  // namespace
}  // namespace integration
