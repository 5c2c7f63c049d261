// A TCP server on loopback whose handler controls every byte, for proxies and misbehaving HTTP servers.
#pragma once

#include <arpa/inet.h>
#include <poll.h>
#include <unistd.h>

#include <array>
#include <functional>
#include <list>
#include <string>
#include <thread>

namespace github::test {

inline sockaddr_in get_loopback_address(int port) {
  return {.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
}

/// Returns the request line and headers, or an empty string if the peer closes the connection first.
inline std::string read_request_head(int socket) {
  std::string head;
  for (char byte = 0; !head.ends_with("\r\n\r\n"); head += byte)
    if (read(socket, &byte, 1) != 1) return "";
  return head;
}

inline void write_text(int socket, std::string_view text) { send(socket, text.begin(), text.size(), MSG_NOSIGNAL); }

/// Copies bytes between `socket` and a new connection to `port` until either side closes.
inline void relay_to_port(int socket, int port) {
  const int upstream = ::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  const auto address = get_loopback_address(port);
  bool is_open = connect(upstream, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0;
  for (std::array<pollfd, 2> descriptors{{{socket, POLLIN}, {upstream, POLLIN}}};
       is_open && poll(descriptors.data(), 2, -1) > 0;) {
    const size_t index = descriptors[0].revents != 0 ? 0 : 1;
    std::array<char, 4096> buffer{};
    const auto size = read(descriptors[index].fd, buffer.data(), buffer.size());
    is_open = size > 0;
    if (is_open) write_text(descriptors[1 - index].fd, {buffer.data(), static_cast<size_t>(size)});
  }
  close(upstream);
}

class TcpServer {
 public:
  /// Calls `handle_connection` with each accepted socket, on its own thread, and then closes the socket.
  explicit TcpServer(std::function<void(int)> handle_connection) : handle_connection_(std::move(handle_connection)) {
    auto address = get_loopback_address(0);
    socklen_t size = sizeof address;
    if (bind(listener_, reinterpret_cast<sockaddr*>(&address), size) != 0 || listen(listener_, 16) != 0)
      throw std::system_error(errno, std::generic_category(), "cannot listen on loopback");
    getsockname(listener_, reinterpret_cast<sockaddr*>(&address), &size);
    port_ = ntohs(address.sin_port);
    acceptor_ = std::jthread([this] {
      std::list<std::jthread> connections;
      for (int socket = 0; (socket = accept4(listener_, nullptr, nullptr, SOCK_CLOEXEC)) >= 0;) {
        connections.emplace_back([this, socket] {
          handle_connection_(socket);
          close(socket);
        });
      }
    });
  }
  TcpServer(const TcpServer&) = delete;
  ~TcpServer() {
    shutdown(listener_, SHUT_RDWR);
    acceptor_.join();
    close(listener_);
  }

  int get_port() const { return port_; }

 private:
  const std::function<void(int)> handle_connection_;
  const int listener_ = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  int port_ = 0;
  std::jthread acceptor_;
};

}  // namespace github::test
