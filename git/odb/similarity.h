// git's similarity score of two files: the fraction of the larger file's bytes that are in common lines.
#pragma once

#include "git/odb/object.h"
#include "git/odb/repository.h"

namespace git {

/// Caches each blob's signature, since picks onto one branch compare the same candidates repeatedly.
class Similarity {
 public:
  static constexpr int identical = 60000;

  /// Returns at most `identical`. Returns 0 without reading the files if their sizes rule out `min_similarity`.
  int score(Repository& repository, BlobId deleted, BlobId added, int min_similarity);

 private:
  /// The total size of the lines, split at 64 bytes, that have this hash.
  struct Chunk {
    std::uint32_t hash;
    std::uint32_t bytes;
  };
  struct Blob {
    size_t size = 0;
    /// One for each hash.
    std::optional<std::vector<Chunk>> chunks;
  };

  std::vector<Chunk> split_into_chunks(std::string_view bytes);
  const std::vector<Chunk>& get_chunks(Repository& repository, BlobId id, Blob& blob);

  std::unordered_map<BlobId, Blob, IdHash> blobs_;
  /// Sizes by hash, for the current file. All zero between calls.
  std::vector<std::uint32_t> chunk_sizes_;
  size_t cached_chunk_count_ = 0;
};

}  // namespace git
