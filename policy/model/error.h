// A failed query or effect, as a value.
#pragma once

#include "policy/model/ids.h"

namespace policy {

/// What a work item is waiting for. The numbers are stored.
enum class WaitReason { none, time, rate_limit, write_budget, fetch, background_budget };

/// A worker tests it in memory before it loads a snapshot, so a waiting item makes no API call.
struct WaitCondition {
  WaitReason reason = WaitReason::none;
  /// For `write_budget`.
  size_t write_count = 0;
  bool operator==(const WaitCondition&) const = default;
};

struct Error {
  enum class Type {
    /// A retry may succeed.
    failure,
    /// GitHub understood the request and rejected it.
    rejection,
    corrupt_mirror,
    /// Not a failure: the work continues at `retry_at`.
    wait,
  };
  Type type = Type::failure;
  /// Contains no secret.
  std::string message;
  Time retry_at;
  WaitCondition wait;

  bool is_wait() const { return type == Type::wait; }
  bool is_rejection() const { return type == Type::rejection; }
  bool operator==(const Error&) const = default;
};

inline Error create_wait_error(std::string message, Time retry_at, WaitCondition condition = {WaitReason::time}) {
  return {Error::Type::wait, std::move(message), retry_at, condition};
}

/// After this many consecutive failures, a work item reports its error on GitHub.
inline constexpr int failure_report_threshold = 3;

}  // namespace policy
