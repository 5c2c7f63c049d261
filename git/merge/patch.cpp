#include "git/merge/patch.h"

#include "git/odb/libgit2.h"
#include "git/odb/line_diff.h"
#include "git/odb/object_store.h"

namespace git {
namespace {

bool has_blob(const std::optional<TreeEntry>& entry) { return entry && entry->mode != Mode::submodule; }

void prefetch_contents(Repository& repository, std::span<const DiffEntry> differences) {
  std::vector<BlobId> blobs;
  for (const auto& [path, before, after] : differences)
    for (const auto& entry : {before, after})
      if (has_blob(entry)) blobs.push_back(entry->id);
  repository.prefetch(blobs);
}

/// Nothing for a binary or oversized file.
std::optional<std::string> get_text(Repository& repository, const std::optional<TreeEntry>& entry) {
  if (!entry) return "";
  if (!has_blob(entry)) return fmt::format("Subproject commit {}\n", entry->id);
  auto text = repository.read_blob(entry->id);
  return text && !is_binary(*text) ? text : std::nullopt;
}

unsigned get_mode_number(const std::optional<TreeEntry>& entry) {
  return entry ? static_cast<unsigned>(entry->mode) : 0;
}

/// Whether the ids describe the change completely, as for an added or deleted file, or a mode change.
bool is_summarized_by_ids(const DiffEntry& file) {
  return !file.before || !file.after || file.before->id == file.after->id;
}

std::string format_content_summary(Repository& repository, const DiffEntry& file) {
  const BlobId old_id = file.before.value_or(TreeEntry{}).id;
  const BlobId new_id = file.after.value_or(TreeEntry{}).id;
  if (old_id == new_id) return "";
  const auto before = is_summarized_by_ids(file) ? std::nullopt : get_text(repository, file.before);
  const auto after = before ? get_text(repository, file.after) : std::nullopt;
  if (!after) return fmt::format("{} {}", old_id, new_id);

  const auto old_lines = split_lines(*before);
  const auto new_lines = split_lines(*after);
  std::string summary;
  for (const auto& [removed, added] : diff_tokens(old_lines, new_lines)) {
    for (const auto line : slice(old_lines, removed)) summary += fmt::format("-{} {}", line.size(), line);
    for (const auto line : slice(new_lines, added)) summary += fmt::format("+{} {}", line.size(), line);
  }
  return summary;
}

std::string format_hunks(const std::string& before, const std::string& after) {
  git_diff_options options = GIT_DIFF_OPTIONS_INIT;
  options.flags = GIT_DIFF_FORCE_TEXT | GIT_DIFF_INDENT_HEURISTIC;
  const auto patch = acquire<git_patch_free>("comparing two files", git_patch_from_buffers, before.data(),
                                             before.size(), nullptr, after.data(), after.size(), nullptr, &options);
  git_buf buffer = GIT_BUF_INIT;
  const Owned<git_buf, git_buf_dispose> owner{&buffer};
  check(git_patch_to_buf(&buffer, patch.get()), "writing a diff");
  const std::string_view text{buffer.ptr, buffer.size};
  const size_t header_end = text.find("\n@@");
  return header_end == std::string_view::npos ? "" : std::string{text.substr(header_end + 1)};
}

std::string format_file_diff(Repository& repository, const DiffEntry& file) {
  const auto& [path, before, after] = file;
  auto text = fmt::format("diff --git a/{0} b/{0}\n", path);
  if (!before)
    text += fmt::format("new file mode {:o}\n", get_mode_number(after));
  else if (!after)
    text += fmt::format("deleted file mode {:o}\n", get_mode_number(before));
  else if (before->mode != after->mode)
    text += fmt::format("old mode {:o}\nnew mode {:o}\n", get_mode_number(before), get_mode_number(after));
  if (before && after && before->id == after->id) return text;

  const auto old_name = before ? "a/" + path : "/dev/null";
  const auto new_name = after ? "b/" + path : "/dev/null";
  const auto old_text = get_text(repository, before);
  const auto new_text = get_text(repository, after);
  if (!old_text || !new_text) return text + fmt::format("Binary files {} and {} differ\n", old_name, new_name);
  const auto hunks = format_hunks(*old_text, *new_text);
  return hunks.empty() ? text : text + fmt::format("--- {}\n+++ {}\n{}", old_name, new_name, hunks);
}

}  // namespace

std::string compute_patch_id(Repository& repository, Change change) {
  const auto files = repository.diff_trees(change);
  auto edited = files;
  std::erase_if(edited, is_summarized_by_ids);
  prefetch_contents(repository, edited);
  std::string summary;
  for (const auto& file : files) {
    // A mode is included only if it changes, so an edit has the same id on a branch where the file is executable.
    const bool keeps_mode = get_mode_number(file.before) == get_mode_number(file.after);
    summary += fmt::format("{}{}{:o} {:o} {}", file.path, '\0', keeps_mode ? 0 : get_mode_number(file.before),
                           keeps_mode ? 0 : get_mode_number(file.after),
                           hash_object(ObjectType::blob, format_content_summary(repository, file)));
  }
  return hash_object(ObjectType::blob, summary).hex();
}

std::string format_unified_diff(Repository& repository, Change change, size_t limit) {
  auto files = repository.diff_trees(change);
  // A lower bound for one file's diff. It bounds the number of files to fetch for `limit`.
  constexpr size_t min_diff_size = 40;
  files.resize(std::min(files.size(), limit / min_diff_size + 1));
  prefetch_contents(repository, files);
  std::string text;
  for (const auto& file : files) {
    text += format_file_diff(repository, file);
    if (text.size() > limit) break;
  }
  return text;
}

}  // namespace git
