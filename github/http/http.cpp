#include "github/http/http.h"

#include <curl/curl.h>
#include <fmt/format.h>
#include <poll.h>
#include <re2/re2.h>

#include <boost/algorithm/string/case_conv.hpp>
#include <csignal>
#include <utility>

#include "github/model/errors.h"

namespace github {
namespace {

constexpr long connect_timeout_seconds = 10;
constexpr int proxy_authentication_required = 407;

template <class Value>
void set_option(CURL* handle, CURLoption option, Value value) {
  if (const CURLcode code = curl_easy_setopt(handle, option, value); code != CURLE_OK)
    throw Error(0, fmt::format("cannot set libcurl option {}: {}", static_cast<int>(option), curl_easy_strerror(code)));
}

template <class Value>
Value get_info(CURL* handle, CURLINFO info) {
  Value value{};
  curl_easy_getinfo(handle, info, &value);
  return value;
}

std::string parse_proxy_address(const std::string& proxy) {
  if (proxy.empty()) return "";
  const std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> url(curl_url(), curl_url_cleanup);
  if (curl_url_set(url.get(), CURLUPART_URL, proxy.c_str(), CURLU_GUESS_SCHEME | CURLU_NON_SUPPORT_SCHEME) != CURLUE_OK)
    throw std::invalid_argument(
        "--proxy: expected http://[USER:PASSWORD@]HOST:PORT, with any @, / or # in the password percent-encoded");
  std::string address = proxy;
  RE2::Replace(&address, "^(?:.*@|.*://)?([^/]*).*", "\\1");
  return address;
}

/// An idle connection is readable only if the server has closed it. libcurl 7.88 treats a connection with a
/// pending TLS close_notify as open.
bool is_connection_closed(CURL* handle) {
  pollfd descriptor{.fd = get_info<curl_socket_t>(handle, CURLINFO_ACTIVESOCKET), .events = POLLIN};
  return poll(&descriptor, 1, 0) != 0;
}

/// The state of one request, shared with libcurl's callbacks.
struct Transfer {
  CURL* handle;
  const HttpRequest& request;
  HttpResponse response;
  int send_count = 0;
  std::exception_ptr sink_error;
  curl_off_t transferred_size = 0;
  std::chrono::steady_clock::time_point last_activity = std::chrono::steady_clock::now();
  bool is_timed_out = false;

  /// CURLOPT_LOW_SPEED_LIMIT averages over time, so git's keepalive of 5 bytes every 5 s can count as idle.
  static int check_idle_timeout(void* context, curl_off_t, curl_off_t received_size, curl_off_t, curl_off_t sent_size) {
    auto& transfer = *static_cast<Transfer*>(context);
    const auto now = std::chrono::steady_clock::now();
    const curl_off_t size = received_size + sent_size;
    if (std::exchange(transfer.transferred_size, size) != size) transfer.last_activity = now;
    transfer.is_timed_out = now - transfer.last_activity > transfer.request.timeouts.idle;
    return transfer.is_timed_out ? 1 : 0;
  }

  /// libcurl resends any request if a reused connection closes without a response, but a write may have taken effect.
  static int check_resend(void* context, char*, char*, int, int) {
    auto& transfer = *static_cast<Transfer*>(context);
    return ++transfer.send_count > 1 && !transfer.request.is_idempotent ? CURL_PREREQFUNC_ABORT : CURL_PREREQFUNC_OK;
  }

  static size_t receive_body(char* data, size_t, size_t size, void* context) {
    auto& transfer = *static_cast<Transfer*>(context);
    try {
      if (transfer.request.sink && get_info<long>(transfer.handle, CURLINFO_RESPONSE_CODE) == 200)
        transfer.request.sink({data, size});
      else
        transfer.response.body.append(data, size);
    } catch (...) {
      transfer.sink_error = std::current_exception();
    }
    auto& response = transfer.response;
    response.is_truncated = response.body.size() > transfer.request.max_body_size;
    if (response.is_truncated) response.body.resize(transfer.request.max_body_size);
    return transfer.sink_error || response.is_truncated ? CURL_WRITEFUNC_ERROR : size;
  }
};

using HeaderList = std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)>;

HeaderList build_header_list(const HttpRequest& request) {
  // An empty `Expect` saves the round trip of `100 Continue` before a large body.
  HeaderList list(curl_slist_append(nullptr, "Expect:"), curl_slist_free_all);
  for (const auto& [name, value] : request.headers) {
    if (value.find_first_of("\r\n") != std::string::npos)
      throw Error(0, fmt::format("the value of the header {} contains a line break", name));
    if (!list || curl_slist_append(list.get(), fmt::format("{}: {}", name, value).c_str()) == nullptr)
      throw std::bad_alloc();
  }
  return list;
}

void set_request_options(Transfer& transfer) {
  CURL* handle = transfer.handle;
  const HttpRequest& request = transfer.request;
  set_option(handle, CURLOPT_URL, (request.url.origin + request.url.path).c_str());
  // A label or a branch may be named `..`.
  set_option(handle, CURLOPT_PATH_AS_IS, 1L);
  set_option(handle, CURLOPT_HTTP_VERSION, long{CURL_HTTP_VERSION_1_1});
  set_option(handle, CURLOPT_USERAGENT, "cherrybot");
  set_option(handle, CURLOPT_ACCEPT_ENCODING, "gzip");
  if (request.method != "GET") {
    set_option(handle, CURLOPT_CUSTOMREQUEST, request.method.c_str());
    set_option(handle, CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(request.body.size()));
    set_option(handle, CURLOPT_POSTFIELDS, request.body.c_str());
  }
  set_option(handle, CURLOPT_NOSIGNAL, 1L);
  set_option(handle, CURLOPT_CONNECTTIMEOUT, connect_timeout_seconds);
  set_option(handle, CURLOPT_NOPROGRESS, 0L);
  set_option(handle, CURLOPT_XFERINFOFUNCTION, &Transfer::check_idle_timeout);
  set_option(handle, CURLOPT_XFERINFODATA, &transfer);
  set_option(handle, CURLOPT_TIMEOUT_MS, static_cast<long>(request.timeouts.total.count()));
  set_option(handle, CURLOPT_PREREQFUNCTION, &Transfer::check_resend);
  set_option(handle, CURLOPT_PREREQDATA, &transfer);
  set_option(handle, CURLOPT_WRITEFUNCTION, &Transfer::receive_body);
  set_option(handle, CURLOPT_WRITEDATA, &transfer);
}

}  // namespace

std::string HttpResponse::get_header(const std::string& name) const {
  const auto found = headers.find(name);
  return found == headers.end() ? "" : found->second;
}

void HttpClient::HandleDeleter::operator()(void* handle) const { curl_easy_cleanup(handle); }

HttpClient::HttpClient(std::string ca_file, std::string proxy)
    : ca_file_(std::move(ca_file)), proxy_(std::move(proxy)), proxy_address_(parse_proxy_address(proxy_)) {
  static const CURLcode code = curl_global_init(CURL_GLOBAL_DEFAULT);
  if (code != CURLE_OK) throw Error(0, fmt::format("cannot initialize libcurl: {}", curl_easy_strerror(code)));
  // With CURLOPT_NOSIGNAL, OpenSSL's write to a closed connection raises SIGPIPE.
  std::signal(SIGPIPE, SIG_IGN);
}

HttpClient::Handle HttpClient::acquire_handle(const std::string& origin) {
  const std::scoped_lock lock(mutex_);
  for (auto& idle_handles = idle_handles_by_origin_[origin]; !idle_handles.empty();) {
    Handle handle = std::move(idle_handles.back());
    idle_handles.pop_back();
    if (!is_connection_closed(handle.get())) return handle;
  }
  Handle handle(curl_easy_init());
  if (!handle) throw std::bad_alloc();
  return handle;
}

std::string HttpClient::format_transfer_error(void* handle, int code, std::string detail) const {
  const long tunnel_status = get_info<long>(handle, CURLINFO_HTTP_CONNECTCODE);
  const long status = tunnel_status != 0 ? tunnel_status : get_info<long>(handle, CURLINFO_RESPONSE_CODE);
  if (tunnel_status >= 300 || status == proxy_authentication_required) {
    const auto address = fmt::format("{}:{}", get_info<const char*>(handle, CURLINFO_PRIMARY_IP),
                                     get_info<long>(handle, CURLINFO_PRIMARY_PORT));
    return fmt::format("the proxy {} answered {}{}", proxy_.empty() ? address : proxy_address_, status,
                       status == proxy_authentication_required ? " (check the proxy's user name and password)" : "");
  }

  if (code == CURLE_ABORTED_BY_CALLBACK) detail = "the connection closed before a response";
  if (detail.empty()) detail = curl_easy_strerror(static_cast<CURLcode>(code));
  // libcurl quotes a malformed proxy URL with its password.
  RE2::Replace(&detail, "(?is)(proxy[^']*?) *'.*", "\\1");
  if (code == CURLE_PEER_FAILED_VERIFICATION)
    detail = fmt::format("its TLS certificate is not trusted (name a private CA with --ca-file): {}", detail);
  return proxy_.empty() ? detail : fmt::format("{} (using the proxy {})", detail, proxy_address_);
}

HttpResponse HttpClient::send(const HttpRequest& request) {
  const HeaderList headers = build_header_list(request);
  std::array<char, CURL_ERROR_SIZE> error_buffer{};
  Handle handle = acquire_handle(request.url.origin);
  Transfer transfer{handle.get(), request};
  set_request_options(transfer);
  set_option(handle.get(), CURLOPT_HTTPHEADER, headers.get());
  set_option(handle.get(), CURLOPT_ERRORBUFFER, error_buffer.data());
  if (!proxy_.empty()) set_option(handle.get(), CURLOPT_PROXY, proxy_.c_str());
  if (!ca_file_.empty()) {
    set_option(handle.get(), CURLOPT_CAINFO, ca_file_.c_str());
    set_option(handle.get(), CURLOPT_CAPATH, static_cast<const char*>(nullptr));
  }

  const CURLcode code = curl_easy_perform(handle.get());
  if (transfer.sink_error) std::rethrow_exception(transfer.sink_error);
  HttpResponse& response = transfer.response;
  response.status = static_cast<int>(get_info<long>(handle.get(), CURLINFO_RESPONSE_CODE));
  if (transfer.is_timed_out)
    throw Error(0, fmt::format("no data from {} for {} ms", request.url.origin, request.timeouts.idle.count()));
  if ((code != CURLE_OK && !response.is_truncated) || response.status == proxy_authentication_required) {
    throw Error(0, fmt::format("no response from {}: {}", request.url.origin,
                               format_transfer_error(handle.get(), code, error_buffer.data())));
  }
  for (curl_header* header = nullptr;
       (header = curl_easy_nextheader(handle.get(), CURLH_HEADER, -1, header)) != nullptr;)
    response.headers[boost::to_lower_copy(std::string(header->name))] = header->value;

  // The options point into this stack frame. The reset keeps the connection.
  curl_easy_reset(handle.get());
  const std::scoped_lock lock(mutex_);
  idle_handles_by_origin_[request.url.origin].push_back(std::move(handle));
  return std::move(response);
}

}  // namespace github
