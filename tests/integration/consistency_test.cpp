// A snapshot consists of several reads, and users act between them. The gate passes only if all conditions held at the
// same time.
#include <latch>

#include "tests/integration/integration_fixture.h"

namespace integration {
namespace {

class ConsistencyTest : public IntegrationTest {
 protected:
  ConsistencyTest() { configure("merge: {auto: true}"); }

  /// Completes CI. In the next reconcile, the response to `request` is computed, then `add_obstacle` runs and Bob
  /// approves, and only then are the reviews read.
  void approve_between_reads(Number number, const std::string& request, const std::function<void()>& add_obstacle) {
    std::latch approved(1);
    github.interceptor.inject({.request = request, .status = 0, .after_effect = true, .on_request = [&] {
                                 add_obstacle();
                                 bob.approve(number);
                                 approved.count_down();
                               }});
    github.interceptor.inject({.request = "GET .*/reviews$", .status = 0, .on_request = [&] { approved.wait(); }});
    finish_ci(number);
  }

  bool has_gate_ever_passed() const {
    return std::ranges::any_of(repo.state()->checks, [](const auto& other_check) {
      return other_check.second.name == gate_check && other_check.second.passed();
    });
  }

  /// On GitHub, and not yet known to the service.
  void hold_without_webhook(Number thread) {
    carol.comment(thread, "/cherry-pick hold");
    github.webhooks.drop_pending();
  }
};

struct Obstacle {
  const char* name;
  /// The read that misses it. The source is #1 and its backport #2.
  const char* request;
  void (*raise)(Repo& repo, const TestUser& user);
};

const std::array obstacles{
    Obstacle{"AHold", "GET .*/issues/2/comments$",
             [](Repo&, const TestUser& user) { user.comment(2, "/cherry-pick hold"); }},
    Obstacle{"AHoldOnTheSource", "GET .*/issues/1/comments$",
             [](Repo&, const TestUser& user) { user.comment(1, "/cherry-pick hold"); }},
    Obstacle{"ACancel", "GET .*/issues/1/comments$",
             [](Repo&, const TestUser& user) { user.comment(1, "/cherry-pick cancel"); }},
    Obstacle{"ADraft", "GET .*/pulls/2$", [](Repo&, const TestUser& user) { user.set_draft(2, true); }},
    Obstacle{"ARevert", "git-upload-pack", [](Repo&, const TestUser& user) { user.revert(1); }},
    Obstacle{"AFreeze", "git-upload-pack",
             [](Repo&, const TestUser& user) {
               user.push("develop",
                         {{".github/cherrybot.yml", "{merge: {auto: true}, branches: {'**': {frozen: true}}}"}});
             }},
    Obstacle{"AFailedStatus", "GET .*/status$", [](Repo& repo, const TestUser&) {
               repo.set_status({.sha = repo.thread(2).head_sha, .context = "outside", .state = "failure"});
             }}};

class ObstacleBeforeApprovalTest : public ConsistencyTest, public testing::WithParamInterface<Obstacle> {};

TEST_P(ObstacleBeforeApprovalTest, GateNeverPassesThoughOneSnapshotMissedObstacle) {
  const auto backport = open_backport();

  approve_between_reads(backport, GetParam().request, [&] { GetParam().raise(repo, carol); });

  EXPECT_FALSE(has_gate_ever_passed());
  EXPECT_FALSE(get_pull(backport).is_merged());
}
INSTANTIATE_TEST_SUITE_P(, ObstacleBeforeApprovalTest, testing::ValuesIn(obstacles), get_case_name);

TEST_F(ConsistencyTest, LabelIsNotPickedWithBranchListFromBeforeRevert) {
  const auto fix = alice.merge_pull("Fix the leak", create_file_change("pool"));
  bot.run_until_idle();
  std::latch labelled(1);
  github.interceptor.inject({.request = "git-upload-pack", .status = 0, .after_effect = true, .on_request = [&] {
                               bob.revert(fix);
                               alice.add_label(fix, format_request_label(release));
                               labelled.count_down();
                             }});
  github.interceptor.inject(
      {.request = "GET .*/(pulls/1|events)$", .status = 0, .times = 2, .on_request = [&] { labelled.wait(); }});

  alice.comment(fix, "/cherry-pick status");
  bot.run_until_idle();

  EXPECT_THAT(list_backports(), IsEmpty());
  EXPECT_EQ(get_backport_state(fix), "reverted");
}

TEST_F(ConsistencyTest, ExternalPullDoesNotPassOnInconsistentSnapshot) {
  const auto external_pull = alice.open_pull("Bump the version", {{"VERSION", "3.3.1\n"}}, {.base = release});
  bot.run_until_idle();

  approve_between_reads(external_pull, "GET .*/issues/1/comments$",
                        [&] { carol.comment(external_pull, "/cherry-pick hold"); });

  EXPECT_FALSE(has_gate_ever_passed());
}

TEST_F(ConsistencyTest, ManualBackportWaitsForUndecidedHoldOnSource) {
  const auto fix = alice.merge_pull("Fix the leak", create_file_change("pool"));
  const auto external_pull =
      alice.open_pull("Cherry pick #1 to release/3.3", create_file_change("pool"), {.base = release});
  bot.run_until_idle();

  hold_without_webhook(fix);
  approve_and_pass_ci(external_pull);

  EXPECT_FALSE(has_gate_ever_passed());
  EXPECT_THAT(get_gate_check(external_pull).title, contains_all_ignore_case({"hold", "carol"}));
}

TEST_F(ConsistencyTest, CommitBackportWaitsForUndecidedHoldInRequestThread) {
  const auto issue = alice.open_issue("Patches for 3.3");
  alice.comment(issue, fmt::format("/cherry-pick {} to 3.3", alice.push(default_branch, create_file_change("pool"))));
  bot.run_until_idle();

  hold_without_webhook(issue);
  approve_and_pass_ci(list_backports().at(0));

  EXPECT_FALSE(has_gate_ever_passed());
  EXPECT_THAT(get_gate_check(list_backports().at(0)).title, contains_all_ignore_case({"hold", "carol"}));
}

TEST_F(ConsistencyTest, ManuallyMergedRoundWaitsForUndecidedMemberHold) {
  configure("branches: {'release/3.3': {mode: round}}");

  hold_without_webhook(label_and_merge());
  approve_and_pass_ci(list_backports().at(0));

  EXPECT_FALSE(has_gate_ever_passed());
  EXPECT_THAT(get_gate_check(list_backports().at(0)).title, contains_all_ignore_case({"hold", "carol"}));
}

}  // namespace
}  // namespace integration
