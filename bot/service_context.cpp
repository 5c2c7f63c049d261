#include "bot/service_context.h"

#include "bot/log.h"
#include "github/api/app.h"

namespace bot {
namespace {

std::string get_service_database(const Options& options) {
  // A dry run must not advance the real service's cursors, or mark its commands as decided.
  if (options.dry_run) return options.data_dir / "dry-run.db";
  return options.database.empty() ? (options.data_dir / database_file_name).string() : options.database;
}

github::ClientOptions add_metrics(github::ClientOptions options, Metrics& metrics) {
  options.on_response = [&metrics](std::int64_t installation, const github::HttpResponse& response) {
    metrics.count_request(response.status);
    const auto remaining = policy::parse_number(response.get_header("x-ratelimit-remaining"));
    if (remaining && installation != github::as_app && response.get_header("x-ratelimit-resource") != "graphql")
      metrics.set_remaining_quota(installation, *remaining);
  };
  return options;
}

}  // namespace

github::ClientOptions get_client_options(const Options& options) {
  return {.api_url = options.api_url,
          .app_id = options.app_id,
          .private_key = options.private_key,
          .token = options.token,
          .ca_file = options.ca_file,
          .proxy = options.proxy,
          .writes_per_minute = options.writes_per_minute,
          .on_secret = register_secret};
}

ServiceContext::ServiceContext(Options service_options, const github::Clock& local_clock)
    : options(std::move(service_options)),
      client(add_metrics(get_client_options(options), metrics), local_clock),
      signer(options.signing_key.empty() ? git::Signer{} : git::create_ssh_signer(options.signing_key)),
      database(get_service_database(options)) {}

void ServiceContext::enqueue(std::span<const QueueEntry> entries) {
  if (entries.empty()) return;
  queue.enqueue(entries);
  on_enqueued();
}

git::Mirror& ServiceContext::get_mirror(policy::RepositoryId repository) {
  const std::scoped_lock lock(mutex_);
  const auto directory =
      options.data_dir / (options.dry_run ? "dry-run-mirrors" : "mirrors") / fmt::format("{}.git", repository);
  return mirrors_.try_emplace(repository, directory).first->second;
}

policy::Identity ServiceContext::get_identity(std::int64_t installation) {
  const std::scoped_lock load_lock(identity_load_mutex_);
  if (identity_) return *identity_;
  policy::Identity identity{options.token.empty() ? github::get_app(client).slug + "[bot]"
                                                  : github::get_token_login(client)};
  identity.email = identity.login.empty() ? "cherrybot@users.noreply." + client.get_web_host()
                                          : github::get_noreply_address(client, installation, identity.login);
  const std::scoped_lock lock(mutex_);
  return identity_.emplace(identity);
}

policy::Identity ServiceContext::get_cached_identity() {
  const std::scoped_lock lock(mutex_);
  return identity_.value_or(policy::Identity{.login = "?"});
}

bool ServiceContext::is_ready() {
  constexpr std::uintmax_t min_free_size = 1 << 20;
  std::error_code error;
  return database.is_healthy() && database.is_writable() && !client.are_credentials_rejected() &&
         space(options.data_dir, error).available >= min_free_size && !error;
}

void ServiceContext::write_heartbeat(github::Duration sync_interval) {
  const policy::Heartbeat heartbeat{clock.now(), clock.get_offset(), sync_interval};
  store.apply_updates(0, std::array<policy::StoreUpdate, 1>{policy::put_note(policy::notes::heartbeat, heartbeat)},
                      heartbeat.written_at);
}

}  // namespace bot
