// Plans all requests of one source. An error for one target blocks no other.
#pragma once

#include "policy/source/backport_planner.h"
#include "policy/source/request_search.h"

namespace policy {

/// What happened to one request in this reconcile.
struct RequestOutcome {
  BackportRecord record;
  /// The own backport that the record tracks, if it is open.
  std::optional<github::PullRequest> open_backport;
  /// Set for a conflict without a draft: the pick, and the query for its prerequisites.
  std::optional<std::pair<SourcePick, PrerequisiteQuery>> manual_pick;
  /// The record is provisional, because of an error that is not worth reporting yet.
  bool has_transient_error = false;
};

struct RequestInput {
  const Source& source;
  const SourceRequests& requests;
  const std::vector<BackportRecord>& stored_records;
  /// The thread with the source's status comment, or null.
  const Thread* thread = nullptr;
};

/// Returns one outcome for each request, in the order of the targets. They are final once `plan.is_settled()`.
std::vector<RequestOutcome> plan_requests(PlanBuilder& plan, const RequestInput& input);

}  // namespace policy
