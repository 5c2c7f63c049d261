// The stored rows, and the filters that select them.
#pragma once

#include <algorithm>
#include <array>

#include "policy/model/work_item.h"

namespace policy {

struct RepositoryRecord {
  RepositoryId id = 0;
  std::int64_t installation = 0;
  std::string full_name;
  BranchName default_branch;
  std::string clone_url;
  std::string html_url;
  bool operator==(const RepositoryRecord&) const = default;
};

inline RepositoryRecord to_repository_record(const github::Repository& repository, std::int64_t installation) {
  return {repository.id,        installation,       repository.full_name, repository.default_branch,
          repository.clone_url, repository.html_url};
}

enum class BackportState { waiting, open, conflict, ready, merged, already, closed, refused, reverted, failed };

inline constexpr std::array<std::string_view, 10> state_names{"waiting", "open",   "conflict", "ready",    "merged",
                                                              "already", "closed", "refused",  "reverted", "failed"};

constexpr std::string_view to_string(BackportState state) { return state_names.at(static_cast<size_t>(state)); }

/// Whether the change has neither landed on the target nor been abandoned.
constexpr bool is_outstanding(BackportState state) {
  using enum BackportState;
  return state == waiting || state == open || state == conflict || state == ready || state == failed;
}

/// Whether a pull request in `state` is merged or closed.
constexpr bool has_ended(BackportState state) {
  return state == BackportState::merged || state == BackportState::closed;
}

/// The gate's conditions, in order of priority. `ci` means that CI is pending or missing, and `red` that it failed.
enum class Obstacle { none, conflict, blocked, red, hold, frozen, approval, ci };

inline constexpr std::array<std::string_view, 8> obstacle_names{"none", "conflict", "blocked",  "red",
                                                                "hold", "frozen",   "approval", "ci"};

constexpr std::string_view to_string(Obstacle obstacle) { return obstacle_names.at(static_cast<size_t>(obstacle)); }

struct GateResult {
  /// `open`, `conflict` or `ready`; `reverted` if the source was withdrawn; finally `merged` or `closed`.
  BackportState state = BackportState::open;
  Obstacle obstacle = Obstacle::none;
  /// One line of plain text.
  std::string reason;
  /// The logins and teams, without `@`, who can remove the obstacle.
  std::vector<std::string> waiting_on;
  /// Unified diffs of the conflicting hunks and of the proposed resolution.
  std::string hunks;
  std::string proposal;
  /// When `state` or `obstacle` last changed.
  Time since;
  /// The paths of the source's change that the head leaves unchanged.
  std::vector<std::string> omitted_paths;
  /// CI is running, or has not reported.
  bool awaits_ci = false;
  bool operator==(const GateResult&) const = default;
};

/// The latest evaluation of a pull request's gate.
struct GateRecord {
  PullNumber pull = 0;
  BranchName target;
  /// Intake maps CI events to pull requests by this commit.
  git::CommitId head;
  /// The subject whose reconcile evaluates this gate.
  WorkSubject subject;
  /// Empty if the pull request is a round, or no backport.
  SourceId source;
  /// Whether the pull request counts as the backport of `source`.
  bool is_tracked = false;
  GateResult result;

  bool is_own() const { return std::holds_alternative<GateItem>(subject); }
  bool operator==(const GateRecord&) const = default;
};

/// Returns `record` for a head that has not been evaluated. Nobody has approved that head, so it is not `ready`.
inline GateRecord with_new_head(GateRecord record, git::CommitId head, Time now) {
  record.head = head;
  if (record.result.state == BackportState::ready || has_ended(record.result.state))
    record.result = {.obstacle = Obstacle::ci, .reason = "The head has not been evaluated.", .since = now};
  return record;
}

/// For a target in round mode. A request is `solo` if it conflicts, and so has a pull request of its own. The numbers
/// are stored.
enum class RoundMembership { none, queued, member, solo };

/// One source, requested for one target.
struct BackportRecord {
  SourceId source;
  BranchName target;
  BackportState state = BackportState::waiting;
  /// 0 while there is no pull request.
  PullNumber pull = 0;
  std::string title;
  std::string author;
  std::string requester;
  /// Explains `state` to users, in one line. Never parsed.
  std::string reason;
  /// The last commit of the source's merge; zero while the source is not merged.
  git::CommitId commit;
  /// The backport landed, and the source was then reverted on its source branch.
  bool is_source_reverted = false;
  RoundMembership membership = RoundMembership::none;
  Time requested_at;
  /// Each is zero until the event happens.
  Time source_merged_at;
  Time landed_at;
  /// When `state` last changed.
  Time since;
  BranchName source_branch;
  /// A source that has to land first, because this one undoes part of it.
  SourceId blocking_source;
  /// The paths of the source's change that the backport leaves unchanged. If there are any, it is partial.
  std::vector<std::string> omitted_paths;

  bool operator==(const BackportRecord&) const = default;
};

/// Returns the record of `target` among the `records` of one source, or null.
inline const BackportRecord* find_record(const std::vector<BackportRecord>& records, std::string_view target) {
  const auto record = std::ranges::find(records, target, &BackportRecord::target);
  return record != records.end() ? &*record : nullptr;
}

/// Whether `gate` is tracked, and is not closed unless an outstanding one of its source's `records` still names it.
inline bool is_current_backport(const GateRecord& gate, const std::vector<BackportRecord>& records) {
  const auto* record = find_record(records, gate.target);
  return gate.is_tracked && (gate.result.state != BackportState::closed ||
                             (record != nullptr && record->pull == gate.pull && is_outstanding(record->state)));
}

/// The command lines of one comment, as they were when they were accepted or refused.
struct CommandComment {
  /// Negative for the press of a check's button, which has no comment.
  CommentId comment = 0;
  std::string author;
  Time created_at;
  std::string text;
  bool accepted = false;
  /// Whether the reply and the reaction have been posted.
  bool is_acknowledged = true;
  bool operator==(const CommandComment&) const = default;
};

/// The fork point of a target from the default branch. A source that was merged before it needs no backport.
struct BranchPoint {
  /// Zero until it is computed.
  git::CommitId commit;
  Time committed_at;
  bool operator==(const BranchPoint&) const = default;
};

/// Selects the backport records that match every field that is set.
struct RecordFilter {
  std::optional<SourceId> source;
  std::optional<BranchName> target;
  std::optional<BranchName> source_branch;
  std::optional<PullNumber> pull;
  std::optional<git::CommitId> commit;
  std::optional<BackportState> state;
  std::optional<SourceId> blocking_source;
  std::optional<Time> source_merged_since;
  std::optional<Time> requested_since;
  std::optional<Time> landed_since;
  bool is_outstanding = false;
  bool has_round_membership = false;
  bool is_source_reverted = false;
  auto operator<=>(const RecordFilter&) const = default;
};

/// Selects the gate records that match every field that is set.
struct GateFilter {
  std::optional<PullNumber> pull;
  std::optional<PullNumber> excluded_pull;
  std::optional<SourceId> source;
  /// The pull request of an outstanding record of this source: also a round, or a duplicate request's backport.
  std::optional<SourceId> delivered_source;
  std::optional<BranchName> target;
  std::optional<git::CommitId> head;
  std::optional<BackportState> state;
  std::optional<Obstacle> obstacle;
  bool is_open = false;
  bool is_tracked = false;
  bool is_external = false;
  bool is_round = false;
  auto operator<=>(const GateFilter&) const = default;
};

}  // namespace policy
