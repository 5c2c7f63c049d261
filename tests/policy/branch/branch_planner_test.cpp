#include "policy/branch/branch_planner.h"

#include "tests/policy/planner_harness.h"

namespace policy {
namespace {

TEST(PlanBranch, StoresTipAndEnqueuesAffectedItemsForEachCase) {
  struct Row {
    const char* name;
    BranchFacts facts;
    BranchMove move;
    std::optional<BranchName> former_name;
    std::vector<StoreUpdate> expected_updates;
    /// A subset of the follow-ups.
    std::vector<FollowUp> expected_follow_ups;
  };
  const auto previous_tip = merge_commit;
  const auto put_target_tip = put_note(notes::branch_tip(target_branch), target_tip);
  const GateFilter open_gates{.target = target_branch, .is_open = true};
  const std::vector<Row> rows{
      {.name = "unchanged target", .facts = {target_branch, target_tip}},
      {.name = "moved target",
       .facts = {target_branch, previous_tip},
       .expected_updates = {put_target_tip},
       .expected_follow_ups = {GateFilter{.target = target_branch, .obstacle = Obstacle::blocked, .is_open = true}}},
      {.name = "moved target with new code owners",
       .facts = {target_branch, previous_tip},
       .move = {.has_codeowners_change = true},
       .expected_updates = {put_target_tip},
       .expected_follow_ups = {open_gates}},
      {.name = "new target",
       .facts = {target_branch},
       .expected_updates = {PutBranchPoint{target_branch}, RequestFullSync{}, put_target_tip}},
      {.name = "new target whose first push replaced the creation's hint",
       .facts = {.branch = target_branch, .delivered_tip = previous_tip},
       .expected_updates = {PutBranchPoint{target_branch}, RequestFullSync{}, put_target_tip}},
      {.name = "renamed target",
       .facts = {target_branch},
       .former_name = "release/old",
       .expected_updates = {RenameTarget{"release/old", target_branch}, PutBranchPoint{target_branch},
                            RequestFullSync{}, put_target_tip}},
      {.name = "deleted target",
       .facts = {"release/old", previous_tip},
       .expected_updates = {put_note(notes::deleted_tip("release/old"), previous_tip),
                            put_note(notes::branch_tip("release/old"), {})}},
      {.name = "force push to a target",
       .facts = {target_branch, previous_tip},
       .move = {.removed_since = snapshot_time},
       .expected_updates = {put_note(notes::force_push_time(target_branch), snapshot_time), put_target_tip},
       .expected_follow_ups = {RecordFilter{.target = target_branch, .landed_since = snapshot_time}}},
      {.name = "revert on the source branch",
       .facts = {"develop", previous_tip},
       .move = {.reverted_pulls = {1}},
       .expected_updates = {put_note(notes::branch_tip("develop"), develop_tip)},
       .expected_follow_ups = {RecordFilter{.source = 1}, GateFilter{.is_open = true, .is_tracked = true}}},
  };
  for (const auto& row : rows) {
    SCOPED_TRACE(row.name);
    auto snapshot = create_snapshot(row.facts);
    snapshot.query_results.set(BranchMoveQuery{row.facts.branch, previous_tip}, row.move);
    snapshot.query_results.set(FormerNameQuery{row.facts.branch}, row.former_name);

    const auto output = run_planner(plan_branch, snapshot);

    EXPECT_EQ(output.store_updates, row.expected_updates);
    for (const auto& follow_up : row.expected_follow_ups)
      EXPECT_TRUE(std::ranges::contains(output.follow_ups, follow_up));
  }
}

TEST(PlanBranch, FastForwardEnqueuesOnlyAffectedGates) {
  using enum git::PickStatus;
  struct Row {
    BackportState state;
    git::PickStatus merge_status;
    bool is_strict;
    bool is_enqueued;
  };
  const std::vector<Row> rows{{BackportState::ready, clean, false, false},
                              {BackportState::ready, clean, true, false},
                              {BackportState::open, clean, true, false},
                              {BackportState::ready, conflict, false, true},
                              {BackportState::open, empty, false, true}};
  for (const auto& [index, row] : std::views::enumerate(rows)) {
    auto snapshot = create_snapshot(BranchFacts{target_branch, merge_commit});
    const GateRecord gate{
        .pull = 2, .target = target_branch, .head = backport_head, .subject = GateItem{1, 2}, .result = {row.state}};
    snapshot.query_results.set(GatesQuery{{.target = target_branch, .is_open = true}}, std::vector{gate});
    snapshot.query_results.set(MergeStatusQuery{target_branch, backport_head}, row.merge_status);
    snapshot.query_results.set(BranchRulesQuery{target_branch}, github::BranchRules{.is_strict = row.is_strict});

    const auto output = run_planner(plan_branch, snapshot);

    SCOPED_TRACE(index);
    EXPECT_EQ(std::ranges::contains(output.list_enqueued_subjects(), gate.subject), row.is_enqueued);
    EXPECT_EQ(
        std::ranges::contains(filter_by_type<GateFilter>(output.follow_ups), BackportState::ready, &GateFilter::state),
        row.is_strict);
  }
}

TEST(PlanBranch, KeepsStoredTipWhenHistoryReadFails) {
  auto snapshot = create_snapshot(BranchFacts{target_branch, merge_commit});
  snapshot.query_results.set(BranchMoveQuery{target_branch, merge_commit}, std::unexpected(server_error));

  const auto output = run_planner(plan_branch, snapshot);

  EXPECT_EQ(output.error, server_error);
  EXPECT_TRUE(output.store_updates.empty());
}

TEST(PlanBranch, CopiesGateResultToMergeQueueCommit) {
  const BranchName branch = "gh-readonly-queue/release/3.3/pr-2-abc";
  for (const auto& [state, expected] : {std::pair{BackportState::ready, github::CheckConclusion::success},
                                        std::pair{BackportState::open, github::CheckConclusion::failure}}) {
    auto snapshot = create_snapshot(BranchFacts{branch});
    snapshot.repository.branches[branch] = picked_head;
    snapshot.query_results.set(GatesQuery{{.pull = 2}}, std::vector<GateRecord>{{.pull = 2, .result = {state}}});

    const auto report = filter_by_type<WriteCheck>(run_planner(plan_branch, snapshot).effects).at(0).report;

    EXPECT_EQ(report.head, picked_head);
    EXPECT_EQ(report.result, expected);
  }
}

}  // namespace
}  // namespace policy
