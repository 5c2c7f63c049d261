// Logs the fake server's requests, and injects latency, faults and stale responses.
#pragma once

#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <random>
#include <set>

#include "tests/fake_github/model.h"

namespace re2 {
class RE2;
}

namespace fake_github {

struct ServerResponse {
  int status = 200;
  std::map<std::string, std::string> headers;
  std::string body;
  bool on_quota = false;
};

struct Call {
  /// `METHOD /path`, decoded and without its query.
  std::string request;
  std::string query;
  int status = 0;
  /// Git, the App's own endpoints and a 304 cost none.
  bool on_quota = false;
  /// Of both bodies.
  std::size_t bytes = 0;
};

struct Fault {
  /// A regular expression, searched for in `Call::request`.
  std::string request;
  /// 0 returns the normal response, after `hang` and `on_request`.
  int status = 502;
  std::string message = "Server Error";
  /// Replaces the error body that contains `message`.
  std::string body;
  std::map<std::string, std::string> headers;
  int times = 1;
  double chance = 1;
  /// The request is executed, and only its response is replaced.
  bool after_effect = false;
  /// In real time. `clear_faults` interrupts it.
  Duration hang{};
  /// Runs on the request's thread, to reproduce a race condition.
  std::function<void()> on_request;
};

class RequestInterceptor {
 public:
  static constexpr int always = std::numeric_limits<int>::max();

  /// Aborts if an injected fault never fired, since its test has then verified nothing.
  ~RequestInterceptor();

  void inject(Fault fault);
  /// Drops all faults, and wakes the requests that hang.
  void clear_faults();
  /// Added to each request, in real time.
  void set_latency(Duration latency);
  /// When the response to a GET that matches `request_pattern` has changed, the previous one is served once more with
  /// `probability`, as by a lagging replica.
  void set_lag(const std::string& request_pattern, double probability, unsigned seed);
  int get_stale_response_count() const;

  /// Returns the calls whose `request` matches the regular expression.
  std::vector<Call> calls(const std::string& request = {}) const;
  int get_quota_usage() const;
  void clear_requests();

  // For the server.

  /// Sleeps for the latency, and consumes the first matching fault.
  std::optional<Fault> admit(const std::string& request);
  void apply_fault(const Fault& fault);
  /// Returns `response`, or the previous one for `target`; see `set_lag`.
  ServerResponse apply_lag(const std::string& target, ServerResponse response);
  void log(Call call);

 private:
  mutable std::mutex mutex_;
  std::condition_variable faults_cleared_;
  int clear_count_ = 0;
  std::vector<std::pair<std::shared_ptr<re2::RE2>, Fault>> faults_;
  /// The patterns of the injected faults that have not fired, cleared ones included.
  std::set<std::shared_ptr<re2::RE2>> unfired_patterns_;
  std::mt19937 random_;
  Duration latency_{};
  std::shared_ptr<re2::RE2> lag_pattern_;
  double lag_probability_ = 0;
  /// By request target.
  std::map<std::string, ServerResponse> previous_responses_;
  int stale_response_count_ = 0;
  std::vector<Call> calls_;
};

}  // namespace fake_github
