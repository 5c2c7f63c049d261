#include "bot/reconcile/load/conflicts.h"

#include "bot/reconcile/load/markers.h"
#include "bot/reconcile/load/source_history.h"
#include "git/merge/patch.h"
#include "git/resolve/prerequisites.h"
#include "git/resolve/proposal.h"
#include "policy/source/resolutions.h"

namespace bot {
namespace {

constexpr size_t max_conflict_diff_size = 32'000;

policy::PrerequisiteList search_prerequisites(ReadCache& cache, const policy::MergedChange& change,
                                              const BranchName& target) {
  const auto settings = cache.get_settings().get_target_settings(target);
  policy::PrerequisiteList list{cache.get_tip(target)};
  const auto has_rule = [&](const git::Conflict& conflict) {
    return policy::find_conflict_rule(settings, conflict.path) != nullptr;
  };
  const auto commits =
      git::find_prerequisites(cache.get_git(), {change.get_net_change(), change.before.id, list.tip, has_rule});
  for (const auto& commit : commits) cache.prefetch<&github::Reader::list_commit_pulls>(commit);
  for (const auto& commit : commits) policy::append_unique(list.sources, load_source_id(cache, commit));
  return list;
}

}  // namespace

policy::ConflictFacts load_conflicts(git::Repository& git, const policy::MergedChange& change,
                                     const TreePickResult& pick, git::CommitId head, bool has_user_commits) {
  const auto head_tree = git.commit(head).tree;
  std::vector<git::BlobId> blobs;
  for (const auto& conflict : pick.unresolved.conflicts) {
    const auto entry = conflict.has_markers ? git.entry(head_tree, conflict.path) : std::nullopt;
    if (entry && entry->mode != git::Mode::submodule) blobs.push_back(entry->id);
  }
  git.prefetch(blobs);

  policy::ConflictFacts facts;
  const auto& remaining = pick.result.conflicts;
  const auto proposals = git::propose_resolutions(git, remaining);
  std::vector<git::TreeEdit> open_files, proposed_edits;
  for (const auto& conflict : pick.unresolved.conflicts) {
    const size_t index =
        std::ranges::lower_bound(remaining, conflict.path, {}, &git::Conflict::path) - remaining.begin();
    const bool needs_user = index < remaining.size() && remaining[index].path == conflict.path;
    const auto entry = git.entry(head_tree, conflict.path);
    policy::OpenConflict open{conflict};
    if (conflict.has_markers) open.markers = find_new_markers(git, entry, conflict);
    const policy::ConflictedFile file{
        .is_unchanged = entry == git.entry(pick.unresolved.tree, conflict.path),
        .is_auto_resolved = !needs_user && entry == git.entry(pick.tree, conflict.path),
        .has_markers = !open.markers.empty(),
        .is_unscannable = conflict.has_markers && open.markers.empty() && is_oversized(git, entry)};
    if (!policy::is_conflict_open(file)) continue;
    open.is_unscannable = file.is_unscannable;
    if (file.is_unchanged && needs_user) open.proposal = proposals[index];
    if (open.proposal) proposed_edits.push_back(*open.proposal);
    open_files.push_back({conflict.path, entry});
    facts.open.push_back(std::move(open));
  }
  if (has_user_commits) facts.open.append_range(find_user_conflicts(git, change, pick, head_tree));
  std::ranges::copy_if(pick.result.auto_resolutions, std::back_inserter(facts.auto_resolutions),
                       [&](const auto& resolution) {
                         return git.entry(head_tree, resolution.path) == git.entry(pick.tree, resolution.path);
                       });

  const auto format_edits = [&](git::TreeId tree, const std::vector<git::TreeEdit>& edits) {
    return edits.empty() ? ""
                         : git::format_unified_diff(git, {tree, git.edit_tree(tree, edits)}, max_conflict_diff_size);
  };
  facts.hunks = format_edits(git.commit(pick.result.onto).tree, open_files);
  facts.proposal = format_edits(head_tree, proposed_edits);
  return facts;
}

std::vector<policy::Prerequisite> load_prerequisites(ReadCache& cache, const policy::MergedChange& change,
                                                     const BranchName& target) {
  if (!change.before.id) return {};
  const auto key = policy::notes::prerequisites(change.last.id, target);
  auto list = cache.find_cached_note(key);
  if (!list || list->tip != cache.get_tip(target)) {
    list = search_prerequisites(cache, change, target);
    cache.set_cached_note(key, *list);
  }
  std::vector<policy::Prerequisite> prerequisites;
  for (const auto& source : list->sources) {
    if (const auto use = policy::notes::prerequisite_use(source, target); !cache.find_cached_note(use))
      cache.set_cached_note(use, {});
    const auto records = cache.store.list_records({.source = source, .target = target});
    prerequisites.push_back(records.empty() ? policy::Prerequisite{source}
                                            : policy::Prerequisite{source, records[0].state, records[0].pull});
  }
  return prerequisites;
}

}  // namespace bot
