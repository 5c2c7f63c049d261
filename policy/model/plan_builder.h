// Collects a planner's output. A planner runs again on its extended snapshot after each batch of queries or effects, so
// it is straight-line code that returns early when a result is not available.
#pragma once

#include "policy/model/snapshot.h"

namespace policy {

struct GroupStatus {
  /// Some effects have no result yet.
  bool is_pending = false;
  /// Both are set if an effect failed.
  const Effect* failed_effect = nullptr;
  const Error* error = nullptr;

  bool has_succeeded() const { return !is_pending && error == nullptr; }
};

class PlanBuilder {
 public:
  explicit PlanBuilder(const SnapshotBase& input) : snapshot(input), repository(input.repository) {}

  /// Returns null, and requests `query`, if it is unresolved. The caller handles an error.
  template <class QueryType>
  const QueryResult<QueryType>* find_result(const QueryType& query) {
    const auto* result = snapshot.query_results.find(query);
    if (result == nullptr) add_query(query);
    return result;
  }

  /// Returns null if `query` is unresolved or has failed. An error fails the plan.
  template <class QueryType>
  const QueryType::Result* find(const QueryType& query) {
    const auto* result = find_result(query);
    if (result != nullptr && !*result) fail(result->error());
    return result != nullptr && *result ? &**result : nullptr;
  }

  /// Returns nullopt if the note does not exist, and also while it is unresolved: the plan is then discarded.
  template <class Value>
  std::optional<Value> find_note(const NoteKey<Value>& key) {
    const auto* text = find(NoteQuery{key.name});
    return text != nullptr && *text ? std::optional{decode_note<Value>(**text)} : std::nullopt;
  }

  /// Adds the effects that have no result as one group. The caller handles an error.
  GroupStatus try_execute(const Effects& effects, Priority priority = Priority::normal);
  /// Returns whether all of `effects` have succeeded. An error fails the plan.
  bool execute(const Effects& effects, Priority priority = Priority::normal);
  /// Returns null unless `effect` has succeeded.
  const EffectResult* find_success(const Effect& effect) const;
  /// Returns the pull request that an OpenPull among `effects` has opened, or null.
  const github::PullRequest* find_opened_pull(const Effects& effects) const;

  bool is_observed(const Observation& observation) const;
  /// Adds `trigger`, and returns whether it was observed. If not, the snapshot is reloaded and this plan is discarded.
  bool require_trigger(const Observation& trigger);

  void update(StoreUpdate store_update);
  void enqueue(WorkSubject subject, std::string hint = {});
  void enqueue(FollowUp follow_up);
  void requeue_at(Time time);
  /// Keeps the first failure or, if there is none, the wait that ends first.
  void fail(const Error& error);

  bool has_error() const { return result_.error.has_value(); }
  bool has_unresolved_queries() const { return !queries_.empty(); }
  /// Whether every query and effect so far has a result.
  bool is_settled() const { return queries_.empty() && result_.effect_groups.empty(); }
  Plan build() &&;

  const SnapshotBase& snapshot;
  const RepositoryFacts& repository;

 private:
  void add_query(Query query);

  std::vector<Query> queries_;
  ReconcileResult result_;
};

}  // namespace policy
