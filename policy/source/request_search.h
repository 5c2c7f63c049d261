// Finds a source's requests. A backport can have labels and commands of its own, so the search continues until it finds
// no new target.
#pragma once

#include "policy/model/plan_builder.h"
#include "policy/source/requests.h"

namespace policy {

struct SourceRequests {
  std::map<BranchName, BackportRequest> by_target;
  /// Includes each target's rounds. A request that names no target has no entry.
  std::map<BranchName, std::expected<TargetFacts, Error>> targets;
  /// The backports on which a request takes that backport's commits instead of the source's.
  std::map<PullNumber, BackportPullRequest> intermediate_backports;
  std::expected<SourceHistory, Error> history;
};

/// `commands` are those of the source's threads, `records` its stored records, and `gates` those of its backports.
/// Returns nullopt while the search is incomplete.
std::optional<SourceRequests> find_requests(PlanBuilder& plan, const Source& source,
                                            std::vector<AcceptedCommand> commands,
                                            const std::vector<BackportRecord>& records,
                                            const std::vector<GateRecord>& gates);

}  // namespace policy
