#include "policy/sync/sync_planner.h"

#include "policy/command/command_planner.h"
#include "policy/sync/app_sync_planner.h"
#include "tests/policy/planner_harness.h"

namespace policy {
namespace {

TEST(PlanSync, EnqueuesOnlyItemsThatChanged) {
  using Input = Snapshot<SyncFacts>;
  struct Row {
    const char* name;
    void (*arrange)(Input&);
    std::vector<WorkSubject> expected_subjects;
  };
  const std::vector<Row> rows{
      {"no change", [](Input&) {}},
      {"unrelated pull request", [](Input& in) { in.facts.pulls = {{.number = 1, .base = "develop"}}; }},
      {"labelled pull request",
       [](Input& in) { in.facts.pulls = {{.number = 1, .labels = {"backport 3.3"}}}; },
       {SourceItem{1}}},
      {"known pull request without a label",
       [](Input& in) {
         in.facts.pulls = {{.number = 1}};
         in.facts.known_pulls = {1};
       },
       {SourceItem{1}}},
      {"own backport",
       [](Input& in) { in.facts.pulls = {create_own_pull(2, format_backport_branch(1, target_branch))}; },
       {GateItem{1, 2}}},
      {"comment without a command", [](Input& in) { in.facts.comments = {{10, 1, "bob", "Thanks"}}; }},
      {"command", [](Input& in) { in.facts.comments = {{10, 1, "bob", "/cherry-pick 3.3"}}; }, {SourceItem{1}}},
      {"command after the refusal limit",
       [](Input& in) {
         in.facts.comments = {{10, 1, "sam", "/cherry-pick 3.3"}};
         set_note(in, notes::refusal_count("sam", snapshot_time), max_refusal_replies);
       },
       {PermissionItem{"sam", 1}}},
      {"gate with changed CI",
       [](Input& in) { in.facts.open_gates = {{.pull = 2, .subject = GateItem{1, 2}}}; },
       {GateItem{1, 2}}},
      {"moved target",
       [](Input& in) { in.repository.branches[target_branch] = picked_head; },
       {BranchItem{target_branch}}},
      {"new target without a webhook",
       [](Input& in) { in.repository.branches["release/4.0"] = picked_head; },
       {BranchItem{"release/4.0"}}},
      {"new feature branch", [](Input& in) { in.repository.branches["feature"] = picked_head; }},
  };
  for (const auto& row : rows) {
    SCOPED_TRACE(row.name);
    auto snapshot = create_snapshot(SyncFacts{{.cursor = snapshot_time - 5min}});
    for (const auto& [branch, tip] : snapshot.repository.branches) set_note(snapshot, notes::branch_tip(branch), tip);
    row.arrange(snapshot);

    const auto output = run_planner(plan_sync, snapshot);

    EXPECT_EQ(output.list_enqueued_subjects(), row.expected_subjects);
    EXPECT_TRUE(output.has_update(put_note(notes::sync_cursor, snapshot_time)));
  }
}

TEST(PlanAppSync, DeletesRepositoryOnlyAfterRemovalDelay) {
  const RepositoryRecord record{.id = 1, .installation = 5, .full_name = "acme/widget"};
  auto renamed = record;
  renamed.full_name = "acme/gadget";
  const auto key = notes::missing_since(1);
  const Time overdue = snapshot_time - repository_removal_delay;
  struct Row {
    const char* name;
    AppSyncFacts facts;
    std::optional<Time> missing_since;
    std::vector<StoreUpdate> expected_updates;
    size_t expected_sync_count = 0;
  };
  const std::vector<Row> rows{
      {"new", {{}, {{record}}}, {}, {UpsertRepository{record}}, 1},
      {"unchanged", {{record}, {{record}}}, {}, {}, 1},
      {"renamed", {{record}, {{renamed}}}, {}, {UpsertRepository{renamed}}, 1},
      {"archived", {{record}, {{record, false}}}},
      {"missing for the first time", {{record}}, {}, {put_note(key, snapshot_time)}},
      {"missing for less than the delay", {{record}}, overdue + 1s},
      {"missing for the delay", {{record}}, overdue, {DeleteRepository{1}, DeleteNote{key.name}}},
      {"listed again", {{record}, {{record}}}, overdue, {DeleteNote{key.name}}, 1},
      {"unreadable installation", {{record}, {}, {5}}, overdue},
      {"not selected with --repo", {{record}, {}, {}, {"acme/other"}}, overdue},
  };
  for (const auto& row : rows) {
    SCOPED_TRACE(row.name);
    auto snapshot = create_snapshot(row.facts);
    if (row.missing_since) set_note(snapshot, key, *row.missing_since);

    const auto output = run_planner(plan_app_sync, snapshot);

    EXPECT_EQ(output.store_updates, row.expected_updates);
    EXPECT_EQ(output.follow_ups.size(), row.expected_sync_count);
  }
}

}  // namespace
}  // namespace policy
