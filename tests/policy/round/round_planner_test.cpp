#include "policy/round/round_planner.h"

#include "policy/round/member_list.h"
#include "tests/policy/planner_harness.h"

namespace policy {
namespace {

Plan plan_target_round(const Snapshot<BranchName>& snapshot) {
  PlanBuilder plan(snapshot);
  plan_round(plan, snapshot.facts);
  return std::move(plan).build();
}

TEST(PlanRound, OpensRebuildsOrKeepsRoundForEachCase) {
  using enum git::PickStatus;
  struct Row {
    const char* name;
    /// The members of the open round; empty if none is open.
    std::vector<PullNumber> listed_members;
    /// In the order of their merges.
    std::vector<PullNumber> outstanding_sources;
    /// The result of the only pick that the planner may request.
    RoundBase base = RoundBase::target;
    std::vector<RoundPick::Member> pick;
    bool is_approved = false;
    std::string pusher = service_login;
    std::vector<std::string> expected_effects;
    /// The member list that is written, if one is.
    std::vector<SourceId> expected_members;
    bool expects_solo_backport = false;
  };
  const std::vector<Row> rows{
      {.name = "no requests"},
      {.name = "first requests",
       .outstanding_sources = {3, 1},
       .pick = {{3}, {1}},
       .expected_effects = {"PushBranch", "OpenPull"},
       .expected_members = {3, 1}},
      {.name = "conflicting request",
       .outstanding_sources = {3, 1},
       .pick = {{3}, {1, false, conflict}},
       .expected_effects = {"PushBranch", "OpenPull"},
       .expected_members = {3},
       .expects_solo_backport = true},
      {.name = "unchanged round", .listed_members = {3}, .outstanding_sources = {3}, .pick = {{3, true}}},
      {.name = "new member",
       .listed_members = {3},
       .outstanding_sources = {3, 1},
       .pick = {{3, true}, {1}},
       .expected_effects = {"PushBranch", "EditPull"},
       .expected_members = {3, 1}},
      {.name = "member pushed but not listed",
       .listed_members = {3},
       .outstanding_sources = {3, 1},
       .pick = {{3, true}, {1, true}},
       .expected_effects = {"EditPull"},
       .expected_members = {3, 1}},
      {.name = "new member after a user's push",
       .listed_members = {3},
       .outstanding_sources = {3, 1},
       .base = RoundBase::round_head,
       .pick = {{3, true}, {1}},
       .pusher = "carol",
       .expected_effects = {"PushBranch", "EditPull"},
       .expected_members = {3, 1}},
      {.name = "sealed round",
       .listed_members = {3},
       .outstanding_sources = {3, 1},
       .base = RoundBase::merged_round,
       .pick = {{1}},
       .is_approved = true},
      {.name = "conflict with a sealed round",
       .listed_members = {3},
       .outstanding_sources = {3, 1},
       .base = RoundBase::merged_round,
       .pick = {{1, false, conflict}},
       .is_approved = true,
       .expects_solo_backport = true},
      {.name = "withdrawn member",
       .listed_members = {3, 1},
       .outstanding_sources = {3},
       .pick = {{3, true}},
       .expected_effects = {"PushBranch", "EditPull"},
       .expected_members = {3}},
      {.name = "last member withdrawn",
       .listed_members = {3},
       .expected_effects = {"EditPull"},
       .expected_members = {3}},
  };
  for (const auto& row : rows) {
    SCOPED_TRACE(row.name);
    auto snapshot = create_snapshot(target_branch);
    auto& results = snapshot.query_results;
    const PullNumber round_number = row.listed_members.empty() ? 0 : 9;
    if (round_number != 0) {
      auto round = create_own_pull(round_number, format_round_branch(1, target_branch));
      std::vector<BackportRecord> members;
      for (const auto source : row.listed_members) {
        members.push_back({source});
        results.set(RecordsQuery{{.source = source}}, std::vector{members.back()});
      }
      round.body = replace_member_list("", members);
      snapshot.repository.branches[round.head] = backport_head;
      RoundHead head{.approvals = {.writers = {"bob"}}};
      if (row.is_approved)
        head.approvals.reviews = {{1, "bob", github::Review::Verdict::approved, backport_head, snapshot_time}};
      results.set(RoundsQuery{target_branch}, std::vector{round});
      results.set(RoundHeadQuery{target_branch, round_number}, head);
      results.set(PushesQuery{round.head}, std::vector<github::Push>{{.actor = row.pusher, .after = backport_head}});
    }
    std::vector<BackportRecord> records;
    for (const auto& [index, source] : std::views::enumerate(row.outstanding_sources))
      records.push_back(
          {.source = source, .membership = RoundMembership::queued, .source_merged_at = snapshot_time + index * 1s});
    results.set(RecordsQuery{{.target = target_branch, .is_outstanding = true}}, records);
    const auto candidates =
        row.pick | std::views::transform(&RoundPick::Member::source) | std::ranges::to<std::vector>();
    results.set(RoundPickQuery{target_branch, round_number, row.base, candidates}, RoundPick{row.pick, picked_head});

    const auto output = run_planner(plan_target_round, snapshot);

    github::PullRequest written;
    for (const auto& effect : filter_by_type<OpenPull>(output.effects)) written.body = effect.pull.body;
    for (const auto& effect : filter_by_type<EditPull>(output.effects)) written.body = effect.body;
    EXPECT_EQ(list_effect_names(output.effects), row.expected_effects);
    EXPECT_EQ(parse_round_members(written), row.expected_members);
    EXPECT_EQ(output.has_update(put_note(notes::round_conflict(1, target_branch), true)), row.expects_solo_backport);
    EXPECT_FALSE(output.error.has_value());
  }
}

}  // namespace
}  // namespace policy
