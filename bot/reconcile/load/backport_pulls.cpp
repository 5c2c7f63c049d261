#include "bot/reconcile/load/backport_pulls.h"

#include <ranges>

#include "bot/reconcile/load/backport_commits.h"
#include "bot/reconcile/load/manual_backports.h"
#include "bot/reconcile/load/pick_difference.h"
#include "bot/reconcile/load/source_history.h"
#include "policy/round/member_list.h"
#include "policy/settings/branch_names.h"
#include "policy/source/own_pulls.h"

namespace bot {
namespace {

using github::PullFilter;
using github::Reader;
using policy::BackportPullRequest;

/// A gate record is an observation of its pull request, which a list may not reflect yet. So this reads a pull request
/// individually if `pulls` lacks it although it is among `gates`, or shows it open although its record has ended.
std::vector<github::PullRequest> refresh_pulls(ReadCache& cache, std::vector<github::PullRequest> pulls,
                                               const std::vector<policy::GateRecord>& gates) {
  for (auto& pull : pulls) {
    const auto gate = pull.open ? cache.store.find_gate(pull.number) : std::nullopt;
    if (gate && policy::has_ended(gate->result.state)) pull = cache.find_pull(pull.number).value_or(pull);
  }
  for (const auto& gate : gates) {
    if (!gate.is_own() || std::ranges::contains(pulls, gate.pull, &github::PullRequest::number)) continue;
    if (const auto& unlisted = cache.find_pull(gate.pull)) pulls.insert(pulls.begin(), *unlisted);
  }
  return pulls;
}

std::vector<BranchName> list_former_names(ReadCache& cache, const BranchName& target) {
  std::vector<BranchName> names;
  for (const auto& [former_name, name] : cache.get_settings().renamed_targets) {
    if (name == target) names.push_back(former_name);
  }
  return names;
}

/// Returns the names by which a revert on the target can refer to the part of the merged `backport` that is `source`.
policy::RevertSubject get_revert_subject(ReadCache& cache, const BackportPullRequest& backport,
                                         const policy::Source& source) {
  const auto merged = load_merged_change(cache, require_source(cache, backport.pull.number));
  if (backport.kind != BackportPullRequest::Kind::round)
    return {policy::list_commit_ids(merged), {backport.pull.number}};

  const auto origins = policy::list_commit_ids(load_merged_change(cache, source));
  policy::RevertSubject subject{origins, {backport.pull.number, source.pull.number}};
  // After a rebase, the last commit is that of one member only.
  if (merged.commits.size() == 1 || merged.last.parents.size() > 1) subject.commits.push_back(merged.last.id);
  for (const auto& commits : {merged.commits, list_round_commits(cache, backport.pull)}) {
    for (const auto& commit : commits) {
      if (policy::is_picked_from(commit, origins)) subject.commits.push_back(commit.id);
    }
  }
  return subject;
}

void update_merged_status(ReadCache& cache, BackportPullRequest& backport, const policy::Source& source,
                          git::CommitId tip) {
  const auto& pull = backport.pull;
  const auto merge_commit = pull.merge_commit ? pull.merge_commit : require_source(cache, pull.number).commit;
  cache.mirror.fetch({tip});
  auto& git = cache.get_git();
  if (!git.has(merge_commit) || !git.is_ancestor(merge_commit, tip)) {
    // A rebase of the target keeps the pick under another id.
    if (source.commit && contains_merged_change(git, load_merged_change(cache, source), tip)) return;
    backport.status = BackportPullRequest::Status::unreachable;
    backport.ended_at = *pull.merged_at;
    return;
  }
  auto later = git.list_commits(std::array{merge_commit}, tip);
  // Most targets have no revert, and finding that out needs no API call.
  if (!policy::may_revert(later | std::views::transform(&git::Commit::message) | std::ranges::to<std::vector>()))
    return;
  append_revert_descriptions(cache, later, pull.title);
  if (backport.kind == BackportPullRequest::Kind::round) append_revert_descriptions(cache, later, source.pull.title);
  backport.revert_commit =
      policy::find_revert(get_revert_subject(cache, backport, source), cache.repository.full_name, later);
  if (!backport.revert_commit) return;
  backport.status = BackportPullRequest::Status::reverted;
  backport.ended_at = git.commit(backport.revert_commit).committer.when;
}

/// Returns the alternative id of `source`: a pull request's merge commit or a commit's pull request, else `source.id`.
SourceId load_duplicate_id(ReadCache& cache, const policy::Source& source) {
  if (!source.commit) return source.id;
  return source.is_bare_commit() ? load_source_id(cache, source.commit) : SourceId(source.commit);
}

/// Returns the service's pull requests for `duplicate`, in any state, if they deliver all of `source`.
std::vector<BackportPullRequest> load_duplicate_backports(ReadCache& cache, const policy::Source& source,
                                                          const SourceId& duplicate, const BranchName& target) {
  if (duplicate == source.id) return {};
  const auto branch = policy::format_backport_branch(duplicate, target);
  const auto records = cache.store.list_records({.source = duplicate, .target = target});
  const bool has_pull = !records.empty() && records[0].pull != 0;
  if (!has_pull && !cache.get_tip(branch)) return {};
  // The last commit of a rebased series is only a part of it.
  if (const auto change = load_merged_change(cache, source);
      change.commits.size() > 1 && change.last.parents.size() == 1)
    return {};

  auto pulls = cache.read<&Reader::list_pulls>(PullFilter{.head = branch});
  // A round has another branch, and the list may be stale.
  if (has_pull && !std::ranges::contains(pulls, records[0].pull, &github::PullRequest::number)) {
    if (const auto& pull = cache.find_pull(records[0].pull)) pulls.push_back(*pull);
  }
  std::vector<BackportPullRequest> backports;
  for (const auto& pull : pulls) {
    const auto own = policy::find_own_branch(pull, cache.self);
    if (own && own->source != source.id)
      backports.push_back(load_backport_pull(cache, pull, BackportPullRequest::Kind::duplicate, source, target));
  }
  return backports;
}

}  // namespace

BackportPullRequest load_backport_pull(ReadCache& cache, const github::PullRequest& pull,
                                       BackportPullRequest::Kind kind, const policy::Source& source,
                                       const BranchName& target) {
  auto backport = policy::to_backport_pull(pull, kind, cache.get_settings(), target);
  if (backport.status == BackportPullRequest::Status::open)
    backport.gate_result = cache.store.find_gate(pull.number).transform([](const auto& gate) { return gate.result; });
  if (const auto tip = cache.get_tip(target); tip && backport.status == BackportPullRequest::Status::merged)
    update_merged_status(cache, backport, source, tip);
  if (backport.gate_result) backport.omitted_paths = backport.gate_result->omitted_paths;
  if (backport.status == BackportPullRequest::Status::merged && kind != BackportPullRequest::Kind::round)
    backport.omitted_paths = load_omitted_paths(cache, pull, source);
  return backport;
}

void prefetch_target(ReadCache& cache, const SourceId& source, const BranchName& target) {
  cache.prefetch<&Reader::list_pulls>(PullFilter{.head = policy::format_backport_branch(source, target)});
  const auto records = cache.store.list_records({.source = source, .target = target});
  if (records.empty() || records.front().pull == 0) prefetch_manual_backport_search(cache, target);
}

policy::TargetFacts load_target(ReadCache& cache, const policy::Source& source, const BranchName& target) {
  using Kind = BackportPullRequest::Kind;
  const auto branch = policy::format_backport_branch(source.id, target);
  auto pulls = cache.read<&Reader::list_pulls>(PullFilter{.head = branch});
  for (const auto& former_name : list_former_names(cache, target)) {
    // GitHub retargets an open one, which is then tracked like a manual backport.
    std::ranges::copy_if(
        cache.read<&Reader::list_pulls>(PullFilter{.head = policy::format_backport_branch(source.id, former_name)}),
        std::back_inserter(pulls), [](const auto& pull) { return !pull.open; });
  }
  const auto gates = cache.store.list_gates({.source = source.id, .target = target});
  policy::TargetFacts facts;
  for (const auto& pull : refresh_pulls(cache, std::move(pulls), gates)) {
    if (pull.from_fork || (pull.open && pull.head != branch)) continue;
    facts.is_branch_in_use |= pull.open && !policy::find_own_branch(pull, cache.self);
    if (cache.self.is(pull.author))
      facts.backports.push_back(load_backport_pull(cache, pull, Kind::own, source, target));
  }
  for (const auto& gate : gates) {
    if (!policy::is_current_backport(gate, cache.store.list_records({.source = source.id, .target = target}))) continue;
    if (std::ranges::contains(facts.backports, gate.pull, [](const auto& backport) { return backport.pull.number; }))
      continue;
    if (const auto& pull = cache.find_pull(gate.pull))
      facts.backports.push_back(load_backport_pull(cache, *pull, Kind::manual, source, target));
  }
  facts.backports.append_range(load_duplicate_backports(cache, source, load_duplicate_id(cache, source), target));
  if (cache.get_tip(branch)) facts.pushes = cache.read<&Reader::list_pushes>(branch);
  return facts;
}

policy::DuplicateRequest load_duplicate_request(ReadCache& cache, const policy::Source& source,
                                                const BranchName& target) {
  const auto duplicate = load_duplicate_id(cache, source);
  // The lease is tested first, since a reconcile stores its records when it releases its lease.
  if (duplicate != source.id && cache.store.is_leased(policy::SourceItem{duplicate})) return {duplicate, true};
  return {duplicate, false, load_duplicate_backports(cache, source, duplicate, target)};
}

std::vector<github::PullRequest> list_rounds(ReadCache& cache, const BranchName& target, bool is_open_only) {
  const auto is_round_branch = [&](const auto& branch) {
    const auto own =
        branch.first.starts_with(policy::round_branch_prefix) ? policy::parse_own_branch(branch.first) : std::nullopt;
    return own && own->round != 0 && own->target == target;
  };
  if (is_open_only && std::ranges::none_of(cache.get_branches(), is_round_branch)) return {};
  const PullFilter filter{.base = target, .state = is_open_only ? PullFilter::State::open : PullFilter::State::all};
  auto rounds = policy::filter_rounds(cache.read<&Reader::list_pulls>(filter), cache.self);
  rounds = refresh_pulls(cache, std::move(rounds),
                         cache.store.list_gates({.target = target, .is_open = true, .is_round = true}));
  return policy::filter_rounds(std::move(rounds), cache.self);
}

std::vector<BackportPullRequest> load_member_rounds(ReadCache& cache, const policy::Source& source,
                                                    const BranchName& target,
                                                    const std::vector<PullNumber>& merged_backports) {
  // A round outlasts a change of the target's mode.
  const auto records = cache.store.list_records({.source = source.id, .target = target});
  const bool may_be_in_ended_round =
      cache.get_settings().get_target_settings(target).rounds ||
      std::ranges::contains(records, policy::RoundMembership::member, &policy::BackportRecord::membership);
  auto rounds = list_rounds(cache, target, !may_be_in_ended_round);
  for (const auto& former_name : may_be_in_ended_round ? list_former_names(cache, target) : std::vector<BranchName>{})
    rounds.append_range(list_rounds(cache, former_name));
  // A member that was reverted or forced off has no membership, and its record still names the round.
  if (!may_be_in_ended_round && !records.empty() && records[0].pull != 0) {
    const auto gate = cache.store.find_gate(records[0].pull);
    if (gate && gate->is_own() && !gate->source &&
        !std::ranges::contains(rounds, gate->pull, &github::PullRequest::number)) {
      if (const auto& round = cache.find_pull(gate->pull)) rounds.push_back(*round);
    }
  }

  std::vector<BackportPullRequest> backports;
  for (const auto& round : rounds) {
    // Writers can edit the member list, so the commits have to confirm it.
    if (!std::ranges::contains(policy::parse_round_members(round), source.id)) continue;
    const auto commits = list_round_commits(cache, round);
    const auto is_in_round = [&](PullNumber intermediate_backport) {
      return contains_part(commits, load_delivered_change(cache, source, intermediate_backport));
    };
    if (is_in_round(0) || std::ranges::any_of(merged_backports, is_in_round))
      backports.push_back(load_backport_pull(cache, round, BackportPullRequest::Kind::round, source, target));
  }
  return backports;
}

}  // namespace bot
