#include "policy/sync/app_sync_planner.h"

#include <set>

#include "policy/model/plan_builder.h"

namespace policy {

Plan plan_app_sync(const Snapshot<AppSyncFacts>& snapshot) {
  PlanBuilder plan(snapshot);
  const auto& facts = snapshot.facts;
  std::map<RepositoryId, const RepositoryRecord*> stored_by_id;
  for (const auto& stored : facts.stored_repositories) stored_by_id[stored.id] = &stored;
  std::set<RepositoryId> listed_ids;
  for (const auto& [record, is_active] : facts.listed_repositories) {
    listed_ids.insert(record.id);
    if (!stored_by_id.contains(record.id) || *stored_by_id[record.id] != record) plan.update(UpsertRepository{record});
    if (is_active) plan.enqueue(FollowUpItem{{record.id, RepositorySyncItem{}}, facts.hint});
  }
  if (facts.error) plan.fail(*facts.error);
  if (listed_ids.size() < facts.selected_names.size())
    plan.fail(
        {.message = fmt::format("the App is not installed on each of {}", fmt::join(facts.selected_names, ", "))});

  for (const auto& stored : facts.stored_repositories) {
    const auto key = notes::missing_since(stored.id);
    const auto missing_since = plan.find_note(key);
    if (listed_ids.contains(stored.id)) {
      if (missing_since) plan.update(DeleteNote{key.name});
    } else if (facts.selected_names.empty() &&
               !std::ranges::contains(facts.unreadable_installations, stored.installation)) {
      if (!missing_since) {
        plan.update(put_note(key, snapshot.now));
      } else if (snapshot.now - *missing_since >= repository_removal_delay) {
        plan.update(DeleteRepository{stored.id});
        plan.update(DeleteNote{key.name});
      }
    }
  }
  return std::move(plan).build();
}

}  // namespace policy
