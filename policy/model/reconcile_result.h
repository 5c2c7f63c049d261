// The output of a planner.
#pragma once

#include <expected>

#include "policy/model/effects.h"
#include "policy/model/error.h"
#include "policy/model/store_updates.h"

namespace policy {

/// Groups run by priority. `low` is for replies to commands. `high` is for revoking a gate, and is never throttled.
enum class Priority { low, normal, high };

/// Executed in order, up to the first error. The write budget is reserved for the whole group.
struct EffectGroup {
  Effects effects;
  Priority priority = Priority::normal;
  bool operator==(const EffectGroup&) const = default;
};

struct EffectResult {
  Effect effect;
  /// The value is the new pull request for an OpenPull, except in a dry run.
  std::expected<std::optional<github::PullRequest>, Error> result;
  Priority priority = Priority::normal;
};

struct FollowUpItem {
  WorkItem item;
  /// See QueueEntry::hint.
  std::string hint;
  /// See QueueEntry::is_background. Such items run in the order of the follow-ups.
  bool is_background = false;
  bool operator==(const FollowUpItem&) const = default;
};

/// A filter stands for the work items of the rows that it selects. It is evaluated in the transaction that stores the
/// result, so it also finds rows that were written after the snapshot was loaded.
using FollowUp = std::variant<FollowUpItem, RecordFilter, GateFilter>;

struct ReconcileResult {
  /// The events that permit this result; see policy/sync/consistency.h.
  std::vector<Observation> triggers;
  /// The effects that have no result yet.
  std::vector<EffectGroup> effect_groups;
  std::vector<StoreUpdate> store_updates;
  std::vector<FollowUp> follow_ups;
  /// An `error` overrides it, unless that is a wait for the write budget which ends later.
  std::optional<Time> requeue_at;
  /// The other fields still apply.
  std::optional<Error> error;
};

}  // namespace policy
