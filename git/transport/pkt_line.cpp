#include "git/transport/pkt_line.h"

namespace git {

constexpr size_t length_digits = 4;

std::string format_pkt_line(std::string_view payload) {
  return fmt::format("{:04x}{}", payload.size() + length_digits, payload);
}

void PktLineReader::feed(std::string_view bytes) {
  pending_ += bytes;
  std::string_view rest = pending_;
  while (rest.size() >= length_digits) {
    size_t length = 0;
    const char* digits = &rest.front();
    if (std::from_chars(digits, digits + length_digits, length, 16).ptr != digits + length_digits) {
      throw ProtocolError("the git server's response has an invalid pkt-line length");
    }
    if (length > rest.size()) break;
    has_ended_ = length == 0;
    if (length > length_digits) {
      const auto payload = rest.substr(length_digits, length - length_digits);
      if (payload.starts_with("ERR "))
        throw ProtocolError(fmt::format("the git server reported: {}", payload.substr(4)));
      on_payload_(payload);
    }
    rest.remove_prefix(std::max(length, length_digits));
  }
  pending_.erase(0, pending_.size() - rest.size());
}

void PktLineReader::expect_end() const {
  if (!has_ended_ || !pending_.empty()) throw ProtocolError("the git server's response is truncated");
}

}  // namespace git
