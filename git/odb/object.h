// A raw object of any type.
#pragma once

#include <cstring>
#include <memory>
#include <unordered_map>

#include "git/model/values.h"

namespace git {

using ObjectId = Id<struct ObjectKind>;

template <class To, class Kind>
To id_cast(const Id<Kind>& id) {
  return To{id.bytes};
}

/// An id is a hash already.
struct IdHash {
  template <class Kind>
  size_t operator()(const Id<Kind>& id) const noexcept {
    size_t hash = 0;
    std::memcpy(&hash, id.bytes.data(), sizeof hash);
    return hash;
  }
};

/// The values are those of `git_object_t`.
enum class ObjectType { commit = 1, tree = 2, blob = 3, tag = 4 };

struct Object {
  ObjectType type = ObjectType::blob;
  std::string_view bytes;
  /// Keeps `bytes` alive.
  std::shared_ptr<const void> owner;
};

using ObjectMap = std::unordered_map<ObjectId, Object, IdHash>;

}  // namespace git
