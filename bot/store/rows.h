// The stored structs, each with its members in the order of its columns.
#pragma once

#include "bot/store/sql_values.h"
#include "policy/model/error.h"
#include "policy/model/observations.h"

namespace bot {

using github::Time;

/// Used instead of a NULL time.
inline constexpr Time never = Time::max();

/// A work item as the columns of `queue`. Items with the same `repository`, `kind` and `subject` share a lease.
struct WorkItemRow {
  /// The numbers are stored.
  enum class Kind { app, repository, source, branch, user };
  policy::RepositoryId repository = 0;
  Kind kind = Kind::app;
  std::string subject;
  /// The pull request of a GateItem, or the thread of a PermissionItem.
  policy::PullNumber backport = 0;
  auto operator<=>(const WorkItemRow&) const = default;
};

WorkItemRow encode_work_item(const policy::WorkItem& item);
policy::WorkItem decode_work_item(const WorkItemRow& row);

/// A gate record as the columns of `judged`. `record.subject` is stored as `item`.
struct GateRow {
  policy::GateRecord record;
  WorkItemRow item;
  bool operator==(const GateRow&) const = default;
};

/// An observation as the columns of `observations`. It replaces one with the same `thread`, `kind` and `name`.
struct ObservationRow {
  policy::PullNumber thread = 0;
  size_t kind = 0;
  std::string name;
  std::string value;
};

ObservationRow encode_observation(const policy::Observation& observation);
policy::Observation decode_observation(const ObservationRow& row);

template <>
struct Columns<WorkItemRow> {
  static auto tie(auto& row) { return std::tie(row.repository, row.kind, row.subject, row.backport); }
};

template <>
struct Columns<ObservationRow> {
  static auto tie(auto& row) { return std::tie(row.thread, row.kind, row.name, row.value); }
};

template <>
struct Columns<policy::WaitCondition> {
  static auto tie(auto& wait) { return std::tie(wait.reason, wait.write_count); }
};

template <>
struct Columns<policy::RepositoryRecord> {
  static auto tie(auto& row) {
    return std::tie(row.id, row.installation, row.full_name, row.default_branch, row.clone_url, row.html_url);
  }
};

template <>
struct Columns<policy::BranchPoint> {
  static auto tie(auto& row) { return std::tie(row.commit, row.committed_at); }
};

template <>
struct Columns<policy::BackportRecord> {
  /// The columns after `source, target`.
  static constexpr std::string_view values =
      "state, pull, title, author, requester, reason, commit_id, reverted_since, seat, asked_at, source_merged_at, "
      "landed_at, since, source_branch, blocking_source, omitted_paths";
  static auto tie(auto& row) {
    return std::tie(row.source, row.target, row.state, row.pull, row.title, row.author, row.requester, row.reason,
                    row.commit, row.is_source_reverted, row.membership, row.requested_at, row.source_merged_at,
                    row.landed_at, row.since, row.source_branch, row.blocking_source, row.omitted_paths);
  }
};

/// Selects whole records of the repository :1.
inline std::string select_records(std::string_view condition) {
  return fmt::format("SELECT source, target, {} FROM records WHERE repository = :1 AND {}",
                     Columns<policy::BackportRecord>::values, condition);
}

template <>
struct Columns<GateRow> {
  /// The columns after `pull`.
  static constexpr std::string_view values =
      "target, head, key_repository, key_kind, key_subject, key_backport, source, is_tracked, state, obstacle, "
      "reason, waiting_on, hunks, proposal, since, omitted_paths, awaits_ci";
  static auto tie(auto& row) {
    auto& record = row.record;
    auto& result = record.result;
    return std::tie(record.pull, record.target, record.head, row.item, record.source, record.is_tracked, result.state,
                    result.obstacle, result.reason, result.waiting_on, result.hunks, result.proposal, result.since,
                    result.omitted_paths, result.awaits_ci);
  }
};

template <>
struct Columns<policy::CommandComment> {
  static auto tie(auto& row) {
    return std::tie(row.comment, row.author, row.created_at, row.text, row.accepted, row.is_acknowledged);
  }
};

}  // namespace bot
