// The CPU time, memory and pack count of the service under large inputs.
#include <random>

#include "tests/bot/support/socket.h"
#include "tests/fake_github/test_user.h"
#include "tests/load/stress.h"

namespace load {
namespace {

using namespace std::chrono_literals;

void start_with_webhooks(LoadFixture& fixture, ServiceProcess& service) {
  service.start();
  fixture.github.webhooks.set_target_ports({service.port()});
  fixture.github.webhooks.deliver_in_background();
  fixture.wait_for_backports(service, 1min);
}

double count_packs(const ServiceProcess& service) {
  return static_cast<double>(
      std::ranges::count_if(std::filesystem::recursive_directory_iterator(service.get_data_directory()),
                            [](const auto& entry) { return entry.path().extension() == ".pack"; }));
}

/// Each merge has two backports. The CPU time is compared over a sample, since that of one backport is a few ms.
void backport_without_pause() {
  constexpr size_t merge_count = 150, sample_size = 10;
  LoadFixture fixture(1);
  ServiceProcess service(CHERRYBOT_BINARY, fixture.github);
  start_with_webhooks(fixture, service);
  std::vector<double> cpu_seconds{service.get_cpu_seconds()};
  double max_pack_count = 0;
  while (cpu_seconds.size() <= merge_count) {
    fixture.merge_and_request(0);
    fake_github::wait_until([&] { return fixture.opened() == fixture.requested() && is_queue_empty(service); });
    cpu_seconds.push_back(service.get_cpu_seconds());
    max_pack_count = std::max(max_pack_count, count_packs(service));
  }

  fixture.wait_for_backports(service, 1min);
  fixture.expect_each_done_once();
  expect_at_most("most packs", max_pack_count, 50);
  const double first = cpu_seconds[sample_size] - cpu_seconds[0];
  print_measurement("CPU for each of the first 20, ms", 1000 * first / (2 * sample_size));
  expect_at_most("CPU of the last 20, relative to them",
                 (cpu_seconds[merge_count] - cpu_seconds[merge_count - sample_size]) / first, 2);
}

void backport_large_file() {
  LoadFixture fixture(1);
  auto& repo = *fixture.repositories.front();
  const fake_github::TestUser alice(repo, "alice");
  std::string text;
  for (std::mt19937 random(1); text.size() < 100'000'000;)
    text += fmt::format("{:x},{:x},{:x}\n", random(), random(), random());
  alice.set_branch("release/3.3", alice.push("develop", {{"data.csv", text}}));
  alice.push("release/3.3", {{"data.csv", "first\n" + text}});
  ServiceProcess service(CHERRYBOT_BINARY, fixture.github);
  start_with_webhooks(fixture, service);

  alice.add_label(alice.merge_pull("Fix the data", {{"data.csv", text + "last\n"}}), "backport 3.3");

  fake_github::wait_until([&] { return fixture.opened() == 1 && is_queue_empty(service); }, 5min);
  expect_at_least("backports", static_cast<double>(fixture.opened()), 1);
  expect_at_most("peak memory, MB", get_peak_megabytes(service), 100);
}

void deliver_largest_bodies() {
  constexpr size_t max_body_size = size_t{25} << 20;
  struct Shape {
    const char* name;
    const char* event;
    std::string prefix, item, suffix;
  };
  const std::string origin = R"({"installation":{"id":1},"repository":{"id":1},)",
                    push = origin + R"("ref":"refs/heads/a","commits":[)";
  const std::vector<Shape> shapes{
      {"numbers", "push", push, "0,", "0]}"},
      {"empty objects", "push", push, "{},", "{}]}"},
      {"nested arrays", "push", push, "[", "]}"},
      {"as many paths as are allowed", "push", push + R"({"added":[)", '"' + std::string(24, 'x') + "\",", R"(""]}]})"},
      {"as many commits", "push", push, '"' + std::string(24, 'x') + "\",", "{}]}"},
      {"as many labels", "pull_request", origin + R"("action":"labeled","pull_request":{"number":1,"labels":[)",
       R"({"name":"backport )" + std::string(33, 'x') + "\"},", "{}]}}"},
      {"one comment of Markdown", "issue_comment",
       origin + R"("action":"created","issue":{"number":1},"comment":{"id":1,"body":"/retest\n)", R"(- *a*\n)",
       R"("}})"}};
  LoadFixture fixture(1);
  for (const auto& [name, event, prefix, item, suffix] : shapes) {
    auto body = prefix;
    while (body.size() + item.size() + suffix.size() <= max_body_size) body += item;
    body += suffix;
    ServiceProcess service(CHERRYBOT_BINARY, fixture.github);
    service.start();

    const auto status = support::post(service.port(), "/webhook", body,
                                      fmt::format("X-GitHub-Event: {}\r\nX-Hub-Signature-256: {}\r\n", event,
                                                  fake_github::sign_delivery(body)))
                            .status;

    expect_at_most(fmt::format("{}, status {}: peak memory, MB", name, status),
                   status == 202 || status == 400 ? get_peak_megabytes(service) : HUGE_VAL, 200);
  }
}

}  // namespace

void check_resources() {
  fmt::print("Signed deliveries of 25 MiB\n");
  deliver_largest_bodies();
  fmt::print("A 100 MB file that both sides changed\n");
  backport_large_file();
  fmt::print("300 backports with no pause\n");
  backport_without_pause();
}

}  // namespace load
