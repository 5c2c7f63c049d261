#include "git/merge/merge_plan.h"

#include <utility>

#include "git/merge/renames.h"
#include "git/odb/paths.h"

namespace git {
namespace {

class MergePlanner {
 public:
  MergePlanner(Repository& repository, const Trees& trees) : repository_(repository), trees_(trees) {}

  MergePlan run() && {
    merge_info_ = collect_merge_info(repository_.objects(), trees_);
    for (const auto& [path, versions] : merge_info_.files) add(path, versions);
    for (const Side side : both_sides) renames_[side] = find_renames(repository_, merge_info_.candidates[side]);
    follow_directory_renames();
    follow_file_renames();
    add_file_directory_conflicts();
    plan_.whole_directories = std::move(merge_info_.whole_directories);
    return std::move(plan_);
  }

 private:
  /// The files that one side added to a directory that the other renamed, by the path that they would get.
  using Moves = std::map<std::string, std::vector<const RenameCandidate*>>;

  PlannedPath& add(std::string_view path, const Versions& versions) {
    const auto& target = versions[target_side];
    const PlannedPath planned{{versions}, target, target && target == versions[source_side]};
    return plan_.paths.emplace(path, planned).first->second;
  }

  PlannedPath& at(std::string_view path) {
    if (const auto known = plan_.paths.find(path); known != plan_.paths.end()) return known->second;
    Versions versions;
    for (const Side side : {base_side, target_side, source_side})
      versions[side] = repository_.entry(trees_[side], path);
    return add(path, versions);
  }

  /// The deepest directory above `path` that `side` renamed, and its new name.
  const std::pair<const std::string, std::string>* find_renamed_ancestor(std::string_view path, Side side) const {
    while (!(path = get_directory(path)).empty())
      if (const auto found = renames_[side].directories.find(path); found != renames_[side].directories.end())
        return &*found;
    return nullptr;
  }

  void report_unresolved_rename(const RenameCandidate& file, Side side) {
    Conflict conflict{.path = file.path, .kind = ConflictKind::directory_rename, .has_no_destination = true};
    (side == target_side ? conflict.target : conflict.source) = file.entry;
    plan_.unresolved.push_back(std::move(conflict));
  }

  Moves list_directory_moves(Side side) {
    Moves moves;
    const auto& other = renames_[get_opposite_side(side)];
    if (other.directories.empty() && other.split_directories.empty()) return moves;
    for (const auto& file : merge_info_.candidates[side].added) {
      if (const auto* renamed = find_renamed_ancestor(file.path, get_opposite_side(side)))
        moves[join_path(renamed->second, file.path.substr(renamed->first.size() + 1))].push_back(&file);
    }
    return moves;
  }

  /// A split directory is a conflict even if its new files are in a parent. Those files are then reported for it.
  void report_split(std::string_view directory, Side side) {
    const size_t reported = plan_.unresolved.size();
    for (; !directory.empty() && plan_.unresolved.size() == reported; directory = get_directory(directory))
      for (const auto& file : merge_info_.candidates[side].added)
        if (file.path.starts_with(std::string{directory} + '/')) report_unresolved_rename(file, side);
  }

  bool is_destination_occupied(const std::string& destination, const RenameCandidate& file, Side side) const {
    const auto renamed = renames_[side].files.find(file.path);
    const bool is_rename_source = renamed != renames_[side].files.end() && renamed->second == destination;
    return find_in_tree(repository_.objects(), trees_[side], destination) ||
           (!is_rename_source && find_in_tree(repository_.objects(), trees_[base_side], destination));
  }

  void follow_directory_renames() {
    std::erase_if(renames_[target_side].directories,
                  [&](const auto& renamed) { return renames_[source_side].directories.erase(renamed.first) > 0; });
    const std::array<Moves, 3> moves{{{}, list_directory_moves(target_side), list_directory_moves(source_side)}};
    for (const Side side : both_sides) {
      for (const auto& directory : renames_[get_opposite_side(side)].split_directories) report_split(directory, side);
      for (const auto& [destination, files] : moves[side]) {
        const bool is_free = files.size() == 1 && !is_destination_occupied(destination, *files[0], side);
        for (const auto* file : files) {
          // A file is not moved into a directory that its own side has renamed.
          if (moves[get_opposite_side(side)].contains(file->path) ||
              renames_[side].directories.contains(find_renamed_ancestor(file->path, get_opposite_side(side))->second))
            continue;
          if (is_free)
            move_with_directory(*file, destination, side);
          else
            report_unresolved_rename(*file, side);
        }
      }
    }
  }

  void move_with_directory(const RenameCandidate& file, const std::string& destination, Side side) {
    at(file.path).versions[side].reset();
    PlannedPath& moved = at(destination);
    moved.versions[side] = file.entry;
    moved.origins[side] = file.path;
    moved.rename_conflict = ConflictKind::directory_rename;
    if (auto rename = renames_[side].files.extract(file.path)) {
      rename.key() = destination;
      renames_[side].files.insert(std::move(rename));
    }
  }

  void follow_file_renames() {
    std::map<std::string_view, std::array<std::string_view, 3>> new_paths;
    for (const Side side : both_sides)
      for (const auto& [to, from] : renames_[side].files)
        if (plan_.paths.contains(from) || plan_.paths.contains(to)) new_paths[from][side] = to;
    for (const auto& [from, to] : new_paths) {
      if (to[target_side].empty() || to[source_side].empty()) {
        const Side side = to[target_side].empty() ? source_side : target_side;
        follow_rename(from, to[side], side);
      } else {
        follow_two_renames(from, to);
      }
    }
  }

  void follow_two_renames(std::string_view from, const std::array<std::string_view, 3>& to) {
    PlannedPath& old = at(from);
    if (to[target_side] == to[source_side]) {
      at(to[target_side]).versions[base_side] = std::exchange(old.versions[base_side], {});
      return;
    }
    const auto merge_input = std::make_shared<MergeInput>(MergeInput{old.versions, {std::string{from}}});
    for (const Side side : both_sides) {
      PlannedPath& renamed = at(to[side]);
      merge_input->versions[side] = renamed.versions[side];
      merge_input->origins[side] = to[side];
      renamed.incoming_renames[side] = merge_input;
      renamed.rename_conflict = ConflictKind::rename;
    }
    old.rename_conflict = ConflictKind::rename;
  }

  void follow_rename(std::string_view from, std::string_view to, Side side) {
    const Side other = get_opposite_side(side);
    PlannedPath& old = at(from);
    PlannedPath& renamed = at(to);
    const auto base = std::exchange(old.versions[base_side], {});
    if (old.versions[other] && is_regular(*old.versions[other]) != is_regular(*renamed.versions[side])) {
      // The other side has an entry of another type at the old path, which is kept.
      renamed.versions[base_side] = base;
      renamed.origins[base_side] = from;
      return;
    }
    const auto followed = std::exchange(old.versions[other], {});
    if (!followed && !renamed.rename_conflict) renamed.rename_conflict = ConflictKind::rename;
    MergeInput* merge_input = &renamed;
    if (renamed.versions[other]) {
      if (!followed) return;
      const auto incoming_rename = std::make_shared<MergeInput>();
      incoming_rename->versions[side] = renamed.versions[side];
      incoming_rename->origins[side] = to;
      renamed.incoming_renames[side] = incoming_rename;
      merge_input = incoming_rename.get();
    }
    merge_input->versions[base_side] = base;
    merge_input->versions[other] = followed;
    merge_input->origins[base_side] = merge_input->origins[other] = from;
  }

  /// Adds the target's files whose path a new file needs as a directory.
  void add_file_directory_conflicts() {
    std::set<std::string_view> directories;
    for (const auto& [path, planned] : plan_.paths) {
      if (planned.existing || (!planned.versions[target_side] && !planned.versions[source_side])) continue;
      for (auto directory = get_directory(path); !directory.empty() && directories.insert(directory).second;)
        directory = get_directory(directory);
    }
    for (const auto directory : directories)
      if (repository_.entry(trees_[target_side], directory)) at(directory);
  }

  Repository& repository_;
  Trees trees_;
  MergeInfo merge_info_;
  std::array<Renames, 3> renames_;
  MergePlan plan_;
};

}  // namespace

MergePlan plan_merge(Repository& repository, const Trees& trees) { return MergePlanner{repository, trees}.run(); }

}  // namespace git
