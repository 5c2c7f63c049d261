// Decides which changes on GitHub need a reconcile. Intake and sync share these, and other changes cost no API call.
#pragma once

#include "policy/model/records.h"
#include "policy/settings/settings.h"

namespace policy {

/// Uses only the fields of `pull`. A pull request that the store knows is relevant too.
bool is_backport_related(const Settings& settings, const github::PullRequest& pull);

/// Whether a `pull_request` webhook with `action` can change a decision.
bool is_relevant_action(std::string_view action);

/// Whether `gate` counts the approvals of its source, which can still change after the source's merge. A null
/// `settings` means that they are unknown.
bool uses_source_approvals(const Settings* settings, const GateRecord& gate);

struct CheckEvent {
  github::CheckConclusion result = github::CheckConclusion::pending;
  /// A workflow's job. Its run sends another event when it completes.
  bool is_job = false;
  /// It was among the gate's pending checks, of which `pending_check_count` remain.
  bool was_pending = false;
  std::int64_t pending_check_count = 0;
  /// `ci.required` is set and does not match it, or does match it.
  bool is_optional = false;
  bool is_named = false;
  bool is_gate_passing = false;
  /// A running reconcile may store this check as pending after it has completed.
  bool is_reconciling = false;
};

/// Whether `event` can change the gate's result now. So 100 jobs that complete one by one cost one evaluation.
bool is_urgent(const CheckEvent& event);

}  // namespace policy
