#include "github/model/clock.h"

#include <fmt/chrono.h>

#include <sstream>

namespace github {

std::optional<Time> parse_time(std::string_view text) {
  for (const char* format : {"%FT%TZ", "%FT%T%Ez", "%FT%T%z", "%F", "%a, %d %b %Y %T GMT"}) {
    std::istringstream stream{std::string(text)};
    Time time;
    if (stream >> std::chrono::parse(format, time) && stream.peek() == EOF && time >= Time{}) return time;
  }
  return std::nullopt;
}

std::string format_time(Time time) {
  return fmt::format("{:%Y-%m-%dT%H:%M:%SZ}", fmt::gmtime(std::chrono::system_clock::to_time_t(time)));
}

}  // namespace github
