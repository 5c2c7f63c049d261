// `cherrybot serve` runs the service until a signal, and `cherrybot sync` until its queue is empty.
#include <malloc.h>
#include <spdlog/spdlog.h>

#include <csignal>
#include <thread>
#include <utility>

#include "bot/cli/commands.h"
#include "bot/cli/service_flags.h"
#include "bot/service.h"

namespace bot {
namespace {

using namespace std::chrono_literals;

struct SyncFlags : ServiceFlags {
  std::string since;
};

struct ServeFlags : SyncFlags {
  std::vector<std::string> secret_files;
  std::string admin_token_file;
  int sync_seconds = 300;
};

/// A new-handler, after which the allocation is retried. Under a limit on address space, thread stacks can use all of
/// it until their threads end. Throwing at once can abort the process, since nlohmann::json's destructor allocates.
void wait_for_memory() {
  constexpr auto timeout = 30s, retry_interval = 1s;
  using Clock = std::chrono::steady_clock;
  thread_local Clock::time_point first_failure, last_failure;
  const auto now = Clock::now();
  if (now - std::exchange(last_failure, now) > 10 * retry_interval) first_failure = now;
  if (now - first_failure > timeout) throw std::bad_alloc();
  std::this_thread::sleep_for(retry_interval);
}

std::optional<github::Time> parse_since(const std::string& text) {
  const auto since = github::parse_time(text);
  if (!text.empty() && !since)
    throw std::invalid_argument(fmt::format("--since takes 2027-01-31 or 2027-01-31T12:00:00Z, not \"{}\"", text));
  return since;
}

void serve(ServeFlags& flags) {
  auto& options = flags.options;
  options.history_start = parse_since(flags.since);
  flags.load();
  for (const auto& path : flags.secret_files)
    options.webhook_secrets.push_back(read_secret_file(path, "--webhook-secret-file"));
  options.admin_token = read_secret_file(flags.admin_token_file, "--admin-token-file");
  options.sync_interval = std::chrono::seconds{flags.sync_seconds};
  // Each read has a short-lived thread, and one malloc arena per thread would retain unused memory.
  mallopt(M_ARENA_MAX, 4);

  // Otherwise each delivery's buffers are returned to the kernel, and cause page faults for the next one.
  mallopt(M_MMAP_THRESHOLD, 2 << 20);
  mallopt(M_TRIM_THRESHOLD, 4 << 20);
  std::set_new_handler(wait_for_memory);

  // Blocked before any thread starts, so that only `sigwait` receives them.
  sigset_t stop;
  sigemptyset(&stop);
  sigaddset(&stop, SIGTERM);
  sigaddset(&stop, SIGINT);
  pthread_sigmask(SIG_BLOCK, &stop, nullptr);

  const github::SystemClock clock;
  Service service(options, clock);
  service.start();
  spdlog::info("listening on port {}, and for the dashboard on port {}{}", service.port(), service.admin_port(),
               options.webhook_secrets.empty() ? "; with no webhook secret, sync alone finds the work" : "");
  int signal = 0;
  sigwait(&stop, &signal);
  spdlog::info("stopping after the running work items; a second signal stops at once, and loses nothing");
  pthread_sigmask(SIG_UNBLOCK, &stop, nullptr);
}

void run_sync(SyncFlags& flags) {
  const auto since = parse_since(flags.since);
  // The command has to finish the history that it was asked for.
  flags.options.limits_background_work = !since;
  flags.load();
  const github::SystemClock clock;
  Service service(flags.options, clock);
  service.request_sync(since);
  int reconciled_count = service.run_until_idle();
  // Covers one minute of the write throttle, and the first retries of a failure. Later work is left to the next sync.
  const auto timeout = [&] { return service.count_failing_items() > 0 ? 5s : 65s; };
  for (auto delay = service.find_next_delay(); delay && *delay < timeout(); delay = service.find_next_delay()) {
    std::this_thread::sleep_for(std::max<github::Duration>(*delay, 10ms));
    reconciled_count += service.run_until_idle();
  }
  const auto blocked_count = service.count_blocked_items();
  spdlog::info("the sync is done: {} work items reconciled, {} failing or rate-limited", reconciled_count,
               blocked_count);
  if (blocked_count > 0) throw CLI::RuntimeError(1);
}

}  // namespace

void add_serve_command(CLI::App& app) {
  auto& command = *app.add_subcommand("serve", "Run the service");
  const auto flags = std::make_shared<ServeFlags>();
  flags->options.listen = "0.0.0.0:8080";
  flags->options.admin_listen = "127.0.0.1:8081";
  flags->add_connection(command);
  add_flag(command, "webhook-secret-file", flags->secret_files, "FILE",
           "Give two to rotate it; with none, sync alone finds the work")
      ->delimiter(',');
  add_flag(command, "listen", flags->options.listen, "HOST:PORT", "For webhooks and health checks")
      ->capture_default_str();
  add_flag(command, "admin-listen", flags->options.admin_listen, "HOST:PORT", "For the dashboard, its API and metrics")
      ->capture_default_str();
  add_flag(command, "admin-token-file", flags->admin_token_file, "FILE", "Needed unless --admin-listen is on loopback");
  add_flag(command, "sync-interval", flags->sync_seconds, "SECONDS", "Between two syncs")
      ->check(CLI::Range(1, 604'800).description(""))
      ->capture_default_str();
  add_flag(command, "since", flags->since, "DATE", "Read the history from this date, unless the store already has it");
  flags->add_work(command);
  command.callback([flags] { serve(*flags); });
}

void add_sync_command(CLI::App& app) {
  auto& command = *app.add_subcommand("sync", "Sync once and work to the end, for cron or a scheduled workflow");
  command.footer("Exits with 0, with 1 where something keeps failing, and with 2 on a mistake in the flags.");
  const auto flags = std::make_shared<SyncFlags>();
  flags->add_connection(command);
  flags->add_token(command);
  add_flag(command, "since", flags->since, "DATE", "Look back to this date, instead of to the last sync");
  flags->add_work(command);
  command.callback([flags] { run_sync(*flags); });
}

}  // namespace bot
