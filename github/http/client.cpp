#include "github/http/client.h"

#include <fmt/format.h>

#include <boost/algorithm/string.hpp>
#include <boost/scope_exit.hpp>
#include <thread>

#include "github/http/credentials.h"
#include "github/http/payloads.h"
#include "github/model/errors.h"

namespace github {
namespace {

using namespace std::chrono_literals;

constexpr size_t cache_budget = size_t{32} << 20;
constexpr int max_attempts = 3;
/// The first is preferred, since it has `merge_commit_sha` and every Enterprise Server supports it.
constexpr std::array api_versions{"2022-11-28", "2026-03-10"};
/// For this long, some of GitHub's servers may not accept a new token.
constexpr auto token_propagation_time = 4s;

Url parse_api_root(const std::string& url) {
  auto root = Url::parse(boost::trim_right_copy_if(url, boost::is_any_of("/")));
  const auto host = root.origin.substr(root.origin.find("//") + 2);
  const bool is_local = host.starts_with("localhost:") || host.starts_with("[::1]:") ||
                        (host.starts_with("127.") && boost::all(host, boost::is_any_of("0123456789.:")));
  if (root.origin.starts_with("http:") && !is_local) {
    throw std::invalid_argument(fmt::format("{} would send tokens unencrypted: use https", url));
  }
  return root;
}

/// GitHub's message, its details, and the permission that the call needs.
std::string format_error_cause(const HttpResponse& response) {
  std::string cause;
  try {
    const JsonDocument body(response.body);
    cause = body["message"].get_string();
    for (const auto& detail : body["errors"].list_items()) {
      const auto message = detail.get_string() + detail["message"].get_string();
      cause += ": " + (message.empty() ? detail["field"].get_string() + " " + detail["code"].get_string() : message);
    }
  } catch (const std::invalid_argument&) {
    if (!response.body.starts_with('<')) cause = boost::trim_copy(response.body.substr(0, 300));
  }
  // Every response has this header, so it is a cause only if the message says so.
  if (const auto permissions = response.get_header("x-accepted-github-permissions");
      cause.contains("not accessible by") && !permissions.empty())
    cause += fmt::format(" (needs the permission {})", permissions);
  return cause;
}

bool is_version_rejection(const HttpResponse& response) {
  return (response.status == 400 || response.status == 410) && boost::icontains(response.body, "version");
}

struct SemaphoreGuard {
  explicit SemaphoreGuard(std::counting_semaphore<>& of) : slots(of) { slots.acquire(); }
  SemaphoreGuard(const SemaphoreGuard&) = delete;
  ~SemaphoreGuard() { slots.release(); }
  std::counting_semaphore<>& slots;
};

}  // namespace

Client::Client(ClientOptions options, const Clock& local_clock)
    : options_(std::move(options)),
      clock_(local_clock),
      api_(parse_api_root(options_.api_url)),
      web_origin_(api_.path.empty() ? boost::replace_first_copy(api_.origin, "//api.", "//") : api_.origin),
      http_(options_.ca_file, options_.proxy),
      cache_(cache_budget) {
  options_.on_secret(options_.token.empty() ? sign_app_jwt(options_.app_id, options_.private_key, clock_.now())
                                            : options_.token);
}

std::string Client::get_web_host() const {
  const auto host = web_origin_.substr(web_origin_.find("//") + 2);
  return host.substr(0, host.rfind(':'));
}

Client::Account& Client::get_account(std::int64_t installation) {
  const std::scoped_lock lock(accounts_mutex_);
  return accounts_.try_emplace(installation, options_.writes_per_minute).first->second;
}

std::string Client::get_credential(std::int64_t installation, const std::string& rejected) {
  if (!options_.token.empty()) return options_.token;
  auto& account = get_account(installation);
  const std::scoped_lock lock(account.token_mutex);
  if (account.token != rejected && clock_.now() < account.renew_at) return account.token;
  if (installation == as_app) {
    account.token = sign_app_jwt(options_.app_id, options_.private_key, clock_.now());
    account.renew_at = clock_.now() + 5min;
    return account.token;
  }
  const auto path = fmt::format("/app/installations/{}/access_tokens", installation);
  auto request = build_api_request("POST", path, "{}");
  request.is_idempotent = true;
  const JsonDocument granted(send_with_retries(as_app, std::move(request)).body);
  account.token = granted["token"].get_string();
  account.token_issued_at = std::chrono::steady_clock::now();
  account.is_token_confirmed = false;
  account.renew_at = find_time(granted["expires_at"]).value_or(Time{}) - 5min;
  options_.on_secret(account.token);
  return account.token;
}

bool Client::Account::may_be_unknown_token(const HttpRequest& request, int status) const {
  const bool may_be_transient =
      status == 401 || (status == 403 && !is_token_confirmed) || (status == 404 && !request.is_not_found_expected);
  return may_be_transient && std::chrono::steady_clock::now() - token_issued_at.load() < token_propagation_time;
}

bool Client::are_credentials_rejected() {
  // A failing work item is retried more often than this, so an older rejection is of an unused installation.
  constexpr auto rejection_lifetime = 20min;
  const std::scoped_lock lock(accounts_mutex_);
  return std::ranges::any_of(accounts_, [&](const auto& entry) {
    return clock_.now() - entry.second.rejected_at.load() < rejection_lifetime;
  });
}

HttpRequest Client::build_api_request(const std::string& method, const std::string& path, std::string body) const {
  return {.method = method,
          .url = {api_.origin, api_.path + path},
          .headers = {{"Accept", "application/vnd.github+json"}, {"Content-Type", "application/json"}},
          .body = std::move(body),
          .is_idempotent = method == "GET"};
}

HttpResponse Client::send_with_retries(std::int64_t installation, HttpRequest request) {
  const auto operation = fmt::format("{} {}", request.method, request.url.path.substr(0, request.url.path.find('?')));
  auto& account = get_account(installation);
  auto& rate_limiter = account.rate_limiter;
  std::string rejected;
  const auto origin = request.url.origin;
  for (int attempt = 1;; ++attempt) {
    if (request.url.origin != origin || (origin != api_.origin && origin != web_origin_)) {
      throw Error(0, fmt::format("{} leads to {}, which is not this GitHub", operation, request.url.origin));
    }
    rate_limiter.check_not_blocked(clock_.now());
    const auto secret = get_credential(installation, rejected);
    request.headers["Authorization"] = request.is_git_request ? format_git_authorization(secret) : "Bearer " + secret;
    const size_t version_index = api_version_index_;
    if (!request.is_git_request) request.headers["X-GitHub-Api-Version"] = api_versions.at(version_index);
    const auto sent_at = clock_.get_local_time();
    const bool is_last = attempt == max_attempts;
    HttpResponse response;
    try {
      response = http_.send(request);
    } catch (const Error& error) {
      options_.on_response(installation, response);
      // A sink cannot receive the start of a response twice.
      if (request.is_idempotent && !is_last && !request.sink) continue;
      throw Error(0, fmt::format("{}: {}", operation, error.what()));
    }
    options_.on_response(installation, response);
    // A git response can take minutes to arrive after its headers.
    if (const auto date = parse_time(response.get_header("date")); date && !request.is_git_request)
      clock_.update_from_date(*date, sent_at);
    rate_limiter.update_from_response(response, clock_.now());
    if (response.status < 300 || response.status == 304) {
      account.is_token_confirmed = true;
      account.rejected_at = Time{};
      return response;
    }
    if (account.may_be_unknown_token(request, response.status)) {
      std::this_thread::sleep_for(500ms);
      --attempt;
      continue;
    }
    // 303 means that a write has taken effect.
    if (!is_last && response.status < 400 && (response.status != 303 || request.is_idempotent)) {
      const auto location = response.get_header("location");
      request.url = location.starts_with('/') ? Url{request.url.origin, location} : Url::parse(location);
    } else if (!is_last && response.status == 401 && rejected.empty()) {
      rejected = secret;
    } else if (!is_last && is_version_rejection(response)) {
      api_version_index_ = (version_index + 1) % api_versions.size();
    } else if (!is_last && response.status >= 500 && request.is_idempotent) {
      std::this_thread::sleep_for(50ms * attempt);
    } else {
      if (response.status == 401) account.rejected_at = clock_.now();
      const bool is_key = response.status == 401 && installation == as_app;
      throw Error(response.status,
                  fmt::format("{}: GitHub answered {}: {}{}", operation, response.status, format_error_cause(response),
                              is_key ? " (check the App id and the private key)" : ""));
    }
  }
}

HttpResponse Client::get(Caller caller, const std::string& path, const ReadOptions& options) {
  auto request = build_api_request("GET", path, {});
  if (!options.accept.empty()) request.headers["Accept"] = options.accept;
  request.max_body_size = options.max_size;

  request.is_not_found_expected = options.is_not_found_expected;
  const auto key = fmt::format("{}{}", caller.installation, path);
  auto cached = cache_.find(key);
  if (cached) request.headers["If-None-Match"] = cached->get_header("etag");
  const SemaphoreGuard slot(read_slots_);
  auto response = send_with_retries(caller.installation, std::move(request));
  if (response.status != 304 && caller.quota_call_count != nullptr) ++*caller.quota_call_count;
  if (response.status == 304 && cached) {
    cached->status = 304;
    return std::move(*cached);
  }
  if (!response.is_truncated && !response.get_header("etag").empty()) cache_.insert(key, response);
  return response;
}

HttpResponse Client::write(std::int64_t installation, HttpRequest request) {
  auto& writer = get_account(installation);
  const std::scoped_lock lock(writer.write_mutex);
  // GitHub counts a write when it arrives, which can be as late as its response.
  BOOST_SCOPE_EXIT_ALL(&) { writer.rate_limiter.count_write(clock_.now()); };
  return send_with_retries(installation, std::move(request));
}

HttpResponse Client::write(std::int64_t installation, const std::string& method, const std::string& path,
                           std::string body) {
  return write(installation, build_api_request(method, path, std::move(body)));
}

HttpResponse Client::graphql(std::int64_t installation, std::string body) {
  auto request = build_api_request("POST", "/graphql", std::move(body));
  boost::replace_first(request.url.path, "/api/v3/", "/api/");
  return write(installation, std::move(request));
}

void Client::git(std::int64_t installation, const std::string& clone_url, const std::string& service,
                 std::optional<std::string> body, const std::function<void(std::string_view)>& sink) {
  const bool is_read = service == "git-upload-pack";
  HttpRequest request{.url = Url::parse(fmt::format("{}/{}{}", clone_url, body ? "" : "info/refs?service=", service)),
                      .headers = {{"Git-Protocol", is_read ? "version=2" : "version=0"}},
                      .sink = sink,
                      .timeouts = git_timeouts,
                      .is_git_request = true,
                      .is_idempotent = is_read};
  if (body) {
    request.method = "POST";
    request.headers["Content-Type"] = fmt::format("application/x-{}-request", service);
    request.headers["Accept"] = fmt::format("application/x-{}-result", service);
    request.body = std::move(*body);
  }
  send_with_retries(installation, std::move(request));
}

}  // namespace github
