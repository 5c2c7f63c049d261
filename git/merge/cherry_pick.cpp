// The last step of a pick: merges each planned path, and applies the results to the target's tree.
#include "git/merge/cherry_pick.h"

#include <ranges>

#include "git/merge/file_merge.h"
#include "git/odb/paths.h"

namespace git {
namespace {

bool have_same_type(const TreeEntry& one, const TreeEntry& other) {
  return one.mode == other.mode || (is_regular(one) && is_regular(other));
}

class TreeMerger {
 public:
  TreeMerger(Repository& repository, const Trees& trees, const MarkerLabels& labels)
      : repository_(repository),
        trees_(trees),
        labels_(labels),
        plan_(plan_merge(repository, trees)),
        merger_(repository, trees[target_side], labels) {}

  Pick run() && {
    merger_.prefetch(plan_);
    // In reverse order, so that a directory's remaining entries are known before a file of the same name.
    for (auto& [path, planned] : std::views::reverse(plan_.paths)) resolve_region(path, planned);

    std::vector<TreeEdit> edits = std::move(plan_.whole_directories);
    for (const auto& [path, entry] : changes_) edits.push_back({path, entry});
    const TreeId tree = apply_edits(repository_.objects(), trees_[target_side], edits);

    conflicts_.append_range(plan_.unresolved);
    std::ranges::stable_sort(conflicts_, {}, &Conflict::path);
    conflicts_.erase(std::ranges::unique(conflicts_, {}, &Conflict::path).begin(), conflicts_.end());
    if (!conflicts_.empty()) return {PickStatus::conflict, tree, std::move(conflicts_)};
    return {tree == trees_[target_side] ? PickStatus::empty : PickStatus::clean, tree};
  }

 private:
  void resolve_region(const std::string& path, PlannedPath& planned) {
    const Versions originals = planned.versions;
    const bool has_nested_markers = merge_incoming_renames(planned);
    const auto& [base, target, source] = planned.versions;
    if (planned.existing) changes_[path] = std::nullopt;
    if (target && source && !have_same_type(*target, *source) && base != target && base != source)
      return keep_both_types(path, planned.versions);

    MergedFile merged = merge_versions(path, planned);
    merged.has_markers |= has_nested_markers;
    // A deleted file has no conflict once a directory has replaced it.
    if (planned.rename_conflict && (merged.entry || !is_directory_conflict(path, planned)))
      merged.conflict = planned.rename_conflict;
    else if (has_nested_markers && merged.conflict)
      merged.conflict = ConflictKind::rename;
    if (merged.entry && is_directory_conflict(path, planned)) {
      merged.conflict = ConflictKind::file_directory;
      const auto in_target = find_in_tree(repository_.objects(), trees_[target_side], path);
      const bool is_targets_directory = in_target && in_target->mode == directory_mode;
      record(get_alternate_path(path, is_targets_directory ? source_side : target_side), merged, originals);
    } else if (merged.entry == planned.existing && !merged.conflict) {
      changes_.erase(path);
    } else {
      record(path, merged, originals);
    }
  }

  bool merge_incoming_renames(PlannedPath& planned) {
    bool has_markers = false;
    for (const Side side : both_sides) {
      const auto& incoming_rename = planned.incoming_renames[side];
      if (!incoming_rename) continue;
      const auto merged = merger_.merge(incoming_rename->origins[base_side], *incoming_rename, true);
      // If the sides renamed a binary file differently, each path keeps its side's content.
      if (merged.conflict != ConflictKind::binary || !planned.rename_conflict) planned.versions[side] = merged.entry;
      has_markers |= merged.has_markers;
    }
    return has_markers;
  }

  MergedFile merge_versions(std::string_view path, const PlannedPath& planned) {
    const auto& [base, target, source] = planned.versions;
    if (planned.are_sides_equal) return {target};
    if (target && source) return merger_.merge(path, planned);
    const auto& remaining_entry = target ? target : source;
    if (!base || !remaining_entry) return {remaining_entry};
    const bool was_renamed = planned.rename_conflict || !planned.origins[base_side].empty();
    if (base == remaining_entry && !was_renamed) return {};
    return {remaining_entry, target ? ConflictKind::deleted_by_source : ConflictKind::missing_on_target};
  }

  /// Entries of different types cannot be merged. The regular file is renamed or, if there is none, both entries.
  void keep_both_types(const std::string& path, const Versions& versions) {
    for (const Side side : both_sides)
      record(is_regular(*versions[get_opposite_side(side)]) ? path : get_alternate_path(path, side),
             {versions[side], ConflictKind::mode}, versions);
  }

  bool is_directory_conflict(const std::string& path, const PlannedPath& planned) {
    const auto prefix = path + '/';
    size_t deleted = 0;
    for (auto below = changes_.lower_bound(prefix); below != changes_.end() && below->first.starts_with(prefix);
         ++below) {
      if (below->second) return true;
      ++deleted;
    }
    if (planned.existing) return false;
    const auto directory = find_in_tree(repository_.objects(), trees_[target_side], path);
    return directory && compare_trees(repository_.objects(), {.after = get_tree(directory)}).size() > deleted;
  }

  /// `path~label`, as git names it.
  std::string get_alternate_path(const std::string& path, Side side) {
    auto label = side == target_side ? labels_.target : labels_.source;
    std::ranges::replace(label, '/', '_');
    const auto is_taken = [&](const std::string& name) {
      return changes_.contains(name) || std::ranges::any_of(trees_, [&](TreeId tree) {
               return !!find_in_tree(repository_.objects(), tree, name);
             });
    };
    auto temporary_directory = fmt::format("{}~{}", path, label);
    for (int number = 0; is_taken(temporary_directory); ++number)
      temporary_directory = fmt::format("{}~{}_{}", path, label, number);
    return temporary_directory;
  }

  void record(const std::string& path, const MergedFile& merged, const Versions& versions) {
    const auto& [base, target, source] = versions;
    changes_[path] = merged.entry;
    if (merged.conflict) conflicts_.push_back({path, *merged.conflict, base, target, source, merged.has_markers});
  }

  Repository& repository_;
  Trees trees_;
  const MarkerLabels& labels_;
  MergePlan plan_;
  FileMerger merger_;
  /// To the target's tree.
  std::map<std::string, std::optional<TreeEntry>> changes_;
  std::vector<Conflict> conflicts_;
};

}  // namespace

Pick cherry_pick(Repository& repository, Change change, TreeId onto, const MarkerLabels& labels) {
  ObjectTransaction transaction{repository.objects()};
  Pick picked = TreeMerger{repository, {change.before, onto, change.after}, labels}.run();
  transaction.commit();
  return picked;
}

}  // namespace git
