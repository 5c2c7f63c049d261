// The state that intake and all workers share. Thread-safe.
#pragma once

#include <atomic>

#include "bot/metrics.h"
#include "bot/options.h"
#include "bot/reconcile/load/settings_cache.h"
#include "bot/store/store.h"
#include "git/mirror/mirror.h"
#include "git/odb/signer.h"
#include "github/http/client.h"
#include "policy/model/identity.h"

namespace bot {

github::ClientOptions get_client_options(const Options& options);

class ServiceContext {
 public:
  ServiceContext(Options service_options, const github::Clock& local_clock);

  /// The entries are on disk when this returns.
  void enqueue(std::span<const QueueEntry> entries);
  git::Mirror& get_mirror(policy::RepositoryId repository);
  /// The first call loads it from GitHub.
  policy::Identity get_identity(std::int64_t installation);
  /// Makes no request. Until `get_identity` has succeeded, returns an identity that matches no login.
  policy::Identity get_cached_identity();
  /// False while the database is unusable, the disk is full, or GitHub rejects the credentials.
  bool is_ready();
  /// `sync_interval` is zero if no further sync is scheduled.
  void write_heartbeat(github::Duration sync_interval);

  const Options options;
  Metrics metrics;
  github::Client client;
  /// GitHub's time, for the queue too, so that replicas agree.
  const github::ServerClock& clock = client.get_clock();
  const git::Signer signer;
  Database database;
  Store store{database};
  Queue queue{database};
  SettingsCache settings{database};
  /// Set before any thread starts.
  std::function<void()> on_enqueued = [] {};
  /// The token cannot write checks, so the service writes commit statuses.
  std::atomic<bool> uses_statuses = false;

 private:
  std::mutex mutex_;
  std::map<policy::RepositoryId, git::Mirror> mirrors_;
  std::optional<policy::Identity> identity_;
  std::mutex identity_load_mutex_;
};

}  // namespace bot
