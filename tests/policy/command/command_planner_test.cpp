#include "policy/command/command_planner.h"

#include "tests/policy/planner_harness.h"

namespace policy {
namespace {

using ThreadSnapshot = Snapshot<Thread>;

Plan plan_thread_commands(const ThreadSnapshot& snapshot) {
  PlanBuilder plan(snapshot);
  plan_commands(plan, snapshot.facts, snapshot.facts.pull.number);
  return std::move(plan).build();
}

TEST(PlanCommands, DecidesAndAcknowledgesEachCommentOnce) {
  using enum github::Permission;
  struct Row {
    const char* name;
    const char* text;
    github::Permission permission;
    std::int64_t stored_refusal_count = 0;
    std::vector<CommandComment> stored_rows;
    EffectErrors effect_errors;
    bool is_accepted = false;
    bool is_acknowledged = true;
    bool has_reaction = true;
    /// 0 if the note is not written.
    std::int64_t expected_refusal_count = 0;
  };
  const CommandComment unacknowledged{10, "sam", snapshot_time, "/cherry-pick hold\n", false, false};
  const std::vector<Row> rows{
      {.name = "writer", .text = "/cherry-pick hold", .permission = write, .is_accepted = true},
      {.name = "writer cuts a branch", .text = "/release cut 3.4", .permission = write},
      {.name = "external user", .text = "/cherry-pick hold", .permission = none, .expected_refusal_count = 1},
      {.name = "external user over the limit",
       .text = "/cherry-pick hold",
       .permission = none,
       .stored_refusal_count = max_refusal_replies,
       .has_reaction = false,
       .expected_refusal_count = max_refusal_replies + 1},
      {.name = "refusal reply fails",
       .text = "/cherry-pick hold",
       .permission = none,
       .effect_errors = {{"PostComment", server_error}},
       .is_acknowledged = false,
       .has_reaction = false,
       .expected_refusal_count = 1},
      {.name = "retried refusal reply is not counted again",
       .text = "/cherry-pick hold",
       .permission = none,
       .stored_refusal_count = 1,
       .stored_rows = {unacknowledged}},
      {.name = "reaction to a hold fails",
       .text = "/cherry-pick hold",
       .permission = write,
       .effect_errors = {{"React", server_error}},
       .is_accepted = true,
       .is_acknowledged = false},
  };
  for (const auto& row : rows) {
    SCOPED_TRACE(row.name);
    auto snapshot =
        create_snapshot(Thread{create_merged_source().pull, {{10, 1, "sam", row.text, snapshot_time, snapshot_time}}});
    const auto refusal_key = notes::refusal_count("sam", snapshot_time);
    set_note(snapshot, refusal_key, row.stored_refusal_count);
    snapshot.query_results.set(PermissionQuery{"sam"}, row.permission);
    snapshot.query_results.set(CommandsQuery{1}, row.stored_rows);

    const auto output = run_planner(plan_thread_commands, snapshot, row.effect_errors);

    const auto comment = filter_by_type<PutCommandComment>(output.store_updates).at(0).comment;
    EXPECT_EQ(comment.accepted, row.is_accepted);
    EXPECT_EQ(comment.is_acknowledged, row.is_acknowledged);
    EXPECT_EQ(!filter_by_type<React>(output.effects).empty(), row.has_reaction);
    std::vector<PutNote> expected_notes;
    if (row.expected_refusal_count != 0) expected_notes.push_back(put_note(refusal_key, row.expected_refusal_count));
    EXPECT_EQ(filter_by_type<PutNote>(output.store_updates), expected_notes);
  }
}

TEST(PlanPermissionCheck, EnqueuesThreadOnlyForWriter) {
  for (const auto permission : {github::Permission::none, github::Permission::write}) {
    auto snapshot = create_snapshot(PermissionFacts{{"sam", 1}, 10});
    snapshot.query_results.set(PermissionQuery{"sam"}, permission);

    const auto output = run_planner(plan_permission_check, snapshot);

    const bool is_writer = permission == github::Permission::write;
    EXPECT_EQ(output.list_enqueued_subjects() == std::vector<WorkSubject>{SourceItem{1}}, is_writer);
    EXPECT_EQ(output.has_update(put_note(notes::last_refused_comment(1, "sam"), 10)), !is_writer);
  }
}

}  // namespace
}  // namespace policy
