// The planner of a RepositorySyncItem: finds what webhooks missed, and enqueues the items that they would have.
#pragma once

#include <set>

#include "policy/model/snapshot.h"

namespace policy {

/// How far back a full sync, such as the first, looks by default.
inline constexpr std::chrono::hours full_sync_window{24};

struct SyncWindow {
  /// Unset before the repository's first sync.
  std::optional<Time> cursor;
  /// Non-empty if a full sync was requested.
  std::string full_sync_token;
  /// The time that `--since` gave.
  std::optional<Time> requested_start;
  /// The store has every request since this time. Unset before the first sync.
  std::optional<Time> history_start;

  /// A full sync also covers the open pull requests and the outstanding requests.
  bool is_full() const { return !cursor || !full_sync_token.empty(); }
  Time get_start(Time now) const;
};

struct SyncFacts {
  SyncWindow window;
  /// The pull requests and issues that were updated in the window and, for a full sync, all open pull requests. The
  /// most recently updated is first.
  std::vector<github::PullRequest> pulls;
  /// Those of `pulls` that the store knows.
  std::set<PullNumber> known_pulls;
  std::vector<github::Comment> comments;
  std::vector<GateRecord> open_gates;
  std::map<BranchName, BranchPoint> branch_points;
};

Plan plan_sync(const Snapshot<SyncFacts>& snapshot);

}  // namespace policy
