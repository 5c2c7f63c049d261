// The framing of git's protocol: each packet starts with its length in four hex digits.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "git/model/values.h"

namespace git {

/// The server's response is malformed, truncated, or an `ERR` packet.
struct ProtocolError : Error {
  using Error::Error;
};

constexpr std::string_view flush_packet = "0000";
constexpr std::string_view delimiter_packet = "0001";

std::string format_pkt_line(std::string_view payload);
inline std::string_view trim_newline(std::string_view line) {
  return line.substr(0, line.find_last_not_of("\r\n ") + 1);
}

/// Splits a chunked stream into packets. Throws ProtocolError on invalid framing and on an `ERR` packet.
class PktLineReader {
 public:
  explicit PktLineReader(std::function<void(std::string_view)> on_payload) : on_payload_(std::move(on_payload)) {}

  void feed(std::string_view bytes);
  /// Throws unless the stream has ended with a flush packet.
  void expect_end() const;

 private:
  std::function<void(std::string_view)> on_payload_;
  std::string pending_;
  bool has_ended_ = false;
};

}  // namespace git
