// The reconciler: loads a snapshot, plans, executes the effects, and commits the result, for every type of work item.
#pragma once

#include "bot/service_context.h"

namespace bot {

/// Reconciles the item of `lease`, and releases the lease. An error is logged, and the item is retried with backoff.
/// Throws only if the result cannot be stored.
void reconcile(ServiceContext& service, const Lease& lease);

}  // namespace bot
