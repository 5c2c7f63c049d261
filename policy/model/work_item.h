// A work item names what to reconcile, and contains no event.
#pragma once

#include "policy/model/ids.h"

namespace policy {

/// The App's list of installations and repositories.
struct AppSyncItem {
  auto operator<=>(const AppSyncItem&) const = default;
};

struct RepositorySyncItem {
  auto operator<=>(const RepositorySyncItem&) const = default;
};

/// A source or an issue. Also covers the gate of a pull request that the service did not open.
struct SourceItem {
  SourceId source;
  auto operator<=>(const SourceItem&) const = default;
};

/// The gate of an own backport or a round.
struct GateItem {
  /// A backport shares the lease of its source, and a round that of its target.
  std::variant<SourceId, BranchName> lease_key;
  PullNumber pull = 0;
  auto operator<=>(const GateItem&) const = default;
};

struct BranchItem {
  BranchName branch;
  auto operator<=>(const BranchItem&) const = default;
};

/// A command in `thread` from a user who has reached the daily limit of refusals.
struct PermissionItem {
  std::string login;
  PullNumber thread = 0;
  auto operator<=>(const PermissionItem&) const = default;
};

using WorkSubject = std::variant<AppSyncItem, RepositorySyncItem, SourceItem, GateItem, BranchItem, PermissionItem>;

struct WorkItem {
  /// 0 for an AppSyncItem.
  RepositoryId repository = 0;
  WorkSubject subject;
  auto operator<=>(const WorkItem&) const = default;
};

}  // namespace policy
