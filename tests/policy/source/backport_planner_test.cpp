#include "policy/source/backport_planner.h"

#include "policy/source/resolutions.h"
#include "tests/policy/planner_harness.h"

namespace policy {
namespace {

/// By default: a merged source, requested for `target_branch`, whose pick is clean.
struct BackportInput {
  using Kind = BackportPullRequest::Kind;
  using Status = BackportPullRequest::Status;

  RepositoryFacts repository = create_repository_facts();
  Source source = create_merged_source();
  BackportRequest request{.target = target_branch, .author = "alice", .requested_at = snapshot_time - 2h};
  BackportFacts facts{.repository = repository,
                      .source = source,
                      .request = request,
                      .now = snapshot_time,
                      .history = {"develop"},
                      .pick = SourcePick{{.onto = target_tip, .head = picked_head}}};
  const BranchName branch = format_backport_branch(1, target_branch);

  BackportPullRequest& add_backport(Kind kind, Status status) {
    auto pull = create_own_pull(2 + std::ssize(facts.target.backports), branch);
    if (status == Status::merged || status == Status::reverted || status == Status::unreachable)
      pull.merged_at = snapshot_time - 30min;
    return facts.target.backports.emplace_back(pull, kind, status, snapshot_time - 20min);
  }
  void add_branch(const std::string& pusher) {
    repository.branches[branch] = backport_head;
    facts.target.pushes = {{.actor = pusher, .after = backport_head}};
  }
  void set_settings(std::string_view text) { repository.settings = parse_settings(text).value(); }
  void set_pick_status(git::PickStatus status) { facts.pick->result.outcome = status; }
};

TEST(PlanBackport, ReturnsStateAndEffectsForEachCase) {
  using enum BackportState;
  using Input = BackportInput;
  using Kind = Input::Kind;
  using Status = Input::Status;
  struct Row {
    const char* name;
    void (*arrange)(Input&);
    BackportState expected_state;
    std::vector<std::string> expected_effects;
  };
  const std::vector<std::string> creation{"PushBranch", "OpenPull"};
  const std::vector<Row> rows{
      {"clean pick", [](Input&) {}, open, creation},
      {"conflict", [](Input& in) { in.set_pick_status(git::PickStatus::conflict); }, conflict, creation},
      {"conflict with drafts disabled",
       [](Input& in) {
         in.set_pick_status(git::PickStatus::conflict);
         in.set_settings("conflicts: {action: comment}");
       },
       conflict},
      {"conflict with drafts rejected",
       [](Input& in) {
         in.set_pick_status(git::PickStatus::conflict);
         in.facts.are_drafts_rejected = true;
       },
       conflict},
      {"empty pick", [](Input& in) { in.set_pick_status(git::PickStatus::empty); }, already},
      {"empty pick with a blocking source",
       [](Input& in) {
         in.set_pick_status(git::PickStatus::empty);
         in.facts.pick->blocking_source = 7;
       },
       waiting},
      {"conflict after the change was present",
       [](Input& in) {
         in.set_pick_status(git::PickStatus::conflict);
         in.facts.present_since = snapshot_time - 1min;
       },
       already},
      {"open source", [](Input& in) { in.source.pull = {.number = 1, .base = "develop"}; }, waiting},
      {"source closed unmerged", [](Input& in) { in.source.pull.merged_at.reset(); }, closed},
      {"reverted source", [](Input& in) { in.facts.history.revert_commit = develop_tip; }, reverted},
      {"source removed by a force push", [](Input& in) { in.facts.history.is_unreachable = true; }, reverted},
      {"source on a feature branch", [](Input& in) { in.facts.history.branch = "feature"; }, refused},
      {"refused request", [](Input& in) { in.request.refusal = "No permission."; }, refused},
      {"missing target", [](Input& in) { in.repository.branches.erase(target_branch); }, refused},
      {"invalid settings", [](Input& in) { in.repository.settings_error = "line 1"; }, waiting},
      {"cancelled request", [](Input& in) { in.request.cancelled = true; }, closed},
      {"expired request", [](Input& in) { in.facts.now += request_lifetime; }, waiting},
      {"round mode", [](Input& in) { in.set_settings("branches: {'**': {mode: round}}"); }, waiting},
      {"conflict with the round",
       [](Input& in) {
         in.set_settings("branches: {'**': {mode: round}}");
         in.facts.membership = RoundMembership::solo;
       },
       open, creation},
      {"orphan branch of the service", [](Input& in) { in.add_branch(service_login); }, open, creation},
      {"branch with a user's commits", [](Input& in) { in.add_branch("carol"); }, failed},
      {"branch name conflict", [](Input& in) { in.repository.branches["cherry-pick"] = develop_tip; }, failed},
      {"open backport", [](Input& in) { in.add_backport(Kind::own, Status::open); }, open},
      {"open backport with a ready gate",
       [](Input& in) { in.add_backport(Kind::own, Status::open).gate_result = GateResult{ready}; }, ready},
      {"open backport after a cancel",
       [](Input& in) {
         in.add_backport(Kind::own, Status::open);
         in.request.cancelled = true;
       },
       closed,
       {"EditPull"}},
      {"open backport superseded by a merged manual one",
       [](Input& in) {
         in.add_branch(service_login);
         in.add_backport(Kind::own, Status::open);
         in.add_backport(Kind::manual, Status::merged);
       },
       merged,
       {"EditPull"}},
      {"superseded backport with a user's commits",
       [](Input& in) {
         in.add_branch("carol");
         in.add_backport(Kind::own, Status::open);
         in.add_backport(Kind::manual, Status::merged);
       },
       merged},
      {"merged backport with its branch",
       [](Input& in) {
         in.add_branch(service_login);
         in.add_backport(Kind::own, Status::merged);
       },
       merged,
       {"PushBranch"}},
      {"closed backport", [](Input& in) { in.add_backport(Kind::own, Status::closed); }, closed},
      {"closed backport after a retry",
       [](Input& in) {
         in.add_backport(Kind::own, Status::closed);
         in.request.retried_at = snapshot_time;
         in.request.retry = "1";
       },
       open, creation},
      {"round member reverted on the target", [](Input& in) { in.add_backport(Kind::round, Status::reverted); },
       closed},
      {"backport removed by a force push", [](Input& in) { in.add_backport(Kind::own, Status::unreachable); }, failed},
      {"target rebased with the change kept",
       [](Input& in) {
         in.add_backport(Kind::own, Status::unreachable);
         in.set_pick_status(git::PickStatus::empty);
       },
       already},
  };
  for (const auto& row : rows) {
    SCOPED_TRACE(row.name);
    Input input;
    row.arrange(input);

    const auto plan = plan_backport(input.facts);

    EXPECT_EQ(to_string(plan.record.state), to_string(row.expected_state));
    EXPECT_EQ(list_effect_names(plan.effects), row.expected_effects);
    EXPECT_FALSE(plan.needs_pick);
  }
}

TEST(PlanBackport, RequestsPickOnlyForNewBackport) {
  BackportInput input;
  input.facts.pick.reset();
  EXPECT_TRUE(plan_backport(input.facts).needs_pick);

  input.add_backport(BackportPullRequest::Kind::own, BackportPullRequest::Status::open);
  EXPECT_FALSE(plan_backport(input.facts).needs_pick);
}

TEST(CanReuseResolution, AcceptsOnlyWholeResolutionOfSameChange) {
  const auto create_entry = [](unsigned char id) { return git::TreeEntry{{{id}}}; };
  const git::Conflict conflict{
      .base = create_entry(1), .target = create_entry(2), .source = create_entry(3), .has_markers = true};
  auto other_change = conflict;
  other_change.source = create_entry(9);
  const std::vector<std::tuple<const char*, RecordedResolution, bool>> rows{
      {"hunks only", {.conflict = conflict, .entry = create_entry(4), .replaces_only_hunks = true}, true},
      {"edits outside the hunks", {.conflict = conflict, .entry = create_entry(4)}, false},
      {"other change", {.conflict = other_change, .entry = create_entry(4), .replaces_only_hunks = true}, false},
      {"change dropped", {.conflict = conflict, .entry = conflict.target}, true},
      {"change moved to another file",
       {.conflict = conflict, .entry = conflict.target, .has_other_changes = true},
       false},
      {"rule of another branch", {.conflict = conflict, .entry = conflict.target, .is_by_foreign_rule = true}, false},
  };
  for (const auto& [name, resolution, expected] : rows)
    EXPECT_EQ(can_reuse_resolution(resolution, conflict), expected) << name;
}

}  // namespace
}  // namespace policy
