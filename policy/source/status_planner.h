// What users see of a source's requests: the metadata of new backports, the status comment, state labels and the
// preview. Also the report of a persistent failure.
#pragma once

#include "policy/source/request_planner.h"

namespace policy {

struct StatusInput {
  const Source& source;
  const std::vector<Thread>& threads;
  const std::vector<RequestOutcome>& outcomes;
  bool has_stored_records = false;
};

void plan_status(PlanBuilder& plan, const StatusInput& input);

struct FailureFacts {
  WorkSubject subject;
  std::string cause;
};

/// Adds `cause` to the status comment of the subject's thread. The next successful reconcile removes it.
Plan plan_failure_report(const Snapshot<FailureFacts>& snapshot);

}  // namespace policy
