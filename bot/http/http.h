// An HTTP server for untrusted clients, with bounded memory and threads. It serves one request per connection.
#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "github/http/url.h"

namespace bot {

struct HttpLimits {
  /// The request line and the headers together.
  size_t head_size = size_t{16} << 10;
  size_t body_size = size_t{25} << 20;
  /// Each body may use `own_body_memory`, so that large bodies cannot starve small ones. The excess counts against
  /// `shared_body_memory`.
  size_t own_body_memory = size_t{192} << 10;
  size_t shared_body_memory = size_t{64} << 20;
  std::chrono::milliseconds head_time{5'000};
  /// The timeout for receiving the body, and again for sending the response.
  std::chrono::milliseconds transfer_time{30'000};
  /// A further connection replaces the oldest one whose request is incomplete.
  size_t connections = 256;
};

struct HttpRequest {
  std::string method;
  /// Percent-decoded.
  std::string path;
  std::map<std::string, std::string> query;
  /// Keyed by lower-case name.
  std::map<std::string, std::string> headers;
  std::string_view body;

  /// Both return an empty string if `name` is absent.
  std::string header(const std::string& name) const { return headers.contains(name) ? headers.at(name) : ""; }
  std::string parameter(const std::string& name) const { return query.contains(name) ? query.at(name) : ""; }
  bool is_read() const { return method == "GET" || method == "HEAD"; }
};

struct HttpResponse {
  int status = 200;
  std::string body;
  std::string content_type = "text/plain; charset=utf-8";
  std::vector<std::pair<std::string, std::string>> headers;
};

struct HttpAddress {
  /// Parses HOST:PORT, with an IPv6 host in brackets.
  static HttpAddress parse(const std::string& address);
  std::string host;
  int port = 0;
};

/// Whether `host`, without a port, is `localhost` or a loopback address.
bool is_loopback(const std::string& host);

/// Returns a query string, including `?`. Empty parameters are omitted.
std::string to_query(const std::map<std::string, std::string>& parameters);

class HttpServer {
 public:
  /// Called concurrently. An exception is logged, and results in status 503.
  using Handler = std::function<HttpResponse(const HttpRequest&)>;

  /// Starts listening, or throws. A body is read only for a POST to `upload_path`.
  HttpServer(const std::string& address, Handler handler, const std::string& upload_path = "", HttpLimits limits = {});
  /// Completes the fully received requests, and closes the other connections.
  ~HttpServer();

  int port() const;

 private:
  class Engine;
  std::unique_ptr<Engine> engine_;
};

}  // namespace bot
