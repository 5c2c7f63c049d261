// The reads of one snapshot. For one thread.
//
// A read starts when it is first named, runs concurrently with the others, and happens once. So naming reads early puts
// them in one round trip. Failures throw.
#pragma once

#include <any>
#include <future>
#include <utility>

#include "bot/reconcile/load/address_space.h"
#include "bot/reconcile/load/settings_cache.h"
#include "git/mirror/mirror.h"
#include "git/odb/signer.h"
#include "github/api/reader.h"
#include "policy/model/snapshot.h"
#include "policy/sync/consistency.h"

namespace bot {

using github::PullNumber;
using policy::BranchName;
using policy::SourceId;

struct ReadContext {
  github::Client& client;
  git::MirrorSession& mirror;
  SettingsCache& settings_cache;
  StoreReader store;
  const git::Signer& signer;
  /// 0 if the service uses a token.
  std::int64_t app_id = 0;
  policy::RepositoryRecord repository;
  policy::Identity self;
  Time now;
  /// Receives the cache entries that loaders compute. The reconciler stores them, also if the snapshot is discarded.
  std::vector<policy::StoreUpdate>& cache_updates;
  std::atomic<int>& quota_call_count;
};

/// The stored name or default branch of the repository is out of date, so the snapshot has to be discarded.
struct RepositoryChanged : std::runtime_error {
  explicit RepositoryChanged(std::optional<policy::RepositoryRecord> record, const std::string& message)
      : runtime_error(message), current_record(std::move(record)) {}
  /// Unset if the name now belongs to another repository.
  std::optional<policy::RepositoryRecord> current_record;
};

class ReadCache : public ReadContext {
 public:
  explicit ReadCache(ReadContext context);
  ReadCache(const ReadCache&) = delete;

  /// Starts a call of `Method`, a member of github::Reader.
  template <auto Method, class... Arguments>
  auto prefetch(const Arguments&... arguments) {
    return start_once(
        typeid(std::integral_constant<decltype(Method), Method>).name() + (std::string{} + ... + to_key(arguments)),
        [this, arguments...] { return (reader_.*Method)(arguments...); });
  }
  /// The result lives as long as the cache.
  template <auto Method, class... Arguments>
  const auto& read(const Arguments&... arguments) {
    const auto future = prefetch<Method>(arguments...);
    return future.get();
  }

  std::shared_future<git::Branches> prefetch_branches();
  const git::Branches& get_branches();
  /// Returns zero if `branch` does not exist.
  git::CommitId get_tip(const BranchName& branch) { return git::get_tip(get_branches(), branch); }
  /// The record, the identity, the branches and the settings at the default branch's tip.
  const policy::RepositoryFacts& get_repository_facts();
  const policy::Settings& get_settings() { return get_repository_facts().settings; }
  bool is_source_branch(const BranchName& branch) {
    return get_settings().is_source(branch, repository.default_branch);
  }

  // These three record what they return, for the consistency rule.
  const std::optional<github::PullRequest>& find_pull(PullNumber number);
  std::optional<policy::Thread> find_thread(PullNumber number);
  const std::vector<github::Review>& list_reviews(PullNumber pull);
  const std::map<PullNumber, policy::ThreadReads>& get_thread_reads() const { return thread_reads_; }

  /// Throws the git error that has kept the absence of a settings file from being confirmed.
  void expect_confirmed_settings() const {
    if (git_error_) std::rethrow_exception(git_error_);
  }

  bool has_write_permission(const std::string& login);
  git::Repository& get_git() {
    expect_confirmed_settings();
    return mirror.get_repository();
  }

  /// Returns the value that `set_cached_note` gave `key`, or else the stored one.
  template <class Value>
  std::optional<Value> find_cached_note(const policy::NoteKey<Value>& key) const {
    const auto found = cached_notes_.find(key.name);
    return found != cached_notes_.end() ? policy::decode_note<Value>(found->second) : store.find_cached_note(key);
  }
  template <class Value>
  void set_cached_note(const policy::NoteKey<Value>& key, const std::type_identity_t<Value>& value) {
    cached_notes_[key.name] = policy::encode_note(value);
    cache_updates.emplace_back(policy::put_note(key, value));
  }

  /// The bare commits that this snapshot has found in markers and trailers.
  std::map<SourceId, policy::CommitRequest> discovered_commits;

 private:
  static std::string to_key(const github::PullFilter& filter) {
    return fmt::format(" {} {} {}", filter.base, filter.head, std::to_underlying(filter.state));
  }
  static std::string to_key(Time time) { return " " + github::format_time(time); }
  static std::string to_key(const auto& argument) { return fmt::format(" {}", argument); }

  template <class Read>
  std::shared_future<std::invoke_result_t<Read>> start_once(const std::string& key, Read read) {
    using Future = std::shared_future<std::invoke_result_t<Read>>;
    auto& future = futures_[key];
    // If no thread can be started, the read runs when its result is needed.
    if (!future.has_value()) {
      const auto launch = has_room_for_thread() ? std::launch::async | std::launch::deferred : std::launch::deferred;
      future = Future(std::async(launch, std::move(read)));
    }
    return std::any_cast<Future>(future);
  }

  void check_repository(const github::Repository& current) const;
  std::string load_settings_text(git::CommitId tip);
  std::shared_ptr<const ParsedSettings> load_settings();

  const github::Reader reader_;
  std::optional<policy::RepositoryFacts> repository_facts_;

  /// Set if the default settings are unconfirmed. No gate, pick or sync can then complete.
  std::exception_ptr git_error_;
  std::map<PullNumber, policy::ThreadReads> thread_reads_;
  std::map<std::string, std::string> cached_notes_;
  /// Declared last, so that running reads end before what they use is destroyed.
  std::map<std::string, std::any> futures_;
};

}  // namespace bot
