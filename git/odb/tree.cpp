#include "git/odb/tree.h"

#include <sys/stat.h>

#include <map>

#include "git/odb/paths.h"

namespace git {
namespace {

constexpr size_t id_size = sizeof(ObjectId);

size_t get_common_prefix_size(std::string_view one, std::string_view other) {
  const size_t limit = std::min(one.size(), other.size());
  constexpr size_t word = 8;
  size_t length = 0;
  while (length + word <= limit && std::memcmp(&one[length], &other[length], word) == 0) length += word;
  while (length < limit && one[length] == other[length]) ++length;
  return length;
}

void collect_differences(ObjectStore& objects, const std::string& directory, Change change,
                         std::vector<DiffEntry>& found) {
  check_depth(directory);
  for_each_unequal<2>(objects, {change.before, change.after}, [&](auto name, bool is_directory, const auto& entries) {
    if (is_directory)
      collect_differences(objects, join_path(directory, name), {get_tree(entries[0]), get_tree(entries[1])}, found);
    else
      found.push_back({join_path(directory, name), entries[0], entries[1]});
  });
}

/// An edit, with its path relative to the current directory.
struct EditBelow {
  std::string_view path;
  const TreeEdit* edit;
};

/// The edits of one name in a directory.
struct NameEdits {
  const TreeEdit* own = nullptr;
  std::vector<EditBelow> below;
  std::optional<TreeEntry> existing;
};

std::string apply_directory_edits(ObjectStore& objects, TreeId tree, std::span<const EditBelow> edits);

std::optional<TreeEntry> apply_entry_edits(ObjectStore& objects, const NameEdits& edits) {
  if (edits.own != nullptr && edits.own->entry) return edits.own->entry;
  const bool was_directory = edits.existing && edits.existing->mode == directory_mode;
  if (!edits.below.empty()) {
    auto bytes = apply_directory_edits(objects, was_directory ? get_tree(edits.existing) : TreeId{}, edits.below);
    if (!bytes.empty())
      return TreeEntry{id_cast<BlobId>(objects.write(ObjectType::tree, std::move(bytes))), directory_mode};
    if (was_directory) return std::nullopt;
  }
  return edits.own == nullptr || was_directory ? edits.existing : std::nullopt;
}

std::string apply_directory_edits(ObjectStore& objects, TreeId tree, std::span<const EditBelow> edits) {
  std::map<std::string_view, NameEdits> by_name;
  for (const auto& [path, edit] : edits) {
    const auto name = path.substr(0, path.find('/'));
    if (name.empty() || name.contains('\0'))
      throw Error(fmt::format("'{}' is not a path that a tree can contain", edit->path));
    if (name == path)
      by_name[name].own = edit;
    else
      by_name[name].below.push_back({path.substr(name.size() + 1), edit});
  }

  struct Record {
    std::string_view name;
    bool is_directory;
    std::string_view bytes;
  };
  const auto precedes = [](const Record& one, const Record& other) {
    return compare_in_tree(one.name, one.is_directory, other.name, other.is_directory) < 0;
  };
  std::vector<Record> records;
  TreeCursor cursor{objects, tree};
  for (; !cursor.done(); cursor.advance()) {
    if (const auto edited = by_name.find(cursor.name()); edited != by_name.end())
      edited->second.existing = cursor.entry();
    else
      records.push_back({cursor.name(), cursor.is_directory(), cursor.record()});
  }

  const auto kept = std::ssize(records);
  std::vector<std::string> written;
  written.reserve(by_name.size());  // Records point into it.
  for (const auto& [name, name_edits] : by_name) {
    const auto entry = apply_entry_edits(objects, name_edits);
    if (!entry) continue;
    auto& bytes = written.emplace_back(fmt::format("{:o} {}{}", static_cast<unsigned>(entry->mode), name, '\0'));
    bytes.append(entry->id.bytes.begin(), entry->id.bytes.end());
    records.push_back({name, entry->mode == directory_mode, bytes});
  }
  std::sort(records.begin() + kept, records.end(), precedes);
  std::inplace_merge(records.begin(), records.begin() + kept, records.end(), precedes);

  std::string bytes;
  for (const auto& record : records) bytes += record.bytes;
  return bytes;
}

}  // namespace

TreeCursor::TreeCursor(ObjectStore& objects, TreeId id) {
  if (!id) return;
  auto tree = objects.find(id_cast<ObjectId>(id));
  if (!tree || tree->type != ObjectType::tree)
    throw CorruptionError(fmt::format("the repository lacks the tree {}", id));
  tree_ = std::move(*tree);
  rest_ = tree_.bytes;
  advance();
}

void TreeCursor::advance() {
  if (rest_.empty()) {
    record_ = {};
    return;
  }
  constexpr size_t min_mode_size = 5;
  const size_t name_end = rest_.find('\0');
  if (name_end == std::string_view::npos || name_end < min_mode_size + 2 || rest_.size() <= name_end + id_size)
    throw CorruptionError("a tree is malformed");
  const size_t name_start = min_mode_size + (rest_[min_mode_size] == ' ' ? 1 : 2);
  name_ = {rest_.data() + name_start, name_end - name_start};
  record_ = rest_.substr(0, name_end + 1 + id_size);
  rest_.remove_prefix(record_.size());
}

void TreeCursor::skip_shared(std::span<TreeCursor> cursors) {
  const auto unread = [](const TreeCursor& cursor) {
    return std::string_view{cursor.record_.data(), cursor.record_.size() + cursor.rest_.size()};
  };
  TreeCursor& leader = cursors[0];
  size_t shared = unread(leader).size();
  for (const auto& other : cursors.subspan(1))
    shared = get_common_prefix_size(unread(leader).substr(0, shared), unread(other));
  size_t skipped = 0;
  for (; !leader.done() && skipped + leader.record_.size() <= shared; leader.advance())
    skipped += leader.record_.size();
  if (skipped == 0) return;
  for (auto& other : cursors.subspan(1)) {
    other.rest_ = unread(other).substr(skipped);
    other.advance();
  }
}

TreeEntry TreeCursor::entry() const {
  TreeEntry entry{.mode = directory_mode};
  std::memcpy(entry.id.bytes.data(), record_.data() + record_.size() - id_size, id_size);
  if (is_directory()) return entry;
  unsigned bits = 0;
  std::from_chars(record_.begin(), name_.begin(), bits, 8);
  if (S_ISREG(bits))
    entry.mode = (bits & S_IXUSR) != 0 ? Mode::executable : Mode::file;
  else
    entry.mode = S_ISLNK(bits) ? Mode::link : Mode::submodule;
  return entry;
}

int compare_in_tree(std::string_view one, bool one_is_directory, std::string_view other, bool other_is_directory) {
  const size_t shared = std::min(one.size(), other.size());
  if (const int order = one.substr(0, shared).compare(other.substr(0, shared)); order != 0) return order;
  const auto next = [shared](std::string_view name, bool is_directory) -> int {
    if (shared < name.size()) return static_cast<unsigned char>(name[shared]);
    return is_directory ? '/' : 0;
  };
  return next(one, one_is_directory) - next(other, other_is_directory);
}

void check_depth(std::string_view path) {
  constexpr size_t max_path_size = 4096;
  if (path.size() > max_path_size)
    throw Error(fmt::format("a directory path is longer than {} bytes: {:.60}...", max_path_size, path));
}

std::optional<TreeEntry> find_in_tree(ObjectStore& objects, TreeId tree, std::string_view path) {
  for (;;) {
    const auto name = path.substr(0, path.find('/'));
    TreeCursor cursor{objects, tree};
    while (!cursor.done() && cursor.name() != name) cursor.advance();
    if (cursor.done()) return std::nullopt;
    if (name.size() == path.size()) return cursor.entry();
    if (!cursor.is_directory()) return std::nullopt;
    tree = get_tree(cursor.entry());
    path.remove_prefix(name.size() + 1);
  }
}

std::vector<DiffEntry> compare_trees(ObjectStore& objects, Change change) {
  std::vector<DiffEntry> found;
  collect_differences(objects, "", change, found);
  return found;
}

TreeId apply_edits(ObjectStore& objects, TreeId tree, std::span<const TreeEdit> edits) {
  if (tree && edits.empty()) return tree;
  std::vector<EditBelow> all;
  all.reserve(edits.size());
  for (const auto& edit : edits) {
    check_depth(get_directory(edit.path));
    all.push_back({edit.path, &edit});
  }
  return id_cast<TreeId>(objects.write(ObjectType::tree, apply_directory_edits(objects, tree, all)));
}

}  // namespace git
