// Queries: facts that are expensive, or that depend on other facts, and are loaded only when a planner asks for them.
// bot/reconcile/load/ has a `resolve` overload for each.
#pragma once

#include <expected>
#include <tuple>

#include "git/model/branches.h"
#include "policy/model/branch_facts.h"
#include "policy/model/error.h"

namespace policy {

// The store

struct NoteQuery {
  using Result = std::optional<std::string>;
  std::string name;
  auto operator<=>(const NoteQuery&) const = default;
};

/// In the order in which the sources were merged.
struct RecordsQuery {
  using Result = std::vector<BackportRecord>;
  RecordFilter filter;
  auto operator<=>(const RecordsQuery&) const = default;
};

/// By pull request number.
struct GatesQuery {
  using Result = std::vector<GateRecord>;
  GateFilter filter;
  auto operator<=>(const GatesQuery&) const = default;
};

struct CommandsQuery {
  using Result = std::vector<CommandComment>;
  PullNumber thread = 0;
  auto operator<=>(const CommandsQuery&) const = default;
};

// One or two API reads

struct ThreadQuery {
  using Result = std::optional<Thread>;
  PullNumber thread = 0;
  auto operator<=>(const ThreadQuery&) const = default;
};

struct EventsQuery {
  using Result = std::vector<github::Event>;
  PullNumber thread = 0;
  auto operator<=>(const EventsQuery&) const = default;
};

struct ReviewsQuery {
  using Result = std::vector<github::Review>;
  PullNumber pull = 0;
  auto operator<=>(const ReviewsQuery&) const = default;
};

struct ReactionsQuery {
  using Result = std::vector<github::Reaction>;
  PullNumber thread = 0;
  CommentId comment = 0;
  auto operator<=>(const ReactionsQuery&) const = default;
};

struct PermissionQuery {
  using Result = github::Permission;
  std::string login;
  auto operator<=>(const PermissionQuery&) const = default;
};

struct PushesQuery {
  using Result = std::vector<github::Push>;
  BranchName branch;
  auto operator<=>(const PushesQuery&) const = default;
};

/// The service's latest check named `name`.
struct OwnCheckQuery {
  using Result = std::optional<github::Check>;
  git::CommitId commit;
  std::string name;
  auto operator<=>(const OwnCheckQuery&) const = default;
};

struct CiQuery {
  using Result = CiFacts;
  git::CommitId commit;
  auto operator<=>(const CiQuery&) const = default;
};

struct MergeMethodsQuery {
  using Result = std::vector<std::string>;
  auto operator<=>(const MergeMethodsQuery&) const = default;
};

struct BranchRulesQuery {
  using Result = github::BranchRules;
  BranchName branch;
  auto operator<=>(const BranchRulesQuery&) const = default;
};

struct UpdatedPullsQuery {
  using Result = std::vector<github::PullRequest>;
  Time since;
  auto operator<=>(const UpdatedPullsQuery&) const = default;
};

// Sources

struct CommitQuery {
  using Result = NamedCommit;
  std::string name;
  /// Whether to load `is_on_source_branch`, which needs a fetch.
  bool needs_history = false;
  auto operator<=>(const CommitQuery&) const = default;
};

/// Unset if `source` is an issue, does not exist, or is a commit that nobody requested.
struct SourceQuery {
  using Result = std::optional<Source>;
  SourceId source;
  auto operator<=>(const SourceQuery&) const = default;
};

struct SourceHistoryQuery {
  using Result = SourceHistory;
  SourceId source;
  auto operator<=>(const SourceHistoryQuery&) const = default;
};

struct TargetQuery {
  using Result = TargetFacts;
  SourceId source;
  BranchName target;
  auto operator<=>(const TargetQuery&) const = default;
};

/// The rounds of `target` that contain `source`, or one of its `merged_backports`. Newest first.
struct MemberRoundsQuery {
  using Result = std::vector<BackportPullRequest>;
  SourceId source;
  BranchName target;
  std::vector<PullNumber> merged_backports;
  auto operator<=>(const MemberRoundsQuery&) const = default;
};

struct DuplicateQuery {
  using Result = DuplicateRequest;
  SourceId source;
  BranchName target;
  auto operator<=>(const DuplicateQuery&) const = default;
};

/// Searches the open pull requests into `target` that were updated since the source was opened, the ones of other Apps
/// that were closed since its merge, and the merged ones among `listed_pulls`.
struct ManualBackportSearchQuery {
  using Result = std::vector<ManualBackportCandidate>;
  SourceId source;
  BranchName target;
  std::vector<PullNumber> listed_pulls;
  auto operator<=>(const ManualBackportSearchQuery&) const = default;
};

/// Unset unless the text or the trailers of `pull` refer to one source.
struct ManualBackportQuery {
  using Result = std::optional<ManualBackport>;
  PullNumber pull = 0;
  auto operator<=>(const ManualBackportQuery&) const = default;
};

// Picks. These write commits to the local mirror, and nothing to GitHub or the store.

struct PickQuery {
  using Result = SourcePick;
  SourceId source;
  BranchName target;
  /// The backport whose commits to pick instead of the source's; 0 for none.
  PullNumber intermediate_backport = 0;
  /// The backports whose resolutions may be reused.
  std::vector<PullNumber> merged_backports;
  /// An earlier backport was reverted on the target, so its trailer does not show that the change is present.
  bool was_reverted = false;
  auto operator<=>(const PickQuery&) const = default;
};

struct PrerequisiteQuery {
  using Result = std::vector<Prerequisite>;
  SourceId source;
  BranchName target;
  PullNumber intermediate_backport = 0;
  auto operator<=>(const PrerequisiteQuery&) const = default;
};

/// A trial pick of an open pull request.
struct PreviewQuery {
  using Result = PickResult;
  PullNumber pull = 0;
  BranchName target;
  auto operator<=>(const PreviewQuery&) const = default;
};

struct RebuildQuery {
  using Result = git::BranchUpdate;
  PullNumber pull = 0;
  RebuildMode mode = RebuildMode::same_tree;
  /// Whether the branch's commits may be replaced.
  bool can_rewrite = false;
  std::vector<git::TreeEdit> edits;
  auto operator<=>(const RebuildQuery&) const = default;
};

struct RoundPickQuery {
  using Result = RoundPick;
  BranchName target;
  /// 0 if no round is open.
  PullNumber round = 0;
  RoundBase base = RoundBase::target;
  std::vector<SourceId> candidates;
  auto operator<=>(const RoundPickQuery&) const = default;
};

// Gates, rounds and branches

struct GateQuery {
  using Result = GateFacts;
  PullNumber pull = 0;
  auto operator<=>(const GateQuery&) const = default;
};

/// The sources that the trailers of a round's commits name, and that its member list lacks.
struct UnlistedMembersQuery {
  using Result = std::vector<SourceId>;
  PullNumber round = 0;
  auto operator<=>(const UnlistedMembersQuery&) const = default;
};

/// Newest first.
struct RoundsQuery {
  using Result = std::vector<github::PullRequest>;
  BranchName target;
  auto operator<=>(const RoundsQuery&) const = default;
};

struct RoundHeadQuery {
  using Result = RoundHead;
  BranchName target;
  PullNumber round = 0;
  auto operator<=>(const RoundHeadQuery&) const = default;
};

/// The commits of `source_branch` that `target` lacks, parents first.
struct CommitOrderQuery {
  using Result = std::vector<git::CommitId>;
  BranchName source_branch;
  BranchName target;
  auto operator<=>(const CommitOrderQuery&) const = default;
};

struct BranchMoveQuery {
  using Result = BranchMove;
  BranchName branch;
  git::CommitId previous_tip;
  auto operator<=>(const BranchMoveQuery&) const = default;
};

/// The status of merging `head` into the tip of `target`. It needs no API call.
struct MergeStatusQuery {
  using Result = git::PickStatus;
  BranchName target;
  git::CommitId head;
  auto operator<=>(const MergeStatusQuery&) const = default;
};

/// The deleted target whose history the new target `branch` continues.
struct FormerNameQuery {
  using Result = std::optional<BranchName>;
  BranchName branch;
  auto operator<=>(const FormerNameQuery&) const = default;
};

/// Unset if `base` does not exist, or shares no history with `target`.
struct BranchPointQuery {
  using Result = std::optional<BranchPoint>;
  BranchName base;
  BranchName target;
  auto operator<=>(const BranchPointQuery&) const = default;
};

template <class... Queries>
struct QueryTypes {
  using Variant = std::variant<Queries...>;
  using Maps = std::tuple<std::map<Queries, std::expected<typename Queries::Result, Error>>...>;
};

using AllQueryTypes =
    QueryTypes<NoteQuery, RecordsQuery, GatesQuery, CommandsQuery, ThreadQuery, EventsQuery, ReviewsQuery,
               ReactionsQuery, PermissionQuery, PushesQuery, OwnCheckQuery, CiQuery, MergeMethodsQuery,
               BranchRulesQuery, UpdatedPullsQuery, CommitQuery, SourceQuery, SourceHistoryQuery, TargetQuery,
               MemberRoundsQuery, DuplicateQuery, ManualBackportSearchQuery, ManualBackportQuery, PickQuery,
               PrerequisiteQuery, PreviewQuery, RebuildQuery, RoundPickQuery, GateQuery, UnlistedMembersQuery,
               RoundsQuery, RoundHeadQuery, CommitOrderQuery, BranchMoveQuery, MergeStatusQuery, FormerNameQuery,
               BranchPointQuery>;

using Query = AllQueryTypes::Variant;

template <class QueryType>
using QueryResult = std::expected<typename QueryType::Result, Error>;

class QueryResults {
 public:
  // Out of line, since each instantiates the members of every map.
  QueryResults();
  QueryResults(const QueryResults& other);
  QueryResults& operator=(const QueryResults& other);
  ~QueryResults();

  /// Returns null if `query` is unresolved.
  template <class QueryType>
  const QueryResult<QueryType>* find(const QueryType& query) const {
    const auto& results = std::get<Map<QueryType>>(maps_);
    const auto found = results.find(query);
    return found == results.end() ? nullptr : &found->second;
  }

  template <class QueryType>
  void set(const QueryType& query, QueryResult<QueryType> result) {
    std::get<Map<QueryType>>(maps_).insert_or_assign(query, std::move(result));
  }

 private:
  template <class QueryType>
  using Map = std::map<QueryType, QueryResult<QueryType>>;

  AllQueryTypes::Maps maps_;
};

}  // namespace policy
