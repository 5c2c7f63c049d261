#include "bot/reconcile/load/markers.h"

#include <ranges>
#include <set>

#include "policy/text/strings.h"

namespace bot {
namespace {

void prefetch_files(git::Repository& git, const std::vector<git::DiffEntry>& files) {
  std::vector<git::BlobId> blobs;
  for (const auto& file : files) {
    if (file.after && file.after->mode != git::Mode::submodule) blobs.push_back(file.after->id);
  }
  git.prefetch(blobs);
}

/// Returns the files of each commit that differ from all of its parents, and fetches them in one request.
std::vector<std::vector<git::DiffEntry>> load_changed_files(git::Repository& git,
                                                            const std::vector<git::Commit>& commits) {
  std::vector<std::vector<git::DiffEntry>> files_by_commit;
  for (const auto& commit : commits) {
    auto& files = files_by_commit.emplace_back(git.diff_trees(git.get_change(commit)));
    for (const auto& parent : commit.parents | std::views::drop(1)) {
      const auto parent_tree = git.commit(parent).tree;
      std::erase_if(files, [&](const git::DiffEntry& file) { return git.entry(parent_tree, file.path) == file.after; });
    }
  }
  prefetch_files(git, files_by_commit | std::views::join | std::ranges::to<std::vector>());
  return files_by_commit;
}

bool had_markers(const TreePickResult& pick, const std::string& path) {
  return std::ranges::any_of(pick.unresolved.conflicts,
                             [&](const auto& conflict) { return conflict.path == path && conflict.has_markers; });
}

}  // namespace

std::vector<std::string> list_oversized_paths(git::Repository& git, git::Change change, git::TreeId source) {
  auto files = git.diff_trees(change);
  std::erase_if(files, [&](const git::DiffEntry& file) { return file.after == git.entry(source, file.path); });
  prefetch_files(git, files);
  std::erase_if(files, [&](const git::DiffEntry& file) { return !is_oversized(git, file.after); });
  return files | std::views::transform(&git::DiffEntry::path) | std::ranges::to<std::vector>();
}

std::vector<policy::OpenConflict> find_user_conflicts(git::Repository& git, const policy::MergedChange& change,
                                                      const TreePickResult& pick, git::TreeId head) {
  auto edited = git.diff_trees({pick.tree, head});
  std::erase_if(edited, [&](const git::DiffEntry& entry) {
    return std::ranges::contains(pick.unresolved.conflicts, entry.path, &git::Conflict::path);
  });
  prefetch_files(git, edited);
  std::vector<policy::OpenConflict> conflicts;
  for (const auto& entry : edited) {
    const git::Conflict conflict{.path = entry.path,
                                 .base = entry.before,
                                 .target = entry.before,
                                 .source = git.entry(change.last.tree, entry.path)};
    if (auto markers = find_new_markers(git, entry.after, conflict, false); !markers.empty())
      conflicts.push_back({conflict, std::move(markers)});
  }
  return conflicts;
}

std::vector<git::CommitId> list_marked_commits(git::Repository& git, const policy::MergedChange& change,
                                               const TreePickResult& pick, git::CommitId head) {
  auto commits = git.list_commits(std::array{pick.result.onto}, head);
  std::erase_if(commits, [&](const git::Commit& commit) { return commit.id == head; });
  const auto adds_markers = [&](const git::DiffEntry& file) {
    const git::Conflict sides{.base = git.entry(change.before.tree, file.path),
                              .target = git.entry(git.commit(pick.result.onto).tree, file.path),
                              .source = git.entry(change.last.tree, file.path)};
    const bool is_intermediate = file.after != sides.source && file.after != sides.target &&
                                 file.after != git.entry(git.commit(head).tree, file.path);
    return (is_intermediate && is_oversized(git, file.after)) ||
           !find_new_markers(git, file.after, sides, had_markers(pick, file.path)).empty();
  };
  std::vector<git::CommitId> marked_commits;
  for (const auto& [commit, files] : std::views::zip(commits, load_changed_files(git, commits))) {
    if (std::ranges::any_of(files, adds_markers)) marked_commits.push_back(commit.id);
  }
  return marked_commits;
}

policy::MarkerScan scan_backport(git::Repository& git, const policy::MergedChange& change, const TreePickResult& pick,
                                 git::CommitId head) {
  policy::MarkerScan scan;
  const auto head_tree = git.commit(head).tree;
  for (const auto& conflict : pick.unresolved.conflicts) {
    const auto entry = git.entry(head_tree, conflict.path);
    if (conflict.has_markers && (is_oversized(git, entry) || !find_new_markers(git, entry, conflict).empty()))
      scan.head_paths.push_back(conflict.path);
  }
  for (const auto& open : find_user_conflicts(git, change, pick, head_tree))
    scan.head_paths.push_back(open.conflict.path);
  scan.oversized_paths = list_oversized_paths(git, {pick.tree, head_tree}, change.last.tree);
  if (scan.head_paths.empty()) scan.earlier_commits = list_marked_commits(git, change, pick, head);
  return scan;
}

policy::MarkerScan scan_commits(git::Repository& git, const std::vector<git::Commit>& commits, git::CommitId head) {
  std::set<std::string> head_paths, oversized_paths;
  std::vector<git::CommitId> earlier_commits;
  const auto head_tree = git.commit(head).tree;
  for (const auto& [commit, files] : std::views::zip(commits, load_changed_files(git, commits))) {
    for (const auto& file : files) {
      git::Conflict sides{.target = file.before};
      if (commit.parents.size() > 1) sides.source = git.entry(git.commit(commit.parents[1]).tree, file.path);
      const bool is_unscannable = is_oversized(git, file.after);
      if (!is_unscannable && find_new_markers(git, file.after, sides, false).empty()) continue;
      // A renamed file keeps the marker-like lines that it had.
      if (std::ranges::contains(files, file.after, &git::DiffEntry::before)) continue;
      if (is_unscannable)
        oversized_paths.insert(file.path);
      else if (commit.id != head)
        policy::append_unique(earlier_commits, commit.id);
      if (!find_new_markers(git, git.entry(head_tree, file.path), sides, false).empty()) head_paths.insert(file.path);
    }
  }
  return {{std::from_range, head_paths}, earlier_commits, {std::from_range, oversized_paths}};
}

}  // namespace bot
