#include "github/http/response_cache.h"

#include <zlib.h>

namespace github {
namespace {

Bytef* as_zlib_bytes(std::string& text) { return reinterpret_cast<Bytef*>(text.data()); }

}  // namespace

size_t ResponseCache::CacheEntry::cost() const {
  return 2 * sizeof(CacheEntry) + key.size() + etag.size() + link.size() + packed.size();
}

std::optional<HttpResponse> ResponseCache::find(const std::string& key) {
  std::unique_lock lock(mutex_);
  const auto found = by_key_.find(key);
  if (found == by_key_.end()) return std::nullopt;
  newest_first_.splice(newest_first_.begin(), newest_first_, found->second);
  CacheEntry cached = *found->second;
  lock.unlock();

  HttpResponse response{
      .status = 200, .headers = {{"etag", cached.etag}, {"link", cached.link}}, .body = std::string(cached.size, '\0')};
  uLongf size = cached.size;
  if (uncompress(as_zlib_bytes(response.body), &size, as_zlib_bytes(cached.packed), cached.packed.size()) != Z_OK)
    return std::nullopt;
  return response;
}

void ResponseCache::insert(const std::string& key, const HttpResponse& response) {
  uLongf size = compressBound(response.body.size());
  std::string packed(size, '\0');
  const auto* body = reinterpret_cast<const Bytef*>(response.body.data());
  if (compress2(as_zlib_bytes(packed), &size, body, response.body.size(), Z_BEST_SPEED) != Z_OK) return;

  const std::scoped_lock lock(mutex_);
  if (const auto old = by_key_.find(key); old != by_key_.end()) drop(old->second);
  newest_first_.push_front(
      {key, response.get_header("etag"), response.get_header("link"), packed.substr(0, size), response.body.size()});
  by_key_[newest_first_.front().key] = newest_first_.begin();
  used_ += newest_first_.front().cost();
  while (used_ > budget_) drop(std::prev(newest_first_.end()));
}

void ResponseCache::drop(std::list<CacheEntry>::iterator cached) {
  used_ -= cached->cost();
  by_key_.erase(cached->key);
  newest_first_.erase(cached);
}

}  // namespace github
