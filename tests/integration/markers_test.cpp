// No commit with conflict markers enters a target's history, whoever opens the pull request.
#include "tests/integration/integration_fixture.h"

namespace integration {
namespace {

using MarkerTest = IntegrationTest;

const Files marked_file = create_file_change("pool", "<<<<<<< HEAD\nold();\n=======\nfixed();\n>>>>>>> abc");

TEST_F(MarkerTest, EarlierCommitOfManualBackportBlocksUnlessOnlySquashIsAllowed) {
  alice.merge_pull("Fix the leak", create_file_change("pool"));
  const auto backport = alice.open_pull("Cherry pick #1 to 3.3", marked_file, {.base = release});
  alice.push_to(backport, create_file_change("pool"));
  approve_and_pass_ci(backport);
  EXPECT_THAT(get_gate_check(backport).title, contains_all_ignore_case({"markers", "force-push"}));

  repo.state()->setup.merge_methods = {"squash"};
  carol.approve(backport);
  bot.run_until_idle();
  EXPECT_EQ(get_check_conclusion(backport), "success");
}

TEST_F(MarkerTest, OrdinaryPullIsBlockedUntilWriterAcceptsTheLines) {
  const auto pull = alice.open_pull("Add test data", marked_file, {.base = release});
  approve_and_pass_ci(pull);
  EXPECT_THAT(get_gate_check(pull).title, contains_all_ignore_case({"markers", "src/pool.cc"}));

  bob.comment(pull, "/cherry-pick resolved");
  bot.run_until_idle();
  EXPECT_EQ(get_check_conclusion(pull), "success");

  alice.push_to(pull, create_file_change("cache", "<<<<<<< HEAD"));
  bot.run_until_idle();
  EXPECT_THAT(get_gate_check(pull).title, HasSubstr("src/cache.cc"));
}

TEST_F(MarkerTest, OversizedFileOfOrdinaryPullNeedsAcceptance) {
  const auto pull = alice.open_pull("Add data", {{"data", std::string(size_t{33} << 20, 'x')}}, {.base = release});
  approve_and_pass_ci(pull);
  EXPECT_THAT(get_gate_check(pull).title, HasSubstr("exceeds 32 MiB"));

  bob.comment(pull, "/cherry-pick resolved");
  bot.run_until_idle();
  EXPECT_EQ(get_check_conclusion(pull), "success");
}

TEST_F(MarkerTest, SeriesWithMarkersInInnerCommitIsPickedAsOneCommit) {
  const auto fix = alice.open_pull("Fix the leak", marked_file);
  alice.push_to(fix, create_file_change("pool"));

  label_and_merge(fix, {release}, Method::rebase);

  EXPECT_THAT(list_pull_commits(get_backport(fix)), SizeIs(1));
  EXPECT_THAT(read_pull_file(get_backport(fix)), HasSubstr("fixed();"));
}

TEST_F(MarkerTest, UserCommitBlocksRound) {
  configure("branches: {'release/3.3': {mode: round}}");
  label_and_merge(create_file_change("cache"));
  const auto round = list_backports().at(0);

  carol.push_to(round, marked_file);
  approve_and_pass_ci(round);

  EXPECT_THAT(get_gate_check(round).title, contains_all_ignore_case({"markers", "src/pool.cc"}));
}

TEST_F(MarkerTest, ResolvedCommandDoesNotAcceptOversizedFile) {
  const auto backport = open_conflict();
  alice.push_to(backport, {{"src/pool.cc", read_pull_file(backport) + std::string(size_t{33} << 20, 'x')}});

  bob.comment(backport, "/cherry-pick resolved");
  bot.run_until_idle();

  EXPECT_EQ(get_backport_state(1), "conflict");
  EXPECT_THAT(get_service_output(backport), HasSubstr("over 32 MiB"));
}

}  // namespace
TEST_F(MarkerTest, CheckNamesEverythingThatResolvedCommandWouldAccept) {
  const auto pull = alice.open_pull("Add data", marked_file, {.base = release});
  alice.push_to(pull, {*create_file_change("pool").begin(), {"data", std::string(size_t{33} << 20, 'x')}});
  bot.run_until_idle();

  EXPECT_THAT(get_gate_check(pull).summary, contains_all_ignore_case({"exceeds 32 MiB", "to the history"}));
}

}  // namespace integration
