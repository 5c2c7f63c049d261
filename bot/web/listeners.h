// The public listener, for GitHub and the load balancer, and the admin listener, for users and Prometheus. Each
// constructor starts listening or throws, and each destructor waits for the running requests.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "bot/http/http.h"
#include "bot/metrics.h"
#include "bot/store/database.h"
#include "github/model/clock.h"

namespace bot {

struct Delivery {
  std::string event, id, signature, content_type;
  std::string_view body;
};

struct DeliveryResponse {
  int status;
  std::string text;
};

/// POST /webhook, /healthz and /readyz.
class PublicListener {
 public:
  /// Both callbacks are called concurrently. An exception is logged, and results in status 503.
  PublicListener(const std::string& address, std::function<DeliveryResponse(const Delivery&)> on_delivery,
                 std::function<bool()> is_ready);
  int port() const { return server_.port(); }

 private:
  HttpServer server_;
};

/// /metrics, the dashboard and its API.
class AdminListener {
 public:
  /// `token` is accepted as a Bearer token or a Basic password. If it is empty, `address` must be a loopback address.
  AdminListener(const std::string& address, std::string token, Database& database, const github::Clock& clock,
                Metrics& metrics);
  int port() const { return server_.port(); }

 private:
  HttpServer server_;
};

}  // namespace bot
