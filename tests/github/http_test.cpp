#include "github/http/http.h"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <httplib.h>

#include "github/http/client.h"
#include "github/model/errors.h"
#include "tests/fake_github/service_process.h"
#include "tests/github/tcp_server.h"

namespace github::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using testing::ThrowsMessage;

constexpr std::string_view empty_response = "HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n";

/// An HTTPS server that responds with the request's `Proxy-Authorization` header in brackets.
class TlsServer {
 public:
  explicit TlsServer(const std::string& subject_alt_name = "IP:127.0.0.1") {
    const auto key_file = directory_.path() / "key.pem";
    fake_github::run_for_output({{"openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256",
                                  "-nodes", "-subj", "/CN=127.0.0.1", "-addext", "subjectAltName=" + subject_alt_name,
                                  "-keyout", key_file, "-out", get_ca_file()}});
    server_.emplace(get_ca_file().c_str(), key_file.c_str());
    const auto respond = [](const httplib::Request& request, httplib::Response& response) {
      response.body = "[" + request.get_header_value("Proxy-Authorization") + "]";
    };
    server_->Get("/", respond).Post("/", respond);
    server_->set_keep_alive_timeout(1);
    port_ = server_->bind_to_any_port("127.0.0.1");
    listener_ = std::jthread([this] { server_->listen_after_bind(); });
    while (!server_->is_running()) std::this_thread::yield();
  }
  ~TlsServer() { server_->stop(); }

  std::string get_ca_file() const { return directory_.path() / "certificate.pem"; }
  int get_port() const { return port_; }

 private:
  fake_github::TempDirectory directory_;
  std::optional<httplib::SSLServer> server_;
  int port_ = 0;
  std::jthread listener_;
};

HttpRequest create_request(std::string_view scheme, int port, const std::string& method = "GET") {
  return {
      .method = method, .url = {fmt::format("{}://127.0.0.1:{}", scheme, port), "/"}, .is_idempotent = method == "GET"};
}

class ProxyTest : public testing::Test {
 protected:
  ProxyTest() { clear_variables(); }
  ~ProxyTest() override { clear_variables(); }

  static void clear_variables() {
    for (const char* name : {"https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY", "no_proxy", "NO_PROXY"})
      unsetenv(name);
  }

  std::string get_proxy_url(std::string_view password = "p%40ss") const {
    return fmt::format("http://user:{}@127.0.0.1:{}", password, proxy.get_port());
  }

  void handle_proxy_connection(int socket) {
    const auto head = read_request_head(socket);
    ++connect_count;
    EXPECT_THAT(head, AllOf(testing::StartsWith("CONNECT "), Not(HasSubstr("token"))));
    if (is_unavailable.exchange(false))
      return write_text(socket, "HTTP/1.1 503 Unavailable\r\nConnection: close\r\n\r\n");
    // user:p@ss
    if (!head.contains("Proxy-Authorization: Basic dXNlcjpwQHNz\r\n"))
      return write_text(
          socket, "HTTP/1.1 407 Denied\r\nProxy-Authenticate: Basic realm=\"proxy\"\r\nContent-Length: 0\r\n\r\n");
    write_text(socket, "HTTP/1.1 200 Connected\r\n\r\n");
    relay_to_port(socket, server.get_port());
  }

  std::atomic<int> connect_count = 0;
  std::atomic<bool> is_unavailable = false;
  TlsServer server;
  TcpServer proxy{[this](int socket) { handle_proxy_connection(socket); }};
  const HttpRequest request = create_request("https", server.get_port());
};

TEST_F(ProxyTest, DecodedPasswordGoesToProxyOnlyAndTunnelIsReused) {
  HttpClient client(server.get_ca_file(), get_proxy_url());
  EXPECT_EQ(client.send(request).body, "[]");
  EXPECT_EQ(client.send(request).body, "[]");
  EXPECT_EQ(connect_count, 1);
}

TEST_F(ProxyTest, UnavailableProxyIsRetried) {
  is_unavailable = true;
  const SystemClock clock;
  std::vector<int> statuses;
  Client client(
      {.api_url = request.url.origin,
       .token = "token",
       .ca_file = server.get_ca_file(),
       .proxy = get_proxy_url(),
       .on_response = [&](std::int64_t, const HttpResponse& response) { statuses.push_back(response.status); }},
      clock);

  EXPECT_EQ(client.get(token_installation, "/").body, "[]");
  EXPECT_THAT(statuses, testing::ElementsAre(0, 200));
}

TEST_F(ProxyTest, WrongPasswordErrorNamesProxyOnEveryAttempt) {
  setenv("https_proxy", get_proxy_url("secret").c_str(), 1);
  for (const auto& proxy_url : {get_proxy_url("secret"), std::string{}}) {
    HttpClient client(server.get_ca_file(), proxy_url);
    for (int attempt = 0; attempt < 2; ++attempt) {
      EXPECT_THAT(
          [&] { client.send(request); },
          ThrowsMessage<Error>(AllOf(HasSubstr(fmt::format("proxy 127.0.0.1:{} answered 407", proxy.get_port())),
                                     Not(HasSubstr("secret")))));
    }
  }
}

TEST_F(ProxyTest, VariablesSelectAndBypassProxy) {
  setenv("HTTPS_PROXY", get_proxy_url().c_str(), 1);
  EXPECT_EQ(HttpClient(server.get_ca_file(), "").send(request).status, 200);
  EXPECT_EQ(connect_count, 1);
  setenv("NO_PROXY", "127.0.0.1", 1);
  EXPECT_EQ(HttpClient(server.get_ca_file(), "").send(request).status, 200);
  EXPECT_EQ(connect_count, 1);
}

TEST_F(ProxyTest, MalformedUrlErrorOmitsPassword) {
  constexpr const char* url = "http://user:secret@127.0.0.1:port";
  EXPECT_THAT([&] { HttpClient("", url); },
              ThrowsMessage<std::invalid_argument>(AllOf(HasSubstr("--proxy"), Not(HasSubstr("secret")))));
  // Longer than libcurl's error buffer.
  setenv("https_proxy", ("http://user:secret" + std::string(300, 'x') + "@127.0.0.1:port").c_str(), 1);
  EXPECT_THAT([&] { HttpClient("", "").send(request); },
              ThrowsMessage<Error>(AllOf(HasSubstr("proxy"), Not(HasSubstr("secret")))));
}

TEST(HttpClientTest, CertificateWithMatchingCommonNameAndOtherAltNameIsRejected) {
  const TlsServer server("DNS:other.invalid");
  EXPECT_THAT([&] { HttpClient(server.get_ca_file(), "").send(create_request("https", server.get_port())); },
              ThrowsMessage<Error>(HasSubstr("certificate is not trusted")));
}

TEST(HttpClientTest, WriteSucceedsAfterServerClosesIdleTlsConnection) {
  const TlsServer server;
  std::atomic<int> closed_count = 0;
  const TcpServer relay([&](int socket) {
    relay_to_port(socket, server.get_port());
    shutdown(socket, SHUT_WR);
    ++closed_count;
  });
  HttpClient client(server.get_ca_file(), "");
  client.send(create_request("https", relay.get_port()));
  ASSERT_TRUE(fake_github::wait_until([&] { return closed_count == 1; }));

  EXPECT_EQ(client.send(create_request("https", relay.get_port(), "POST")).status, 200);
}

TEST(HttpClientTest, OnlyIdempotentRequestIsResentWhenReusedConnectionDrops) {
  std::atomic<int> request_count = 0;
  const TcpServer server([&](int socket) {
    if (read_request_head(socket).empty()) return;
    ++request_count;
    write_text(socket, empty_response);
    if (!read_request_head(socket).empty()) ++request_count;
  });
  HttpClient client("", "");
  const auto read_request = create_request("http", server.get_port());
  client.send(read_request);
  EXPECT_EQ(client.send(read_request).status, 200);
  EXPECT_EQ(request_count, 3);

  EXPECT_THAT([&] { client.send(create_request("http", server.get_port(), "POST")); },
              ThrowsMessage<Error>(HasSubstr("closed before a response")));
  EXPECT_EQ(request_count, 4);
}

TEST(HttpClientTest, SizeLimitAppliesToBodyAndNotToSink) {
  const TcpServer server([](int socket) {
    read_request_head(socket);
    write_text(socket, "HTTP/1.1 200 OK\r\nConnection: close\r\n\r\n" + std::string(max_response_size + 1, 'x'));
  });
  HttpClient client("", "");
  auto request = create_request("http", server.get_port());
  EXPECT_TRUE(client.send(request).is_truncated);

  size_t size = 0;
  request.sink = [&](std::string_view chunk) { size += chunk.size(); };
  client.send(request);
  EXPECT_EQ(size, max_response_size + 1);

  request.sink = [](std::string_view) { throw std::range_error("sink"); };
  EXPECT_THROW(client.send(request), std::range_error);
}

TEST(HttpClientTest, IdleTimeoutAbortsSilentConnection) {
  const TcpServer server([](int socket) {
    read_request_head(socket);
    read_request_head(socket);
  });
  auto request = create_request("http", server.get_port());
  request.timeouts.idle = std::chrono::milliseconds{50};
  EXPECT_THAT([&] { HttpClient("", "").send(request); }, ThrowsMessage<Error>(HasSubstr("no data from")));
}

TEST(UrlTest, PercentEncodingRoundTripsEveryByte) {
  std::string bytes;
  for (int value = 0; value < 256; ++value) bytes += static_cast<char>(value);
  EXPECT_EQ(get_form_field("a=1&value=" + percent_encode(bytes) + "&b=2", "value"), bytes);
  EXPECT_EQ(percent_encode("a/b c%2F#", "/"), "a/b%20c%252F%23");
  EXPECT_EQ(get_form_field("value=a+b", "value"), "a b");
}

TEST(ClockTest, ParsesGitHubFormatsAndRejectsInvalidDates) {
  for (const char* text : {"2027-01-02T10:30:00Z", "2027-01-02T10:30:00.000Z", "2027-01-02T12:30:00+02:00",
                           "2027-01-02T12:30:00+0200", "Sat, 02 Jan 2027 10:30:00 GMT"})
    EXPECT_EQ(format_time(parse_time(text).value_or(Time{})), "2027-01-02T10:30:00Z") << text;
  EXPECT_EQ(parse_time("2027-01-02"), parse_time("2027-01-02T00:00:00Z"));
  for (const char* text : {"", "2027-02-30", "1969-12-31", "2027-01-02x", "2027-01-02T10:30:00"})
    EXPECT_EQ(parse_time(text), std::nullopt) << text;
}

}  // namespace
}  // namespace github::test
