#include "bot/http/http.h"

#include <spdlog/spdlog.h>
#include <sys/mman.h>

#include <optional>

#include "bot/http/acceptor.h"
#include "bot/http/bounded_stream.h"
#include "policy/text/strings.h"

namespace bot {
namespace {

/// A request body. One over `own_body_memory` moves to its own memory mapping, since malloc would retain freed large
/// blocks in each arena.
class UploadedBody {
 public:
  UploadedBody(const HttpLimits& limits, std::atomic<size_t>& shared_in_use)
      : limits_(limits), shared_in_use_(shared_in_use) {}
  UploadedBody(const UploadedBody&) = delete;
  ~UploadedBody() {
    if (mapping_ != nullptr) munmap(mapping_, limits_.body_size);
    shared_in_use_ -= borrowed_;
  }

  enum class Capacity { enough, too_large, exhausted };
  Capacity append(const char* bytes, size_t size) {
    if (size_ + size > limits_.body_size) return Capacity::too_large;
    if (size_ + size > limits_.own_body_memory) {
      borrowed_ += size;
      if (shared_in_use_.fetch_add(size) + size > limits_.shared_body_memory) return Capacity::exhausted;
      if (mapping_ == nullptr) move_to_mapping();
      std::copy_n(bytes, size, mapping_ + size_);
    } else {
      buffer_.reserve(limits_.own_body_memory);
      buffer_.append(bytes, size);
    }
    size_ += size;
    return Capacity::enough;
  }

  std::string_view view() const { return {mapping_ != nullptr ? mapping_ : buffer_.data(), size_}; }

 private:
  void move_to_mapping() {
    void* mapping =
        mmap(nullptr, limits_.body_size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (mapping == MAP_FAILED) throw std::bad_alloc();
    madvise(mapping, limits_.body_size, MADV_NOHUGEPAGE);
    mapping_ = static_cast<char*>(mapping);
    std::ranges::copy(std::exchange(buffer_, {}), mapping_);
  }

  const HttpLimits& limits_;
  std::atomic<size_t>& shared_in_use_;
  std::string buffer_;
  char* mapping_ = nullptr;
  size_t size_ = 0;
  size_t borrowed_ = 0;
};

HttpRequest to_plain_request(const httplib::Request& request, std::string_view body) {
  HttpRequest plain{request.method, request.path, {request.params.begin(), request.params.end()}, {}, body};
  for (const auto& [name, value] : request.headers) plain.headers.emplace(policy::to_lower(name), value);
  return plain;
}

void fill_response(httplib::Response& response, HttpResponse plain) {
  response.status = plain.status;
  response.body = std::move(plain.body);
  response.set_header("Content-Type", plain.content_type);
  response.set_header("X-Content-Type-Options", "nosniff");
  for (const auto& [name, value] : plain.headers) response.set_header(name, value);
}

/// The request of the current thread. The library passes no context to its handlers.
struct HttpExchange {
  Peer& peer;
  BoundedStream stream;
  bool was_read_whole = false;
};
thread_local HttpExchange* current_exchange = nullptr;

}  // namespace

/// cpp-httplib parses and writes HTTP. Acceptor owns the sockets and threads.
class HttpServer::Engine : httplib::Server {
 public:
  Engine(const std::string& address, HttpServer::Handler handler, const std::string& upload_path, HttpLimits limits)
      : handler_(std::move(handler)), limits_(limits) {
    set_pre_routing_handler([this, upload_path](const httplib::Request& request, httplib::Response& response) {
      const bool is_upload = request.method == "POST" && !upload_path.empty() && request.path == upload_path;
      auto early = is_upload ? find_rejection(request) : output(request, {});
      if (!early) return HandlerResponse::Unhandled;
      fill_response(response, std::move(*early));
      return HandlerResponse::Handled;
    });
    Post(upload_path,
         [this](const httplib::Request& request, httplib::Response& response, const httplib::ContentReader& reader) {
           fill_response(response, upload(request, reader));
         });
    set_exception_handler([](const httplib::Request&, httplib::Response& response, const std::exception_ptr&) {
      fill_response(response, {503, "The request could not be read.\n"});
    });
    bind(address);
    acceptor_.emplace(svr_sock_.exchange(INVALID_SOCKET), limits_.connections, [this](Peer& peer) { serve(peer); });
  }

  int port() const { return port_; }

 private:
  void bind(const std::string& address) {
    const auto [host, port] = HttpAddress::parse(address);
    set_tcp_nodelay(true);
    // The default, SO_REUSEPORT, would let a second server share a busy port.
    set_socket_options([](socket_t socket) {
      const int yes = 1;
      setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
    });
    errno = 0;
    port_ = port == 0 ? bind_to_any_port(host) : bind_to_port(host, port) ? port : -1;
    if (port_ < 0) {
      const bool is_errno_relevant = errno == EADDRINUSE || errno == EACCES || errno == EADDRNOTAVAIL;
      throw std::runtime_error(
          fmt::format("cannot listen on {}: {}", address,
                      is_errno_relevant ? std::generic_category().message(errno) : "no such host"));
    }
    ::listen(svr_sock_, SOMAXCONN);  // The library's backlog is 5.
  }

  void serve(Peer& peer) {
    HttpExchange exchange{peer, {peer.socket, limits_}};
    BoundedStream& stream = exchange.stream;
    const auto refuse = [&](std::string_view status, const std::string& text) {
      const auto reply =
          fmt::format("HTTP/1.1 {}\r\nConnection: close\r\nContent-Length: {}\r\n\r\n{}", status, text.size(), text);
      stream.write(reply.data(), reply.size());
    };
    switch (stream.receive_head()) {
      case BoundedStream::Head::missing:
        return;
      case BoundedStream::Head::too_slow:
        refuse("408 Request Timeout", "The headers came too slowly.\n");
        break;
      case BoundedStream::Head::too_large:
        refuse("431 Request Header Fields Too Large", fmt::format("The headers exceed {} bytes.\n", limits_.head_size));
        break;
      case BoundedStream::Head::whole:
        bool closed = false;
        current_exchange = &exchange;
        process_request(stream, true, closed, nullptr);
        current_exchange = nullptr;
    }
    const bool sent = stream.flush();
    peer.is_responding = false;
    if (sent && !exchange.was_read_whole) stream.linger();
  }

  HttpResponse create_size_error() const {
    return {413, fmt::format("The body exceeds {} bytes.\n", limits_.body_size)};
  }

  std::optional<HttpResponse> find_rejection(const httplib::Request& request) const {
    if (request.has_header("Content-Encoding")) return HttpResponse{415, "A compressed body is not taken.\n"};
    if (request.is_multipart_form_data()) return HttpResponse{415, "A multipart body is not taken.\n"};
    if (request.get_header_value<std::uint64_t>("Content-Length") > limits_.body_size) return create_size_error();
    if (!request.has_header("Content-Length") && request.get_header_value("Transfer-Encoding") != "chunked")
      return HttpResponse{411, "Content-Length is missing.\n"};
    return std::nullopt;
  }

  HttpResponse upload(const httplib::Request& request, const httplib::ContentReader& reader) {
    using Capacity = UploadedBody::Capacity;
    UploadedBody body(limits_, shared_body_memory_in_use_);
    Capacity room = Capacity::enough;
    const bool whole = reader([&](const char* bytes, size_t size) {
      room = body.append(bytes, size);
      return room == Capacity::enough;
    });
    if (room == Capacity::too_large) return create_size_error();
    if (room == Capacity::exhausted) return {503, "Too many large bodies are arriving at once.\n"};
    if (current_exchange->stream.has_timed_out()) return {408, "The body came too slowly.\n"};
    if (!whole) return {400, "The body is cut short or malformed.\n"};
    current_exchange->was_read_whole = true;
    return output(request, body.view());
  }

  HttpResponse output(const httplib::Request& request, std::string_view body) const {
    current_exchange->peer.is_responding = true;
    try {
      return handler_(to_plain_request(request, body));
    } catch (const std::exception& failure) {
      spdlog::error("handling {} {} failed: {}", request.method, request.path, failure.what());
      return {503, "The service cannot do this now. Its log has the cause.\n"};
    }
  }

  const HttpServer::Handler handler_;
  const HttpLimits limits_;
  int port_ = -1;
  std::atomic<size_t> shared_body_memory_in_use_ = 0;
  /// Declared last, so that its threads are joined first.
  std::optional<Acceptor> acceptor_;
};

HttpServer::HttpServer(const std::string& address, Handler handler, const std::string& upload_path, HttpLimits limits)
    : engine_(std::make_unique<Engine>(address, std::move(handler), upload_path, limits)) {}

HttpServer::~HttpServer() = default;

int HttpServer::port() const { return engine_->port(); }

}  // namespace bot
