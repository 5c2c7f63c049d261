#include "git/transport/packs.h"

#include "git/odb/libgit2.h"

namespace git {
namespace {

constexpr std::string_view pack_operation = "making a pack";

class PushPacker {
 public:
  explicit PushPacker(git_repository* repository)
      : repository_(repository),
        objects_(acquire<git_odb_free>(pack_operation, git_repository_odb, repository)),
        builder_(acquire<git_packbuilder_free>(pack_operation, git_packbuilder_new, repository)) {}

  void add(const git_oid& id, const char* name) {
    check(git_packbuilder_insert(builder_.get(), &id, name), pack_operation);
  }

  void add_tree(const git_oid& id, const git_oid* old_id) {
    add(id, nullptr);
    const auto tree = acquire<git_tree_free>(pack_operation, git_tree_lookup, repository_, &id);
    const auto old =
        old_id != nullptr ? acquire<git_tree_free>(pack_operation, git_tree_lookup, repository_, old_id) : nullptr;
    for (size_t i = 0; i < git_tree_entrycount(tree.get()); ++i) {
      const auto* entry = git_tree_entry_byindex(tree.get(), i);
      const auto* old_entry = old ? git_tree_entry_byname(old.get(), git_tree_entry_name(entry)) : nullptr;
      const auto* is = git_tree_entry_id(entry);
      if (old_entry != nullptr && git_oid_equal(git_tree_entry_id(old_entry), is) != 0) continue;
      if (git_tree_entry_type(entry) == GIT_OBJECT_TREE) {
        add_tree(*is, old_entry != nullptr && git_tree_entry_type(old_entry) == GIT_OBJECT_TREE
                          ? git_tree_entry_id(old_entry)
                          : nullptr);
      } else if (git_tree_entry_type(entry) == GIT_OBJECT_BLOB && git_odb_exists(objects_.get(), is) != 0) {
        add(*is, git_tree_entry_name(entry));
      }
    }
  }

  std::string bytes() {
    git_buf buffer = GIT_BUF_INIT;
    const Owned<git_buf, git_buf_dispose> owner(&buffer);
    check(git_packbuilder_write_buf(&buffer, builder_.get()), pack_operation);
    return {buffer.ptr, buffer.size};
  }

 private:
  git_repository* repository_;
  Owned<git_odb, git_odb_free> objects_;
  Owned<git_packbuilder, git_packbuilder_free> builder_;
};

}  // namespace

std::string build_push_pack(Repository& repository, std::span<const BranchUpdate> updates) {
  PushPacker packer(repository.handle());
  for (const auto& update : updates) {
    if (!update.to) continue;
    for (const auto& commit : repository.list_commits(std::array{update.base}, update.to)) {
      const auto parent_tree = to_oid(repository.get_change(commit).before);
      packer.add(to_oid(commit.id), nullptr);
      packer.add_tree(to_oid(commit.tree), commit.parents.empty() ? nullptr : &parent_tree);
    }
  }
  return packer.bytes();
}

void join_packs(const std::filesystem::path& repository, std::span<const std::filesystem::path> packs) {
  const Repository opened(repository);
  const auto builder = acquire<git_packbuilder_free>(pack_operation, git_packbuilder_new, opened.handle());
  for (auto pack : packs) {
    const auto backend =
        acquire<free_backend>(pack_operation, git_odb_backend_one_pack, pack.replace_extension(".idx").c_str());
    const auto insert = [](const git_oid* id, void* into) {
      return git_packbuilder_insert(static_cast<git_packbuilder*>(into), id, nullptr);
    };
    check(backend->foreach (backend.get(), insert, builder.get()), pack_operation);
  }
  check(git_packbuilder_write(builder.get(), nullptr, 0, nullptr, nullptr), pack_operation);
  for (auto pack : packs) {
    if (pack.stem() == fmt::format("pack-{}", git_packbuilder_name(builder.get()))) continue;
    std::filesystem::remove(pack.replace_extension(".idx"));
    std::filesystem::remove(pack.replace_extension(".pack"));
  }
}

}  // namespace git
