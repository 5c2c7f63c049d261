// The input of a planner. It contains only values.
#pragma once

#include "policy/model/queries.h"
#include "policy/model/reconcile_result.h"

namespace policy {

struct RepositoryFacts {
  RepositoryRecord record;
  Identity self;
  /// The last valid settings, while there is a `settings_error`.
  Settings settings;
  std::string settings_error;
  git::Branches branches;
  /// The start of the first sync's default window.
  Time watched_since;

  /// Whether `thread` is a closed pull request or an issue that only `--since` has found. Nothing is posted there
  /// unless a user has to act.
  bool is_historic(const github::PullRequest& thread) const {
    return (!thread.open || thread.is_issue) && thread.updated_at < watched_since;
  }
};

/// The part of a snapshot that every type of work item has.
struct SnapshotBase {
  Time now;
  /// The number of consecutive failures before this reconcile.
  int failure_count = 0;
  RepositoryFacts repository;
  /// The events that were observed before the first read.
  std::vector<Observation> observations;
  QueryResults query_results;
  /// For this reconcile.
  std::vector<EffectResult> effect_results;
};

template <class Facts>
struct Snapshot : SnapshotBase {
  Facts facts;
};

/// A result, or the queries that the planner needs first.
using Plan = std::expected<ReconcileResult, std::vector<Query>>;

}  // namespace policy
