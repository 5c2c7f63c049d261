#include "git/mirror/mirror.h"

#include <algorithm>
#include <boost/scope_exit.hpp>
#include <ranges>
#include <utility>

#include "git/odb/commit_format.h"
#include "git/odb/libgit2.h"
#include "git/odb/object_store.h"
#include "git/transport/packs.h"

namespace git {
namespace {

namespace fs = std::filesystem;

constexpr size_t max_large_pack_count = 40;
constexpr size_t max_loose_objects = 2000;
constexpr std::uintmax_t small_pack_size = 8 << 20;
/// Fetched commits are stored in this many refs, selected by id, and sent to the server as haves.
constexpr int have_ref_count = 64;

/// Returns the packs that have an index, by size.
std::multimap<std::uintmax_t, fs::path> list_packs(const fs::path& directory) {
  std::multimap<std::uintmax_t, fs::path> packs;
  for (const auto& file : fs::directory_iterator(directory / "objects/pack")) {
    if (file.path().extension() == ".pack" && fs::exists(fs::path(file).replace_extension(".idx")))
      packs.emplace(file.file_size(), file);
  }
  return packs;
}

/// Returns the loose objects, which only picks write, and the temporary files and unindexed packs of a failed fetch.
std::vector<fs::path> list_unpacked_files(const fs::path& directory) {
  std::vector<fs::path> files;
  for (const auto& file : fs::recursive_directory_iterator(directory / "objects")) {
    const auto extension = file.path().extension();
    const bool is_indexed =
        extension == ".idx" || (extension == ".pack" && fs::exists(fs::path(file).replace_extension(".idx")));
    if (file.is_regular_file() && !is_indexed) files.push_back(file);
  }
  return files;
}

fs::path get_shallow_directory(fs::path mirror_directory) { return mirror_directory.replace_extension("shallow"); }

}  // namespace

Repository Mirror::open() {
  const std::scoped_lock lock(creating_);
  if (!exists()) {
    // Created under a temporary name, so that a killed process leaves no partial mirror.
    const fs::path temporary_directory = directory_.string() + ".new";
    fs::remove_all(temporary_directory);
    fs::create_directories(temporary_directory);
    Repository::create_bare(temporary_directory);
    fs::rename(temporary_directory, directory_);
  }
  try {
    Repository repository(directory_);
    // If the directory is no repository, libgit2 opens one that contains the data directory.
    if (fs::equivalent(git_repository_path(repository.handle()), directory_)) return repository;
  } catch (const Error& failure) {
    throw CorruptionError(failure.what());
  }
  throw CorruptionError("the mirror is no longer a git repository");
}

void Mirror::merge_packs() {
  if (new_pack_count_ < max_new_pack_count) return;
  const std::shared_lock use_lock(in_use_);
  const std::unique_lock merge_lock(merging_packs_, std::try_to_lock);
  if (!merge_lock || !exists()) return;
  new_pack_count_ = 0;
  // A pack that is larger than all smaller ones together is kept, so each object is rewritten O(log n) times.
  std::vector<fs::path> packs;
  size_t merge_count = 0;
  for (std::uintmax_t total_size = 0; const auto& [size, path] : list_packs(directory_)) {
    if (size >= small_pack_size) break;
    packs.push_back(path);
    if (size <= total_size) merge_count = packs.size();
    total_size += size;
  }
  // If another session's pack disappears, libgit2 scans the directory again, as it does after `git gc`.
  if (merge_count >= max_new_pack_count / 2) join_packs(directory_, std::span(packs).first(merge_count));
}

void Mirror::collect_garbage() {
  const std::unique_lock exclusive_lock(in_use_, std::try_to_lock);
  if (!exclusive_lock || !fs::exists(directory_ / "objects/pack")) return;
  const auto packs = list_packs(directory_);
  if (std::cmp_greater(std::distance(packs.lower_bound(small_pack_size), packs.end()), max_large_pack_count)) {
    fs::remove_all(directory_);
    return;
  }
  const auto files = list_unpacked_files(directory_);
  const bool has_incomplete_pack =
      std::ranges::any_of(files, [](const fs::path& file) { return file.parent_path().filename() == "pack"; });
  if (has_incomplete_pack || files.size() > max_loose_objects) {
    for (const auto& file : files) fs::remove(file);
  }
}

void Mirror::remove() {
  const std::scoped_lock exclusive_lock(in_use_);
  fs::remove_all(directory_);
  fs::remove_all(get_shallow_directory(directory_));
}

bool Mirror::is_fetching() { return !std::unique_lock(fetching_, std::try_to_lock); }

Repository& MirrorSession::get_repository() {
  if (repository_) return *repository_;
  std::shared_lock lock(mirror_.in_use_);
  repository_ = mirror_.open();
  use_lock_ = std::move(lock);
  repository_->set_blob_fetcher([this](std::span<const BlobId> blobs) { return fetch_blobs(blobs); });
  return *repository_;
}

std::vector<BlobId> MirrorSession::fetch_blobs(std::span<const BlobId> blobs) {
  std::vector<BlobId> wants, oversized;
  std::unique_lock lock(mirror_.oversized_blobs_mutex_);
  for (const auto& id : blobs) (mirror_.oversized_blobs_.contains(id) ? oversized : wants).push_back(id);
  lock.unlock();
  if (wants.empty()) return oversized;
  oversized.append_range(remote_.fetch(*repository_, wants));
  ++mirror_.new_pack_count_;
  lock.lock();
  mirror_.oversized_blobs_.insert_range(oversized);
  return oversized;
}

void MirrorSession::close() {
  repository_.reset();
  use_lock_ = {};
}

void MirrorSession::fetch_merge_commit(CommitId commit) {
  if (get_repository().has(commit)) return;
  if (mirror_.known_tree_count_ >= Mirror::min_known_tree_count && fetch_commit_object(commit)) return;
  auto& repository = get_repository();
  const auto previous_tips = repository.refs("refs/held/");
  fetch({commit});
  const auto has_same_tree = [&, tree = repository.commit(commit).tree](CommitId id) {
    return repository.commit(id).tree == tree;
  };
  if (std::ranges::any_of(previous_tips | std::views::values, has_same_tree))
    ++mirror_.known_tree_count_;
  else
    mirror_.known_tree_count_ = 0;
}

bool MirrorSession::fetch_commit_object(CommitId id) try {
  auto bytes = remote_.read_commit(id);
  const auto commit = parse_commit(id, bytes);
  auto& repository = get_repository();
  if (!repository.objects().contains(id_cast<ObjectId>(commit.tree)) ||
      !std::ranges::all_of(commit.parents, [&](CommitId parent) { return repository.has(parent); }))
    return false;
  ObjectTransaction transaction{repository.objects()};
  repository.objects().write(ObjectType::commit, std::move(bytes));
  transaction.commit();
  return true;
} catch (const Error&) {
  // A server may disallow the filter.
  return false;
}

bool MirrorSession::has_path(CommitId commit, std::string_view path) {
  const auto contains_path = [&](Repository& repository) {
    return repository.entry(repository.commit(commit).tree, path).has_value();
  };
  if (exists()) {
    fetch({commit});
    return contains_path(get_repository());
  }
  const std::scoped_lock lock(mirror_.creating_);
  const auto directory = get_shallow_directory(mirror_.directory_);
  fs::remove_all(directory);
  BOOST_SCOPE_EXIT_ALL(&) {
    std::error_code ignored;
    fs::remove_all(directory, ignored);
  };
  auto repository = Repository::create_bare(directory);
  remote_.fetch_shallow(repository, commit);
  return contains_path(repository);
}

bool MirrorSession::fetch_if_available(CommitId commit) try {
  fetch({commit});
  return true;
} catch (const Error& error) {
  if (!std::string_view(error.what()).contains("not our ref")) throw;
  return false;
}

void MirrorSession::fetch(std::vector<CommitId> commits) {
  const auto are_all_present = [&] {
    std::erase_if(commits, [&](CommitId id) { return !id || get_repository().has(id); });
    return commits.empty();
  };
  if (are_all_present()) return;
  const std::unique_lock fetch_lock(mirror_.fetching_, std::chrono::system_clock::now() + std::chrono::seconds{1});
  if (!fetch_lock) throw FetchInProgress("a long fetch of this repository");
  if (are_all_present()) return;

  std::ranges::sort(commits);
  commits.erase(std::unique(commits.begin(), commits.end()), commits.end());
  std::vector<CommitId> haves;
  for (const auto& [name, id] : get_repository().refs("refs/held/")) {
    if (!get_repository().has(id)) throw CorruptionError(fmt::format("the mirror lacks the fetched commit {}", id));
    haves.push_back(id);
  }
  remote_.fetch(get_repository(), commits, haves);
  ++mirror_.new_pack_count_;
  for (const auto& id : commits) {
    const auto slot = fmt::format("refs/held/{}", id.bytes[0] % have_ref_count);
    // Only this thread writes refs, so a lock file is stale.
    fs::remove(mirror_.directory_ / (slot + ".lock"));
    get_repository().set_ref(slot, id);
  }
}

}  // namespace git
