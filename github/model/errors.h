#pragma once

#include <stdexcept>

#include "github/model/clock.h"

namespace github {

struct Error : std::runtime_error {
  Error(int code, const std::string& message) : runtime_error(message), status(code) {}
  /// 0 if no response arrived.
  int status;

  /// GitHub rejected the request, so an immediate retry would also fail.
  bool is_client_error() const { return status >= 400 && status < 500 && status != 401 && status != 408; }
  bool message_contains(std::string_view message) const { return std::string_view(what()).contains(message); }
};

/// Not a failure: the work item is requeued, and its worker is released.
struct RetryAfter : std::runtime_error {
  RetryAfter(Time time, const std::string& reason) : runtime_error(reason), until(time) {}
  Time until;
};

}  // namespace github
