#include "tests/fake_github/service_process.h"

#include <fmt/format.h>
#include <httplib.h>

namespace fake_github {

int find_free_port() {
  static std::atomic<unsigned> next = std::random_device{}() % 20'000;
  for (int tries = 0; tries < 1000; ++tries) {
    const auto port = static_cast<std::uint16_t>(10'000 + next++ % 20'000);
    const sockaddr_in address{.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
    const int probe = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    const bool is_free = bind(probe, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0;
    close(probe);
    if (is_free) return port;
  }
  throw std::runtime_error("found no free port for the service");
}

ServiceProcess::ServiceProcess(std::filesystem::path binary, const FakeGitHub& github,
                               const std::map<std::string, std::string>& flags)
    : binary_(std::move(binary)), port_(find_free_port()), admin_port_(find_free_port()), flags_(flags) {
  write_file(directory_.path() / "webhook-secret", webhook_secret + '\n');
  flags_.insert({{"--app-id", std::to_string(app_id)},
                 {"--private-key-file", Credentials::key_file()},
                 {"--webhook-secret-file", directory_.path() / "webhook-secret"},
                 {"--api-url", github.url()},
                 {"--listen", fmt::format("127.0.0.1:{}", port_)},
                 {"--admin-listen", fmt::format("127.0.0.1:{}", admin_port_)},
                 {"--data-dir", directory_.path() / "data"},
                 {"--writes-per-minute", "0"}});
}

void ServiceProcess::start() {
  std::vector<std::string> arguments{binary_, "serve"};
  for (const auto& [flag, value] : flags_)
    arguments.push_back(value.empty() ? flag : fmt::format("{}={}", flag, value));
  process_.emplace(Command{arguments}, directory_.path() / "log");
  if (!wait_until([&] { return !running() || get_page(port_, "/readyz"); }) || !running())
    throw std::runtime_error("the service did not start:\n" + log());
}

int ServiceProcess::stop(int signal) { return process_->stop(signal); }

double ServiceProcess::get_cpu_seconds() const {
  clockid_t clock = 0;
  timespec time{};
  if (clock_getcpuclockid(id(), &clock) != 0 || clock_gettime(clock, &time) != 0)
    throw std::runtime_error("cannot read the CPU time of the service");
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) / 1e9;
}

std::optional<std::string> ServiceProcess::get_admin_page(const std::string& path) const {
  return get_page(admin_port_, path);
}

bool wait_until(const std::function<bool()>& holds, Duration timeout) {
  for (const auto end = std::chrono::steady_clock::now() + timeout; std::chrono::steady_clock::now() < end;) {
    if (holds()) return true;
    std::this_thread::sleep_for(Duration{10});
  }
  return holds();
}

std::optional<std::string> get_page(int port, const std::string& path) {
  const auto reply = httplib::Client("127.0.0.1", port).Get(path);
  return reply && reply->status == 200 ? std::optional(reply->body) : std::nullopt;
}

}  // namespace fake_github
