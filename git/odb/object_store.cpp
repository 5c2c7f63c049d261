#include "git/odb/object_store.h"

#include "git/odb/libgit2.h"

namespace git {

ObjectId hash_object(ObjectType type, std::string_view bytes) {
  git_oid oid;
  check(git_odb_hash(&oid, bytes.data(), bytes.size(), static_cast<git_object_t>(type)), "hashing an object");
  return from_oid<ObjectId>(oid);
}

std::optional<Object> ObjectStore::find(const ObjectId& id) {
  if (const auto buffered = buffered_objects_.find(id); buffered != buffered_objects_.end()) return buffered->second;
  const git_oid oid = to_oid(id);
  git_odb_object* object = nullptr;
  const int code = git_odb_read(&object, odb_, &oid);
  if (code == GIT_ENOTFOUND) return std::nullopt;
  check(code, "reading an object");
  return Object{.type = static_cast<ObjectType>(git_odb_object_type(object)),
                .bytes = {static_cast<const char*>(git_odb_object_data(object)), git_odb_object_size(object)},
                .owner = std::shared_ptr<git_odb_object>(object, git_odb_object_free)};
}

std::optional<size_t> ObjectStore::find_size(const ObjectId& id) {
  if (const auto buffered = buffered_objects_.find(id); buffered != buffered_objects_.end())
    return buffered->second.bytes.size();
  const git_oid oid = to_oid(id);
  size_t size = 0;
  git_object_t type = GIT_OBJECT_INVALID;
  const int code = git_odb_read_header(&size, &type, odb_, &oid);
  if (code == GIT_ENOTFOUND) return std::nullopt;
  check(code, "reading an object's size");
  return size;
}

bool ObjectStore::contains(const ObjectId& id) {
  const git_oid oid = to_oid(id);
  return buffered_objects_.contains(id) || git_odb_exists_ext(odb_, &oid, GIT_ODB_LOOKUP_NO_REFRESH) == 1;
}

void ObjectStore::refresh() { check(git_odb_refresh(odb_), "scanning for new packs"); }

ObjectId ObjectStore::write(ObjectType type, std::string bytes) {
  const ObjectId id = hash_object(type, bytes);
  const auto owner = std::make_shared<const std::string>(std::move(bytes));
  buffered_objects_.try_emplace(id, Object{type, *owner, owner});
  return id;
}

void ObjectStore::flush() {
  // git_odb_write would hash each object again and rescan the pack directory.
  constexpr int default_compression = -1;
  const auto backend = acquire<free_backend>("opening the loose object backend", git_odb_backend_loose,
                                             objects_directory_.c_str(), default_compression, 0, 0U, 0U);
  for (const auto& [id, object] : buffered_objects_) {
    const git_oid oid = to_oid(id);
    if (git_odb_exists_ext(odb_, &oid, GIT_ODB_LOOKUP_NO_REFRESH) == 1) continue;
    const auto type = static_cast<git_object_t>(object.type);
    check(backend->write(backend.get(), &oid, object.bytes.data(), object.bytes.size(), type), "writing an object");
  }
  buffered_objects_.clear();
}

}  // namespace git
