// Raw objects of one repository, read and written through libgit2.
#pragma once

#include "git/odb/object.h"

struct git_odb;

namespace git {

/// Returns the id that `bytes` has as an object of `type`.
ObjectId hash_object(ObjectType type, std::string_view bytes);

class ObjectStore {
 public:
  /// `odb` must outlive the store.
  ObjectStore(git_odb* odb, std::string objects_directory)
      : odb_(odb), objects_directory_(std::move(objects_directory)) {}

  std::optional<Object> find(const ObjectId& id);
  std::optional<size_t> find_size(const ObjectId& id);
  /// Ignores packs that other instances have added since the last `refresh`.
  bool contains(const ObjectId& id);
  void refresh();

  /// Buffers the object in the open ObjectTransaction, where `find` can read it.
  ObjectId write(ObjectType type, std::string bytes);

 private:
  friend class ObjectTransaction;
  void flush();

  git_odb* odb_;
  std::string objects_directory_;
  ObjectMap buffered_objects_;
  int transaction_depth_ = 0;
};

/// Transactions nest. The outermost one writes the buffered objects on `commit` and discards them otherwise, so a
/// trial pick leaves nothing on disk.
class ObjectTransaction {
 public:
  explicit ObjectTransaction(ObjectStore& objects) : objects_(objects) { ++objects_.transaction_depth_; }
  ObjectTransaction(const ObjectTransaction&) = delete;
  ObjectTransaction& operator=(const ObjectTransaction&) = delete;
  ~ObjectTransaction() {
    if (--objects_.transaction_depth_ == 0) objects_.buffered_objects_.clear();
  }

  void commit() {
    if (objects_.transaction_depth_ == 1) objects_.flush();
  }

 private:
  ObjectStore& objects_;
};

}  // namespace git
