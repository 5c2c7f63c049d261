#include "bot/web/listeners.h"

#include <fmt/format.h>
#include <openssl/crypto.h>
#include <openssl/evp.h>
#include <openssl/sha.h>
#include <strings.h>

#include <mutex>

#include "bot/store/queue.h"
#include "bot/store/store_reader.h"
#include "bot/web/api.h"
#include "bot/web/dashboard.h"

namespace bot {
namespace {

HttpResponse restrict_method(const std::string& method) {
  return {.status = 405, .body = fmt::format("Use {}.\n", method), .headers = {{"Allow", method}}};
}

const unsigned char* as_octets(std::string_view text) { return reinterpret_cast<const unsigned char*>(text.data()); }

/// Compares digests, so that timing reveals neither the token's content nor its length.
bool is_same_token(std::string_view offered, std::string_view token) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> first{};
  std::array<unsigned char, SHA256_DIGEST_LENGTH> second{};
  SHA256(as_octets(offered), offered.size(), first.data());
  SHA256(as_octets(token), token.size(), second.data());
  return CRYPTO_memcmp(first.data(), second.data(), first.size()) == 0;
}

std::string parse_request_token(const std::string& authorization) {
  std::string credentials = authorization.substr(authorization.find(' ') + 1);
  if (strncasecmp(authorization.c_str(), "Bearer ", 7) == 0) return credentials;
  if (strncasecmp(authorization.c_str(), "Basic ", 6) != 0) return "";
  std::string decoded(credentials.size(), '\0');
  if (EVP_DecodeBlock(reinterpret_cast<unsigned char*>(decoded.data()), as_octets(credentials),
                      static_cast<int>(credentials.size())) < 0)
    return "";
  decoded.erase(decoded.find_last_not_of('\0') + 1);
  return decoded.substr(decoded.find(':') + 1);
}

/// Prevents DNS rebinding: a rebound page's requests have its own name in the Host header.
bool is_addressed_to_loopback(const std::string& host) {
  return is_loopback(host.starts_with('[') ? host.substr(1, host.find(']') - 1) : host.substr(0, host.find(':')));
}

std::optional<HttpResponse> find_admin_rejection(const HttpRequest& request, const std::string& token) {
  if (token.empty() && !is_addressed_to_loopback(request.header("host")))
    return HttpResponse{403, "Without --admin-token-file, only localhost and loopback addresses are served.\n"};
  if (!token.empty() && !is_same_token(parse_request_token(request.header("authorization")), token))
    return HttpResponse{.status = 401,
                        .body = "Give the admin token as a Bearer token, or as the password.\n",
                        .headers = {{"WWW-Authenticate", R"(Basic realm="cherrybot", charset="UTF-8")"}}};
  if (!request.is_read()) return restrict_method("GET");
  return std::nullopt;
}

HttpResponse create_metrics_response(Metrics& metrics, Database& database, Time now) {
  auto stats = database.is_healthy() ? std::optional(Queue(database).get_stats(now)) : std::nullopt;
  const bool is_writable = stats && database.is_writable();
  if (stats && !is_writable) {
    // The queue cannot record its failures. No item can complete, and the scheduled sync cannot be enqueued.
    stats->failing = std::max(stats->failing, stats->due + stats->leased) + 1;
    const auto heartbeat = StoreReader(database, 0).find_note(policy::notes::heartbeat);
    stats->oldest_due = std::min(stats->oldest_due.value_or(now), heartbeat ? heartbeat->written_at : now);
  }
  return {200, metrics.scrape(stats, is_writable, now), "text/plain; version=0.0.4; charset=utf-8"};
}

HttpServer::Handler create_admin_handler(const std::string& address, std::string token, Database& database,
                                         const github::Clock& clock, Metrics& metrics) {
  if (token.empty() && !is_loopback(HttpAddress::parse(address).host))
    throw std::invalid_argument(fmt::format(
        "the admin listener on {} could be reached from other machines: give it --admin-token-file", address));
  // A report's memory is proportional to its branch's records, so the API and the pages each build one at a time.
  const auto reporting = std::make_shared<std::array<std::mutex, 2>>();
  return [token = std::move(token), reporting, &database, &clock, &metrics](const HttpRequest& request) {
    if (auto refusal = find_admin_rejection(request, token)) return *refusal;
    if (request.path == "/metrics") return create_metrics_response(metrics, database, clock.now());
    const bool is_api = request.path == "/api/backports";
    const std::scoped_lock one_at_a_time(reporting->at(is_api ? 0 : 1));
    return is_api ? handle_backports_request(database, request) : dashboard(database, request, clock.now());
  };
}

HttpServer::Handler create_public_handler(std::function<DeliveryResponse(const Delivery&)> on_delivery,
                                          std::function<bool()> is_ready) {
  return [on_delivery = std::move(on_delivery), is_ready = std::move(is_ready)](const HttpRequest& request) {
    if (request.path == "/webhook") {
      if (request.method != "POST") return restrict_method("POST");
      DeliveryResponse output = on_delivery({.event = request.header("x-github-event"),
                                             .id = request.header("x-github-delivery"),
                                             .signature = request.header("x-hub-signature-256"),
                                             .content_type = request.header("content-type"),
                                             .body = request.body});
      return HttpResponse{output.status, std::move(output.text)};
    }
    if (request.path != "/healthz" && request.path != "/readyz") return HttpResponse{404, "Not found.\n"};
    if (!request.is_read()) return restrict_method("GET");
    return request.path == "/healthz" || is_ready() ? HttpResponse{200, "ok\n"} : HttpResponse{503, "not ready\n"};
  };
}

}  // namespace

PublicListener::PublicListener(const std::string& address, std::function<DeliveryResponse(const Delivery&)> on_delivery,
                               std::function<bool()> is_ready)
    : server_(address, create_public_handler(std::move(on_delivery), std::move(is_ready)), "/webhook") {}

AdminListener::AdminListener(const std::string& address, std::string token, Database& database,
                             const github::Clock& clock, Metrics& metrics)
    : server_(address, create_admin_handler(address, std::move(token), database, clock, metrics)) {}

}  // namespace bot
