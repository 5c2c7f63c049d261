// The HTTP client, on libcurl: connection reuse, verified TLS, timeouts and a response size limit. It follows no
// redirect. Thread-safe.
#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "github/http/url.h"

namespace github {

constexpr size_t max_response_size = size_t{32} << 20;

struct Timeouts {
  /// Without a byte sent or received.
  std::chrono::milliseconds idle;
  std::chrono::milliseconds total;
};
/// GitHub aborts an API request after 10 s.
inline constexpr Timeouts api_timeouts{.idle = std::chrono::seconds{15}, .total = std::chrono::seconds{45}};
/// A git request can take longer to start, and a first clone long to finish.
inline constexpr Timeouts git_timeouts{.idle = std::chrono::minutes{1}, .total = std::chrono::hours{1}};

struct HttpRequest {
  std::string method = "GET";
  Url url;
  std::map<std::string, std::string> headers;
  std::string body;
  /// Receives the body of a 200 response in chunks, with no size limit.
  std::function<void(std::string_view)> sink;
  Timeouts timeouts = api_timeouts;
  /// Selects the authorization scheme of the git protocol.
  bool is_git_request = false;
  /// Whether the request may be sent again when no response arrives.
  bool is_idempotent = false;
  /// The rest of a longer response is not received.
  size_t max_body_size = max_response_size;
  /// A 404 is a usual response, so it is not retried while a new token propagates.
  bool is_not_found_expected = false;
};

struct HttpResponse {
  int status = 0;
  /// Keyed by lower-case name.
  std::map<std::string, std::string> headers;
  std::string body;
  /// `body` has only the first `HttpRequest::max_body_size` bytes.
  bool is_truncated = false;

  /// Returns an empty string if the header `name` is absent.
  std::string get_header(const std::string& name) const;
};

class HttpClient {
 public:
  /// An empty `ca_file` selects the system's certificates. An empty `proxy` selects curl's proxy variables. Throws
  /// std::invalid_argument if `proxy` is not a URL.
  HttpClient(std::string ca_file, std::string proxy);

  /// Throws github::Error with status 0 if no complete response arrives. Rethrows an exception of `request.sink`.
  HttpResponse send(const HttpRequest& request);

 private:
  struct HandleDeleter {
    void operator()(void* handle) const;
  };
  /// A libcurl easy handle, which owns one connection.
  using Handle = std::unique_ptr<void, HandleDeleter>;

  Handle acquire_handle(const std::string& origin);
  std::string format_transfer_error(void* handle, int code, std::string detail) const;

  const std::string ca_file_;
  const std::string proxy_;
  /// `host:port` of `proxy_`, without its credentials.
  const std::string proxy_address_;
  std::mutex mutex_;
  std::map<std::string, std::vector<Handle>> idle_handles_by_origin_;
};

}  // namespace github
