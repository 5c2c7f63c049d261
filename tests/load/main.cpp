#include <csignal>

#include "tests/load/stress.h"

namespace load {
namespace {

int missed_bounds = 0;

void check_bound(std::string_view what, double figure, std::string_view side, double bound, bool holds) {
  fmt::print("  {:<58}{:>10.6g}   {} {:g}{}\n", what, std::round(figure * 100) / 100, side, bound,
             holds ? "" : "   MISSED");
  missed_bounds += holds ? 0 : 1;
}

}  // namespace

void print_measurement(std::string_view what, double figure) {
  fmt::print("  {:<58}{:>10.6g}\n", what, std::round(figure * 100) / 100);
}

void expect_at_most(std::string_view what, double figure, double bound) {
  check_bound(what, figure, "at most", bound, figure <= bound);
}

void expect_at_least(std::string_view what, double figure, double bound) {
  check_bound(what, figure, "at least", bound, figure >= bound);
}

double get_seconds_since(Stopwatch::time_point start) {
  return std::chrono::duration<double>(Stopwatch::now() - start).count();
}

double get_peak_megabytes(const ServiceProcess& service) {
  const std::string status = fake_github::read_file(fmt::format("/proc/{}/status", service.id()));
  const std::string field = "VmHWM:";
  return std::stod(status.substr(status.find(field) + field.size())) * 1024 / 1e6;
}

void expect_clean_stop(ServiceProcess& service) {
  const auto start = Stopwatch::now();
  if (service.running()) kill(service.id(), SIGTERM);
  fake_github::wait_until([&] { return !service.running(); });
  expect_at_most("seconds to stop on SIGTERM", get_seconds_since(start), 30);
  expect_at_most("exit status", service.stop(SIGKILL), 0);
}

}  // namespace load

int main(int argc, char** argv) try {
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  std::signal(SIGPIPE, SIG_IGN);
  // The full disk comes first, since only a process without threads can take a mount namespace.
  const std::vector<std::tuple<std::string, std::string, void (*)()>> checks{
      {"faults", "disk", load::check_full_disk}, {"faults", "kills", load::check_faults},
      {"load", "load", load::check_load},        {"scale", "scale", load::check_scale},
      {"cost", "api", load::check_api_cost},     {"cost", "resources", load::check_resources}};
  const std::set<std::string> chosen(argv + 1, argv + argc);
  for (const std::string& word : chosen)
    if (std::ranges::none_of(checks, [&](const auto& other_check) {
          return std::get<0>(other_check) == word || std::get<1>(other_check) == word;
        }))
      throw std::invalid_argument(
          "usage: ./run stress [faults | disk | kills | load | scale | cost | api | resources]...");
  for (const auto& [group, name, check] : checks)
    if (chosen.empty() || chosen.contains(group) || chosen.contains(name)) check();
  fmt::print("Bounds missed: {}\n", load::missed_bounds);
  return load::missed_bounds == 0 ? 0 : 1;
} catch (const std::exception& failure) {
  std::fprintf(stderr, "%s\n", failure.what());
  return 2;
}
