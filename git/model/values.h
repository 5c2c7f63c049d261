// The value types of git/. They do not depend on libgit2.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "git/model/ids.h"

namespace git {

struct Error : std::runtime_error {
  using runtime_error::runtime_error;
};

/// The object database has an unreadable object, or lacks a commit or tree that it should have.
struct CorruptionError : Error {
  using Error::Error;
};

/// Another thread's long fetch has locked the mirror.
struct FetchInProgress : Error {
  using Error::Error;
};

/// The server rejected a push, for the reason in the message.
struct PushRejected : Error {
  using Error::Error;
};

/// No larger blob is read into memory. One that only a single side changed is picked by its id, whatever its size.
constexpr size_t max_blob_size = size_t{32} << 20;

struct Signature {
  std::string name;
  std::string email;
  std::chrono::sys_seconds when;
  std::chrono::minutes zone{0};
  bool operator==(const Signature&) const = default;
};

struct Commit {
  CommitId id;
  TreeId tree;
  std::vector<CommitId> parents;
  Signature author;
  Signature committer;
  std::string message;
  /// The `encoding` header; empty for UTF-8.
  std::string encoding;
  bool operator==(const Commit&) const = default;
};

enum class Mode : std::uint32_t { file = 0100644, executable = 0100755, link = 0120000, submodule = 0160000 };

/// A tree entry other than a directory. A submodule's `id` is that of its commit.
struct TreeEntry {
  BlobId id;
  Mode mode = Mode::file;
  auto operator<=>(const TreeEntry&) const = default;
};

/// Sets a path, or with no entry deletes it.
struct TreeEdit {
  std::string path;
  std::optional<TreeEntry> entry;
  auto operator<=>(const TreeEdit&) const = default;
};

struct DiffEntry {
  std::string path;
  std::optional<TreeEntry> before;
  std::optional<TreeEntry> after;
  bool operator==(const DiffEntry&) const = default;
};

/// A change as two trees. A zero `before` is the empty tree.
struct Change {
  TreeId before;
  TreeId after;
  bool operator==(const Change&) const = default;
};

enum class ConflictKind {
  content,
  add_add,
  binary,
  mode,
  link,
  submodule,
  missing_on_target,
  deleted_by_source,
  rename,
  directory_rename,
  file_directory,
};

/// As in the JSON of `cherrybot pick`.
constexpr std::string_view to_string(ConflictKind kind) {
  constexpr std::array names{
      "content",           "add_add", "binary",           "mode",       "link", "submodule", "missing_on_target",
      "deleted_by_source", "rename",  "directory_rename", "file_folder"};
  return names.at(static_cast<size_t>(kind));
}

struct Conflict {
  /// The path in the picked tree.
  std::string path;
  ConflictKind kind = ConflictKind::content;
  /// The three versions, after renames: before the source, on the target, and after the source.
  std::optional<TreeEntry> base;
  std::optional<TreeEntry> target;
  std::optional<TreeEntry> source;
  /// Whether the picked tree's file shows the conflict with marker lines.
  bool has_markers = false;
  /// A new file in a renamed directory, without a unique unused destination. It keeps its path. git also stops in this
  /// case, but marks no path as unmerged.
  bool has_no_destination = false;
  bool operator==(const Conflict&) const = default;
};

enum class PickStatus { clean, empty, conflict };

struct Pick {
  PickStatus outcome = PickStatus::clean;
  /// On a conflict, the tree that git would leave: the whole change, with markers where they can be written.
  TreeId tree;
  /// Sorted by path.
  std::vector<Conflict> conflicts;
};

}  // namespace git
