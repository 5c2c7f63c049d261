// The state of one request, and the effects that open, close or clean up its pull request.
#pragma once

#include "policy/model/snapshot.h"
#include "policy/source/requests.h"

namespace policy {

/// A request that has no pull request after this time needs a `retry`.
inline constexpr std::chrono::days request_lifetime{30};

struct BackportFacts {
  const RepositoryFacts& repository;
  const Source& source;
  const BackportRequest& request;
  Time now;
  SourceHistory history;
  /// Its `backports` include the rounds.
  TargetFacts target;
  RoundMembership membership = RoundMembership::none;
  /// The backport whose commits to pick instead of the source's; 0 for none.
  PullNumber intermediate_backport = 0;
  bool is_intermediate_merged = true;
  /// When the target was found to contain the change.
  std::optional<Time> present_since;
  /// The target's last force push. Loaded only with `present_since`.
  std::optional<Time> force_pushed_at;
  bool are_drafts_rejected = false;
  /// Set after a plan with `needs_pick`.
  std::optional<SourcePick> pick;
};

struct BackportPlan {
  BackportRecord record;
  Effects effects;
  /// The other fields are provisional: set `BackportFacts::pick`, and plan again.
  bool needs_pick = false;
  /// The pick conflicts and gets no draft, so the status comment has the git commands.
  bool needs_instructions = false;
  /// The pull request that a force push removed from the target; 0 for none.
  PullNumber unreachable_pull = 0;
};

/// Returns the `waiting` record of a request about which nothing else is known.
BackportRecord create_backport_record(const Source& source, const BackportRequest& request, Time now);

BackportPlan plan_backport(const BackportFacts& facts);

}  // namespace policy
