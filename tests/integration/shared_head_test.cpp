// Anybody can open a pull request at a backport's very head, and checks and runs belong to the commit.
#include "tests/integration/integration_fixture.h"

namespace integration {
namespace {

class SharedHeadTest : public IntegrationTest {
 protected:
  Number create_copy(Number backport, const std::string& base, const std::string& title = "Hello") {
    const auto number =
        repo.open_pull({.title = title, .base = base, .head = "mine", .fork_sha = get_pull(backport).head_sha}, "sam");
    bot.run_until_idle();
    return number;
  }
};

TEST_F(SharedHeadTest, ExternalUsersCopyBlocksNeitherRetryNorMerge) {
  configure("merge: {auto: true}");
  const auto backport = open_backport();
  create_copy(backport, release);

  finish_ci(backport, {"Test"});
  approve_and_pass_ci(backport);

  EXPECT_TRUE(get_pull(backport).is_merged());
}

TEST_F(SharedHeadTest, CopysPassedRunDoesNotHideFailedRun) {
  configure("ci: {retries: 0}");
  const auto backport = open_backport();
  bob.approve(backport);
  finish_ci(backport, {"Test"});

  finish_ci(create_copy(backport, default_branch));

  EXPECT_EQ(get_check_conclusion(backport), "failure");
}

TEST_F(SharedHeadTest, WithdrawnCopyLeavesDraftsCheckUnchanged) {
  const auto draft = open_conflict();
  const auto copy = create_copy(draft, default_branch, "Cherry pick #1 to release/3.3");

  repo.edit(copy, "Never mind", std::nullopt, "sam");
  bot.run_until_idle();
  EXPECT_THAT(repo.state()->checks,
              testing::Each(testing::Pair(testing::_, testing::Field(&Check::conclusion, Not("neutral")))));

  alice.push_to(draft, create_file_change("pool"));
  bot.run_until_idle();
  EXPECT_FALSE(get_pull(draft).draft);
}

TEST_F(SharedHeadTest, PushPassesCheckOfPreviousHeadToRemainingPull) {
  const auto original = alice.open_pull("Fix a typo", {{"README", "Typo\n"}}, {.base = release});
  const auto copy =
      repo.open_pull({.title = "Copy", .base = release, .head = "copy", .fork_sha = get_pull(original).head_sha},
                     external_user.login());
  approve_and_pass_ci(original);
  ASSERT_EQ(get_check_conclusion(copy), "success");

  alice.push_to(original, {{"README", "No typo\n"}});
  bot.run_until_idle();

  EXPECT_EQ(get_check_conclusion(copy), "pending");
}

}  // namespace
}  // namespace integration
