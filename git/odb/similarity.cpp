#include "git/odb/similarity.h"

#include <algorithm>
#include <utility>

#include "git/odb/line_diff.h"
#include "git/odb/object_store.h"

namespace git {
namespace {

constexpr size_t max_chunk_size = 64;
constexpr std::uint32_t hash_range = 107927;

/// The hash is git's, since its collisions count towards a score.
std::uint32_t hash_chunk(std::string_view chunk) {
  std::uint32_t low = 0;
  std::uint32_t high = 0;
  for (const unsigned char byte : chunk) high = high << 7 | std::exchange(low, (low << 7 | high >> 25) + byte) >> 25;
  return (low + high * 0x61) % hash_range;
}

}  // namespace

std::vector<Similarity::Chunk> Similarity::split_into_chunks(std::string_view bytes) {
  chunk_sizes_.resize(hash_range);
  const bool is_text = !is_binary(bytes);
  std::vector<Chunk> chunks;
  while (!bytes.empty()) {
    auto line = get_first_line(bytes);
    bytes.remove_prefix(line.size());
    std::string without_cr;
    if (is_text && line.ends_with("\r\n")) line = without_cr.assign(line, 0, line.size() - 2) += '\n';
    for (size_t start = 0; start < line.size(); start += max_chunk_size) {
      const auto chunk = line.substr(start, max_chunk_size);
      const std::uint32_t hash = hash_chunk(chunk);
      if (chunk_sizes_[hash] == 0) chunks.push_back({hash, 0});
      chunk_sizes_[hash] += chunk.size();
    }
  }
  for (Chunk& chunk : chunks) chunk.bytes = std::exchange(chunk_sizes_[chunk.hash], 0);
  return chunks;
}

const std::vector<Similarity::Chunk>& Similarity::get_chunks(Repository& repository, BlobId id, Blob& blob) {
  if (!blob.chunks) {
    const auto content = repository.view_blob(id);
    blob.chunks = split_into_chunks(content ? content->bytes : "");
    cached_chunk_count_ += blob.chunks->size();
  }
  return *blob.chunks;
}

int Similarity::score(Repository& repository, BlobId deleted, BlobId added, int min_similarity) {
  if (constexpr size_t max_cached_chunks = 4'000'000; cached_chunk_count_ + 8 * blobs_.size() > max_cached_chunks)
    *this = {};
  const auto load_blob = [&](BlobId id) -> Blob& {
    Blob& blob = blobs_[id];
    if (blob.size == 0) blob.size = repository.objects().find_size(id_cast<ObjectId>(id)).value_or(0);
    return blob;
  };
  Blob& before = load_blob(deleted);
  Blob& after = load_blob(added);
  // These throw for a blob that a partial clone lacks: skipping it could turn a rename conflict into a clean pick.
  if (before.size == 0) repository.view_blob(deleted);
  if (after.size == 0) repository.view_blob(added);
  const auto [smaller, larger] = std::minmax(before.size, after.size);
  if (smaller == 0 || smaller * identical < larger * min_similarity) return 0;

  const auto& old_chunks = get_chunks(repository, deleted, before);
  const auto& new_chunks = get_chunks(repository, added, after);
  size_t shared = 0;
  for (const auto [hash, bytes] : old_chunks) chunk_sizes_[hash] = bytes;
  for (const auto [hash, bytes] : new_chunks) shared += std::min(bytes, chunk_sizes_[hash]);
  for (const auto [hash, bytes] : old_chunks) chunk_sizes_[hash] = 0;
  return static_cast<int>(shared * identical / larger);
}

}  // namespace git
