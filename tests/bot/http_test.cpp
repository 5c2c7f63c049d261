#include "bot/http/http.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <future>
#include <list>

#include "tests/bot/support/socket.h"
#include "tests/fake_github/service_process.h"

namespace bot {
namespace {

using namespace std::chrono_literals;
using support::Socket;
using testing::HasSubstr;

HttpResponse echo(const HttpRequest& request) { return {200, request.header("x-echo") + std::string(request.body)}; }

HttpServer echo_server(HttpLimits limits = {}) { return {"127.0.0.1:0", echo, "/in", limits}; }

support::Reply send_raw_request(const HttpServer& server, const std::string& bytes) {
  const Socket socket(server.port());
  socket.send(bytes);
  return socket.reply();
}

const std::string upload_start = "POST /in HTTP/1.1\r\n";
const std::string chunked_start = upload_start + "Transfer-Encoding: chunked\r\n\r\n";

TEST(HttpTest, BodyIsReceivedCompletelyUpToLimit) {
  const auto server = echo_server();
  const std::string largest(size_t{25} << 20, 'x');
  EXPECT_TRUE(support::post(server.port(), "/in", largest).body == largest);
  EXPECT_EQ(support::post(server.port(), "/in", largest + "x").status, 413);
  EXPECT_EQ(send_raw_request(server, chunked_start + "2\r\nab\r\n1\r\nc\r\n0\r\n\r\n").body, "abc");
}

TEST(HttpTest, EachInvalidRequestIsRejectedWithItsStatus) {
  const auto server = echo_server({.body_size = 100'000});
  std::string many_headers = upload_start;
  for (int i = 0; i < 20'000; ++i) many_headers += "A: b\r\n";
  const std::vector<std::tuple<const char*, std::string, int>> oversized_requests{
      {"endless headers", many_headers, 431},
      {"an endless line", "GET /" + std::string(1'000'000, 'a'), 431},
      {"a huge length", upload_start + "Content-Length: 400000000\r\n\r\n", 413},
      {"a negative length", upload_start + "Content-Length: -1\r\n\r\n", 413},
      {"no length", upload_start + "\r\n", 411},
      {"a huge chunk", chunked_start + "fffffff\r\n" + std::string(150'000, 'x'), 413},
      {"an endless chunk size", chunked_start + std::string(100'000, '0') + "1", 400},
      {"compression", upload_start + "Content-Encoding: gzip\r\nContent-Length: 1\r\n\r\nx", 415},
      {"multipart", upload_start + "Content-Type: multipart/form-data; boundary=a\r\nContent-Length: 1\r\n\r\nx", 415},
      {"no HTTP", "hello\r\n\r\n", 400},
  };
  for (const auto& [name, bytes, status] : oversized_requests)
    EXPECT_EQ(send_raw_request(server, bytes).status, status) << name;
  EXPECT_EQ(support::post(server.port(), "/in", "fine").body, "fine");
}

TEST(HttpTest, HeadersAreUnmodifiedAndCannotAmplifyResponse) {
  std::string ranges = "Range: bytes=0-1";
  for (int i = 0; i < 1500; ++i) ranges += ",0-1";
  const auto reply = support::get(echo_server().port(), "/", ranges + "\r\nAccept-Encoding: br\r\nX-Echo: 100%41\r\n");
  EXPECT_EQ(reply.status, 200);
  EXPECT_EQ(reply.body, "100%41");
}

TEST(HttpTest, LongHeaderOfProxyIsIgnored) {
  EXPECT_EQ(support::post(echo_server().port(), "/in", "fine", "Cookie: " + std::string(9000, 'x') + "\r\n").body,
            "fine");
}

TEST(HttpTest, SlowClientTimesOut) {
  EXPECT_EQ(send_raw_request(echo_server({.head_time = 500ms}), upload_start).status, 408);
  EXPECT_EQ(send_raw_request(echo_server({.transfer_time = 50ms}), upload_start + "Content-Length: 9\r\n\r\nx").status,
            408);
}

TEST(HttpTest, IdleConnectionsCloseForNewRequestAndShutdown) {
  std::list<Socket> idle;
  const auto server = echo_server({.head_time = 1h, .connections = 8});
  for (int i = 0; i < 100; ++i) idle.emplace_back(server.port());
  EXPECT_EQ(support::post(server.port(), "/in", "fine").body, "fine");
}

TEST(HttpTest, OnlyLargeBodiesUseSharedMemoryBudget) {
  const auto server = echo_server({.own_body_memory = 1000, .shared_body_memory = 100'000});
  EXPECT_EQ(support::post(server.port(), "/in", std::string(200'000, 'x')).status, 503);
  EXPECT_EQ(support::post(server.port(), "/in", std::string(90'000, 'x')).status, 200);

  const auto spent = echo_server({.own_body_memory = 1000, .shared_body_memory = 0});
  EXPECT_EQ(support::post(spent.port(), "/in", std::string(1000, 'x')).status, 200);
}

TEST(HttpTest, ShutdownCompletesRunningRequest) {
  std::promise<void> entered;
  std::promise<void> released;
  auto server = std::make_unique<HttpServer>("127.0.0.1:0", [&](const HttpRequest&) {
    entered.set_value();
    released.get_future().wait();
    return HttpResponse{200, "done"};
  });
  const int port = server->port();
  auto reply = std::async([&] { return support::get(port, "/"); });
  entered.get_future().wait();

  const std::jthread stopping([&] { server.reset(); });
  EXPECT_TRUE(fake_github::wait_until([&] { return !Socket(port).send("x"); }));
  released.set_value();
  EXPECT_EQ(reply.get().body, "done");
}

TEST(HttpTest, InvalidOrUsedAddressIsNamedInError) {
  const auto first = echo_server();
  const std::string busy = fmt::format("127.0.0.1:{}", first.port());
  EXPECT_THAT([&] { HttpServer(busy, echo); },
              testing::ThrowsMessage<std::runtime_error>(HasSubstr(busy + ": Address already in use")));
  for (const char* bad : {"8080", ":8080", "127.0.0.1:", "127.0.0.1:65536", "127.0.0.1:80x"})
    EXPECT_THAT([&] { HttpAddress::parse(bad); },
                testing::ThrowsMessage<std::invalid_argument>(HasSubstr("HOST:PORT")));
  EXPECT_EQ(HttpAddress::parse("[::1]:80").host, "::1");
}

}  // namespace
}  // namespace bot
