#include "tests/bot/support/socket.h"

#include <fmt/format.h>
#include <netinet/in.h>
#include <unistd.h>

#include <array>
#include <tuple>

namespace support {
namespace {

sockaddr_in create_loopback_address(int port) {
  return {.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
}

}  // namespace

Socket::Socket(int port) : socket_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  const timeval timeout{.tv_sec = 60};
  for (const int option : {SO_RCVTIMEO, SO_SNDTIMEO}) setsockopt(socket_, SOL_SOCKET, option, &timeout, sizeof timeout);
  const sockaddr_in address = create_loopback_address(port);
  // A failure shows in `send` and `reply`.
  std::ignore = connect(socket_, reinterpret_cast<const sockaddr*>(&address), sizeof address);
}

Socket::~Socket() { close(socket_); }

bool Socket::send(std::string_view bytes) const {
  // A signal can interrupt a long send.
  while (!bytes.empty()) {
    const auto size = ::send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (size < 0 && errno != EINTR) return false;
    if (size > 0) bytes.remove_prefix(size);
  }
  return true;
}

Reply Socket::reply() const {
  std::string bytes;
  std::array<char, 16384> piece;
  for (ssize_t size = 0; (size = recv(socket_, piece.data(), piece.size(), 0)) > 0;) bytes.append(piece.data(), size);
  const size_t blank = bytes.find("\r\n\r\n");
  if (blank == std::string::npos) return {};
  return {std::stoi(bytes.substr(bytes.find(' '), 4)), bytes.substr(0, blank + 2), bytes.substr(blank + 4)};
}

Reply get(int port, std::string_view target, std::string_view headers) {
  const Socket socket(port);
  socket.send(
      fmt::format("GET {} HTTP/1.1\r\n{}Host: 127.0.0.1:{}\r\nConnection: close\r\n\r\n", target, headers, port));
  return socket.reply();
}

Reply post(int port, std::string_view target, std::string_view body, std::string_view headers) {
  const Socket socket(port);
  socket.send(
      fmt::format("POST {} HTTP/1.1\r\n{}Host: 127.0.0.1:{}\r\nConnection: close\r\nContent-Length: {}\r\n\r\n{}",
                  target, headers, port, body.size(), body));
  return socket.reply();
}

}  // namespace support
