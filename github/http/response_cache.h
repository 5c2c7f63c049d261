// Caches responses with their ETags, since a conditional request costs no quota. Thread-safe.
#pragma once

#include <list>
#include <mutex>
#include <optional>
#include <unordered_map>

#include "github/http/http.h"

namespace github {

class ResponseCache {
 public:
  /// Above `budget` bytes, the least recently used responses are evicted.
  explicit ResponseCache(size_t budget) : budget_(budget) {}

  std::optional<HttpResponse> find(const std::string& key);
  void insert(const std::string& key, const HttpResponse& response);

 private:
  struct CacheEntry {
    std::string key;
    std::string etag;
    std::string link;
    /// Deflated: GitHub's JSON is mostly URLs that repeat.
    std::string packed;
    size_t size = 0;

    size_t cost() const;
  };
  void drop(std::list<CacheEntry>::iterator cached);

  const size_t budget_;
  std::mutex mutex_;
  size_t used_ = 0;
  std::list<CacheEntry> newest_first_;
  std::unordered_map<std::string_view, std::list<CacheEntry>::iterator> by_key_;
};

}  // namespace github
