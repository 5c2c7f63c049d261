// Reads the object sizes of a pack as it arrives. libgit2's indexer reports none, and loads each delta's base whole.
#pragma once

#include <zlib.h>

#include <string>
#include "git/transport/capabilities.h"

namespace git {

class PackScanner {
 public:
  /// `on_data` gets the inflated data of the objects.
  explicit PackScanner(Sink on_data = {});
  PackScanner(const PackScanner&) = delete;
  ~PackScanner() { inflateEnd(&stream_); }

  /// Throws ProtocolError if the pack is malformed.
  void feed(std::string_view bytes);
  /// Of the objects whose header has arrived. For a delta, it is the size of the delta itself.
  size_t get_max_object_size() const { return max_object_size_; }

 private:
  enum class Section { pack_header, object_header, object_data };

  /// Each is called for every further byte of `header_`, and returns whether that is complete.
  bool parse_pack_header();
  bool parse_object_header();
  void inflate_object_data(std::string_view& bytes);

  const Sink on_data_;
  z_stream stream_{};
  Section section_ = Section::pack_header;
  std::string header_;
  size_t remaining_object_count_ = 1;
  size_t max_object_size_ = 0;
};

}  // namespace git
