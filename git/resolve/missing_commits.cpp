#include "git/resolve/missing_commits.h"

#include <queue>
#include <utility>

#include "git/merge/hunk_groups.h"
#include "git/odb/paths.h"
#include "git/odb/tree.h"

namespace git {
namespace {

constexpr size_t max_commits = 5000;
constexpr size_t max_revisions = 40;

/// Tests ancestry of one tip, and reads history only as far back as the queried commits.
class Ancestry {
 public:
  Ancestry(Repository& repository, CommitId tip) : repository_(repository) { add_commit(tip); }

  bool contains(const Commit& commit) {
    constexpr std::chrono::days clock_skew{1};
    while (!frontier_.empty() && frontier_.top().first >= commit.committer.when - clock_skew &&
           !visited_.contains(commit.id) && visited_.size() < 4 * max_commits) {
      const auto parents = frontier_.top().second;
      frontier_.pop();
      for (const auto& parent : parents) add_commit(parent);
    }
    return visited_.contains(commit.id);
  }

 private:
  void add_commit(CommitId id) {
    if (!visited_.insert(id).second) return;
    auto commit = repository_.commit(id);
    frontier_.emplace(commit.committer.when, std::move(commit.parents));
  }

  Repository& repository_;
  std::set<CommitId> visited_;
  std::priority_queue<std::pair<std::chrono::sys_seconds, std::vector<CommitId>>> frontier_;
};

/// Returns the file's path in the source, which differs from the conflict's path after a rename.
std::string find_source_path(const Conflict& conflict, std::span<const DiffEntry> files) {
  std::string path = conflict.path;
  for (const auto& file : files) {
    if (!file.before || file.before != conflict.base) continue;
    path = file.path;
    if (path == conflict.path) break;
  }
  return path;
}

/// Returns the ranges of `base` that `target` changed and that conflict with the edits in `source`.
std::vector<LineRange> list_conflicting_ranges(Tokens base, Tokens target, Tokens source) {
  std::vector<LineRange> ranges;
  const auto target_hunks = diff_tokens(base, target);
  for (const HunkGroup& group : group_hunks(target_hunks, diff_tokens(base, source), HunkGrouping::adjacent)) {
    if (group.source_hunk_count == 0 || std::ranges::equal(slice(target, group.target), slice(source, group.source)))
      continue;
    for (const auto& [before, after] : target_hunks)
      if (before.begin >= group.base.begin && before.end <= group.base.end) ranges.push_back(before);
  }
  return ranges;
}

/// A range can be empty, so adjacent ranges count as overlapping.
bool ranges_overlap(LineRange one, LineRange other) {
  const int margin = one.empty() || other.empty() ? 1 : 0;
  return one.begin < other.end + margin && other.begin < one.end + margin;
}

/// Maps a range of the newer version to the older one, extended over the hunks that it overlaps.
LineRange map_to_old_range(LineRange range, std::span<const Hunk> hunks) {
  LineRange traced = range;
  for (const auto& [before, after] : hunks) {
    const int shift = before.end - after.end;
    if (after.begin <= range.begin) traced.begin = range.begin < after.end ? before.begin : range.begin + shift;
    if (after.begin <= range.end) traced.end = std::max(range.end + shift, before.end);
  }
  return traced;
}

}  // namespace

MissingCommits::MissingCommits(Repository& repository, CommitId history, CommitId onto) : repository_(repository) {
  Ancestry target{repository, onto};
  for (CommitId next = history; next;) {
    const Commit commit = repository.commit(next);
    commits_.push_back({commit.id, commit.tree});
    if (commits_.size() > max_commits || target.contains(commit)) return;
    next = commit.parents.empty() ? CommitId{} : commit.parents[0];
  }
  commits_.emplace_back();
}

/// A directory with the same id as in the child commit need not be read, which is the common case.
std::optional<TreeEntry> MissingCommits::find_entry_at(std::string_view path, size_t age) {
  if (path.empty()) return TreeEntry{id_cast<BlobId>(commits_[age].tree), directory_mode};
  auto found = entries_.find(path);
  auto& known = (found != entries_.end() ? found : entries_.try_emplace(std::string{path}).first)->second;
  for (size_t next = known.size(); next <= age; ++next) {
    const auto directory = find_entry_at(get_directory(path), next);
    if (next > 0 && directory == find_entry_at(get_directory(path), next - 1))
      known.push_back(known.back());
    else if (directory && directory->mode == directory_mode)
      known.push_back(find_in_tree(repository_.objects(), get_tree(directory), get_file_name(path)));
    else
      known.emplace_back();
  }
  return known[age];
}

std::vector<MissingCommits::Revision> MissingCommits::list_revisions(const std::string& path, size_t newest,
                                                                     const std::optional<TreeEntry>& on_target) {
  std::vector<Revision> found;
  auto after = find_entry_at(path, newest);
  for (size_t age = newest; age + 1 < commits_.size() && after != on_target && found.size() < max_revisions; ++age)
    if (const auto before = find_entry_at(path, age + 1); before != after)
      found.push_back({age, before, std::exchange(after, before)});
  return found;
}

std::optional<size_t> MissingCommits::blame_lines(const Conflict& conflict, std::span<const Revision> revisions,
                                                  const std::set<size_t>& skipped) {
  const auto get_text = [&](const std::optional<TreeEntry>& entry) {
    return entry && is_regular(*entry) ? repository_.read_blob(entry->id).value_or("") : "";
  };
  auto newer = get_text(conflict.base);
  auto ranges = list_conflicting_ranges(split_lines(newer), split_lines(get_text(conflict.target)),
                                        split_lines(get_text(conflict.source)));
  for (const auto& revision : revisions) {
    auto older = get_text(revision.before);
    const auto hunks = diff_tokens(split_lines(older), split_lines(newer));
    for (auto& range : ranges) {
      const auto touches_range = [&](const Hunk& hunk) { return ranges_overlap(hunk.after, range); };
      if (!skipped.contains(revision.age) && std::ranges::any_of(hunks, touches_range)) return revision.age;
      range = map_to_old_range(range, hunks);
    }
    newer = std::move(older);
  }
  return std::nullopt;
}

std::optional<std::set<size_t>> MissingCommits::blame(Change change, std::span<const Conflict> conflicts, size_t newest,
                                                      const std::set<size_t>& skipped) {
  const auto files = repository_.diff_trees(change);
  std::vector<std::vector<Revision>> histories;
  std::vector<BlobId> blobs;
  for (const auto& conflict : conflicts) {
    const auto& history =
        histories.emplace_back(list_revisions(find_source_path(conflict, files), newest, conflict.target));
    if (history.empty()) return std::nullopt;
    for (const auto& revision : history)
      if (conflict.kind == ConflictKind::content && revision.before && is_regular(*revision.before))
        blobs.push_back(revision.before->id);
  }
  repository_.prefetch(blobs);

  std::set<size_t> blamed_commits;
  for (size_t i = 0; i < conflicts.size(); ++i) {
    // A whole-file conflict requires all revisions, starting with the oldest missing one.
    std::optional<size_t> blamed_commit;
    if (conflicts[i].kind == ConflictKind::content)
      blamed_commit = blame_lines(conflicts[i], histories[i], skipped);
    else
      for (const auto& revision : histories[i])
        if (!skipped.contains(revision.age)) blamed_commit = revision.age;
    if (!blamed_commit) return std::nullopt;
    blamed_commits.insert(*blamed_commit);
  }
  return blamed_commits;
}

}  // namespace git
