// Merges the mode and the content of a file that has the same type on both sides.
#pragma once

#include "git/merge/attributes.h"
#include "git/merge/cherry_pick.h"
#include "git/merge/merge_plan.h"

namespace git {

struct MergedFile {
  std::optional<TreeEntry> entry;
  std::optional<ConflictKind> conflict;
  bool has_markers = false;
};

class FileMerger {
 public:
  /// The attributes are the target's, as they are for `git cherry-pick` with the target checked out.
  FileMerger(Repository& repository, TreeId target, const MarkerLabels& labels)
      : repository_(repository), attributes_(repository, target), labels_(labels) {}

  /// Fetches every blob that the merges of `plan` will read, in one round trip.
  void prefetch(const MergePlan& plan);

  /// The markers of a `nested` merge are one character longer, which distinguishes them from those of the outer merge.
  MergedFile merge(std::string_view path, const MergeInput& merge_input, bool nested = false);

 private:
  MergedFile merge_content(std::string_view path, const MergeInput& merge_input, bool nested);

  Repository& repository_;
  Attributes attributes_;
  const MarkerLabels& labels_;
};

}  // namespace git
