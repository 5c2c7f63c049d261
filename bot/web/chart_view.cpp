#include <fmt/chrono.h>

#include "bot/web/views.h"
#include "policy/report/report_text.h"

namespace bot {
namespace {

// In the units of the SVG's view box, which stretches to fit.
constexpr int chart_height = 60;
constexpr int chart_step = 10;

std::string format_day_label(std::chrono::sys_days day) {
  return fmt::format("{:%b %d}", fmt::gmtime(std::chrono::system_clock::to_time_t(day)));
}

/// `measure` returns a day's value, and `describe` formats a value.
View build_bar_chart(const policy::Trend& trend, const auto& measure, const auto& describe) {
  std::int64_t highest = 0;
  for (const policy::TrendDay& day : trend.days) highest = std::max(highest, measure(day));
  Views bars;
  for (const policy::TrendDay& day : trend.days) {
    const std::int64_t value = measure(day);
    const std::int64_t height = value == 0 ? 1 : std::max<std::int64_t>(value * chart_height / highest, 2);
    bars.push_back({{"x", std::to_string(bars.size() * chart_step + 1)},
                    {"y", std::to_string(chart_height - height)},
                    {"height", std::to_string(height)},
                    {"is_zero", value == 0},
                    {"tip", fmt::format("{}: {}", format_day_label(day.day), value == 0 ? "none" : describe(value))}});
  }
  return {{"box", fmt::format("0 0 {} {}", bars.size() * chart_step, chart_height)},
          {"bars", std::move(bars)},
          {"from", format_day_label(trend.days.front().day)},
          {"peak", highest == 0 ? "" : describe(highest)}};
}

}  // namespace

Views build_chart_views(const policy::Trend& trend) {
  View backlog = build_bar_chart(
      trend, [](const policy::TrendDay& day) -> std::int64_t { return day.backlog; },
      [](std::int64_t count) { return std::to_string(count); });
  backlog["name"] = "Backlog";
  backlog["kind"] = "backlog";
  backlog["figure"] = std::to_string(trend.days.back().backlog);

  View time = build_bar_chart(
      trend,
      [](const policy::TrendDay& day) -> std::int64_t { return day.time_to_land.value_or(github::Duration{}).count(); },
      [](std::int64_t time_taken) { return policy::format_duration(github::Duration{time_taken}); });
  time["name"] = "Median time to land";
  time["kind"] = "time";
  time["figure"] = trend.time_to_land ? policy::format_duration(*trend.time_to_land) : "–";
  return {std::move(backlog), std::move(time)};
}

}  // namespace bot
