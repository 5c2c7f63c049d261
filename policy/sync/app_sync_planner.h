// The planner of the AppSyncItem: updates the list of repositories, and enqueues the sync of each.
#pragma once

#include "policy/model/snapshot.h"

namespace policy {

/// A repository's history is deleted once it has been missing for this long, since GitHub's lists can be incomplete. A
/// webhook that reports its removal waives the delay.
inline constexpr std::chrono::hours repository_removal_delay{1};

struct AppSyncFacts {
  struct ListedRepository {
    RepositoryRecord record;
    /// See github::Repository::is_active.
    bool is_active = true;
  };
  /// Read before the lists, so that a repository that a webhook adds meanwhile is not seen as missing.
  std::vector<RepositoryRecord> stored_repositories;
  std::vector<ListedRepository> listed_repositories;
  /// Suspended, or their list failed.
  std::vector<std::int64_t> unreadable_installations;
  /// The names given with `--repo`. If there are any, no repository is removed.
  std::vector<std::string> selected_names;
  std::optional<Error> error;
  /// Passed on to each repository's sync.
  std::string hint;
};

Plan plan_app_sync(const Snapshot<AppSyncFacts>& snapshot);

}  // namespace policy
