// Write access to the store. GitHub has the authoritative state, so losing the store duplicates no backport.
// Thread-safe.
#pragma once

#include "bot/store/queue.h"
#include "bot/store/store_reader.h"
#include "policy/model/reconcile_result.h"

namespace bot {

class Store {
 public:
  explicit Store(Database& database) : database_(database) {}

  /// In one transaction: applies the updates of `result`, enqueues its follow-ups, and releases `lease` with `retry`.
  /// If a read of `read_set` now has another result, the item is requeued at once. Changes nothing, and returns false,
  /// if the lease has passed to another worker.
  bool commit_result(const Lease& lease, const policy::ReconcileResult& result, const ReadSet& read_set, Retry retry,
                     Time now);

  /// For updates outside a reconcile, in one transaction.
  void apply_updates(policy::RepositoryId repository, std::span<const policy::StoreUpdate> updates, Time now);

  struct PendingChecks {
    bool was_pending = false;
    std::int64_t remaining_count = 0;
  };
  /// Removes `check` from the pending checks of the gate of `pull`.
  PendingChecks remove_pending_check(policy::RepositoryId repository, policy::PullNumber pull,
                                     const std::string& check);

  /// Deletes expired notes and observations. A year after their last change, also deletes ended gate records, closed
  /// and refused backport records, and the commands of threads that have neither. Landed records stay, for release
  /// notes.
  void prune(Time now);

 private:
  Database& database_;
};

}  // namespace bot
