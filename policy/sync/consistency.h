// The consistency rule. A result with triggers applies only if each trigger was observed before the snapshot's first
// read, and the snapshot reflects every observation of the threads that it read.
#pragma once

#include <map>

#include "policy/model/observations.h"

namespace policy {

/// What a snapshot has read of one thread. A part that it has not read is unset.
struct ThreadReads {
  std::optional<github::PullRequest> pull;
  std::optional<std::vector<CommentId>> comments;
  std::optional<std::vector<github::Review>> reviews;
};

/// Whether `reads` show the event of `record`, or a later state.
bool is_reflected(const ObservationRecord& record, const ThreadReads& reads);

/// Returns the `triggers` that are not among `observations`. The snapshot has to be loaded again with them as observed.
std::vector<Observation> list_unobserved_triggers(const std::vector<Observation>& triggers,
                                                  const std::vector<Observation>& observations);

/// Returns when to load again if `reads` lack one of `records`. The delay grows with the age of the observation.
std::optional<Time> find_stale_read_retry(const std::vector<ObservationRecord>& records,
                                          const std::map<PullNumber, ThreadReads>& reads, Time now);

}  // namespace policy
