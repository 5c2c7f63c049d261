#include "git/odb/repository.h"

#include <set>
#include "git/odb/libgit2.h"
#include "git/odb/similarity.h"
#include "git/odb/tree.h"

namespace git {
namespace {

Owned<git_repository, git_repository_free> open_repository(const std::filesystem::path& directory) {
  initialize_libgit2();
  return acquire<git_repository_free>(fmt::format("opening the git repository at '{}'", directory.string()),
                                      git_repository_open_ext, directory.c_str(), 0U, nullptr);
}

}  // namespace

struct Repository::State {
  Owned<git_repository, git_repository_free> repository;
  Owned<git_odb, git_odb_free> odb =
      acquire<git_odb_free>("opening the object database", git_repository_odb, repository.get());
  ObjectStore objects{odb.get(), fmt::format("{}objects", git_repository_commondir(repository.get()))};
  Similarity similarity;
  BlobFetcher fetch;
  std::set<BlobId> oversized_blobs;
};

Repository::Repository(const std::filesystem::path& directory) : state_(new State{open_repository(directory)}) {}

Repository Repository::create_bare(const std::filesystem::path& directory) {
  if (!std::filesystem::exists(directory / "HEAD")) {
    initialize_libgit2();
    acquire<git_repository_free>(fmt::format("making a repository at '{}'", directory.string()), git_repository_init,
                                 directory.c_str(), 1U);
  }
  return Repository{directory};
}

Repository::Repository(Repository&&) noexcept = default;
Repository& Repository::operator=(Repository&&) noexcept = default;
Repository::~Repository() = default;

git_repository* Repository::handle() const { return state_->repository.get(); }
ObjectStore& Repository::objects() const { return state_->objects; }
Similarity& Repository::similarity() const { return state_->similarity; }

void Repository::set_blob_fetcher(BlobFetcher fetch) { state_->fetch = std::move(fetch); }

void Repository::prefetch(std::span<const BlobId> blobs) {
  if (!state_->fetch) return;
  std::vector<BlobId> missing(blobs.begin(), blobs.end());
  const auto is_present = [&](BlobId id) {
    return !id || state_->oversized_blobs.contains(id) || objects().contains(id_cast<ObjectId>(id));
  };
  std::erase_if(missing, is_present);
  if (missing.empty()) return;
  objects().refresh();
  std::erase_if(missing, is_present);
  if (missing.empty()) return;
  std::ranges::sort(missing);
  missing.erase(std::unique(missing.begin(), missing.end()), missing.end());
  state_->oversized_blobs.insert_range(state_->fetch(missing));
  objects().refresh();
}

std::optional<Object> Repository::view_blob(BlobId id) {
  prefetch({&id, 1});
  if (state_->oversized_blobs.contains(id) || objects().find_size(id_cast<ObjectId>(id)) > max_blob_size)
    return std::nullopt;
  auto blob = objects().find(id_cast<ObjectId>(id));
  if (!blob || blob->type != ObjectType::blob)
    throw Error(
        fmt::format("the repository lacks the blob {0}; a partial clone fetches it on `git cat-file -e {0}`", id));
  return blob;
}

std::optional<std::string> Repository::read_blob(BlobId id) {
  const auto blob = view_blob(id);
  return blob ? std::optional{std::string{blob->bytes}} : std::nullopt;
}

BlobId Repository::write_blob(std::string_view bytes) {
  ObjectTransaction transaction{objects()};
  const auto id = objects().write(ObjectType::blob, std::string{bytes});
  transaction.commit();
  return id_cast<BlobId>(id);
}

std::optional<TreeEntry> Repository::entry(TreeId tree, std::string_view path) {
  const auto found = find_in_tree(objects(), tree, path);
  return found && found->mode != directory_mode ? found : std::nullopt;
}

TreeId Repository::edit_tree(TreeId tree, std::span<const TreeEdit> edits) {
  ObjectTransaction transaction{objects()};
  const auto edited = apply_edits(objects(), tree, edits);
  transaction.commit();
  return edited;
}

std::vector<DiffEntry> Repository::diff_trees(Change change) { return compare_trees(objects(), change); }

bool is_branch_name(const std::string& name) {
  int is_valid = 0;
  return git_branch_name_is_valid(&is_valid, name.c_str()) == 0 && is_valid != 0;
}

std::map<std::string, CommitId> Repository::refs(const std::string& prefix) {
  const auto all = acquire<git_reference_iterator_free>("listing refs", git_reference_iterator_glob_new, handle(),
                                                        (prefix + "*").c_str());
  std::map<std::string, CommitId> found;
  for (;;) {
    git_reference* next = nullptr;
    const int code = git_reference_next(&next, all.get());
    if (code == GIT_ITEROVER) return found;
    check(code, "listing refs");
    const Owned<git_reference, git_reference_free> ref{next};
    if (const git_oid* id = git_reference_target(next)) found[git_reference_name(next)] = from_oid<CommitId>(*id);
  }
}

std::string Repository::get_current_branch() {
  const auto head = acquire<git_reference_free>("reading HEAD", git_reference_lookup, handle(), "HEAD");
  constexpr std::string_view heads = "refs/heads/";
  const char* target = git_reference_symbolic_target(head.get());
  return target != nullptr && std::string_view(target).starts_with(heads) ? target + heads.size() : "";
}

void Repository::set_ref(const std::string& name, CommitId id) {
  const git_oid oid = to_oid(id);
  acquire<git_reference_free>(fmt::format("setting {}", name), git_reference_create, handle(), name.c_str(), &oid, 1,
                              "cherrybot");
}

}  // namespace git
