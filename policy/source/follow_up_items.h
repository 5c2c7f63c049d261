// The work items that have to be reconciled after a source's records change.
#pragma once

#include "policy/source/request_search.h"

namespace policy {

/// Only a change enqueues an item, so items cannot enqueue each other in a cycle. New commands count as a change.
void enqueue_record_follow_ups(PlanBuilder& plan, const SourceRequests& requests,
                               const std::vector<BackportRecord>& stored_records,
                               const std::vector<BackportRecord>& records, bool has_new_commands);

}  // namespace policy
