// RAII owners for libgit2's handles, and its errors as exceptions. Internal to git/.
#pragma once

#include <git2.h>
#include <git2/sys/odb_backend.h>

#include <cstring>
#include <memory>

#include "git/model/values.h"

namespace git {

template <auto Free>
struct FreeWith {
  void operator()(auto* handle) const noexcept { Free(handle); }
};
template <class Handle, auto Free>
using Owned = std::unique_ptr<Handle, FreeWith<Free>>;

inline void free_backend(git_odb_backend* backend) { backend->free(backend); }

/// Initializes libgit2 and sets its process-wide options. Idempotent and thread-safe.
void initialize_libgit2();

/// Throws if `code` is an error. `operation` completes "failed while ...".
void check(int code, std::string_view operation);

/// Calls a libgit2 function whose first argument receives a new handle, and owns that handle.
template <auto Free, class Handle, class... Parameters, class... Arguments>
Owned<Handle, Free> acquire(std::string_view operation, int (*make)(Handle**, Parameters...),
                            Arguments&&... arguments) {
  Handle* made = nullptr;
  check(make(&made, std::forward<Arguments>(arguments)...), operation);
  return Owned<Handle, Free>{made};
}

template <class Kind>
git_oid to_oid(const Id<Kind>& id) {
  git_oid oid;
  std::memcpy(oid.id, id.bytes.data(), id.bytes.size());
  return oid;
}

template <class SomeId>
SomeId from_oid(const git_oid& oid) {
  SomeId id;
  std::memcpy(id.bytes.data(), oid.id, id.bytes.size());
  return id;
}

}  // namespace git
