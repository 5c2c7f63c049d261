// Read access to the rows of one repository. For one thread.
#pragma once

#include "bot/store/database.h"
#include "policy/model/notes.h"
#include "policy/model/observations.h"
#include "policy/model/records.h"

namespace bot {

using github::Time;

/// Each function repeats one read, and returns whether its result is unchanged.
using ReadSet = std::vector<std::function<bool(Sql&)>>;

struct SourceItemCounts {
  std::int64_t due = 0;
  std::int64_t leased = 0;
};

class StoreReader {
 public:
  /// The reads of the first group are appended to `read_set`, unless it is null.
  StoreReader(Database& database, policy::RepositoryId repository, ReadSet* read_set = nullptr)
      : database_(database), repository_(repository), read_set_(read_set) {}

  /// In the order in which the sources were merged.
  std::vector<policy::BackportRecord> list_records(const policy::RecordFilter& filter) const;
  /// By pull request number.
  std::vector<policy::GateRecord> list_gates(const policy::GateFilter& filter) const;
  std::optional<policy::GateRecord> find_gate(policy::PullNumber pull) const;
  /// Oldest first.
  std::vector<policy::CommandComment> list_commands(policy::PullNumber thread) const;
  std::optional<std::string> find_encoded_note(const std::string& name) const;
  template <class Value>
  std::optional<Value> find_note(const policy::NoteKey<Value>& key) const {
    return find_encoded_note(key.name).transform(policy::decode_note<Value>);
  }

  // A concurrent change to the following does not invalidate a plan.
  /// For a note that caches what GitHub or the mirror has.
  template <class Value>
  std::optional<Value> find_cached_note(const policy::NoteKey<Value>& key) const {
    return StoreReader(database_, repository_).find_note(key);
  }
  /// The unexpired observations of `thread`.
  std::vector<policy::ObservationRecord> list_observations(policy::PullNumber thread, Time now) const;
  std::map<policy::BranchName, policy::BranchPoint> list_branch_points() const;
  /// See policy::SyncWindow::history_start.
  std::optional<Time> find_history_start() const;
  /// See policy::RepositoryFacts::watched_since.
  Time get_watch_start(Time now) const;
  std::vector<policy::BranchName> list_targets_with_records() const;
  /// Whether `pull` has a record, a gate, a backport or a running reconcile.
  bool is_pull_known(policy::PullNumber pull) const;
  bool is_leased(const policy::WorkSubject& subject) const;
  /// `due` excludes the items that are failing.
  SourceItemCounts count_source_items(Time now) const;

 private:
  template <class Select>
  auto read(Select select) const;

  Database& database_;
  policy::RepositoryId repository_;
  ReadSet* read_set_;
};

std::optional<policy::RepositoryRecord> find_repository(Database& database, policy::RepositoryId id);
/// Ignores letter case.
std::optional<policy::RepositoryRecord> find_repository_by_name(Database& database, const std::string& full_name);
std::vector<policy::RepositoryRecord> list_repositories(Database& database);

}  // namespace bot
