// Force pushes, reverts and renames change what a branch contains. The reported states follow them.
#include "tests/integration/integration_fixture.h"

namespace integration {
namespace {

class HistoryChangeTest : public IntegrationTest {
 protected:
  /// Renames `branch` as GitHub does: open pull requests get the new base.
  void rename_branch(const std::string& branch, const std::string& name) {
    maintainer.set_branch(name, repo.tip(branch));
    for (const auto& pull : repo.list_pulls_into(branch)) {
      if (pull.is_open()) repo.set_base(pull.number, name, maintainer.login());
    }
    maintainer.set_branch(branch, "");
    bot.run_until_idle();
  }
};

TEST_F(HistoryChangeTest, BackportRemovedByForcePushFailsUntilLaterRetry) {
  const auto previous_tip = repo.tip(release);
  const auto source = label_and_merge();
  maintainer.merge(get_backport(source));
  bot.run_until_idle();
  ASSERT_EQ(get_backport_state(source), "merged");
  bob.comment(source, "/cherry-pick retry");
  bot.run_until_idle();

  maintainer.set_branch(release, previous_tip);
  bot.run_until_idle();
  EXPECT_EQ(get_backport_state(source), "failed");
  EXPECT_THAT(list_backports(), SizeIs(1));

  bob.comment(source, "/cherry-pick retry");
  bot.run_until_idle();
  EXPECT_EQ(get_backport_state(source), "open");
  EXPECT_THAT(list_backports(), SizeIs(2));
}

TEST_F(HistoryChangeTest, PresentChangeRemovedByForcePushIsPicked) {
  const auto previous_tip = repo.tip(release);
  maintainer.push(release, create_file_change("pool"));
  const auto source = label_and_merge();
  ASSERT_EQ(get_backport_state(source), "already");

  maintainer.set_branch(release, previous_tip);
  bot.run_until_idle();

  EXPECT_EQ(get_backport_state(source), "open");
}

TEST_F(HistoryChangeTest, RetryAfterRevertOfMergeCommitOpensBackport) {
  const auto source = label_and_merge();
  const auto merge = maintainer.merge(get_backport(source), Method::merge);
  maintainer.push(release, {{"src/pool.cc", generate_file_content("pool")}},
                  fmt::format("Revert the fix\n\nThis reverts commit {}.", merge));
  bot.run_until_idle();

  bob.comment(source, "/cherry-pick retry");
  bot.run_until_idle();

  EXPECT_EQ(get_backport_state(source), "open");
}

TEST_F(HistoryChangeTest, SourceKeptByRebaseOfSourceBranchStaysOutstanding) {
  const auto previous_tip = repo.tip(default_branch);
  maintainer.push(default_branch, {{"secret", "x\n"}});
  const auto source = label_and_merge();

  maintainer.set_branch(default_branch, git.edit(previous_tip, create_file_change("pool"), "Fix the leak", "alice"));
  bot.run_until_idle();

  EXPECT_EQ(get_backport_state(source), "open");
}

TEST_F(HistoryChangeTest, SourceMergedIntoDeletedFeatureBranchStaysRefused) {
  maintainer.set_branch("feature", repo.tip(default_branch));
  const auto source = label_and_merge(create_file_change("pool"), {release}, {.base = "feature"});
  maintainer.merge(repo.open_pull({.title = "Feature", .base = default_branch, .head = "feature"}, "alice"),
                   Method::merge);
  maintainer.set_branch("feature", "");

  bot.restart_with_empty_store();

  EXPECT_EQ(get_backport_state(source), "refused");
}

TEST_F(HistoryChangeTest, BranchCutAtDeletedTargetIsNoRename) {
  const auto source = label_and_merge();
  const auto tip = maintainer.merge(get_backport(source));
  bot.run_until_idle();
  maintainer.set_branch(release, "");
  bot.run_until_idle();

  maintainer.set_branch("release/3.3.1", tip);
  bot.run_until_idle();

  EXPECT_EQ(get_backport_state(source, "release/3.3.1"), "");
}

TEST_F(HistoryChangeTest, RenamedTargetKeepsOpenRound) {
  configure("branches: {'release/**': {mode: round}}");
  label_and_merge(create_file_change("cache"));
  const auto source = label_and_merge();
  const auto round = list_backports().at(0);

  rename_branch(release, "release/3.3-lts");

  EXPECT_THAT(list_backports("release/3.3-lts"), ElementsAre(round));
  EXPECT_EQ(get_backport_state(source, "release/3.3-lts"), "open");
}

TEST_F(HistoryChangeTest, RoundMemberRevertedOnTargetIsNoLongerMerged) {
  configure("branches: {'release/3.3': {mode: round}}");
  const auto kept = label_and_merge(create_file_change("cache"));
  const auto reverted = label_and_merge();
  const auto tip = maintainer.merge(list_backports().at(0), Method::rebase);
  bot.run_until_idle();
  ASSERT_EQ(get_backport_state(reverted), "merged");

  maintainer.push(release, {{"src/pool.cc", generate_file_content("pool")}},
                  fmt::format("Revert the fix\n\nThis reverts commit {}.", tip));
  bot.run_until_idle();

  EXPECT_EQ(get_backport_state(reverted), "closed");
  EXPECT_EQ(get_backport_state(kept), "merged");
}

TEST_F(HistoryChangeTest, SourceRemovedByForcePushIsNotPicked) {
  const auto previous_tip = repo.tip(default_branch);
  const auto source = alice.merge_pull("Fix the leak", create_file_change("pool"));
  maintainer.set_branch(default_branch, previous_tip);

  alice.add_label(source, format_request_label(release));
  bot.run_until_idle();

  EXPECT_THAT(list_backports(), IsEmpty());
  EXPECT_EQ(get_backport_state(source), "reverted");
}

TEST_F(HistoryChangeTest, SourceMergedBeforeDefaultBranchRenameIsPicked) {
  const auto source = alice.merge_pull("Fix the leak", create_file_change("pool"));
  repo.state()->setup.default_branch = "main";
  rename_branch(default_branch, "main");

  alice.add_label(source, format_request_label(release));
  bot.run_until_idle();

  EXPECT_EQ(get_backport_state(source), "open");
}

TEST_F(HistoryChangeTest, RenamedTargetKeepsMergedAndOpenBackports) {
  const auto merged = label_and_merge(create_file_change("cache"));
  maintainer.merge(get_backport(merged));
  const auto open = label_and_merge();
  const auto backport = get_backport(open);
  const std::string name = "release/3.3-lts";

  rename_branch(release, name);

  EXPECT_EQ(get_backport_state(merged, name), "merged");
  EXPECT_EQ(get_backport_state(open, name), "open");
  EXPECT_THAT(list_backports(name), ElementsAre(backport));
  maintainer.merge(backport);
  bot.run_until_idle();
  EXPECT_EQ(get_backport_state(open, name), "merged");
}

}  // namespace
}  // namespace integration
