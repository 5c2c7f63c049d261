// Objects and history of one repository. An instance serves one thread at a time; open one for each thread.
// Failures throw git::Error.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <span>

#include "git/model/values.h"

struct git_repository;

namespace git {

class ObjectStore;
class Similarity;
struct Object;

class Repository {
 public:
  /// Opens the repository that contains `directory`, bare or not.
  explicit Repository(const std::filesystem::path& directory);
  /// Creates a bare repository, or opens the existing one.
  static Repository create_bare(const std::filesystem::path& directory);
  Repository(Repository&&) noexcept;
  Repository& operator=(Repository&&) noexcept;
  ~Repository();

  /// Adds the given blobs to the object database, except for those over `max_blob_size`, which it returns.
  using BlobFetcher = std::function<std::vector<BlobId>(std::span<const BlobId>)>;
  /// For a partial clone.
  void set_blob_fetcher(BlobFetcher fetch);
  /// Fetches the missing `blobs` in one round trip. Call it before reading several.
  void prefetch(std::span<const BlobId> blobs);

  /// Accepts git's revision syntax.
  CommitId resolve(const std::string& revision);
  bool has(CommitId id);
  /// Throws Error for an unknown id, as the history functions do. A missing parent or tree is a CorruptionError.
  Commit commit(CommitId id);
  /// From the first parent to the commit.
  Change get_change(const Commit& commit);
  /// `sign` turns the commit's bytes into its `gpgsig` header. The `id` of `commit` is not read.
  CommitId write_commit(const Commit& commit, const std::function<std::string(std::string_view)>& sign = {});

  /// Returns nullopt if the blob is larger than max_blob_size.
  std::optional<std::string> read_blob(BlobId id);
  BlobId write_blob(std::string_view bytes);

  std::optional<TreeEntry> entry(TreeId tree, std::string_view path);
  TreeId edit_tree(TreeId tree, std::span<const TreeEdit> edits);
  /// Sorted by path, with no rename detection. Reads no blob, and no directory that is equal on both sides.
  std::vector<DiffEntry> diff_trees(Change change);

  std::optional<CommitId> find_merge_base(CommitId one, CommitId other);

  /// Returns the newest commit on the first-parent chain of `trunk` that `branch` contains. Unlike the merge base, it
  /// does not move when `branch` is merged into `trunk`.
  std::optional<CommitId> find_fork_point(CommitId trunk, CommitId branch);
  /// A commit counts as its own ancestor.
  bool is_ancestor(CommitId ancestor, CommitId descendant);
  /// Returns the commits that are reachable from `head` and not from `hidden`, parents first.
  std::vector<Commit> list_commits(std::span<const CommitId> hidden, CommitId head);

  /// By full name, for those under `prefix`.
  std::map<std::string, CommitId> refs(const std::string& prefix);
  /// The branch may be unborn. Returns an empty string for a detached HEAD.
  std::string get_current_branch();
  void set_ref(const std::string& name, CommitId id);

  /// Returns the committer from GIT_COMMITTER_NAME and GIT_COMMITTER_EMAIL, or else from the git configuration.
  Signature user();

  /// Internal to git/.
  git_repository* handle() const;
  ObjectStore& objects() const;
  Similarity& similarity() const;
  /// As read_blob, without the copy.
  std::optional<Object> view_blob(BlobId id);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

bool is_branch_name(const std::string& name);

}  // namespace git
