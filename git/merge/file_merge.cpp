#include "git/merge/file_merge.h"

#include "git/odb/libgit2.h"
#include "git/odb/line_diff.h"

namespace git {
namespace {

/// Returns the value of the side that changed it, or nullopt if both changed it differently.
template <class Value>
std::optional<Value> merge_value(const Versions& versions, Value TreeEntry::* field) {
  const auto& [base, target, source] = versions;
  const Value& ours = *target.*field;
  const Value& theirs = *source.*field;
  if (ours == theirs || (base && *base.*field == ours)) return theirs;
  if (base && *base.*field == theirs) return ours;
  return std::nullopt;
}

bool needs_content(const Versions& versions) {
  const auto& [base, target, source] = versions;
  return target && source && is_regular(*target) && is_regular(*source) && !merge_value(versions, &TreeEntry::id);
}

}  // namespace

void FileMerger::prefetch(const MergePlan& plan) {
  std::vector<BlobId> blobs;
  const auto list = [&](std::string_view path, const MergeInput& merge_input) {
    if (!needs_content(merge_input.versions)) return;
    attributes_.list_blobs(path, blobs);
    for (const auto& version : merge_input.versions)
      if (version && is_regular(*version)) blobs.push_back(version->id);
  };
  for (const auto& [path, planned] : plan.paths) {
    list(path, planned);
    for (const auto& incoming_rename : planned.incoming_renames)
      if (incoming_rename) list(incoming_rename->origins[base_side], *incoming_rename);
  }
  repository_.prefetch(blobs);
}

MergedFile FileMerger::merge(std::string_view path, const MergeInput& merge_input, bool nested) {
  const TreeEntry& target = *merge_input.versions[target_side];
  MergedFile merged{.entry = target};
  if (needs_content(merge_input.versions))
    merged = merge_content(path, merge_input, nested);
  else if (const auto id = merge_value(merge_input.versions, &TreeEntry::id))
    merged.entry->id = *id;
  else
    merged.conflict = target.mode == Mode::submodule ? ConflictKind::submodule : ConflictKind::link;

  if (const auto mode = merge_value(merge_input.versions, &TreeEntry::mode))
    merged.entry->mode = *mode;
  else if (!merged.conflict)
    merged.conflict = ConflictKind::mode;
  return merged;
}

MergedFile FileMerger::merge_content(std::string_view path, const MergeInput& merge_input, bool nested) {
  const auto& [versions, origins] = merge_input;
  const MergedFile unmergeable{.entry = versions[target_side], .conflict = ConflictKind::binary};
  const auto attributes = attributes_.get_attributes(path);
  if (attributes.driver == MergeAttributes::Driver::binary) return unmergeable;
  std::array<Object, 3> blobs;
  std::array<git_merge_file_input, 3> inputs{};
  for (const Side side : {base_side, target_side, source_side}) {
    inputs[side].version = GIT_MERGE_FILE_INPUT_VERSION;
    if (!versions[side] || !is_regular(*versions[side])) continue;
    auto blob = repository_.view_blob(versions[side]->id);
    if (!blob || is_binary(blob->bytes)) return unmergeable;
    blobs[side] = std::move(*blob);
    inputs[side].ptr = blobs[side].bytes.data();
    inputs[side].size = blobs[side].bytes.size();
  }

  const bool has_moved = std::ranges::any_of(origins, [](const auto& origin) { return !origin.empty(); });
  const auto label = [&](const std::string& name, Side side) {
    return has_moved ? fmt::format("{}:{}", name, origins[side].empty() ? path : origins[side]) : name;
  };
  const auto target_label = label(labels_.target, target_side);
  const auto source_label = label(labels_.source, source_side);
  git_merge_file_options options = GIT_MERGE_FILE_OPTIONS_INIT;
  options.our_label = target_label.c_str();
  options.their_label = source_label.c_str();
  options.marker_size = attributes.marker_size + (nested ? 1 : 0);
  if (attributes.driver == MergeAttributes::Driver::keep_both) options.favor = GIT_MERGE_FILE_FAVOR_UNION;
  // Of libgit2's algorithms, patience is closest to the histogram diff that git merges with.
  options.flags = GIT_MERGE_FILE_DIFF_PATIENCE;
  git_merge_file_result result{};
  const Owned<git_merge_file_result, git_merge_file_result_free> result_owner{&result};
  check(git_merge_file(&result, &inputs[base_side], &inputs[target_side], &inputs[source_side], &options),
        fmt::format("merging {}", path));

  const bool has_conflict = result.automergeable == 0;
  MergedFile merged{.entry = versions[target_side], .has_markers = has_conflict};
  merged.entry->id = id_cast<BlobId>(repository_.objects().write(ObjectType::blob, {result.ptr, result.len}));
  if (has_conflict) merged.conflict = versions[base_side] ? ConflictKind::content : ConflictKind::add_add;
  return merged;
}

}  // namespace git
