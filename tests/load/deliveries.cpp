#include <nlohmann/json.hpp>

#include "bot/store/queue.h"
#include "bot/web/listeners.h"
#include "tests/load/stress.h"

namespace load {
namespace {

/// No pull request on the fake server has such a number.
constexpr int first_synthetic_number = 500'000;

nlohmann::json capture_labelled_event(LoadFixture& fixture) {
  const fake_github::TestUser alice(*fixture.repositories.front(), "alice");
  const fake_github::Number number = alice.merge_pull("A model for deliveries", {{"model.cc", "fixed\n"}});
  fixture.github.webhooks.drop_pending();
  std::string body;
  const bot::PublicListener capture_server(
      "127.0.0.1:0",
      [&](const bot::Delivery& delivery) {
        body = delivery.body;
        return bot::DeliveryResponse{200, ""};
      },
      [] { return true; });
  fixture.github.webhooks.set_target_ports({capture_server.port()});
  alice.add_label(number, "cherry-pick: release/3.3");
  fixture.github.webhooks.deliver_pending();
  fixture.github.webhooks.set_target_ports({});
  alice.remove_label(number, "cherry-pick: release/3.3");
  fixture.github.webhooks.drop_pending();
  return nlohmann::json::parse(body);
}

}  // namespace

Deliveries::Deliveries(LoadFixture& fixture) : fixture_(fixture) {
  constexpr size_t real_size = 20'000;
  nlohmann::json event = capture_labelled_event(fixture);
  event.erase("number");
  event["pull_request"]["number"] = "NUMBER";
  // A real payload has hundreds of short fields, which cost more to parse than one long field.
  for (int i = 0; event.dump().size() < real_size; ++i)
    event["pull_request"][fmt::format("field_{}_url", i)] = fmt::format("https://hub.example/repos/acme/widget/{}", i);
  const std::string text = event.dump();
  const std::string mark = "\"NUMBER\"";
  before_ = text.substr(0, text.find(mark));
  after_ = text.substr(before_.size() + mark.size());
}

int Deliveries::send(int port, int index) const {
  const std::string body = fmt::format("{}{}{}", before_, first_synthetic_number + index, after_);
  const auto headers = fmt::format(
      "Content-Type: application/json\r\nX-GitHub-Event: pull_request\r\nX-GitHub-Delivery: {}\r\n"
      "X-Hub-Signature-256: {}\r\n",
      index, fake_github::sign_delivery(body));
  return support::post(port, "/webhook", body, headers).status;
}

size_t Deliveries::count_lost(const ServiceProcess& service, const std::vector<int>& accepted) const {
  std::set<std::string> seen;
  for (const fake_github::Call& call : fixture_.github.interceptor.calls("^GET .*/(pulls|issues)/[0-9]+$"))
    if (call.status == 404) seen.insert(call.request.substr(call.request.rfind('/') + 1));

  bot::Database database(service.get_data_directory() / bot::database_file_name);
  bot::Queue queue(database);
  while (const auto lease = queue.claim(fixture_.clock.now() + std::chrono::years{1}, 1)) {
    if (const auto* item = std::get_if<policy::SourceItem>(&lease->entry.item.subject))
      seen.insert(item->source.to_string());
    queue.release(*lease, {});
  }
  return std::ranges::count_if(
      accepted, [&](int index) { return !seen.contains(std::to_string(first_synthetic_number + index)); });
}

}  // namespace load
