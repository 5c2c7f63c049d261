#include "tests/integration/in_process_service.h"

#include <future>

#include "bot/log.h"
#include "tests/fake_github/service_process.h"

namespace integration {

using namespace std::chrono_literals;

InProcessService::InProcessService(fake_github::FakeGitHub& github, fake_github::FakeClock& clock)
    : github_(github), clock_(clock) {
  bot::start_logging(false);
  options = {.app_id = fake_github::app_id,
             .private_key = fake_github::read_file(fake_github::Credentials::key_file()),
             .webhook_secrets = {fake_github::webhook_secret},
             .api_url = github.url(),
             .listen = "127.0.0.1:0",
             .admin_listen = "127.0.0.1:0",
             .data_dir = directory_.path() / "data",
             .writes_per_minute = 0};
}

void InProcessService::start() {
  stop();
  github_.webhooks.drop_pending();
  service_.emplace(options, clock_);
  github_.webhooks.set_target_ports({service_->port()});
  sync();
}

void InProcessService::stop() {
  github_.webhooks.set_target_ports({});
  service_.reset();
}

void InProcessService::restart_with_empty_store() {
  stop();
  std::filesystem::remove_all(options.data_dir);
  start();
}

int InProcessService::reconcile_due_items() {
  std::vector<std::future<int>> workers;
  for (int index = 1; index < worker_count; ++index)
    workers.push_back(std::async(std::launch::async, [this] { return service_->run_until_idle(); }));
  int reconcile_count = service_->run_until_idle();
  for (auto& worker : workers) reconcile_count += worker.get();
  return reconcile_count;
}

int InProcessService::run_until_idle() {
  // Each pass handles the webhooks that the previous one caused, so only a feedback loop needs this many.
  constexpr int max_pass_count = 30;
  int total_count = 0;
  for (int pass = 0; pass < max_pass_count; ++pass) {
    // The service may delay an item briefly, to coalesce a burst of events.
    clock_.advance(1s);
    const int delivery_count = github_.webhooks.deliver_pending();
    const int reconcile_count = reconcile_due_items();
    if (delivery_count + reconcile_count == 0) return total_count;
    total_count += reconcile_count;
  }
  throw std::runtime_error(fmt::format("the service is not idle after {} passes", max_pass_count));
}

void InProcessService::advance_time(github::Duration time) {
  const auto end = clock_.now() + time;
  for (github::Duration step = 1s; clock_.now() < end; step *= 2) {
    clock_.advance(std::min(step, end - clock_.now()));
    run_until_idle();
  }
}

void InProcessService::sync(std::optional<github::Time> since) {
  service_->request_sync(since);
  run_until_idle();
}

std::string InProcessService::get_admin_page(const std::string& path) const {
  return fake_github::get_page(service_->admin_port(), path).value_or("");
}

}  // namespace integration
