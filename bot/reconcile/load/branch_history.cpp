#include "bot/reconcile/load/branch_history.h"

#include <ranges>
#include <set>

#include "bot/reconcile/load/backport_builder.h"
#include "bot/reconcile/load/source_history.h"
#include "git/odb/object_store.h"
#include "policy/gate/codeowners.h"
#include "policy/text/commit_message.h"

namespace bot {
namespace {

void add_reverts(ReadCache& cache, const BranchName& branch, const git::Commit& commit, policy::BranchMove& move) {
  auto& git = cache.get_git();
  move.has_reapply |= policy::may_reapply(commit.message);
  move.reverted_pulls.append_range(policy::parse_reverted_pulls(commit.message, cache.repository.full_name));
  for (const auto& name : policy::parse_reverted_commits(commit.message)) {
    const auto full_id = git::CommitId::parse(name);
    const auto id = full_id ? *full_id : cache.read<&github::Reader::resolve_commit>(name);
    if (id) move.reverted_commits.push_back(id);
    if (!git.has(id)) continue;
    move.has_reapply |= policy::may_revert({git.commit(id).message});
    if (!cache.get_settings().is_target(branch)) continue;
    for (const auto& pull : cache.read<&github::Reader::list_commit_pulls>(id))
      move.reverted_pulls.push_back(pull.number);
    // The commit may be a round member's pick, which GitHub no longer associates with the round after a squash.
    move.reverted_commits.append_range(policy::parse_cherry_pick_trailers(git.commit(id).message));
  }
}

/// Returns the last tip of the target `branch`, which no longer exists, or zero.
git::CommitId find_last_tip(ReadCache& cache, const BranchName& branch) {
  const auto tip = cache.store.find_note(policy::notes::branch_tip(branch)).value_or(git::CommitId{});
  return tip ? tip : cache.store.find_note(policy::notes::deleted_tip(branch)).value_or(git::CommitId{});
}

}  // namespace

policy::BranchMove resolve(ReadCache& cache, const policy::BranchMoveQuery& query) {
  // Without records, no move matters, and the history is not worth a clone.
  if (!cache.mirror.exists() && cache.store.list_targets_with_records().empty()) return {};
  const auto tip = cache.get_tip(query.branch);
  cache.mirror.fetch({tip});
  if (!cache.mirror.fetch_if_available(query.previous_tip)) return {.removed_since = Time{}};

  auto& git = cache.get_git();
  policy::BranchMove move;
  for (const auto& commit : git.list_commits(std::array{tip}, query.previous_tip)) {
    // The margin covers the committer's clock.
    const Time time = commit.committer.when - std::chrono::hours{1};
    move.removed_since = std::min(time, move.removed_since.value_or(time));
  }
  move.has_codeowners_change = std::ranges::any_of(policy::codeowners_paths, [&](const auto& path) {
    return git.entry(git.commit(tip).tree, path) != git.entry(git.commit(query.previous_tip).tree, path);
  });
  auto added = git.list_commits(std::array{query.previous_tip}, tip);
  append_revert_descriptions(cache, added);
  for (const auto& commit : added) add_reverts(cache, query.branch, commit, move);
  const auto added_ids = added | std::views::transform(&git::Commit::id) | std::ranges::to<std::set>();
  for (const auto& record : cache.store.list_records({.state = policy::BackportState::reverted})) {
    if (added_ids.contains(record.commit)) move.restored_sources.push_back(record.source);
  }
  return move;
}

git::PickStatus resolve(ReadCache& cache, const policy::MergeStatusQuery& query) {
  const auto tip = cache.get_tip(query.target);
  cache.mirror.fetch({tip, query.head});
  // The merge's objects are not written.
  const git::ObjectTransaction transaction{cache.get_git().objects()};
  return merge_branch(cache.get_git(), tip, query.head).outcome;
}

std::optional<BranchName> resolve(ReadCache& cache, const policy::FormerNameQuery& query) {
  const auto tip = cache.get_tip(query.branch);
  for (const auto& target : cache.store.list_targets_with_records()) {
    const auto last_tip = cache.get_tip(target) ? git::CommitId{} : find_last_tip(cache, target);
    if (!last_tip) continue;
    if (last_tip == tip) return target;
    const auto contains_last_tip = [&](git::CommitId commit) {
      cache.mirror.fetch({commit});
      return cache.get_git().has(last_tip) && cache.get_git().is_ancestor(last_tip, commit);
    };
    // If the target was merged into another long-lived branch, every branch that is cut from that one contains it.
    const auto has_merged_target = [&](const auto& entry) {
      const auto& [branch, branch_tip] = entry;
      return branch != query.branch && (cache.is_source_branch(branch) || cache.get_settings().is_target(branch)) &&
             contains_last_tip(branch_tip);
    };
    if (contains_last_tip(tip) && std::ranges::none_of(cache.get_branches(), has_merged_target)) return target;
  }
  return std::nullopt;
}

std::optional<policy::BranchPoint> resolve(ReadCache& cache, const policy::BranchPointQuery& query) {
  const auto base_tip = cache.get_tip(query.base), target_tip = cache.get_tip(query.target);
  if (!base_tip) return std::nullopt;
  cache.mirror.fetch({base_tip, target_tip});
  return cache.get_git().find_fork_point(base_tip, target_tip).transform([&](git::CommitId id) {
    return policy::BranchPoint{id, cache.get_git().commit(id).committer.when};
  });
}

std::vector<git::CommitId> resolve(ReadCache& cache, const policy::CommitOrderQuery& query) {
  const auto source_tip = cache.get_tip(query.source_branch), target_tip = cache.get_tip(query.target);
  cache.mirror.fetch({source_tip, target_tip});
  return cache.get_git().list_commits(std::array{target_tip}, source_tip) | std::views::transform(&git::Commit::id) |
         std::ranges::to<std::vector>();
}

}  // namespace bot
