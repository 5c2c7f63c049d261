// The client for all GitHub requests: credentials, retries, both rate limits, ETags and redirects. Thread-safe. A
// failed read is retried. A failed write is not, since it may have been applied: its work item loads a new snapshot
// first. Failures throw github::Error, and a rate limit throws RetryAfter.
#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <semaphore>

#include "github/http/rate_limiter.h"
#include "github/http/response_cache.h"
#include "github/http/server_clock.h"

namespace github {

/// The installation id for requests that authenticate as the App.
constexpr std::int64_t as_app = 0;
/// The installation id for a fixed token.
constexpr std::int64_t token_installation = -1;

struct ClientOptions {
  std::string api_url;
  std::int64_t app_id = 0;
  std::string private_key;
  std::string token;
  std::string ca_file;
  std::string proxy;
  int writes_per_minute = 0;
  /// Called with each new credential, so that it can be redacted.
  std::function<void(const std::string&)> on_secret = [](const std::string&) {};
  /// Called for each request, with status 0 if no response arrived.
  std::function<void(std::int64_t installation, const HttpResponse&)> on_response = [](std::int64_t,
                                                                                       const HttpResponse&) {};
};

/// On whose behalf a read is made.
struct Caller {
  Caller(std::int64_t installation_id, std::atomic<int>* call_count = nullptr)
      : installation(installation_id), quota_call_count(call_count) {}

  std::int64_t installation;
  /// If set, it is incremented for each response that costs quota.
  std::atomic<int>* quota_call_count;
};

struct ReadOptions {
  /// Empty for JSON.
  std::string accept;
  /// See HttpRequest::max_body_size.
  size_t max_size = max_response_size;
  /// See HttpRequest::is_not_found_expected.
  bool is_not_found_expected = false;
};

class Client {
 public:
  /// Throws if the URL or the private key is invalid.
  Client(ClientOptions options, const Clock& local_clock);

  const ServerClock& get_clock() const { return clock_; }
  /// Whether the last request of the App, or of an installation, ended with 401.
  bool are_credentials_rejected();

  /// Paths are relative to the API URL.
  HttpResponse get(Caller caller, const std::string& path, const ReadOptions& options = {});
  HttpResponse write(std::int64_t installation, const std::string& method, const std::string& path, std::string body);
  HttpResponse graphql(std::int64_t installation, std::string body);
  RateLimiter& get_rate_limiter(std::int64_t installation) { return get_account(installation).rate_limiter; }

  /// One request of git's HTTP protocol. `service` is `git-upload-pack` or `git-receive-pack`. Without
  /// `body`, requests the service's advertisement.
  void git(std::int64_t installation, const std::string& clone_url, const std::string& service,
           std::optional<std::string> body, const std::function<void(std::string_view)>& sink);

  /// Returns the web host, such as `github.com`.
  std::string get_web_host() const;

 private:
  struct Account {
    explicit Account(int writes_per_minute) : rate_limiter(writes_per_minute) {}
    RateLimiter rate_limiter;
    std::mutex write_mutex;
    std::mutex token_mutex;
    std::string token;
    Time renew_at;
    std::atomic<std::chrono::steady_clock::time_point> token_issued_at{};
    std::atomic<bool> is_token_confirmed = false;
    std::atomic<Time> rejected_at{};

    /// Whether `status` may mean that GitHub does not accept the new token yet yet.
    bool may_be_unknown_token(const HttpRequest& request, int status) const;
  };

  Account& get_account(std::int64_t installation);
  std::string get_credential(std::int64_t installation, const std::string& rejected);
  HttpRequest build_api_request(const std::string& method, const std::string& path, std::string body) const;
  HttpResponse write(std::int64_t installation, HttpRequest request);
  HttpResponse send_with_retries(std::int64_t installation, HttpRequest request);

  const ClientOptions options_;
  ServerClock clock_;
  std::atomic<size_t> api_version_index_ = 0;
  const Url api_;
  const std::string web_origin_;
  HttpClient http_;
  ResponseCache cache_;
  /// GitHub allows 100 requests at once, over all replicas.
  std::counting_semaphore<> read_slots_{32};
  std::mutex accounts_mutex_;
  std::map<std::int64_t, Account> accounts_;
};

}  // namespace github
