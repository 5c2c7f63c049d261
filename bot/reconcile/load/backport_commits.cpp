#include "bot/reconcile/load/backport_commits.h"

#include "bot/reconcile/load/manual_backports.h"
#include "bot/reconcile/load/source_history.h"
#include "policy/round/member_list.h"
#include "policy/settings/branch_names.h"
#include "policy/source/own_pulls.h"
#include "policy/text/commit_message.h"

namespace bot {
namespace {

bool is_backport_of(ReadCache& cache, const github::PullRequest& pull, const SourceId& source) {
  if (const auto own = policy::find_own_branch(pull, cache.self)) return own->source == source;
  if (const auto gate = cache.store.find_gate(pull.number); gate && gate->is_tracked && gate->source == source)
    return true;
  const auto manual_backport = load_manual_backport(cache, pull);
  return manual_backport && manual_backport->source.id == source;
}

/// Returns the changes of the listed members that have a record, and whether all of them have one.
std::pair<std::vector<policy::MergedChange>, bool> load_member_changes(ReadCache& cache,
                                                                       const github::PullRequest& round) {
  const auto members = policy::parse_round_members(round);
  std::vector<policy::MergedChange> changes;
  for (const auto& member : members) {
    const auto records = cache.store.list_records({.source = member, .target = round.base});
    if (!records.empty() && records[0].commit) changes.push_back(load_delivered_change(cache, records[0]));
  }
  const bool is_complete = changes.size() == members.size();
  return {std::move(changes), is_complete};
}

/// Returns an empty id if `origins`, the trailers of one commit, name no commit of the repository.
SourceId trace_member(ReadCache& cache, const std::vector<git::CommitId>& origins, const BranchName& target) {
  for (const auto& origin : origins) {
    for (const auto& record : cache.store.list_records({.commit = origin})) {
      if (record.target == target) return record.source;
    }
  }
  if (origins.empty() || !cache.read<&github::Reader::resolve_commit>(origins.front().hex())) return {};
  return load_source_id(cache, origins.front());
}

}  // namespace

policy::MergedChange load_delivered_change(ReadCache& cache, const policy::Source& source,
                                           PullNumber intermediate_backport) {
  const auto backport = intermediate_backport != 0 ? load_source(cache, intermediate_backport) : std::nullopt;
  // The number can come from a hidden marker, which writers can edit.
  const bool is_valid = backport && backport->commit && is_backport_of(cache, backport->pull, source.id);
  return load_merged_change(cache, is_valid ? *backport : source);
}

policy::MergedChange load_delivered_change(ReadCache& cache, const policy::BackportRecord& record) {
  const auto backport =
      cache.store.find_note(policy::notes::intermediate_backport(record.source, record.target)).value_or(0);
  return backport != 0 ? load_delivered_change(cache, require_source(cache, record.source), backport)
                       : load_merged_change(cache, record);
}

std::vector<git::Commit> list_round_commits(ReadCache& cache, const github::PullRequest& round) {
  // A user may have merged the target into the round.
  const auto tip = round.open ? cache.get_tip(round.base) : git::CommitId{};
  cache.mirror.fetch({round.base_sha, round.head_sha, tip});
  auto& git = cache.get_git();
  const bool is_tip_hidden = tip && !git.is_ancestor(round.head_sha, tip);
  return git.list_commits(std::array{round.base_sha, is_tip_hidden ? tip : round.base_sha}, round.head_sha);
}

bool contains_part(const std::vector<git::Commit>& commits, const policy::MergedChange& change) {
  const auto origins = policy::list_commit_ids(change);
  return std::ranges::any_of(commits,
                             [&](const git::Commit& commit) { return policy::is_picked_from(commit, origins); });
}

std::vector<SourceId> load_unlisted_members(ReadCache& cache, const github::PullRequest& round) {
  const auto listed = policy::parse_round_members(round);
  std::vector<git::CommitId> listed_origins;
  for (const auto& change : load_member_changes(cache, round).first)
    listed_origins.append_range(policy::list_commit_ids(change));
  std::vector<SourceId> members;
  for (const auto& commit : list_round_commits(cache, round)) {
    if (policy::is_picked_from(commit, listed_origins)) continue;
    const auto member = trace_member(cache, policy::parse_cherry_pick_trailers(commit.message), round.base);
    if (member && !std::ranges::contains(listed, member)) policy::append_unique(members, member);
  }
  return members;
}

git::CommitId find_unreachable_base(ReadCache& cache, const github::PullRequest& pull,
                                    const std::vector<policy::MergedChange>& changes) {
  const auto commits = cache.get_git().list_commits(std::array{cache.get_tip(pull.base)}, pull.head_sha);
  const auto is_off_target = [&](git::CommitId id) { return std::ranges::contains(commits, id, &git::Commit::id); };
  // If a user has rebased the pick, the user chose its base.
  if (!is_off_target(policy::find_last_service_head(cache.read<&github::Reader::list_pushes>(pull.head), cache.self)))
    return {};
  std::vector<git::CommitId> origins;
  for (const auto& change : changes) origins.append_range(policy::list_commit_ids(change));
  const auto* first_pick =
      policy::find_element(commits, [&](const git::Commit& commit) { return policy::is_picked_from(commit, origins); });
  const auto base = first_pick != nullptr && !first_pick->parents.empty() ? first_pick->parents[0] : git::CommitId{};
  return is_off_target(base) ? base : git::CommitId{};
}

git::CommitId find_unreachable_round_base(ReadCache& cache, const github::PullRequest& round) {
  const auto [changes, is_complete] = load_member_changes(cache, round);
  // The pick of a member that has no record would look like a commit that was forced off.
  return is_complete ? find_unreachable_base(cache, round, changes) : git::CommitId{};
}

}  // namespace bot
