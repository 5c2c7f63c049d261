#include "git/transport/pack_scanner.h"

#include <array>

#include "git/transport/pkt_line.h"

namespace git {

PackScanner::PackScanner(Sink on_data) : on_data_(std::move(on_data)) {
  if (inflateInit(&stream_) != Z_OK) throw std::bad_alloc();
}

void PackScanner::feed(std::string_view bytes) {
  while (!bytes.empty() && remaining_object_count_ > 0) {
    if (section_ == Section::object_data) {
      inflate_object_data(bytes);
      continue;
    }
    header_ += bytes.front();
    bytes.remove_prefix(1);
    if (section_ == Section::pack_header ? parse_pack_header() : parse_object_header()) {
      section_ = section_ == Section::pack_header ? Section::object_header : Section::object_data;
      header_.clear();
    }
  }
}

bool PackScanner::parse_pack_header() {
  constexpr size_t count_offset = 8, header_size = 12;
  if (header_.size() < header_size) return false;
  remaining_object_count_ = 0;
  for (const unsigned char byte : header_.substr(count_offset))
    remaining_object_count_ = remaining_object_count_ << 8U | byte;
  return true;
}

bool PackScanner::parse_object_header() {
  constexpr unsigned continuation_bit = 0x80, offset_delta_type = 6, id_delta_type = 7;
  constexpr size_t max_varint_size = 9;
  const auto get_byte = [&](size_t index) -> size_t { return static_cast<unsigned char>(header_[index]); };
  size_t size = get_byte(0) & 0x0FU, length = 1;
  for (; (get_byte(length - 1) & continuation_bit) != 0; ++length) {
    if (length == header_.size()) return false;
    if (length == max_varint_size) throw ProtocolError("a packed object's size exceeds 60 bits");
    size |= (get_byte(length) & ~continuation_bit) << (7 * length - 3);
  }
  max_object_size_ = std::max(max_object_size_, size);

  const size_t type = get_byte(0) >> 4U & 7U, base_length = header_.size() - length;
  if (type == id_delta_type) return base_length == sizeof(BlobId);
  if (type != offset_delta_type) return true;
  if (base_length > max_varint_size) throw ProtocolError("a delta's base offset exceeds 63 bits");
  return base_length > 0 && (get_byte(header_.size() - 1) & continuation_bit) == 0;
}

void PackScanner::inflate_object_data(std::string_view& bytes) {
  std::array<char, size_t{16} << 10> data;
  stream_.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(bytes.begin()));
  stream_.avail_in = bytes.size();
  stream_.next_out = reinterpret_cast<Bytef*>(data.data());
  stream_.avail_out = data.size();
  const int code = inflate(&stream_, Z_NO_FLUSH);
  bytes.remove_prefix(bytes.size() - stream_.avail_in);
  if (on_data_) on_data_({data.data(), data.size() - stream_.avail_out});
  if (code == Z_OK) return;
  if (code != Z_STREAM_END) throw ProtocolError(fmt::format("cannot inflate a packed object: zlib error {}", code));
  inflateReset(&stream_);
  section_ = Section::object_header;
  --remaining_object_count_;
}

}  // namespace git
