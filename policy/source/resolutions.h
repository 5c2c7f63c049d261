// Decisions about resolved conflicts.
#pragma once

#include "policy/model/source_facts.h"
#include "policy/settings/settings.h"

namespace policy {

/// Returns the first of `conflicts.rules` that matches `path`, or null.
const ConflictRule* find_conflict_rule(const TargetSettings& settings, std::string_view path);

/// A conflicted path at the head of a backport.
struct ConflictedFile {
  /// The file is as the pick left it.
  bool is_unchanged = false;
  /// The file is as a rule or a reused resolution left it.
  bool is_auto_resolved = false;
  bool has_markers = false;
  /// The pick wrote markers, and the file exceeds `git::max_blob_size`.
  bool is_unscannable = false;
};

/// A conflict without markers is resolved by any change to its path.
constexpr bool is_conflict_open(const ConflictedFile& file) {
  return !file.is_auto_resolved && (file.has_markers || file.is_unscannable || file.is_unchanged);
}

/// How a merged backport of the same source resolved a conflict.
struct RecordedResolution {
  git::Conflict conflict;
  /// The path's entry in that backport; unset if it deleted the path.
  std::optional<git::TreeEntry> entry;
  /// That backport also changed files that had no conflict.
  bool has_other_changes = false;
  /// It replaced the hunks with markers, and changed nothing else in the file.
  bool replaces_only_hunks = false;
  /// One of that branch's `conflicts.rules` matches the path, and none of this branch's.
  bool is_by_foreign_rule = false;
};

/// Whether `resolution` is the whole resolution, and of the same change as `conflict`. The target's sides may differ.
bool can_reuse_resolution(const RecordedResolution& resolution, const git::Conflict& conflict);

}  // namespace policy
