#include "bot/service.h"

#include <fcntl.h>
#include <sys/file.h>

#include "bot/intake/intake.h"
#include "bot/log.h"
#include "bot/reconcile/reconciler.h"
#include "bot/worker/worker_pool.h"

namespace bot {
namespace {

using LockFile = std::unique_ptr<FILE, decltype(&fclose)>;

/// The mirrors and the database contain private source code. A mounted volume can belong to another user, so its mode
/// may be immutable; the service's entries in it are therefore restricted too.
void restrict_permissions(const std::filesystem::path& data_directory) {
  using std::filesystem::perms;
  const std::string database = database_file_name;
  for (const auto& name :
       std::vector<std::string>{".", "mirrors", database, database + "-wal", "dry-run-mirrors", "dry-run.db"}) {
    std::error_code ignored;
    permissions(data_directory / name, perms::group_all | perms::others_all, std::filesystem::perm_options::remove,
                ignored);
  }
}

/// Only one process may use a data directory's mirrors and SQLite leases.
LockFile lock_data_directory(const Options& options) {
  std::error_code failed;
  std::filesystem::create_directories(options.data_dir, failed);
  LockFile file(std::fopen((options.data_dir / (options.dry_run ? "dry-run.lock" : "lock")).c_str(), "we"), fclose);
  if (!file)
    throw std::system_error(failed ? failed.value() : errno, std::generic_category(),
                            fmt::format("the data directory {}", options.data_dir.string()));
  if (flock(fileno(file.get()), LOCK_EX | LOCK_NB) != 0) {
    throw std::runtime_error(
        fmt::format("the data directory {} is in use by another cherrybot", options.data_dir.string()));
  }
  restrict_permissions(options.data_dir);
  return file;
}

}  // namespace

struct Service::Parts {
  Parts(Options options, const github::Clock& clock)
      : lock(lock_data_directory(options)), context(std::move(options), clock) {}

  LockFile lock;
  ServiceContext context;
  WorkerPool workers{context};
  // The listeners stop first.
  std::optional<AdminListener> admin;
  std::optional<PublicListener> webhooks;
};

Service::Service(Options options, const github::Clock& clock) {
  for (const auto& secret : options.webhook_secrets) register_secret(secret);
  parts_ = std::make_unique<Parts>(std::move(options), clock);
  auto& context = parts_->context;
  context.on_enqueued = [&workers = parts_->workers] { workers.notify_enqueued(); };
  if (!context.database.is_shared()) context.queue.drop_all_leases();
  if (!context.options.admin_listen.empty()) {
    parts_->admin.emplace(context.options.admin_listen, context.options.admin_token, context.database, context.clock,
                          context.metrics);
  }
  if (!context.options.listen.empty()) {
    parts_->webhooks.emplace(
        context.options.listen,
        [&context](const Delivery& delivery) {
          auto response = handle_delivery(context, delivery);
          context.metrics.count_delivery(delivery.event, response.status);
          return response;
        },
        [&context] { return context.is_ready(); });
  }
}

Service::~Service() = default;

int Service::port() const { return parts_->webhooks ? parts_->webhooks->port() : 0; }
int Service::admin_port() const { return parts_->admin ? parts_->admin->port() : 0; }

void Service::request_sync(std::optional<github::Time> since) {
  // It is due at time zero, since the local clock may still be corrected.
  parts_->context.enqueue(std::array{QueueEntry{.hint = since ? github::format_time(*since) : ""}});
}

void Service::start() { parts_->workers.start(); }

int Service::run_until_idle() {
  auto& context = parts_->context;
  int reconciled_count = 0;
  for (; const auto lease = context.queue.claim(context.clock.now(), max_workers_per_repository); ++reconciled_count)
    reconcile(context, *lease);
  if (reconciled_count > 0) context.write_heartbeat({});
  return reconciled_count;
}

std::optional<github::Duration> Service::find_next_delay() {
  const auto now = parts_->context.clock.now();
  return parts_->context.queue.find_next_due_time(now).transform([&](github::Time due) { return due - now; });
}

std::int64_t Service::count_failing_items() {
  return parts_->context.queue.get_stats(parts_->context.clock.now()).failing;
}

std::int64_t Service::count_blocked_items() { return parts_->context.queue.count_blocked_items(); }

}  // namespace bot
