// Labels and milestones ask for backports, and the settings say how.
#include "tests/integration/integration_fixture.h"

namespace integration {
namespace {

using RequestTest = IntegrationTest;

TEST_F(RequestTest, LabelAfterMergeRequestsInAnySpelling) {
  const auto fix = alice.merge_pull("Fix the leak", create_file_change("pool"));
  bot.run_until_idle();

  alice.add_label(fix, "Backport 3.3");
  alice.add_label(fix, "cherrypick/release/3.2");
  bot.run_until_idle();

  EXPECT_THAT(list_service_comments(fix),
              ElementsAre(contains_all_ignore_case(
                  {format_source_reference(get_backport(fix)), format_source_reference(get_backport(fix, older))})));
}

TEST_F(RequestTest, RequestWaitsForMergeAndEndsOnClose) {
  const auto fix = alice.open_pull("Fix the leak", create_file_change("pool"));
  alice.add_label(fix, format_request_label(release));
  bot.run_until_idle();
  EXPECT_EQ(get_backport_state(fix), "waiting");

  alice.close(fix);
  bot.run_until_idle();

  EXPECT_THAT(list_backports(), IsEmpty());
  EXPECT_NE(get_backport_state(fix), "waiting");
}

TEST_F(RequestTest, NonRequestLabelsGetNoReply) {
  configure("state_labels: {failed: 'backport failed on {target}'}");
  const auto fix = alice.merge_pull("Fix the leak", create_file_change("pool"));
  github.interceptor.clear_requests();

  for (const char* label : {"backport-failed", "no-backport", "backport failed on release/3.3"})
    alice.add_label(fix, label);
  bot.run_until_idle();

  EXPECT_THAT(list_write_requests(), IsEmpty());
}

TEST_F(RequestTest, VersionMatchesOnlyWholeBranchSuffix) {
  for (const char* branch : {"release/3.1", "release/3.10", "release/13.1"})
    maintainer.set_branch(branch, repo.tip(release));

  const auto fix = label_and_merge(create_file_change("pool"), {"3.1"});

  EXPECT_THAT(list_backports("release/3.1"), ElementsAre(fix + 1));
  EXPECT_THAT(repo.state()->threads, SizeIs(2));
}

TEST_F(RequestTest, AmbiguousVersionErrorNamesBothBranches) {
  maintainer.set_branch("release/lts/3.3", repo.tip(release));

  const auto fix = label_and_merge(create_file_change("pool"), {"3.3"});

  EXPECT_THAT(repo.state()->threads, SizeIs(1));
  EXPECT_THAT(get_service_output(fix), contains_all_ignore_case({release, "release/lts/3.3"}));
}

TEST_F(RequestTest, InvalidTargetBlocksNoOther) {
  const auto fix = label_and_merge(create_file_change("pool"), {"release/9.9", release});

  EXPECT_THAT(list_service_comments(fix),
              ElementsAre(contains_all_ignore_case(
                  {"release/9.9", "no such branch", format_source_reference(get_backport(fix))})));
}

TEST_F(RequestTest, LabelRemovalBeforeMergeWithdrawsRequest) {
  const auto fix = alice.open_pull("Fix the leak", create_file_change("pool"));
  alice.add_label(fix, format_request_label(release));
  bot.run_until_idle();

  alice.remove_label(fix, format_request_label(release));
  label_and_merge(fix, {});

  EXPECT_THAT(list_backports(), IsEmpty());
  EXPECT_EQ(get_backport_state(fix), "");
}

TEST_F(RequestTest, LabelRemovalKeepsOpenBackport) {
  const auto fix = label_and_merge();

  alice.remove_label(fix, format_request_label(release));
  bot.run_until_idle();

  EXPECT_TRUE(get_pull(get_backport(fix)).is_open());
  EXPECT_EQ(get_backport_state(fix), "open");
}

TEST_F(RequestTest, LabellerNeedsWritePermissionAndAuthorDoesNot) {
  const auto fix = external_user.open_pull("Fix the leak", create_file_change("pool"));
  triager.add_label(fix, format_request_label(older));

  label_and_merge(fix);

  EXPECT_THAT(list_backports(older), IsEmpty());
  EXPECT_THAT(get_service_output(fix),
              contains_all_ignore_case({"write access", "tom", format_source_reference(get_backport(fix))}));
}

class ArrivalOrderTest : public IntegrationTest, public testing::WithParamInterface<int> {};
INSTANTIATE_TEST_SUITE_P(Seeds, ArrivalOrderTest, testing::Range(1, 7));

TEST_P(ArrivalOrderTest, MergeLabelAndCommandCreateOneBackportAndOneComment) {
  const auto fix = alice.open_pull("Fix the leak", create_file_change("pool"));
  github.webhooks.set_faults({.duplicated = 0.5, .reordered = 1, .seed = static_cast<unsigned>(GetParam())});
  const std::array<std::function<void()>, 3> steps{[&] { alice.merge(fix); },
                                                   [&] { alice.add_label(fix, format_request_label(release)); },
                                                   [&] { bob.comment(fix, "/cherry-pick 3.3"); }};
  std::array order{0, 1, 2};
  for (int turn = 0; turn < GetParam(); ++turn) std::ranges::next_permutation(order);

  for (const int step : order) steps.at(step)();
  bot.run_until_idle();

  EXPECT_THAT(list_backports(), SizeIs(1));
  EXPECT_THAT(list_service_comments(fix), ElementsAre(HasSubstr(format_source_reference(get_backport(fix)))));
}

TEST_F(RequestTest, DuplicateDeliveryOpensOnePullRequest) {
  const auto fix = alice.merge_pull("Fix the leak", create_file_change("pool"));
  alice.add_label(fix, format_request_label(release));
  github.webhooks.redeliver_last();

  bot.run_until_idle();

  EXPECT_THAT(list_backports(), SizeIs(1));
}

TEST_F(RequestTest, LabelForBackportsOwnBaseIsIgnored) {
  const auto fix = label_and_merge();
  const auto backport = get_backport(fix);

  label_and_merge(backport);

  EXPECT_THAT(list_backports(), ElementsAre(backport));
  EXPECT_THAT(list_service_comments(backport), IsEmpty());
  EXPECT_EQ(get_backport_state(fix), "merged");
}

TEST_F(RequestTest, BackportOfBackportUsesItsCommitsAndOriginalNumber) {
  maintainer.push(older, create_file_change("pool", "only_here();"));
  const auto first = open_conflict();
  alice.push_to(first, create_file_change("pool", "only_here(); fixed();"));
  bot.run_until_idle();
  maintainer.merge(first);

  maintainer.comment(first, "/cherry-pick 3.2");
  bot.run_until_idle();

  const auto second = get_backport(1, older);
  EXPECT_THAT(list_backports(older), ElementsAre(second));
  EXPECT_EQ(get_pull(second).title, "[release/3.2] Fix the leak (#1)");
  EXPECT_EQ(read_pull_file(second), generate_file_content("pool", {{10, "only_here(); fixed();"}}));
  EXPECT_THAT(list_service_comments(1),
              ElementsAre(contains_all_ignore_case({format_source_reference(first), format_source_reference(second)})));
}

TEST_F(RequestTest, MilestoneRequestsThroughLiteralAlias) {
  configure("milestones: 'v{target}.x'\naliases: {1.10: release/3.3, 1.1: release/3.2}");
  const auto fix = alice.merge_pull("Fix the leak", create_file_change("pool"));

  alice.set_milestone(fix, "v1.10.x");
  bot.run_until_idle();

  EXPECT_THAT(list_backports(), SizeIs(1));
  EXPECT_THAT(list_backports(older), IsEmpty());
}

TEST_F(RequestTest, AmbiguousMilestoneErrorNamesBothBranches) {
  maintainer.set_branch("release/lts/3.3", repo.tip(release));
  configure("milestones: v{target}.x");
  const auto fix = alice.merge_pull("Fix the leak", create_file_change("pool"));

  alice.set_milestone(fix, "v3.3.x");
  bot.run_until_idle();

  EXPECT_THAT(get_service_output(fix), contains_all_ignore_case({"`release/3.3`", "`release/lts/3.3`"}));
}

TEST_F(RequestTest, LateAliasAppliesToExistingLabelAndMilestone) {
  configure("milestones: v{target}.x");
  label_and_merge(create_file_change("pool"), {"2.7"});
  alice.set_milestone(alice.merge_pull("Fix the cache", create_file_change("cache")), "v2.7.x");
  bot.run_until_idle();
  clock.advance(days{3});
  bot.sync();

  configure("{milestones: 'v{target}.x', aliases: {2.7: release/3.3}}");

  EXPECT_THAT(list_backports(), SizeIs(2));
}

TEST_F(RequestTest, NewSettingsIgnoreLabelsFromBeforeFirstSync) {
  bot.stop();
  alice.add_label(alice.merge_pull("Fix the leak", create_file_change("pool")), format_request_label(release));
  clock.advance(days{3});
  bot.restart_with_empty_store();

  configure("approvals: {count: 2}");

  EXPECT_THAT(list_backports(), IsEmpty());
}

TEST_F(RequestTest, RenamedMilestoneStillRequests) {
  configure("milestones: ['v{target}.x', '{target}.x']");
  const auto fix = alice.open_pull("Fix the leak", create_file_change("pool"));
  alice.set_milestone(fix, "v3.3.x");
  repo.get_mutable_thread(fix).milestone = "3.3.x";

  label_and_merge(fix, {});
  bot.advance_time(5min);

  EXPECT_EQ(get_backport_state(fix), "open");
}

TEST_F(RequestTest, RequestOlderThanOneMonthNeedsRetry) {
  const auto fix = alice.merge_pull("Fix the leak", create_file_change("pool"));
  alice.add_label(fix, format_request_label(release));
  github.webhooks.drop_pending();
  clock.advance(days{31});

  alice.add_label(fix, "bug");
  bot.sync();
  EXPECT_THAT(list_backports(), IsEmpty());
  EXPECT_THAT(get_service_output(fix), contains_all_ignore_case({"retry"}));

  alice.comment(fix, "/cherry-pick retry");
  bot.run_until_idle();
  EXPECT_THAT(list_backports(), SizeIs(1));
}

TEST_F(RequestTest, SettingsErrorIsReportedAndRequestWaitsForFix) {
  configure("merge: {auto: false}\naprovals: {count: 2}\n");

  const auto fix = label_and_merge();
  EXPECT_THAT(list_backports(), IsEmpty());
  EXPECT_THAT(get_service_output(fix), contains_all_ignore_case({"aprovals", "line 2"}));

  configure("approvals: {count: 2}\n");
  EXPECT_THAT(get_service_output(fix),
              AllOf(HasSubstr(format_source_reference(get_backport(fix))), Not(HasSubstr("aprovals"))));
}

TEST_F(RequestTest, OnlyConfiguredLabelsAreCopied) {
  configure("pull_request: {copy_labels: 'kind/*', labels: [picked]}");
  const auto fix = alice.open_pull("Fix the leak", create_file_change("pool"));
  for (const char* label : {"kind/bug", "publish"}) alice.add_label(fix, label);

  label_and_merge(fix);

  EXPECT_THAT(get_pull(get_backport(fix)).labels, UnorderedElementsAre("kind/bug", "picked"));
}

TEST_F(RequestTest, UserLabelResemblingStateLabelIsKept) {
  configure("state_labels: {open: 'in-{target}'}");
  const auto fix = alice.open_pull("Fix the leak", create_file_change("pool"));
  alice.add_label(fix, "in-progress");

  label_and_merge(fix);

  EXPECT_THAT(get_pull(fix).labels, testing::IsSupersetOf({"in-progress", "in-release/3.3"}));
}

TEST_F(RequestTest, StateLabelsFollowBackportState) {
  configure("state_labels: {open: 'picking: {target}', merged: 'merged: {target}'}");
  const auto fix = label_and_merge();
  EXPECT_THAT(get_pull(fix).labels, UnorderedElementsAre(format_request_label(release), "picking: release/3.3"));

  maintainer.merge(get_backport(fix));
  bot.run_until_idle();

  EXPECT_THAT(get_pull(fix).labels, UnorderedElementsAre(format_request_label(release), "merged: release/3.3"));
}

}  // namespace
}  // namespace integration
