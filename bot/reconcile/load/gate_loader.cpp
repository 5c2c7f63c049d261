#include "bot/reconcile/load/gate_loader.h"

#include "bot/reconcile/load/approvals.h"
#include "bot/reconcile/load/backport_commits.h"
#include "bot/reconcile/load/checks.h"
#include "bot/reconcile/load/conflicts.h"
#include "bot/reconcile/load/manual_backports.h"
#include "bot/reconcile/load/markers.h"
#include "bot/reconcile/load/pick_difference.h"
#include "bot/reconcile/load/source_history.h"
#include "git/merge/cherry_pick.h"
#include "policy/gate/approvals.h"
#include "policy/gate/ci.h"
#include "policy/round/member_list.h"
#include "policy/settings/branch_names.h"
#include "policy/source/own_pulls.h"
#include "policy/sync/digests.h"
#include "policy/text/commit_message.h"
#include "policy/text/managed_content.h"

namespace bot {
namespace {

using github::Reader;

/// How many earlier heads are searched for the gate state. Each head gets its check within seconds, unless the service
/// is down.
constexpr size_t max_earlier_head_count = 5;

/// The source of an own backport, the change that the backport delivers, and a builder for its target.
struct BackportInput {
  policy::Source source;
  policy::MergedChange change;
  BackportBuilder builder;
};

BackportInput load_backport_input(ReadCache& cache, const github::PullRequest& pull) {
  const auto source = require_source(cache, policy::parse_own_branch(pull.head).value().source);
  if (!source.commit) throw std::runtime_error(fmt::format("the source {} is not merged", source.id.to_reference()));
  std::vector<PullNumber> merged_backports;
  for (const auto& record : cache.store.list_records({.source = source.id})) {
    if (record.state == policy::BackportState::merged && record.membership != policy::RoundMembership::member)
      merged_backports.push_back(record.pull);
  }
  const auto intermediate_backport = policy::parse_number(policy::parse_marker(pull.body).field("via")).value_or(0);
  return {source,
          load_delivered_change(cache, source, intermediate_backport),
          {cache, pull.base, std::move(merged_backports)}};
}

/// Returns the commits of `pull` on `tip`, or zero if one of them conflicts or is a merge.
git::CommitId rebase_branch(git::Repository& git, BackportBuilder& builder, const github::PullRequest& pull,
                            git::CommitId tip) {
  auto head = tip;
  for (auto commit : git.list_commits(std::array{tip}, pull.head_sha)) {
    const auto pick = git::cherry_pick(git, git.get_change(commit), git.commit(head).tree);
    if (pick.outcome == git::PickStatus::conflict || commit.parents.size() != 1) return {};
    if (pick.outcome == git::PickStatus::empty) continue;
    commit.tree = pick.tree;
    commit.parents = {head};
    head = builder.rewrite_commit(commit);
  }
  return head;
}

git::CommitId build_head_commit(ReadCache& cache, const github::PullRequest& pull, const policy::RebuildQuery& query) {
  auto& git = cache.get_git();
  const auto tip = cache.get_tip(pull.base);
  if (query.mode == policy::RebuildMode::fresh_pick) {
    auto input = load_backport_input(cache, pull);
    return input.builder.write_commits(input.builder.pick_trees(input.change, tip)).head;
  }
  BackportBuilder builder(cache, pull.base);
  if (query.mode == policy::RebuildMode::on_tip) {
    if (const auto rebased = query.can_rewrite ? rebase_branch(git, builder, pull, tip) : git::CommitId{})
      return rebased;
    return builder.write_service_commit(merge_branch(git, tip, pull.head_sha).tree, {pull.head_sha, tip},
                                        fmt::format("Merge {}", pull.base));
  }
  auto head = git.commit(pull.head_sha);
  if (query.mode == policy::RebuildMode::squashed) {
    const auto commits = git.list_commits(std::array{tip}, head.id);
    auto squashed = commits.front();
    squashed.tree = head.tree;
    squashed.parents = {git.find_merge_base(tip, head.id).value()};
    squashed.message = policy::format_squash_message(commits, cache.self.email);
    return builder.rewrite_commit(squashed);
  }
  head.tree = git.edit_tree(head.tree, query.edits);
  if (query.can_rewrite) return builder.rewrite_commit(head);
  return builder.write_service_commit(head.tree, {head.id},
                                      query.edits.empty() ? "Run CI again" : "Apply the accepted resolution");
}

class GateLoader {
 public:
  GateLoader(ReadCache& cache, policy::GateFacts& facts) : cache_(cache), facts_(facts), pull_(facts.thread.pull) {}

  void load() {
    const auto own = policy::find_own_branch(pull_, cache_.self);
    facts_.is_own = own.has_value();
    facts_.is_into_target = own || cache_.get_settings().is_target(pull_.base);
    if (own && cache_.get_tip(pull_.head) != pull_.head_sha)
      throw std::runtime_error(fmt::format("stale pull request #{}: head_sha is {}, but branch {} is at {}",
                                           pull_.number, pull_.head_sha, pull_.head, cache_.get_tip(pull_.head)));
    load_history();
    load_checks();
    load_gate_state();
    load_shared_head_pulls();
    if (!own) {
      load_external_pull();
    } else if (own->source) {
      load_backport();
    } else {
      load_round();
    }
    const bool has_marked_commits =
        !facts_.conflicts.marked_commits.empty() || !facts_.user_markers.earlier_commits.empty() ||
        (facts_.manual_backport && !facts_.manual_backport->markers.earlier_commits.empty());
    if (has_marked_commits) facts_.merge_methods = cache_.read<&Reader::list_merge_methods>();
  }

 private:
  void load_history() {
    cache_.mirror.fetch({pull_.head_sha, facts_.tip});
    auto& git = cache_.get_git();
    facts_.base = git.find_merge_base(facts_.tip, pull_.head_sha).value_or(git::CommitId{});
    if (facts_.base != facts_.tip && facts_.is_into_target)
      facts_.merge = merge_branch(git, facts_.tip, pull_.head_sha).outcome;
    else if (git.commit(pull_.head_sha).tree == git.commit(facts_.tip).tree)
      facts_.merge = git::PickStatus::empty;

    if (pull_.from_fork) return;
    auto& pushes = facts_.pushes = cache_.read<&Reader::list_pushes>(pull_.head);
    if (!cache_.is_source_branch(pull_.head)) return;
    // If one long-lived branch is merged into another, the pushes that the target already contains are excluded.
    const auto is_on_target = [&](const github::Push& push) {
      return push.after != pull_.head_sha && git.has(push.after) && git.is_ancestor(push.after, facts_.tip);
    };
    pushes.erase(pushes.begin(), std::find_if(pushes.rbegin(), pushes.rend(), is_on_target).base());
  }

  void load_checks() {
    facts_.branch_rules = cache_.read<&Reader::get_branch_rules>(pull_.base);
    facts_.branch_rules.checks.append_range(cache_.read<&Reader::list_protected_checks>(pull_.base));
    const auto events = facts_.is_own ? std::vector<github::Event>{} : cache_.read<&Reader::list_events>(pull_.number);
    facts_.ready_at = policy::get_last_event_time(events, "ready_for_review");
    auto ci = load_ci(cache_, pull_.head_sha);
    facts_.ci_digest = policy::compute_ci_digest(ci);
    facts_.ci =
        policy::filter_ci_for_pull(pull_, policy::get_last_event_time(events, "base_ref_changed"), std::move(ci));
    const auto is_ci_failure = [](const github::Check& check) {
      return policy::has_failed(check.result) && check.name != policy::gate_check;
    };
    if (std::ranges::none_of(facts_.ci.checks, is_ci_failure)) return;
    for (const auto& check : list_checks(cache_, facts_.tip)) {
      if (check.result == github::CheckConclusion::failure) facts_.target_failed_checks.push_back(check.name);
    }
  }

  void load_gate_state() {
    facts_.check = load_own_check(cache_, pull_.head_sha, policy::gate_check);
    if (facts_.check) facts_.gate_state = policy::GateState::parse(facts_.check->external_id);
    // If the activity list lacks the last push, its last entry is the previous head.
    auto pushes = facts_.pushes;
    if (!pushes.empty() && pushes.back().after != pull_.head_sha)
      pushes.push_back({facts_.self.login, pushes.back().after, pull_.head_sha});
    bool is_pushed_by_service = true;
    for (const auto& push : pushes | std::views::reverse | std::views::take(max_earlier_head_count)) {
      if (facts_.gate_state) return;
      is_pushed_by_service &= facts_.self.is(push.actor);
      if (const auto check = push.before ? load_own_check(cache_, push.before, policy::gate_check) : std::nullopt)
        facts_.gate_state = policy::GateState::parse(check->external_id).get_next_head_state(is_pushed_by_service);
    }
  }

  void load_shared_head_pulls() {
    const auto is_external_user = [&](const std::string& login) {
      return !facts_.self.is(login) && !cache_.has_write_permission(login);
    };
    for (const auto& gate :
         cache_.store.list_gates({.excluded_pull = pull_.number, .head = pull_.head_sha, .is_open = true})) {
      const auto& other = cache_.find_pull(gate.pull);
      if (!other || !other->open || other->head_sha != pull_.head_sha) continue;
      facts_.shared_head_pulls.push_back(
          {is_external_user(other->author), gate.result.state == policy::BackportState::ready, gate.pull});
      facts_.is_external_user = is_external_user(pull_.author);
    }
  }

  /// CI may not have reported on a new tip yet, so this also returns the target's own commits before it.
  std::vector<git::CommitId> list_recent_target_commits() {
    constexpr size_t max_count = 3;
    auto& git = cache_.get_git();
    const auto default_tip = cache_.get_tip(cache_.repository.default_branch);
    cache_.mirror.fetch({default_tip});
    std::vector commits{facts_.tip};
    while (commits.size() < max_count) {
      const auto parents = git.commit(commits.back()).parents;
      if (parents.empty() || (default_tip && git.is_ancestor(parents.front(), default_tip))) break;
      commits.push_back(parents.front());
    }
    if (facts_.base) policy::append_unique(commits, facts_.base);
    return commits;
  }

  /// The source is read only if the target has a check that the head lacks.
  void load_expected_checks(const SourceId& source_id) {
    const auto& settings = facts_.rules.ci;
    if (settings.required ||
        policy::evaluate_ci(facts_.ci, settings, facts_.branch_rules.checks, {}).status != policy::CiStatus::success)
      return;
    std::vector<github::Check> target_checks;
    const auto commits = list_recent_target_commits();
    for (const auto commit : commits) cache_.prefetch<&Reader::list_check_runs>(commit);
    for (const auto commit : commits) target_checks.append_range(list_checks(cache_, commit));
    auto names = policy::list_unreported_checks(target_checks, facts_.ci.checks);
    const auto source = names.empty() ? std::nullopt : load_source(cache_, source_id);
    if (!source) return;
    const auto source_checks = list_checks(cache_, source->is_bare_commit() ? source->commit : source->pull.head_sha);
    std::erase_if(names,
                  [&](const auto& name) { return !std::ranges::contains(source_checks, name, &github::Check::name); });
    facts_.ci.expected = std::move(names);
  }

  /// Scans the commits that are on no long-lived branch, and that the service has not written.
  void load_user_markers() {
    auto hidden = list_long_lived_tips(cache_, pull_);
    cache_.mirror.fetch(hidden);
    if (facts_.is_own) hidden.push_back(policy::find_last_service_head(facts_.pushes, facts_.self));
    std::erase_if(hidden, [&](git::CommitId id) { return !cache_.get_git().has(id); });
    facts_.user_markers =
        scan_commits(cache_.get_git(), cache_.get_git().list_commits(hidden, pull_.head_sha), pull_.head_sha);
  }

  void load_external_pull() {
    const auto& backport = facts_.manual_backport = load_manual_backport(cache_, pull_);
    if (!facts_.is_into_target) return;
    facts_.approvals = load_approvals(cache_, facts_, backport ? &backport->source : nullptr);
    if (!backport) return load_user_markers();
    load_expected_checks(backport->source.id);
    facts_.user_markers.oversized_paths = std::exchange(facts_.manual_backport->markers.oversized_paths, {});
  }

  void load_round() {
    facts_.unreachable_base = find_unreachable_round_base(cache_, pull_);
    const auto members = policy::parse_round_members(pull_);
    facts_.approvals = load_approvals(cache_, facts_, nullptr, members);
    if (!members.empty()) load_expected_checks(members.back());
    if (!policy::is_service_only_branch(facts_.pushes, pull_.head_sha, facts_.self)) load_user_markers();
  }

  void load_backport() {
    if (!facts_.base) throw std::runtime_error(fmt::format("#{} shares no history with {}", pull_.number, pull_.base));
    auto [source, change, builder] = load_backport_input(cache_, pull_);
    auto& git = cache_.get_git();
    const bool can_rebuild = policy::is_service_only_branch(facts_.pushes, pull_.head_sha, facts_.self);
    const auto pick = builder.pick_trees(change, facts_.base);
    auto& conflicts = facts_.conflicts = load_conflicts(git, change, pick, pull_.head_sha, !can_rebuild);
    if (std::ranges::all_of(conflicts.open, [](const auto& open) { return open.markers.empty(); })) {
      if (!can_rebuild) conflicts.marked_commits = list_marked_commits(git, change, pick, pull_.head_sha);
      if (std::ranges::none_of(conflicts.open, &policy::OpenConflict::is_unscannable))
        facts_.user_markers.oversized_paths =
            list_oversized_paths(git, {pick.tree, git.commit(pull_.head_sha).tree}, change.last.tree);
      conflicts.difference = compare_with_pick(git, pick, git.commit(pull_.head_sha).tree);
    }
    facts_.unreachable_base = find_unreachable_base(cache_, pull_, {change});
    if (can_rebuild &&
        (facts_.unreachable_base || !conflicts.open.empty() || facts_.merge == git::PickStatus::conflict)) {
      // After a retry, the target may have the trailer of a reverted backport.
      const bool is_retry = !policy::parse_marker(pull_.body).field("retry").empty();
      conflicts.fresh = !is_retry && contains_merged_change(git, change, facts_.tip)
                            ? policy::PickResult{git::PickStatus::empty}
                            : builder.pick_trees(change, facts_.tip).result;
    }
    if (!conflicts.open.empty()) conflicts.prerequisites = load_prerequisites(cache_, change, pull_.base);
    facts_.approvals = load_approvals(cache_, facts_, &source);
    load_expected_checks(source.id);
  }

  ReadCache& cache_;
  policy::GateFacts& facts_;
  const github::PullRequest& pull_;
};

}  // namespace

void prefetch_gate(ReadCache& cache, PullNumber pull, const BranchName& target, git::CommitId head) {
  cache.prefetch<&Reader::list_reviews>(pull);
  cache.prefetch<&Reader::get_branch_rules>(target);
  cache.prefetch<&Reader::list_protected_checks>(target);
  prefetch_ci(cache, head);
}

policy::GateFacts load_gate(ReadCache& cache, PullNumber pull) {
  const auto& repository = cache.get_repository_facts();
  auto thread = cache.find_thread(pull).value();
  const auto target = thread.pull.base;
  policy::GateFacts facts{.thread = std::move(thread),
                          .self = cache.self,
                          .rules = repository.settings.get_target_settings(target),
                          .settings_error = repository.settings_error,
                          .clone_url = cache.repository.clone_url,
                          .now = cache.now,
                          .can_sign = static_cast<bool>(cache.signer),
                          .tip = cache.get_tip(target)};
  GateLoader(cache, facts).load();
  return facts;
}

git::BranchUpdate build_new_head(ReadCache& cache, const policy::RebuildQuery& query) {
  const auto& pull = cache.find_pull(query.pull).value();
  return {pull.head, pull.head_sha, build_head_commit(cache, pull, query), cache.get_tip(pull.base)};
}

}  // namespace bot
