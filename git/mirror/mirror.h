// One repository's bare mirror: a cache of the requested commits and trees. Blobs are fetched on demand.
#pragma once

#include <atomic>
#include <mutex>
#include <set>
#include <shared_mutex>

#include "git/transport/remote.h"

namespace git {

/// Shared between threads, each of which works through a MirrorSession.
class Mirror {
 public:
  explicit Mirror(std::filesystem::path directory) : directory_(std::move(directory)) {}

  bool exists() const { return std::filesystem::exists(directory_); }
  /// Merges small packs, if enough have been fetched since the last time. Sessions may be open meanwhile.
  void merge_packs();
  /// Deletes loose objects if they exceed their threshold and no session is open.
  void collect_garbage();
  bool is_fetching();
  /// Blocks until no session is open.
  void remove();

 private:
  friend class MirrorSession;
  static constexpr size_t max_new_pack_count = 12;
  Repository open();

  const std::filesystem::path directory_;
  std::shared_mutex in_use_;
  std::mutex creating_;
  std::timed_mutex fetching_;
  std::mutex merging_packs_;
  /// Unknown at first, so the first fetch is followed by a count of the packs.
  std::atomic<size_t> new_pack_count_ = max_new_pack_count - 1;
  static constexpr int min_known_tree_count = 2;
  /// The number of consecutive merge commits whose tree the mirror already had.
  std::atomic<int> known_tree_count_ = min_known_tree_count;

  const std::shared_ptr<CapabilityCache> capabilities_ = std::make_shared<CapabilityCache>();
  std::mutex oversized_blobs_mutex_;
  std::set<BlobId> oversized_blobs_;
};

/// One thread's use of a mirror. The mirror is created and opened on first use.
class MirrorSession {
 public:
  MirrorSession(Mirror& mirror, Transport transport)
      : mirror_(mirror), remote_(std::move(transport), mirror.capabilities_) {}
  MirrorSession(const MirrorSession&) = delete;

  bool exists() const { return mirror_.exists(); }
  Repository& get_repository();
  /// Thread-safe. Does not open the mirror.
  Branches list_remote_branches() const { return remote_.branches(); }
  /// Fetches those of `commits` that are missing, with their history, in one request. Ignores zero ids.
  void fetch(std::vector<CommitId> commits);
  /// Returns false if the server no longer has `commit`.
  bool fetch_if_available(CommitId commit);

  /// Like `fetch`. The merge of an up-to-date pull request has the tree of its head, and a server sends a commit alone
  /// much faster than it compares trees. So that is tried first while the repository's recent merges were of this kind.
  void fetch_merge_commit(CommitId commit);

  /// Does not create the mirror: without one, it fetches only the trees of `commit`, and discards them.
  bool has_path(CommitId commit, std::string_view path);
  void push(std::span<const BranchUpdate> updates) { remote_.push(get_repository(), updates); }
  /// Lets other threads remove the mirror, or collect its garbage.
  void close();

 private:
  /// Returns false if `commit` needs other objects that the mirror lacks.
  bool fetch_commit_object(CommitId commit);
  std::vector<BlobId> fetch_blobs(std::span<const BlobId> blobs);

  Mirror& mirror_;
  const Remote remote_;
  std::shared_lock<std::shared_mutex> use_lock_;
  std::optional<Repository> repository_;
};

}  // namespace git
