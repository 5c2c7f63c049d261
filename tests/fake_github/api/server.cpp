#include "tests/fake_github/api/server.h"

#include <fmt/format.h>
#include <httplib.h>

#include <fmt/chrono.h>
#include <future>

#include "tests/fake_github/api/exchange.h"
#include "tests/fake_github/traffic_log.h"

namespace fake_github {
namespace {

/// A kept connection holds its thread, so a fixed pool would stall the next client.
class ThreadPerTask : public httplib::TaskQueue {
 public:
  void enqueue(std::function<void()> task) override {
    running_.remove_if([](auto& element) { return element.wait_for(Duration{}) == std::future_status::ready; });
    running_.push_back(std::async(std::launch::async, std::move(task)));
  }
  void shutdown() override { running_.clear(); }

 private:
  std::list<std::future<void>> running_;
};

/// cpp-httplib 0.11 listens with a backlog of 5.
template <class Base>
struct ListenBacklogServer : Base {
  using Base::Base;
  int bind() {
    // The default options would let two fake servers share one port.
    this->set_socket_options([](socket_t) {});
    this->set_tcp_nodelay(true);
    const int port = this->bind_to_any_port("127.0.0.1");
    if (port < 0) throw std::runtime_error("the fake server found no free port");
    ::listen(this->svr_sock_, 512);
    return port;
  }
};

ServerResponse handle_request(FakeGitHub& github, const HttpRequest& http) try {
  auto reply = handle_git_request(github, http);
  return reply ? std::move(*reply) : handle_api_request(github, http);
} catch (const std::exception& error) {
  return create_error_response({500, error.what()});
}

ServerResponse respond_with_fault(const Fault& fault, FakeGitHub& github, const HttpRequest& http) {
  ServerResponse reply;
  if (fault.after_effect) reply = handle_request(github, http);
  github.interceptor.apply_fault(fault);
  if (fault.status == 0) return fault.after_effect ? reply : handle_request(github, http);
  reply = create_error_response({fault.status, fault.message});
  if (!fault.body.empty()) reply.body = fault.body;
  reply.headers.insert(fault.headers.begin(), fault.headers.end());
  return reply;
}

void serve(FakeGitHub& github, const httplib::Request& request, httplib::Response& response) {
  HttpRequest http{request.method,
                   request.path,
                   request.target,
                   request.params,
                   [&](const std::string& name) { return request.get_header_value(name); },
                   request.body};
  if (http.path.starts_with("/api/v3/")) http.path.erase(0, std::strlen("/api/v3"));
  if (http.path == "/api/graphql") http.path = "/graphql";
  const auto line = http.method + ' ' + http.path;

  const auto fault = github.interceptor.admit(line);
  auto reply = fault ? respond_with_fault(*fault, github, http) : handle_request(github, http);
  if (http.method == "GET") reply = github.interceptor.apply_lag(http.target, std::move(reply));
  github.interceptor.log(
      {line, http.raw_query(), reply.status, reply.on_quota, request.body.size() + reply.body.size()});
  record_exchange(http, fault && fault->status != 0 ? nullptr : &reply);
  reply.headers["Date"] =
      fmt::format("{:%a, %d %b %Y %T} GMT", fmt::gmtime(std::chrono::system_clock::to_time_t(github.clock().now())));
  response.status = reply.status;
  response.headers.insert(reply.headers.begin(), reply.headers.end());
  response.body = std::move(reply.body);
}

}  // namespace

Server::Server(FakeGitHub& github, bool tls) {
  const auto adopt = [&](const auto& server) {
    url_ = fmt::format("{}://127.0.0.1:{}", tls ? "https" : "http", server->bind());
    http_ = server;
  };
  if (tls)
    adopt(std::make_shared<ListenBacklogServer<httplib::SSLServer>>(CERTIFICATE_FILE, KEY_FILE));
  else
    adopt(std::make_shared<ListenBacklogServer<httplib::Server>>());

  const httplib::Server::Handler handler = [&github](const auto& request, auto& response) {
    // cpp-httplib 0.11 prefers Brotli at its slowest level, which GitHub does not offer.
    const_cast<httplib::Request&>(request).headers.erase("Accept-Encoding");
    serve(github, request, response);
  };
  http_->Get(".*", handler).Post(".*", handler).Put(".*", handler).Patch(".*", handler).Delete(".*", handler);
  http_->set_keep_alive_max_count(std::numeric_limits<int>::max());
  http_->new_task_queue = [] { return new ThreadPerTask; };
  listener_ = std::jthread([this] { http_->listen_after_bind(); });
  // Until then, `stop` would do nothing.
  while (!http_->is_running()) std::this_thread::yield();
}

Server::~Server() { http_->stop(); }

}  // namespace fake_github
