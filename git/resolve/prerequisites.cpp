#include "git/resolve/prerequisites.h"

#include <ranges>

#include "git/merge/cherry_pick.h"
#include "git/odb/object_store.h"
#include "git/resolve/missing_commits.h"

namespace git {
namespace {

/// Picks the selected commits and the change. On a conflict, also selects the commits that wrote the conflicting lines,
/// and restarts. Commits are identified by their age in MissingCommits.
class PrerequisiteSearch {
 public:
  PrerequisiteSearch(Repository& repository, const PrerequisiteQuery& query)
      : repository_(repository),
        query_(query),
        onto_(repository.commit(query.onto).tree),
        missing_commits_(repository, query.history, query.onto) {}

  std::vector<CommitId> run() {
    std::set<size_t> chosen;
    while (const auto blocking_conflict = replay(chosen)) {
      if (picks_.size() > max_picks || blocking_conflict->conflicts.size() > max_conflicts) return {};
      const size_t newest = blocking_conflict->age ? *blocking_conflict->age + 1 : 0;
      const auto blamed_commits =
          missing_commits_.blame(blocking_conflict->change, blocking_conflict->conflicts, newest, chosen);
      if (!blamed_commits) return {};
      chosen.insert(blamed_commits->begin(), blamed_commits->end());
      if (chosen.size() > max_prerequisites) return {};
    }
    for (const size_t age : std::set{chosen}) {
      chosen.erase(age);
      if (replay(chosen)) chosen.insert(age);
    }
    std::vector<CommitId> ids;
    for (const size_t age : std::views::reverse(chosen)) ids.push_back(missing_commits_.id(age));
    return ids;
  }

 private:
  static constexpr size_t max_prerequisites = 6;
  static constexpr size_t max_conflicts = 20;
  static constexpr size_t max_picks = 30;

  struct BlockingConflict {
    /// Unset for the query's own change.
    std::optional<size_t> age;
    Change change;
    std::vector<Conflict> conflicts;
  };

  std::optional<BlockingConflict> replay(const std::set<size_t>& chosen) {
    std::vector<std::optional<size_t>> steps(chosen.rbegin(), chosen.rend());
    steps.emplace_back();
    TreeId tree = onto_;
    for (const auto age : steps) {
      const Change change = age ? missing_commits_.change(*age) : query_.change;
      const auto [known, is_new] = picks_.try_emplace({age, tree});
      if (is_new) known->second = pick_and_resolve(change, tree);
      if (!known->second.conflicts.empty()) return BlockingConflict{age, change, known->second.conflicts};
      tree = known->second.tree;
    }
    return std::nullopt;
  }

  /// An auto-resolved path keeps the target's version, so that the next pick sees no markers.
  Pick pick_and_resolve(Change change, TreeId onto) {
    Pick picked = cherry_pick(repository_, change, onto);
    std::vector<TreeEdit> settled;
    std::erase_if(picked.conflicts, [&](const Conflict& conflict) {
      if (!query_.is_auto_resolved || !query_.is_auto_resolved(conflict)) return false;
      settled.push_back({conflict.path, conflict.target});
      return true;
    });
    picked.tree = repository_.edit_tree(picked.tree, settled);
    return picked;
  }

  Repository& repository_;
  const PrerequisiteQuery& query_;
  TreeId onto_;
  MissingCommits missing_commits_;
  /// Keyed by the picked commit and the target tree.
  std::map<std::pair<std::optional<size_t>, TreeId>, Pick> picks_;
};

}  // namespace

std::vector<CommitId> find_prerequisites(Repository& repository, const PrerequisiteQuery& query) {
  const ObjectTransaction uncommitted_transaction{repository.objects()};
  return PrerequisiteSearch{repository, query}.run();
}

}  // namespace git
