// A raw TCP connection to a loopback port, for requests that an HTTP client would not send.
#pragma once

#include <string>
#include <string_view>

namespace support {

struct Reply {
  /// 0 if the connection failed or ended with no answer.
  int status = 0;
  std::string head;
  std::string body;
};

class Socket {
 public:
  explicit Socket(int port);
  ~Socket();
  Socket(const Socket&) = delete;
  Socket& operator=(const Socket&) = delete;

  /// Returns false once the peer has closed the connection.
  bool send(std::string_view bytes) const;
  /// Reads until the other side closes.
  Reply reply() const;

 private:
  int socket_;
};

/// `headers` are complete lines, each with CRLF. A Host header among them replaces the default.
Reply get(int port, std::string_view target, std::string_view headers = "");
Reply post(int port, std::string_view target, std::string_view body, std::string_view headers = "");

}  // namespace support
