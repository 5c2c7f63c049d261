#include "bot/reconcile/load/pick_difference.h"

#include <ranges>
#include <set>

#include "bot/reconcile/load/source_history.h"
#include "git/merge/patch.h"

namespace bot {
namespace {

std::set<std::string> list_changed_paths(git::Repository& git, git::Change change) {
  return git.diff_trees(change) | std::views::transform(&git::DiffEntry::path) | std::ranges::to<std::set>();
}

/// A path that one of `conflicts.rules` resolves as the target's is not omitted.
std::vector<std::string> list_omitted_paths(git::Repository& git, const TreePickResult& pick, git::TreeId head) {
  const auto base = git.commit(pick.result.onto).tree;
  auto paths = list_changed_paths(git, {base, pick.tree});
  // A conflict without markers can leave the target's version in the pick.
  for (const auto& conflict : pick.result.conflicts) {
    if (git.entry(base, conflict.path)) paths.insert(conflict.path);
  }
  for (const auto& resolution : pick.result.auto_resolutions) {
    if (resolution.reused_from != 0) paths.insert(resolution.path);
  }
  for (const auto& path : list_changed_paths(git, {base, head})) paths.erase(path);
  return {std::from_range, paths};
}

}  // namespace

policy::PickDifference compare_with_pick(git::Repository& git, const TreePickResult& pick, git::TreeId head) {
  constexpr size_t max_diff_size = 20'000;
  return {git::format_unified_diff(git, {pick.tree, head}, max_diff_size), list_omitted_paths(git, pick, head)};
}

std::vector<std::string> load_omitted_paths(ReadCache& cache, const github::PullRequest& backport,
                                            const policy::Source& source) {
  if (!source.commit || !cache.mirror.fetch_if_available(backport.head_sha) ||
      !cache.mirror.fetch_if_available(backport.base_sha))
    return {};
  auto& git = cache.get_git();
  const auto base = git.find_merge_base(backport.base_sha, backport.head_sha);
  if (!base || *base == backport.head_sha) return {};
  const auto change = load_merged_change(cache, source);
  const auto head = git.commit(backport.head_sha).tree;
  // Most backports change every path of their source, which needs no pick and no blob.
  if (std::ranges::includes(list_changed_paths(git, {git.commit(*base).tree, head}),
                            list_changed_paths(git, change.get_net_change())))
    return {};
  return list_omitted_paths(git, BackportBuilder(cache, backport.base).pick_trees(change, *base), head);
}

}  // namespace bot
