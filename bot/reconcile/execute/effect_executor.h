// Executes effects. It is the only code that writes to GitHub.
#pragma once

#include <atomic>

#include "git/mirror/mirror.h"
#include "github/api/writer.h"
#include "policy/model/reconcile_result.h"

namespace bot {

struct ExecutorContext {
  github::Client& client;
  const github::Clock& clock;
  const policy::RepositoryRecord& repository;
  git::MirrorSession& mirror;
  /// May already contain the writes that the work item has waited for.
  github::WriteReservation& reservation;
  /// Called before each effect, so that a worker whose lease has passed on does not write beside its successor.
  std::function<bool()> renew_lease;
  /// Logs each effect instead of executing it.
  bool is_dry_run = false;
  /// Null for an App. For a token: set once it turns out that it can write only commit statuses, and no checks.
  std::atomic<bool>* uses_statuses = nullptr;
};

/// Executes `groups` by priority, and appends to `results`. A group that the write budget cannot cover gets a wait
/// error for its first effect. The pushes that start a group are sent in one request.
void execute_effects(const ExecutorContext& context, std::vector<policy::EffectGroup> groups,
                     std::vector<policy::EffectResult>& results);

}  // namespace bot
