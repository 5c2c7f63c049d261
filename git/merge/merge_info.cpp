#include "git/merge/merge_info.h"

#include "git/odb/paths.h"

namespace git {
namespace {

/// A directory to traverse, and the state that it inherits from its parents.
struct PendingDirectory {
  std::string path;
  Trees trees;
  /// The only side that still has this directory, or a parent of it.
  std::optional<Side> kept_by;
  /// That side has added a file here or in a parent, which moves if the other side renamed the directory.
  bool has_unpaired_file = false;
};

/// git stores deferred directories in a hash table, whose iteration order breaks ties between renames.
std::vector<PendingDirectory> sort_in_hash_table_order(std::vector<PendingDirectory> pending_directories) {
  const auto bucket = [](const PendingDirectory& pending, size_t buckets) {
    std::uint32_t fnv1 = 0x811c9dc5;
    for (const unsigned char byte : pending.path) fnv1 = (fnv1 * 0x01000193) ^ byte;
    return fnv1 % buckets;
  };
  size_t buckets = 64;
  // Each bucket is a stack, and a rehash reinserts the entries in the order of the old buckets.
  const auto arrange = [&](size_t count) {
    const auto haves = std::span{pending_directories}.first(count);
    std::ranges::reverse(haves);
    std::ranges::stable_sort(haves, {}, [&](const PendingDirectory& pending) { return bucket(pending, buckets); });
  };
  for (size_t full = 0; (full = buckets * 80 / 100 + 1) <= pending_directories.size(); buckets *= 4) arrange(full);
  arrange(pending_directories.size());
  return pending_directories;
}

class MergeInfoCollector {
 public:
  explicit MergeInfoCollector(ObjectStore& objects) : objects_(objects) {}

  MergeInfo run(const Trees& trees) && {
    walk({.trees = trees});
    may_postpone_ = false;
    for (const Side side : both_sides) {
      if (merge_info_.candidates[side].is_relevant) {
        for (auto& pending : sort_in_hash_table_order(std::move(postponed_[side]))) walk(std::move(pending));
      } else if (side == source_side) {
        for (auto& pending : postponed_[side]) take_from_source(std::move(pending));
      }
    }
    return std::move(merge_info_);
  }

 private:
  void take_from_source(PendingDirectory pending) {
    // An added or removed directory may conflict with a file of the same name, so its entries have to be read.
    if (pending.trees[base_side] && pending.trees[source_side])
      merge_info_.whole_directories.push_back(
          {pending.path, TreeEntry{id_cast<BlobId>(pending.trees[source_side]), directory_mode}});
    else
      walk(std::move(pending));
  }

  void walk(PendingDirectory pending) {
    check_depth(pending.path);
    if (pending.kept_by && !pending.has_unpaired_file)
      for_each_unequal(objects_, pending.trees, [&](std::string_view, bool is_directory, const Versions& versions) {
        pending.has_unpaired_file |= !is_directory && !versions[base_side] && versions[*pending.kept_by];
      });
    for_each_unequal(objects_, pending.trees, [&](std::string_view name, bool is_directory, const Versions& versions) {
      if (is_directory)
        collect_directory(pending, name, versions);
      else
        collect_file(pending, name, versions);
    });
  }

  void collect_directory(const PendingDirectory& parent, std::string_view name, const Versions& versions) {
    const auto& [base, target, source] = versions;
    PendingDirectory pending{join_path(parent.path, name),
                             {get_tree(base), get_tree(target), get_tree(source)},
                             parent.kept_by,
                             parent.has_unpaired_file};
    for (const Side side : both_sides) {
      if (!base || versions[side]) continue;
      merge_info_.candidates[side].removed_directories[pending.path] =
          pending.has_unpaired_file ? DirectoryRelevance::for_ancestor_directory : DirectoryRelevance::none;
      if (versions[get_opposite_side(side)]) pending.kept_by = get_opposite_side(side);
    }
    // A directory that only one side changed is read only if that side's renames are relevant.
    if (may_postpone_ && !pending.has_unpaired_file && (base == target || base == source))
      postponed_[base == target ? source_side : target_side].push_back(std::move(pending));
    else
      walk(std::move(pending));
  }

  void collect_file(const PendingDirectory& directory, std::string_view name, const Versions& versions) {
    const auto& base = versions[base_side];
    if (versions[source_side] != base) merge_info_.files.emplace_back(join_path(directory.path, name), versions);
    for (const Side side : both_sides) {
      auto& candidates = merge_info_.candidates[side];
      const auto& other = versions[get_opposite_side(side)];
      if (base && !versions[side]) {
        const auto relevance = other != base                 ? RenameRelevance::for_content
                               : directory.has_unpaired_file ? RenameRelevance::for_directory
                                                             : RenameRelevance::none;
        candidates.deleted.push_back({join_path(directory.path, name), *base, relevance});
        candidates.is_relevant |= relevance != RenameRelevance::none;
      } else if (!base && versions[side]) {
        candidates.added.push_back({join_path(directory.path, name), *versions[side]});
        if (directory.has_unpaired_file && !other)
          merge_info_.candidates[get_opposite_side(side)].removed_directories[directory.path] =
              DirectoryRelevance::for_self;
      }
    }
  }

  ObjectStore& objects_;
  MergeInfo merge_info_;
  std::array<std::vector<PendingDirectory>, 3> postponed_;
  bool may_postpone_ = true;
};

}  // namespace

MergeInfo collect_merge_info(ObjectStore& objects, const Trees& trees) {
  return MergeInfoCollector{objects}.run(trees);
}

}  // namespace git
