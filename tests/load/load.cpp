#include <csignal>

#include "tests/load/stress.h"

namespace load {
namespace {

using namespace std::chrono_literals;

/// Latency is measured from the scheduled send time, so that a stall counts for every delivery that it delays.
/// Returns the CPU time of the service, in seconds.
double deliver_at_high_rate(const char* binary, LoadFixture& fixture, const Deliveries& deliveries, bool has_bounds) {
  constexpr int count = 10'000;
  constexpr int senders = 100;
  ServiceProcess service(binary, fixture.github);
  service.start();
  fixture.wait_for_backports(service, 1min);

  std::vector<double> milliseconds(count);
  std::vector<int> statuses(count);
  const auto start = Stopwatch::now() + 100ms;
  {
    std::array<std::jthread, senders> threads;
    for (int first = 0; first < senders; ++first)
      threads.at(first) = std::jthread([&, first] {
        for (int index = first; index < count; index += senders) {
          const auto due = start + index * 1ms;
          std::this_thread::sleep_until(due);
          statuses[index] = deliveries.send(service.port(), index);
          milliseconds[index] = 1000 * get_seconds_since(due);
        }
      });
  }
  const double seconds = get_seconds_since(start);
  const double megabytes = get_peak_megabytes(service);
  const double cpu_seconds = service.get_cpu_seconds();
  service.stop(SIGKILL);
  if (!has_bounds) return cpu_seconds;

  std::vector<int> accepted;
  for (int index = 0; index < count; ++index)
    if (statuses[index] / 100 == 2) accepted.push_back(index);
  std::ranges::sort(milliseconds);
  print_measurement("bytes in each", static_cast<double>(deliveries.size()));
  expect_at_least("answered 2xx", static_cast<double>(accepted.size()), count);
  expect_at_least("a second", count / seconds, 990);
  print_measurement("median, ms", milliseconds[count / 2]);
  expect_at_most("p99, ms", milliseconds[count * 99 / 100], 50);
  print_measurement("slowest, ms", milliseconds.back());
  expect_at_most("peak memory, MB", megabytes, 200);
  expect_at_most("neither worked nor on disk after kill -9",
                 static_cast<double>(deliveries.count_lost(service, accepted)), 0);
  print_measurement("CPU, s", cpu_seconds);
  return cpu_seconds;
}

/// Sends `start`, and then `piece` until `total` bytes have gone or the service hangs up. Returns its status.
int flood(int port, const std::string& start, const std::string& piece, size_t total) {
  const support::Socket socket(port);
  socket.send("POST /webhook HTTP/1.1\r\nContent-Type: application/json\r\nX-GitHub-Event: push\r\n" + start);
  size_t sent = 0;
  while (sent < total && socket.send(piece)) sent += piece.size();
  return socket.reply().status;
}

void check_oversized_requests(LoadFixture& fixture, const Deliveries& deliveries) {
  constexpr size_t huge = 400'000'000;
  constexpr size_t large = 24'000'000;
  const std::string filler(100'000, 'x');
  const std::string bomb =
      fake_github::run_for_output({{"sh", "-c", fmt::format("head -c {} /dev/zero | gzip", huge)}});
  struct OversizedRequest {
    std::string start;
    std::string piece;
    size_t total;
    std::set<int> refusals;
  };
  std::vector<OversizedRequest> oversized_requests{
      {"", fmt::format("X-Filler: {}\r\n", filler.substr(0, 4000)), huge, {431}},
      {fmt::format("Content-Length: {}\r\n\r\n", huge), filler, huge, {413}},
      {"Transfer-Encoding: chunked\r\n\r\n", fmt::format("{:x}\r\n{}\r\n", filler.size(), filler), huge, {413, 503}},
      {fmt::format("Content-Encoding: gzip\r\nContent-Length: {}\r\n\r\n", bomb.size()), bomb, bomb.size(), {415}}};
  oversized_requests.insert(oversized_requests.end(), 16,
                            {fmt::format("Content-Length: {}\r\n\r\n", large), filler, large, {401, 503}});

  ServiceProcess service(CHERRYBOT_BINARY, fixture.github);
  service.start();
  std::deque<support::Socket> idle;
  while (idle.size() < 100) idle.emplace_back(service.port());
  std::atomic<size_t> ended = 0;
  std::atomic<int> not_refused = 0;
  std::vector<std::jthread> oversized_senders;
  oversized_senders.reserve(oversized_requests.size());
  for (const OversizedRequest& oversized_request : oversized_requests)
    oversized_senders.emplace_back([&] {
      if (!oversized_request.refusals.contains(
              flood(service.port(), oversized_request.start, oversized_request.piece, oversized_request.total)))
        ++not_refused;
      ++ended;
    });

  int sent = 0;
  int failed = 0;
  double slowest = 0;
  while (sent < 20 || ended < oversized_requests.size()) {
    const auto start = Stopwatch::now();
    failed += deliveries.send(service.port(), sent++) / 100 == 2 ? 0 : 1;
    slowest = std::max(slowest, get_seconds_since(start));
    std::this_thread::sleep_for(10ms);
  }
  expect_at_most("abuses that did not get their refusal", not_refused, 0);
  print_measurement("good deliveries meanwhile", sent);
  expect_at_most("of them not answered 2xx", failed, 0);
  expect_at_most("slowest of them, ms", 1000 * slowest, 1000);
  expect_at_most("peak memory, MB", get_peak_megabytes(service), 200);
  expect_clean_stop(service);
}

}  // namespace

void check_load() {
  LoadFixture fixture(1);
  const Deliveries deliveries(fixture);
  fixture.github.interceptor.set_latency(50ms);
  fmt::print("1,000 signed deliveries a second, each for another pull request, with the workers running\n");
  const double cpu_seconds = deliver_at_high_rate(CHERRYBOT_BINARY, fixture, deliveries, true);
  if (const char* baseline = std::getenv("BASELINE_BINARY"))
    print_measurement("CPU relative to $BASELINE_BINARY",
                      cpu_seconds / deliver_at_high_rate(baseline, fixture, deliveries, false));
  fmt::print("At once: endless headers, two 400 MB bodies, a gzip bomb, 16 unsigned 24 MB bodies, 100 idle peers\n");
  check_oversized_requests(fixture, deliveries);
}

}  // namespace load
