// A proposed resolution is shown, and applied only after a writer accepts it.
#include "tests/integration/integration_fixture.h"

namespace integration {
namespace {

class ProposalTest : public IntegrationTest {
 protected:
  Number open_touching_edits() {
    maintainer.push(release, {{"src/pool.cc", generate_file_content("pool", {{11, "only_here();"}})}});
    return open_backport();
  }

  const std::string both_edits = generate_file_content("pool", {{10, "fixed();"}, {11, "only_here();"}});
};

TEST_F(ProposalTest, ProposalIsAppliedOnlyAfterWriterAccepts) {
  const auto backport = open_touching_edits();
  external_user.comment(backport, "/cherry-pick accept");
  bot.run_until_idle();
  EXPECT_TRUE(get_pull(backport).draft);
  EXPECT_THAT(get_service_output(backport), contains_all_ignore_case({"```diff", "/cherry-pick accept"}));

  alice.comment(backport, "/cherry-pick accept");
  bot.run_until_idle();

  EXPECT_EQ(read_pull_file(backport), both_edits);
  EXPECT_FALSE(get_pull(backport).draft);
  EXPECT_EQ(get_last_run(backport).conclusion, "");
}

TEST_F(ProposalTest, CheckButtonAcceptsProposal) {
  const auto backport = open_touching_edits();

  alice.press(get_gate_check(backport), get_gate_check(backport).actions.at(0));
  bot.run_until_idle();

  EXPECT_EQ(read_pull_file(backport), both_edits);
  EXPECT_FALSE(get_pull(backport).draft);
}

TEST_F(ProposalTest, FileMissingOnTargetIsProposedForOmission) {
  const auto backport = open_backport({*create_file_change("novelty").begin(), *create_file_change("pool").begin()});

  alice.comment(backport, "/cherry-pick accept");
  bot.run_until_idle();

  EXPECT_THAT(list_changed_paths(backport), ElementsAre("src/pool.cc"));
  EXPECT_FALSE(get_pull(backport).draft);
}

TEST_F(ProposalTest, AcceptWithFailedPushIsRetried) {
  const auto backport = open_backport({*create_file_change("novelty").begin(), *create_file_change("pool").begin()});
  github.interceptor.inject({.request = "git-receive-pack"});

  alice.comment(backport, "/cherry-pick accept");
  bot.advance_time(10s);

  EXPECT_THAT(list_changed_paths(backport), ElementsAre("src/pool.cc"));
  EXPECT_FALSE(get_pull(backport).draft);
}

TEST_F(ProposalTest, AcceptedProposalSurvivesRebuildAndStoreLoss) {
  configure("ci: {retries: 0}");
  const auto backport = open_touching_edits();
  alice.comment(backport, "/cherry-pick accept");
  bot.run_until_idle();
  finish_ci(backport, {"Test"});
  bot.restart_with_empty_store();

  maintainer.push(release, {{"build.sh", "make\n"}});
  bot.run_until_idle();
  approve_and_pass_ci(backport);

  EXPECT_EQ(get_last_run(backport).base_sha, repo.tip(release));
  EXPECT_EQ(read_pull_file(backport), both_edits);
  EXPECT_EQ(get_check_conclusion(backport), "success");
}

TEST_F(ProposalTest, AcceptedOmissionOfOnlyFileClosesBackport) {
  const auto backport = open_backport(create_file_change("novelty"));

  alice.comment(backport, "/cherry-pick accept");
  bot.run_until_idle();

  EXPECT_FALSE(get_pull(backport).is_open());
}

TEST_F(ProposalTest, AcceptAppendsToBranchWithUserCommits) {
  const auto backport = open_touching_edits();
  const auto external_pull = alice.push_to(backport, create_file_change("cache"));

  alice.comment(backport, "/cherry-pick accept");
  bot.run_until_idle();

  EXPECT_TRUE(git.is_ancestor(external_pull, get_pull(backport).head_sha));
  EXPECT_EQ(read_pull_file(backport), both_edits);
  EXPECT_FALSE(get_pull(backport).draft);
}

}  // namespace
}  // namespace integration
