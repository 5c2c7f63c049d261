// Trees, read in place. libgit2 parses and copies every entry of a tree, though a pick needs only the few that differ.
#pragma once

#include <algorithm>
#include <span>

#include "git/odb/object_store.h"

namespace git {

/// The mode of a TreeEntry for a whole directory. Such an entry is internal to git/.
constexpr auto directory_mode = static_cast<Mode>(040000);

inline bool is_regular(const TreeEntry& entry) { return entry.mode == Mode::file || entry.mode == Mode::executable; }

inline TreeId get_tree(const std::optional<TreeEntry>& directory) {
  return directory ? id_cast<TreeId>(directory->id) : TreeId{};
}

/// Iterates over one tree's entries, in git's order.
class TreeCursor {
 public:
  /// A zero id is the empty tree.
  TreeCursor(ObjectStore& objects, TreeId id);

  bool done() const { return record_.empty(); }
  void advance();
  /// Moves all the cursors past the entries that they have in common.
  static void skip_shared(std::span<TreeCursor> cursors);

  std::string_view name() const { return name_; }
  bool is_directory() const { return record_[0] == '4' || (record_[0] == '0' && record_[1] == '4'); }
  TreeEntry entry() const;
  /// The entry's bytes: its mode, name and id.
  std::string_view record() const { return record_; }

 private:
  Object tree_;
  std::string_view rest_;
  std::string_view record_;
  std::string_view name_;
};

/// git sorts a directory as if its name ended in a slash.
int compare_in_tree(std::string_view one, bool one_is_directory, std::string_view other, bool other_is_directory);

/// Throws if `path` is nested deeply enough to overflow the stack.
void check_depth(std::string_view path);

/// Calls `visit(name, is_directory, entries)` for each name whose entry differs between the trees. A file and a
/// directory of the same name are visited separately.
template <size_t Count>
void for_each_unequal(ObjectStore& objects, const std::array<TreeId, Count>& trees, auto&& visit) {
  if constexpr (Count == 3) {
    // Where the first tree equals another, it is read once for both.
    for (const size_t other_cursor : {1, 2}) {
      if (trees[other_cursor] != trees[0]) continue;
      return for_each_unequal<2>(
          objects, {trees[0], trees[3 - other_cursor]}, [&](auto name, bool is_directory, const auto& pair) {
            visit(name, is_directory, std::array{pair[0], pair[other_cursor - 1], pair[2 - other_cursor]});
          });
    }
  }
  auto cursors = std::apply([&](auto... ids) { return std::array{TreeCursor{objects, ids}...}; }, trees);
  const auto order = [](const TreeCursor& one, const TreeCursor& other) {
    if (one.done() || other.done()) return int{one.done()} - int{other.done()};
    return compare_in_tree(one.name(), one.is_directory(), other.name(), other.is_directory());
  };
  for (;;) {
    TreeCursor::skip_shared(cursors);
    const auto& first =
        *std::ranges::min_element(cursors, [&](auto& one, auto& other) { return order(one, other) < 0; });
    if (first.done()) return;
    std::array<std::optional<TreeEntry>, Count> entries;
    for (size_t i = 0; i < Count; ++i)
      if (&cursors[i] == &first || order(cursors[i], first) == 0) entries[i] = cursors[i].entry();
    if (std::ranges::count(entries, entries[0]) != Count) visit(first.name(), first.is_directory(), entries);
    for (size_t i = 0; i < Count; ++i)
      if (entries[i]) cursors[i].advance();
  }
}

/// The file or directory at `path`.
std::optional<TreeEntry> find_in_tree(ObjectStore& objects, TreeId tree, std::string_view path);

/// The files that differ, in the order of their paths.
std::vector<DiffEntry> compare_trees(ObjectStore& objects, Change change);

/// Writes the edited tree. A file replaces a directory of its name and vice versa. Empty directories are removed.
TreeId apply_edits(ObjectStore& objects, TreeId tree, std::span<const TreeEdit> edits);

}  // namespace git
