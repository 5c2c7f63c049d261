#include "policy/gate/gate_planner.h"

#include "policy/round/member_list.h"
#include "policy/text/managed_content.h"
#include "tests/policy/planner_harness.h"

namespace policy {
namespace {

/// By default: backport 2 of source 1, approved by a writer, with passed CI and no check yet.
struct GateInput {
  GateInput() {
    facts.thread.pull = create_own_pull(2, format_backport_branch(1, target_branch));
    facts.approvals.reviews = {{1, "bob", github::Review::Verdict::approved, backport_head, snapshot_time - 1min}};
    facts.approvals.writers = {"bob"};
    facts.ci.runs = {{.id = 1, .path = "ci.yml", .event = "pull_request", .result = github::CheckConclusion::success}};
    results.set(ThreadQuery{1}, Thread{create_merged_source().pull});
  }

  void add_command(PullNumber thread, const std::string& text, Duration age = {}) {
    results.set(CommandsQuery{thread}, std::vector<CommandComment>{{10, "carol", snapshot_time - age, text, true}});
  }
  void add_hold(PullNumber thread) { add_command(thread, "/cherry-pick hold"); }
  void store_ready_record(git::CommitId head) {
    results.set(GatesQuery{{.pull = 2}},
                std::vector<GateRecord>{{2, target_branch, head, GateItem{1, 2}, 1, true, {BackportState::ready}}});
  }
  /// Turns the pull request into a round that lists source 3, and also contains the commit of source 1.
  void use_round_with_unlisted_member() {
    auto& pull = facts.thread.pull;
    pull.head = format_round_branch(1, target_branch);
    pull.body = replace_member_list("", {{.source = 3}});
    results.set(UnlistedMembersQuery{2}, std::vector<SourceId>{1});
    results.set(RecordsQuery{{.source = 1, .target = target_branch, .has_round_membership = true}},
                std::vector<BackportRecord>{{.source = 1}});
  }

  PlannerOutput run(const EffectErrors& effect_errors = {}) {
    const auto& pull = facts.thread.pull;
    snapshot.facts = {std::get<GateItem>(get_work_subject(pull, facts.self)), facts.thread};
    if (results.find(GateQuery{2}) == nullptr) results.set(GateQuery{2}, facts);
    return run_planner(plan_gate, snapshot, effect_errors);
  }

  Snapshot<GateItemFacts> snapshot = create_snapshot(GateItemFacts{});
  QueryResults& results = snapshot.query_results;
  GateFacts facts{.self = {service_login},
                  .now = snapshot_time,
                  .is_own = true,
                  .pushes = {{.actor = service_login, .after = backport_head, .created_at = snapshot_time - 1h}},
                  .tip = target_tip,
                  .base = target_tip};
};

TEST(PlanGate, StoresResultAndWritesCheckForEachCase) {
  using Input = GateInput;
  struct Row {
    const char* name;
    void (*arrange)(Input&);
    const char* expected_state;
    const char* expected_obstacle;
    EffectErrors effect_errors;
    bool expects_merge = false;
  };
  const std::vector<Row> rows{
      {"all conditions met", [](Input&) {}, "ready", "none"},
      {"automatic merge", [](Input& in) { in.facts.rules.merge.automatic = true; }, "ready", "none", {}, true},
      {"no approval", [](Input& in) { in.facts.approvals.reviews.clear(); }, "open", "approval"},
      {"approver without write permission", [](Input& in) { in.facts.approvals.writers.clear(); }, "open", "approval"},
      {"pending CI", [](Input& in) { in.facts.ci.runs[0].result = github::CheckConclusion::pending; }, "open", "ci"},
      {"frozen target", [](Input& in) { in.facts.rules.frozen = true; }, "open", "frozen"},
      {"allowed during a freeze",
       [](Input& in) {
         in.facts.rules.frozen = true;
         in.add_command(2, "/release allow");
       },
       "ready", "none"},
      {"allowed before the last push",
       [](Input& in) {
         in.facts.rules.frozen = true;
         in.add_command(2, "/release allow", 2h);
       },
       "open", "frozen"},
      {"own backport into an ended target", [](Input& in) { in.facts.rules.ended = true; }, "ready", "none"},
      {"source's author as the only approver", [](Input& in) { in.facts.approvals.source_author = "bob"; }, "open",
       "approval"},
      {"source's author approves a reviewed source",
       [](Input& in) {
         in.facts.approvals.source_author = "bob";
         in.facts.approvals.source_approvers = {"carol"};
         in.facts.approvals.writers.emplace_back("carol");
       },
       "ready", "none"},
      {"markers in an earlier commit", [](Input& in) { in.facts.conflicts.marked_commits = {picked_head}; }, "open",
       "hold"},
      {"markers in an earlier commit with only squash allowed",
       [](Input& in) {
         in.facts.conflicts.marked_commits = {picked_head};
         in.facts.merge_methods = {"squash"};
       },
       "ready", "none"},
      {"empty resolution",
       [](Input& in) {
         in.facts.pushes[0].actor = "carol";
         in.facts.merge = git::PickStatus::empty;
       },
       "open", "blocked"},
      {"hold on the backport", [](Input& in) { in.add_hold(2); }, "open", "hold"},
      {"hold on the source", [](Input& in) { in.add_hold(1); }, "open", "hold"},
      {"source removed by a force push",
       [](Input& in) {
         in.results.set(SourceHistoryQuery{1}, SourceHistory{.branch = "develop", .is_unreachable = true});
       },
       "reverted", "blocked"},
      {"check write fails",
       [](Input& in) { in.facts.rules.merge.automatic = true; },
       "open",
       "ci",
       {{"WriteCheck", server_error}}},
      {"read fails after a push to a ready backport",
       [](Input& in) {
         in.store_ready_record(picked_head);
         in.results.set(GateQuery{2}, std::unexpected(server_error));
       },
       "open", "ci"},
      {"hold on an unlisted round member while the list repair fails",
       [](Input& in) {
         in.use_round_with_unlisted_member();
         in.add_hold(1);
         in.facts.rules.merge.automatic = true;
       },
       "open",
       "hold",
       {{"EditPull", server_error}}},
      {"merged pull request",
       [](Input& in) {
         in.facts.thread.pull.open = false;
         in.facts.thread.pull.merged_at = snapshot_time;
       },
       "merged", "none"},
  };
  for (const auto& row : rows) {
    SCOPED_TRACE(row.name);
    Input input;
    row.arrange(input);

    const auto output = input.run(row.effect_errors);

    const auto record = filter_by_type<PutGateRecord>(output.store_updates).at(0).record;
    EXPECT_EQ(to_string(record.result.state), row.expected_state);
    EXPECT_EQ(to_string(record.result.obstacle), row.expected_obstacle);
    EXPECT_EQ(record.head, backport_head);
    EXPECT_EQ(!filter_by_type<Merge>(output.effects).empty(), row.expects_merge);
  }
}

TEST(PlanGate, RequiresReloadBeforeStoringReadyForSharedHead) {
  GateInput input;
  input.facts.shared_head_pulls = {{.pull = 1}};

  const auto output = input.run();

  EXPECT_THAT(filter_by_type<WriteCheck>(output.effects), testing::IsEmpty());
  EXPECT_EQ(output.reload_triggers, (std::vector<Observation>{{2, GateReady{backport_head}}}));
}

TEST(PlanGate, RevokesPassingCheckWhenOtherEffectsCannotRun) {
  const auto throttle = create_wait_error("write budget", snapshot_time + 1min);
  const std::vector<std::pair<const char*, void (*)(GateInput&)>> rows{
      {"dismissed approval", [](GateInput& in) { in.facts.approvals.reviews.clear(); }},
      {"cancelled round",
       [](GateInput& in) {
         in.use_round_with_unlisted_member();
         in.results.set(CommandsQuery{2},
                        std::vector<CommandComment>{{10, "carol", snapshot_time, "/cherry-pick cancel", true}});
       }},
      {"dismissed approval with unreadable commands",
       [](GateInput& in) {
         in.facts.approvals.reviews.clear();
         in.results.set(CommandsQuery{2}, std::unexpected(server_error));
       }},
      {"dismissed approval with an unreadable source",
       [](GateInput& in) {
         in.facts.approvals.reviews.clear();
         in.results.set(ThreadQuery{1}, std::unexpected(server_error));
       }},
  };
  for (const auto& [name, arrange] : rows) {
    SCOPED_TRACE(name);
    GateInput input;
    input.store_ready_record(backport_head);
    input.facts.check = {.id = 7, .name = std::string(gate_check), .result = github::CheckConclusion::success};
    arrange(input);

    const auto output = input.run({{"WriteCheck", throttle}, {"EditPull", throttle}});

    ASSERT_EQ(output.high_priority_effects.size(), 1);
    EXPECT_EQ(std::get<WriteCheck>(output.high_priority_effects[0]).report.result, github::CheckConclusion::pending);
    EXPECT_EQ(filter_by_type<PutGateRecord>(output.store_updates).at(0).record.result.state, BackportState::open);
  }
}

}  // namespace
}  // namespace policy
