// A clock interface, which tests replace with a fake.
#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

namespace github {

using Duration = std::chrono::milliseconds;
using Time = std::chrono::sys_time<Duration>;

class Clock {
 public:
  virtual ~Clock() = default;
  virtual Time now() const = 0;
};

class SystemClock final : public Clock {
 public:
  Time now() const override { return std::chrono::floor<Duration>(std::chrono::system_clock::now()); }
};

/// Reads `2027-01-02T10:30:00Z`, the same with an offset, a bare date, or the date of an HTTP header.
std::optional<Time> parse_time(std::string_view text);
/// Writes `2027-01-02T10:30:00Z`.
std::string format_time(Time time);

}  // namespace github
