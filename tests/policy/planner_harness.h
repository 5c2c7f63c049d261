// Literal values for planner tests, and a loop that runs a planner on a snapshot without I/O.
#pragma once

#include <gmock/gmock.h>

#include <ranges>

#include "policy/model/plan_builder.h"
#include "policy/settings/branch_names.h"
#include "policy/sync/consistency.h"
#include "policy/text/markdown.h"

namespace policy {

using namespace std::chrono_literals;

inline constexpr Time snapshot_time{std::chrono::days{20'000}};
inline const BranchName target_branch = "release/3.3", older_target_branch = "release/3.2";
inline const std::string service_login = "cherrybot[bot]";
inline constexpr git::CommitId develop_tip{{1}}, target_tip{{2}}, older_target_tip{{3}}, merge_commit{{4}},
    backport_head{{5}}, picked_head{{6}};
inline const Error server_error{.message = "502 Bad Gateway"};
inline const Error rejection_error{.type = Error::Type::rejection, .message = "422 Validation Failed"};

inline RepositoryFacts create_repository_facts() {
  return {.record = {.id = 1, .full_name = "acme/widget", .default_branch = "develop"},
          .self = {service_login},
          .branches = {{"develop", develop_tip}, {target_branch, target_tip}, {older_target_branch, older_target_tip}}};
}

template <class Facts>
Snapshot<Facts> create_snapshot(Facts facts) {
  return {{.now = snapshot_time, .repository = create_repository_facts()}, std::move(facts)};
}

/// Pull request 1, merged into `develop` an hour before `snapshot_time`.
inline Source create_merged_source() {
  return {1,
          {.number = 1,
           .title = "Fix the leak",
           .author = "alice",
           .open = false,
           .merged_at = snapshot_time - 1h,
           .base = "develop"},
          merge_commit};
}

/// An open pull request of the service from `head` into `target_branch`.
inline github::PullRequest create_own_pull(PullNumber number, const BranchName& head) {
  return {.number = number, .author = service_login, .base = target_branch, .head = head, .head_sha = backport_head};
}

/// Returns the names of the types of `effects`, in order.
inline std::vector<std::string> list_effect_names(const Effects& effects) {
  constexpr std::array<const char*, std::variant_size_v<Effect>> names{
      "PushBranch",     "CreateBranch", "OpenPull",   "EditPull",    "SetDraft",    "Merge",       "JoinMergeQueue",
      "RequestReviews", "Assign",       "AddLabels",  "RemoveLabel", "CreateLabel", "PostComment", "EditComment",
      "DeleteComment",  "React",        "WriteCheck", "Rerun",       "RerunJob",    "CancelRun",   "Dispatch"};
  std::vector<std::string> effect_names;
  for (const auto& effect : effects) effect_names.emplace_back(names.at(effect.index()));
  return effect_names;
}

/// Returns the elements of `variants` that hold an `Alternative`.
template <class Alternative, class Variant>
std::vector<Alternative> filter_by_type(const std::vector<Variant>& variants) {
  std::vector<Alternative> values;
  for (const auto& variant : variants) {
    if (const auto* value = std::get_if<Alternative>(&variant)) values.push_back(*value);
  }
  return values;
}

template <class Value>
void set_note(SnapshotBase& snapshot, const NoteKey<Value>& key, const std::type_identity_t<Value>& value) {
  snapshot.query_results.set(NoteQuery{key.name}, encode_note(value));
}

/// Errors by the name of the effect type that fails with them.
using EffectErrors = std::map<std::string, Error>;

struct PlannerOutput : ReconcileResult {
  /// Every attempted effect, in order.
  Effects effects;
  Effects high_priority_effects;
  /// The triggers that the initial snapshot had not observed.
  std::vector<Observation> reload_triggers;

  std::vector<WorkSubject> list_enqueued_subjects() const {
    std::vector<WorkSubject> subjects;
    for (const auto& follow_up : filter_by_type<FollowUpItem>(follow_ups))
      append_unique(subjects, follow_up.item.subject);
    return subjects;
  }
  bool has_update(const StoreUpdate& update) const { return std::ranges::contains(store_updates, update); }
};

/// The number that the pull request of a successful OpenPull gets.
inline constexpr PullNumber opened_pull_number = 100;

/// Records the results of `group` in `snapshot`, up to the first effect that `errors` names.
inline void apply_effect_group(const EffectGroup& group, const EffectErrors& errors, SnapshotBase& snapshot) {
  for (const auto& effect : group.effects) {
    auto& executed = snapshot.effect_results.emplace_back(effect, std::nullopt, group.priority);
    const auto error = errors.find(list_effect_names({effect}).front());
    // The write throttle does not apply to high priority.
    if (error != errors.end() && (!error->second.is_wait() || group.priority != Priority::high)) {
      executed.result = std::unexpected(error->second);
      return;
    }
    if (const auto* open = std::get_if<OpenPull>(&effect))
      executed.result = create_own_pull(opened_pull_number, open->pull.head);
  }
}

/// Calls `planner` until it needs nothing more. A query that `snapshot` has no result for gets an empty value.
template <class Facts>
PlannerOutput run_planner(Plan (*planner)(const Snapshot<Facts>&), Snapshot<Facts> snapshot,
                          const EffectErrors& errors = {}) {
  std::vector<Observation> reload_triggers;
  for (int iteration = 0; iteration < 100; ++iteration) {
    const auto plan = planner(snapshot);
    if (!plan) {
      for (const auto& query : plan.error())
        std::visit([&](const auto& typed_query) { snapshot.query_results.set(typed_query, {}); }, query);
    } else if (const auto triggers = list_unobserved_triggers(plan->triggers, snapshot.observations);
               !triggers.empty()) {
      snapshot.observations.append_range(triggers);
      reload_triggers.append_range(triggers);
    } else if (!plan->effect_groups.empty()) {
      for (const auto& group : plan->effect_groups) apply_effect_group(group, errors, snapshot);
    } else {
      PlannerOutput output{*plan, {}, {}, reload_triggers};
      for (const auto& executed : snapshot.effect_results) {
        output.effects.push_back(executed.effect);
        if (executed.priority == Priority::high) output.high_priority_effects.push_back(executed.effect);
      }
      return output;
    }
  }
  throw std::logic_error("the planner has not terminated after 100 iterations");
}

}  // namespace policy
