// A socket stream for cpp-httplib 0.11, with the limits that the library lacks: on line length, header count and
// transfer time.
#pragma once

#include <httplib.h>

#include "bot/http/http.h"

namespace bot {

class BoundedStream final : public httplib::Stream {
 public:
  BoundedStream(int socket, const HttpLimits& limits) : socket_(socket), limits_(limits) {}

  enum class Head { whole, too_large, too_slow, missing };
  /// Reads the request line and the headers. Call it before the library reads from the stream.
  Head receive_head();
  bool has_timed_out() const { return timed_out_; }

  /// Sends the buffered output.
  bool flush();
  /// Briefly discards the remaining input of a rejected request. Otherwise the peer gets a TCP reset instead of the
  /// response.
  void linger();

  ssize_t read(char* into, size_t size) override;
  ssize_t write(const char* from, size_t size) override;
  bool is_readable() const override { return true; }
  bool is_writable() const override { return true; }
  void get_remote_ip_and_port(std::string& /*ip*/, int& /*port*/) const override {}
  void get_local_ip_and_port(std::string& /*ip*/, int& /*port*/) const override {}
  socket_t socket() const override { return socket_; }

 private:
  using Deadline = std::chrono::steady_clock::time_point;
  bool wait_for(short event, Deadline deadline);
  /// Appends to `received_`. Returns false at the end of the stream, or after the deadline.
  bool receive();

  const int socket_;
  const HttpLimits& limits_;
  Deadline read_deadline_;
  bool timed_out_ = false;
  std::string received_;
  size_t taken_ = 0;
  /// The remaining byte counts: for single-byte reads, which the library uses for lines, and in total.
  size_t line_budget_ = 0;
  size_t budget_ = 0;
  std::string unsent_;
};

}  // namespace bot
