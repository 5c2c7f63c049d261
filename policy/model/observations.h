// Observations: events that are known to have happened. policy/sync/consistency.h compares them with a snapshot.
#pragma once

#include "policy/model/ids.h"

namespace policy {

struct CommentCreated {
  CommentId comment = 0;
  bool operator==(const CommentCreated&) const = default;
};

struct LabelAdded {
  std::string label;
  bool operator==(const LabelAdded&) const = default;
};

struct ReviewChanged {
  std::int64_t review = 0;
  bool is_dismissed = false;
  bool operator==(const ReviewChanged&) const = default;
};

struct HeadPushed {
  git::CommitId head;
  bool operator==(const HeadPushed&) const = default;
};

/// The numbers are stored.
enum class PullState { open, draft, closed, merged };

inline PullState get_pull_state(const github::PullRequest& pull) {
  if (pull.open) return pull.draft ? PullState::draft : PullState::open;
  return pull.merged_at ? PullState::merged : PullState::closed;
}

struct PullStateChanged {
  PullState state = PullState::open;
  bool operator==(const PullStateChanged&) const = default;
};

/// A snapshot has met all of the gate's conditions at `head`. It is never stored, so as a trigger it forces a reload:
/// the reads of one snapshot are concurrent, and can see an approval but miss the hold that preceded it.
struct GateReady {
  git::CommitId head;
  bool operator==(const GateReady&) const = default;
};

struct Observation {
  PullNumber thread = 0;
  /// The indexes of the alternatives are stored.
  std::variant<CommentCreated, LabelAdded, ReviewChanged, HeadPushed, PullStateChanged, GateReady> event;
  bool operator==(const Observation&) const = default;
};

/// A snapshot that lacks an observation is stale for at most this long.
inline constexpr std::chrono::minutes observation_lifetime{2};

struct ObservationRecord {
  Observation observation;
  /// By GitHub's clock. A later event of the same kind supersedes an earlier one.
  Time event_time;
  /// By the service's clock.
  Time observed_at;
  bool operator==(const ObservationRecord&) const = default;
};

}  // namespace policy
