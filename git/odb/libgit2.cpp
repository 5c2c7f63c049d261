#include "git/odb/libgit2.h"

#include <algorithm>
#include <mutex>

namespace git {

void initialize_libgit2() {
  static std::once_flag once;
  std::call_once(once, [] {
    check(git_libgit2_init(), "initializing libgit2");
    // The indexer hashes fetched objects, and zlib's checksum detects later corruption.
    git_libgit2_opts(GIT_OPT_ENABLE_STRICT_HASH_VERIFICATION, 0);
    // A mirror's trees reference blobs that it does not contain.
    git_libgit2_opts(GIT_OPT_ENABLE_STRICT_OBJECT_CREATION, 0);
    git_libgit2_opts(GIT_OPT_SET_CACHE_OBJECT_LIMIT, GIT_OBJECT_TREE, size_t{1} << 20);
    // These extensions do not change the storage format, but libgit2 1.5 rejects a repository that uses one.
    std::array extensions{"partialclone", "preciousobjects", "relativeworktrees", "worktreeconfig"};
    git_libgit2_opts(GIT_OPT_SET_EXTENSIONS, extensions.data(), extensions.size());
  });
}

void check(int code, std::string_view operation) {
  if (code >= 0) return;
  const git_error* error = git_error_last();
  const auto message =
      fmt::format("failed while {}: {}", operation, error != nullptr ? error->message : "unknown error");
  constexpr std::array corruption_classes{GIT_ERROR_ODB, GIT_ERROR_ZLIB, GIT_ERROR_OBJECT};
  if (error != nullptr && std::ranges::contains(corruption_classes, error->klass)) throw CorruptionError(message);
  throw Error(message);
}

}  // namespace git
