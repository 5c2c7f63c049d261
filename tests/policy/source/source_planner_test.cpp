#include "policy/source/source_planner.h"

#include "tests/policy/planner_harness.h"

namespace policy {
namespace {

using SourceSnapshot = Snapshot<SourceFacts>;

/// Pull request 1, labelled for both targets by a writer and then merged. Both picks are clean.
SourceSnapshot create_source_snapshot() {
  auto source = create_merged_source();
  source.pull.labels = {"cherry-pick: 3.2", "cherry-pick: 3.3"};
  auto snapshot = create_snapshot(SourceFacts{1, {{source.pull}}});
  auto& results = snapshot.query_results;
  std::vector<github::Event> events;
  events.reserve(source.pull.labels.size());
  for (const auto& label : source.pull.labels)
    events.push_back({.kind = "labeled", .actor = "alice", .name = label, .created_at = snapshot_time - 2h});
  results.set(EventsQuery{1}, events);
  results.set(PermissionQuery{"alice"}, github::Permission::write);
  results.set(SourceQuery{1}, source);
  results.set(SourceHistoryQuery{1}, SourceHistory{"develop"});
  for (const auto& target : {older_target_branch, target_branch})
    results.set(PickQuery{1, target}, SourcePick{{.head = picked_head}});
  return snapshot;
}

void fail_older_target_read(SourceSnapshot& snapshot) {
  snapshot.query_results.set(TargetQuery{1, older_target_branch}, std::unexpected(server_error));
}

TEST(PlanSource, StoresOneRecordPerTargetAndIsolatesErrors) {
  struct Row {
    const char* name;
    void (*arrange)(SourceSnapshot&);
    EffectErrors effect_errors;
    /// Of the older target, and then of the newer one.
    std::vector<std::string_view> expected_states;
    size_t expected_open_pull_count = 0;
    bool expects_error = false;
  };
  const auto keep_defaults = [](SourceSnapshot&) {};
  const std::vector<Row> rows{
      {"clean picks", keep_defaults, {}, {"open", "open"}, 2},
      {"requester without permission",
       [](SourceSnapshot& s) { s.query_results.set(PermissionQuery{"alice"}, github::Permission::none); },
       {},
       {"refused", "refused"}},
      {"source removed by a force push",
       [](SourceSnapshot& s) {
         s.query_results.set(SourceHistoryQuery{1}, SourceHistory{.branch = "develop", .is_unreachable = true});
       },
       {},
       {"reverted", "reverted"}},
      {"read of one target fails", fail_older_target_read, {}, {"waiting", "open"}, 1, true},
      {"read of one target fails persistently",
       [](SourceSnapshot& s) {
         fail_older_target_read(s);
         s.failure_count = failure_report_threshold;
       },
       {},
       {"failed", "open"},
       1,
       true},
      {"read fails for a stored `already`",
       [](SourceSnapshot& s) {
         fail_older_target_read(s);
         s.facts.records = {{1, older_target_branch, BackportState::already}};
       },
       {},
       {"already", "open"},
       1,
       true},
      {"pick of one target fails",
       [](SourceSnapshot& s) { s.query_results.set(PickQuery{1, target_branch}, std::unexpected(server_error)); },
       {},
       {"open", "waiting"},
       1,
       true},
      {"duplicate request is leased",
       [](SourceSnapshot& s) {
         s.query_results.set(DuplicateQuery{1, target_branch}, DuplicateRequest{SourceId(merge_commit), true});
       },
       {},
       {"open", "waiting"},
       1,
       true},
      {"pushes fail", keep_defaults, {{"PushBranch", server_error}}, {"waiting", "waiting"}, 0, true},
      {"pushes are rejected", keep_defaults, {{"PushBranch", rejection_error}}, {"failed", "failed"}, 0, true},
      {"status comment fails", keep_defaults, {{"PostComment", server_error}}, {"open", "open"}, 2, true},
  };
  for (const auto& row : rows) {
    SCOPED_TRACE(row.name);
    auto snapshot = create_source_snapshot();
    row.arrange(snapshot);

    const auto output = run_planner(plan_source, snapshot, row.effect_errors);

    const auto updates = filter_by_type<PutBackportRecords>(output.store_updates);
    std::vector<std::string_view> states;
    for (const auto& record : updates.at(0).records) states.push_back(to_string(record.state));
    EXPECT_EQ(states, row.expected_states);
    EXPECT_EQ(filter_by_type<OpenPull>(output.effects).size(), row.expected_open_pull_count);
    EXPECT_EQ(output.error.has_value(), row.expects_error);
  }
}

TEST(PlanSource, RequiresObservedMergeBeforeOpeningBackport) {
  const std::vector<Observation> merge{{1, PullStateChanged{PullState::merged}}};
  auto snapshot = create_source_snapshot();
  EXPECT_EQ(run_planner(plan_source, snapshot).reload_triggers, merge);

  snapshot.observations = merge;
  EXPECT_THAT(run_planner(plan_source, snapshot).reload_triggers, testing::IsEmpty());
}

}  // namespace
}  // namespace policy
