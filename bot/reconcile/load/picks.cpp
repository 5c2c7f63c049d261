#include "bot/reconcile/load/picks.h"

#include "bot/reconcile/load/approvals.h"
#include "bot/reconcile/load/backport_builder.h"
#include "bot/reconcile/load/backport_commits.h"
#include "bot/reconcile/load/backport_pulls.h"
#include "bot/reconcile/load/source_history.h"
#include "git/merge/cherry_pick.h"

namespace bot {
namespace {

/// For a `change` that picks as empty: returns an earlier outstanding source after which it would not, or an empty id.
SourceId find_blocking_source(ReadCache& cache, const policy::Source& source, const policy::MergedChange& change,
                              const BranchName& target) {
  auto& git = cache.get_git();
  const auto target_tree = git.commit(cache.get_tip(target)).tree;
  for (const auto& record : cache.store.list_records({.target = target, .is_outstanding = true})) {
    if (!record.commit || record.commit == source.commit || record.source_merged_at > source.pull.merged_at) continue;
    const auto earlier = load_merged_change(cache, record);
    const auto tree = git::cherry_pick(git, earlier.get_net_change(), target_tree).tree;
    if (git::cherry_pick(git, change.get_net_change(), tree).tree != tree &&
        git.is_ancestor(earlier.last.id, source.commit))
      return record.source;
  }
  return {};
}

github::PullRequest get_round(ReadCache& cache, const BranchName& target, PullNumber number) {
  const auto rounds = list_rounds(cache, target);
  const auto round = std::ranges::find(rounds, number, &github::PullRequest::number);
  if (round == rounds.end()) throw std::runtime_error(fmt::format("#{} is no longer a round of {}", number, target));
  return *round;
}

}  // namespace

policy::SourcePick resolve(ReadCache& cache, const policy::PickQuery& query) {
  const auto source = require_source(cache, query.source);
  const auto tip = cache.get_tip(query.target);
  cache.mirror.fetch({tip});
  policy::SourcePick pick{{git::PickStatus::empty}, load_delivered_change(cache, source, query.intermediate_backport)};
  if (!query.was_reverted && contains_merged_change(cache.get_git(), pick.merged_change, tip)) return pick;
  BackportBuilder builder(cache, query.target, query.merged_backports);
  pick.result = builder.write_commits(builder.pick_trees(pick.merged_change, tip));
  if (pick.result.outcome == git::PickStatus::empty)
    pick.blocking_source = find_blocking_source(cache, source, pick.merged_change, query.target);
  return pick;
}

policy::PickResult resolve(ReadCache& cache, const policy::PreviewQuery& query) {
  const auto& pull = cache.find_pull(query.pull).value();
  const auto base_tip = pull.is_stacked ? pull.base_sha : cache.get_tip(pull.base),
             target_tip = cache.get_tip(query.target);
  cache.mirror.fetch({pull.head_sha, base_tip, target_tip});
  const auto head = cache.get_git().commit(pull.head_sha);
  const policy::MergedChange squashed{
      {head}, {.tree = get_branch_change(cache.get_git(), base_tip, head.id).before}, head};
  return BackportBuilder(cache, query.target).pick_trees(squashed, target_tip).result;
}

policy::RoundPick resolve(ReadCache& cache, const policy::RoundPickQuery& query) {
  policy::RoundPick pick{.head = cache.get_tip(query.target)};
  cache.mirror.fetch({pick.head});
  BackportBuilder builder(cache, query.target);
  std::vector<git::Commit> round_commits;
  if (query.round != 0) {
    const auto round = get_round(cache, query.target, query.round);
    round_commits = list_round_commits(cache, round);
    if (query.base == policy::RoundBase::round_head) pick.head = round.head_sha;
    if (query.base == policy::RoundBase::merged_round)
      pick.head = builder.write_service_commit(merge_branch(cache.get_git(), pick.head, round.head_sha).tree,
                                               {pick.head}, round.title);
  }
  for (const auto& source : query.candidates) {
    const auto records = cache.store.list_records({.source = source, .target = query.target});
    if (records.empty())
      throw std::runtime_error(fmt::format("the request of {} was withdrawn during the pick", source.to_reference()));
    const auto change = load_delivered_change(cache, records.front());
    auto& member = pick.members.emplace_back(source, contains_part(round_commits, change));
    if (member.is_present && query.base != policy::RoundBase::target) continue;
    const auto member_pick = builder.pick_trees(change, pick.head);
    member.outcome = member_pick.result.outcome;
    member.auto_resolutions = member_pick.result.auto_resolutions;
    if (member.outcome == git::PickStatus::clean) pick.head = builder.write_commits(member_pick).head;
  }
  return pick;
}

policy::RoundHead resolve(ReadCache& cache, const policy::RoundHeadQuery& query) {
  const auto round = get_round(cache, query.target, query.round);
  const policy::GateFacts gate{.thread = {round},
                               .self = cache.self,
                               .is_own = true,
                               .pushes = cache.read<&github::Reader::list_pushes>(round.head),
                               .tip = cache.get_tip(query.target)};
  cache.mirror.fetch({gate.tip, round.head_sha});
  return {merge_branch(cache.get_git(), gate.tip, round.head_sha).outcome == git::PickStatus::conflict,
          find_unreachable_round_base(cache, round), load_approvals(cache, gate)};
}

}  // namespace bot
