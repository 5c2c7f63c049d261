// Changes to the store. Each applies to the repository of its transaction, unless it names one.
#pragma once

#include "policy/model/notes.h"
#include "policy/model/observations.h"
#include "policy/model/records.h"

namespace policy {

struct UpsertRepository {
  RepositoryRecord repository;
  bool operator==(const UpsertRepository&) const = default;
};

/// Deletes all of its rows, its work items and its mirror.
struct DeleteRepository {
  RepositoryId repository = 0;
  bool operator==(const DeleteRepository&) const = default;
};

/// Replaces all records of `source`. A record keeps its stored `since` while its state is unchanged.
struct PutBackportRecords {
  SourceId source;
  std::vector<BackportRecord> records;
  bool operator==(const PutBackportRecords&) const = default;
};

/// The result keeps its stored `since` while its state and obstacle are unchanged.
struct PutGateRecord {
  GateRecord record;
  /// The checks whose completion can change the result.
  std::vector<std::string> pending_checks;
  bool operator==(const PutGateRecord&) const = default;
};

/// Does nothing unless `pull` has an open gate record with another head. The new head is not `ready`.
struct SetGateHead {
  PullNumber pull = 0;
  git::CommitId head;
  bool operator==(const SetGateHead&) const = default;
};

/// If the comment already has a row, only `is_acknowledged` is updated.
struct PutCommandComment {
  PullNumber thread = 0;
  CommandComment comment;
  bool operator==(const PutCommandComment&) const = default;
};

/// Adds `thread`, unless it is 0, to the commit's `notes::commit_request`.
struct AddCommitRequest {
  git::CommitId commit;
  PullNumber thread = 0;
  bool operator==(const AddCommitRequest&) const = default;
};

struct PutBranchPoint {
  BranchName target;
  BranchPoint branch_point;
  bool operator==(const PutBranchPoint&) const = default;
};

/// Moves the rows of a target to its new name, and adds the pair to `notes::branch_renames`.
struct RenameTarget {
  BranchName former_name;
  BranchName name;
  bool operator==(const RenameTarget&) const = default;
};

struct PutObservation {
  Observation observation;
  Time event_time;
  bool operator==(const PutObservation&) const = default;
};

struct DeleteObservation {
  Observation observation;
  bool operator==(const DeleteObservation&) const = default;
};

/// Sets `notes::full_sync_token` and enqueues the repository's sync, after a change that can affect any request.
struct RequestFullSync {
  bool operator==(const RequestFullSync&) const = default;
};

struct PutNote {
  std::string name;
  std::string value;
  std::optional<Duration> lifetime;
  /// If set, an existing note is replaced only while it has this value.
  std::optional<std::string> expected_value;
  bool operator==(const PutNote&) const = default;
};

struct DeleteNote {
  std::string name;
  bool operator==(const DeleteNote&) const = default;
};

template <class Value>
PutNote put_note(const NoteKey<Value>& key, const std::type_identity_t<Value>& value) {
  return {key.name, encode_note(value), key.lifetime};
}

template <class Value>
PutNote compare_and_swap_note(const NoteKey<Value>& key, const std::type_identity_t<Value>& expected_value,
                              const std::type_identity_t<Value>& value) {
  return {key.name, encode_note(value), key.lifetime, encode_note(expected_value)};
}

using StoreUpdate = std::variant<UpsertRepository, DeleteRepository, PutBackportRecords, PutGateRecord, SetGateHead,
                                 PutCommandComment, AddCommitRequest, PutBranchPoint, RenameTarget, PutObservation,
                                 DeleteObservation, RequestFullSync, PutNote, DeleteNote>;

}  // namespace policy
