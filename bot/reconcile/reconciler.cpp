#include "bot/reconcile/reconciler.h"

#include <spdlog/spdlog.h>

#include "bot/log.h"
#include "bot/reconcile/errors.h"
#include "bot/reconcile/execute/effect_executor.h"
#include "bot/reconcile/load/item_loaders.h"
#include "bot/reconcile/load/query_resolver.h"
#include "policy/command/command_planner.h"
#include "policy/source/status_planner.h"
#include "policy/sync/write_prediction.h"

namespace bot {
namespace {

using namespace policy;
using namespace std::chrono_literals;

/// A trigger that differs in each snapshot, such as a head that keeps moving, requeues the item after this many.
constexpr int max_load_count = 4;

Duration get_backoff(int failure_count) { return std::min<Duration>(1s * (1 << std::min(failure_count, 10)), 15min); }

/// Returns the threads whose observations are read before the snapshot. A trigger in another thread costs a reload.
std::vector<PullNumber> list_item_threads(const WorkSubject& subject) {
  if (const auto* item = std::get_if<SourceItem>(&subject)) return {item->source.get_pull_number()};
  const auto* item = std::get_if<GateItem>(&subject);
  if (item == nullptr) return {};
  const auto* source = std::get_if<SourceId>(&item->lease_key);
  return {item->pull, source != nullptr ? source->get_pull_number() : 0};
}

bool is_background_item(const FollowUp& follow_up) {
  const auto* item = std::get_if<FollowUpItem>(&follow_up);
  return item != nullptr && item->is_background;
}

/// The value of `key` in the log.
std::string describe_subject(const WorkSubject& subject) {
  if (const auto* item = std::get_if<SourceItem>(&subject)) return item->source.to_reference();
  if (const auto* item = std::get_if<GateItem>(&subject)) return fmt::format("#{}", item->pull);
  if (const auto* item = std::get_if<PermissionItem>(&subject)) return fmt::format("#{}", item->thread);
  if (const auto* item = std::get_if<BranchItem>(&subject)) return item->branch;
  return "sync";
}

class Reconciler {
 public:
  Reconciler(ServiceContext& service, const Lease& lease, RepositoryRecord repository)
      : service_(service),
        lease_(lease),
        entry_(lease.entry),
        repository_(std::move(repository)),
        mirror_(service.get_mirror(repository_.id),
                [this](const std::string& name, std::optional<std::string> body, const git::Sink& sink) {
                  service_.client.git(repository_.installation, repository_.clone_url, name, std::move(body), sink);
                }),
        reservation_(service.client.get_rate_limiter(repository_.installation)) {}

  void run() {
    auto& rate_limiter = service_.client.get_rate_limiter(repository_.installation);
    if (entry_.is_background && service_.options.limits_background_work) {
      if (const auto budget = rate_limiter.test_background_budget(service_.clock.now()); !budget)
        return service_.queue.release(lease_, {get_background_due_time(entry_.due, budget.error()),
                                               lease_.failure_count,
                                               {WaitReason::background_budget}});
    }
    const auto wait = lease_.wait.reason == WaitReason::none ? predict_wait_condition() : lease_.wait;
    if (const auto retry_at = test_wait_condition(wait))
      return service_.queue.release(lease_, {retry_at, lease_.failure_count, wait});
    auto result = capture_error(
        [&] { return std::visit([&](const auto& item) { return reconcile_item(item); }, entry_.item.subject); });
    const Retry retry = get_retry(result);
    if (retry.failure_count > lease_.failure_count && retry.failure_count > failure_report_threshold)
      report_failure(result.error->message);

    if (entry_.is_background || std::ranges::any_of(result.follow_ups, is_background_item))
      rate_limiter.count_background_calls(quota_call_count_, service_.clock.now());
    mirror_.close();
    if (is_mirror_corrupt_) {
      spdlog::warn("the mirror is corrupt, and will be fetched again");
      service_.get_mirror(repository_.id).remove();
    }
    for (const auto& update : result.store_updates) {
      if (const auto* deletion = std::get_if<DeleteRepository>(&update)) {
        spdlog::info("the App is no longer installed on the repository {}: deleting its data", deletion->repository);
        service_.get_mirror(deletion->repository).remove();
      }
    }
    result.store_updates.insert_range(result.store_updates.begin(), cache_updates_);
    service_.metrics.count_work_item(retry.failure_count > lease_.failure_count);
    if (!service_.store.commit_result(lease_, result, read_set_, retry, service_.clock.now()))
      spdlog::warn("the lease has passed to another worker, so the result is discarded");
    service_.on_enqueued();
    auto& mirror = service_.get_mirror(repository_.id);
    mirror.merge_packs();
    if (std::holds_alternative<RepositorySyncItem>(entry_.item.subject)) mirror.collect_garbage();
  }

 private:
  ReconcileResult reconcile_item(const SourceItem& item) {
    // A hint that has once failed to fetch would fail again.
    const auto merge_commit = lease_.failure_count == 0 ? decode_note<git::CommitId>(entry_.hint) : git::CommitId{};
    return load_and_run(plan_source,
                        [&](ReadCache& cache) { return load_source_facts(cache, item.source, merge_commit); });
  }
  ReconcileResult reconcile_item(const GateItem& item) {
    return load_and_run(plan_gate, [&](ReadCache& cache) { return load_gate_item_facts(cache, item); });
  }
  ReconcileResult reconcile_item(const BranchItem& item) {
    return load_and_run(plan_branch, [&](ReadCache& cache) {
      return load_branch_facts(cache, item.branch, decode_note<git::CommitId>(entry_.hint), entry_.due);
    });
  }
  ReconcileResult reconcile_item(const PermissionItem& item) {
    return load_and_run(plan_permission_check,
                        [&](ReadCache&) { return PermissionFacts{item, decode_note<CommentId>(entry_.hint)}; });
  }
  // A sync only polls, so a concurrent change to the store does not requeue it.
  ReconcileResult reconcile_item(const RepositorySyncItem&) {
    auto result = load_and_run(plan_sync, [&](ReadCache& cache) {
      return load_sync_facts(cache, github::parse_time(entry_.hint), service_.options.history_start);
    });
    read_set_.clear();
    return result;
  }
  ReconcileResult reconcile_item(const AppSyncItem&) {
    return load_and_run(plan_app_sync, [&](ReadCache& cache) {
      auto facts = load_app_sync_facts(cache, list_repositories(service_.database), service_.options.repositories);
      facts.hint = entry_.hint;
      return facts;
    });
  }

  /// Loads again while a result has triggers that were not observed before its snapshot.
  template <class Facts>
  ReconcileResult load_and_run(Plan (*planner)(const Snapshot<Facts>&), const auto& load_facts) {
    std::vector<Observation> observed_triggers;
    for (int load_count = 0; load_count < max_load_count; ++load_count) {
      read_set_.clear();
      ReadCache cache(create_read_context());
      Snapshot<Facts> snapshot{
          {.now = cache.now, .failure_count = lease_.failure_count, .repository = {repository_, cache.self}}};
      snapshot.observations = observed_triggers;
      for (const auto thread : list_item_threads(entry_.item.subject)) {
        for (const auto& record : cache.store.list_observations(thread, cache.now))
          snapshot.observations.push_back(record.observation);
      }
      snapshot.facts = load_facts(cache);
      if constexpr (needs_branches<Facts>) snapshot.repository = cache.get_repository_facts();

      auto result = plan_and_execute(cache, snapshot, [&] { return planner(snapshot); });
      if (result) return std::move(*result);
      observed_triggers.append_range(result.error());
    }
    return {.requeue_at = service_.clock.now()};
  }

  /// The other planners make no use of the branches and the settings, which cost a request.
  template <class Facts>
  static constexpr bool needs_branches =
      !std::is_same_v<Facts, AppSyncFacts> && !std::is_same_v<Facts, PermissionFacts> &&
      !std::is_same_v<Facts, FailureFacts>;

  /// Extends `snapshot` until `plan` needs no query and has no new effect. Returns the unobserved triggers instead, if
  /// there are any.
  std::expected<ReconcileResult, std::vector<Observation>> plan_and_execute(ReadCache& cache, SnapshotBase& snapshot,
                                                                            const std::function<Plan()>& plan) {
    for (std::vector<Observation> validated_triggers;;) {
      auto result = plan();
      if (!result) {
        resolve_queries(cache, result.error(), snapshot.query_results);
        continue;
      }
      if (auto unobserved = list_unobserved_triggers(result->triggers, snapshot.observations); !unobserved.empty())
        return std::unexpected(std::move(unobserved));
      if (!list_unobserved_triggers(result->triggers, validated_triggers).empty()) {
        if (const auto retry_at = find_stale_reads(cache))
          return ReconcileResult{.error = create_wait_error("GitHub's lists to show a delivered event", *retry_at)};
        validated_triggers = result->triggers;
      }
      if (result->effect_groups.empty()) {
        if (const auto retry_at = find_stale_reads(cache))
          result->requeue_at = std::min(*retry_at, result->requeue_at.value_or(*retry_at));
        return std::move(*result);
      }
      execute(std::move(result->effect_groups), snapshot.effect_results);
    }
  }

  /// Returns when to load again if the snapshot lacks an observation of a thread that it has read.
  std::optional<Time> find_stale_reads(const ReadCache& cache) const {
    const auto now = service_.clock.now();
    std::vector<ObservationRecord> records;
    for (const auto& [thread, reads] : cache.get_thread_reads())
      records.append_range(cache.store.list_observations(thread, now));
    return find_stale_read_retry(records, cache.get_thread_reads(), now);
  }

  void execute(std::vector<EffectGroup> groups, std::vector<EffectResult>& results) {
    const auto& options = service_.options;
    const auto renew_lease = [this] {
      // With SQLite, this process holds every lease, and renews them.
      return !service_.database.is_shared() || service_.queue.renew(lease_, service_.clock.now());
    };
    const size_t previous_count = results.size();
    execute_effects({service_.client, service_.clock, repository_, mirror_, reservation_, renew_lease, options.dry_run,
                     options.token.empty() ? nullptr : &service_.uses_statuses},
                    std::move(groups), results);
    for (const auto& [effect, result, priority] : std::span(results).subspan(previous_count)) {
      ++quota_call_count_;
      is_mirror_corrupt_ |= !result && result.error().type == Error::Type::corrupt_mirror;
      if (const auto* open = std::get_if<OpenPull>(&effect); open != nullptr && open->eligible_at && result && *result)
        service_.metrics.observe_time_to_backport(service_.clock.now() - *open->eligible_at);
    }
  }

  ReadContext create_read_context() {
    const auto& options = service_.options;
    if (options.token.empty() && repository_.installation == github::token_installation)
      throw RepositoryChanged(std::nullopt, fmt::format("only a token has synced {}, and the App has not listed it",
                                                        repository_.full_name));
    const auto self = repository_.id != 0 ? service_.get_identity(repository_.installation) : Identity{};
    return {service_.client,      mirror_,
            service_.settings,    StoreReader(service_.database, repository_.id, &read_set_),
            service_.signer,      options.token.empty() ? options.app_id : 0,
            repository_,          self,
            service_.clock.now(), cache_updates_,
            quota_call_count_};
  }

  /// Returns the result of `reconcile_once`, or one that has its exception as the error.
  ReconcileResult capture_error(const std::function<ReconcileResult()>& reconcile_once) {
    try {
      return reconcile_once();
    } catch (const RepositoryChanged& change) {
      if (!change.current_record)
        return {.follow_ups = {FollowUpItem{{0, AppSyncItem{}}}}, .error = Error{.message = change.what()}};
      return {.store_updates = {UpsertRepository{*change.current_record}},
              .error = create_wait_error(change.what(), service_.clock.now())};
    } catch (const std::exception& exception) {
      auto error = to_error(exception, service_.clock.now());
      is_mirror_corrupt_ |= error.type == Error::Type::corrupt_mirror;
      return {.error = std::move(error)};
    }
  }

  /// An item that is about to write would otherwise load a snapshot only to find the write budget spent.
  WaitCondition predict_wait_condition() const {
    if (service_.options.writes_per_minute == 0 || service_.options.dry_run) return {};
    const StoreReader store(service_.database, repository_.id);
    const auto& subject = entry_.item.subject;
    size_t write_count = 0;
    if (const auto* gate = std::get_if<GateItem>(&subject))
      write_count = predict_write_count(store.find_gate(gate->pull));
    if (const auto* source = std::get_if<SourceItem>(&subject);
        source != nullptr && git::CommitId::parse(entry_.hint) && !store.find_gate(source->source.get_pull_number()))
      write_count = predict_write_count(store.list_records({.source = source->source}));
    return write_count > 0 ? WaitCondition{WaitReason::write_budget, write_count} : WaitCondition{};
  }

  /// Returns when to test again if `wait` is unmet. Makes no request.
  std::optional<Time> test_wait_condition(const WaitCondition& wait) {
    const auto now = service_.clock.now();
    if (wait.reason == WaitReason::fetch && service_.get_mirror(repository_.id).is_fetching()) return now + 1s;
    if (wait.reason != WaitReason::write_budget) return std::nullopt;
    const auto reserved = reservation_.reserve(wait.write_count, now);
    return reserved ? std::nullopt : std::optional{reserved.error()};
  }

  Retry get_retry(const ReconcileResult& result) const {
    // A dry run changes nothing, so another reconcile would find the same work.
    if (!result.error) return {service_.options.dry_run ? std::nullopt : result.requeue_at};
    const auto& error = *result.error;
    // The earlier reconcile may revoke a gate, which needs no write budget.
    if (error.wait.reason == WaitReason::write_budget && result.requeue_at && *result.requeue_at < error.retry_at)
      return {result.requeue_at, lease_.failure_count, {WaitReason::time}};
    if (error.is_wait()) {
      spdlog::info("waiting until {} for {}", github::format_time(error.retry_at), error.message);
      return {error.retry_at, lease_.failure_count, error.wait};
    }
    spdlog::error("attempt {} failed: {}", lease_.failure_count + 1, error.message);
    return {service_.clock.now() + get_backoff(lease_.failure_count), lease_.failure_count + 1};
  }

  void report_failure(const std::string& cause) {
    auto read_set = std::exchange(read_set_, {});
    const auto result = capture_error([&] {
      return load_and_run(plan_failure_report, [&](ReadCache&) { return FailureFacts{entry_.item.subject, cause}; });
    });
    if (result.error) spdlog::warn("cannot report the failure on GitHub: {}", result.error->message);
    read_set_ = std::move(read_set);
  }

  ServiceContext& service_;
  const Lease& lease_;
  const QueueEntry& entry_;
  const RepositoryRecord repository_;
  git::MirrorSession mirror_;
  github::WriteReservation reservation_;
  /// Of the last snapshot.
  ReadSet read_set_;
  /// Of all snapshots.
  std::vector<StoreUpdate> cache_updates_;
  std::atomic<int> quota_call_count_ = 0;
  bool is_mirror_corrupt_ = false;
};

}  // namespace

void reconcile(ServiceContext& service, const Lease& lease) {
  const auto& item = lease.entry.item;
  const auto repository = find_repository(service.database, item.repository);
  const LogContext log_context(repository ? repository->full_name : "", describe_subject(item.subject),
                               lease.entry.delivery);
  if (!repository && !std::holds_alternative<AppSyncItem>(item.subject)) return service.queue.release(lease, {});
  Reconciler(service, lease, repository.value_or(RepositoryRecord{})).run();
}

}  // namespace bot
