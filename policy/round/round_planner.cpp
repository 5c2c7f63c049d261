#include "policy/round/round_planner.h"

#include <ranges>

#include "policy/gate/approvals.h"
#include "policy/round/member_list.h"
#include "policy/settings/branch_names.h"
#include "policy/settings/templates.h"
#include "policy/source/own_pulls.h"
#include "policy/source/pull_content.h"
#include "policy/text/messages.h"
#include "policy/text/utf8.h"

namespace policy {
namespace {

int get_next_round_number(const std::vector<github::PullRequest>& rounds) {
  int last_number = 0;
  for (const auto& round : rounds) last_number = std::max(last_number, parse_own_branch(round.head)->round);
  return last_number + 1;
}

std::vector<SourceId> list_sources(const std::vector<BackportRecord>& records) {
  return records | std::views::transform(&BackportRecord::source) | std::ranges::to<std::vector>();
}

class RoundPlanner {
 public:
  RoundPlanner(PlanBuilder& plan, const BranchName& target, const std::vector<github::PullRequest>& rounds,
               const std::vector<BackportRecord>& outstanding)
      : plan_(plan),
        repository_(plan.repository),
        target_(target),
        rounds_(rounds),
        outstanding_(outstanding),
        open_round_(find_element(rounds, [](const auto& round) { return round.open; })),
        branch_(open_round_ != nullptr ? open_round_->head
                                       : format_round_branch(get_next_round_number(rounds), target)),
        branch_tip_(git::get_tip(repository_.branches, branch_)),
        listed_(open_round_ != nullptr ? parse_round_members(*open_round_) : std::vector<SourceId>{}) {}

  void run() {
    plan_ended_branch_deletion();
    // The round's gate restores the list, and then enqueues this item.
    if (open_round_ != nullptr && is_member_list_missing(*open_round_))
      return plan_.enqueue(GateItem{target_, open_round_->number});
    if (!are_records_current() || !evaluate_branch()) return;
    const auto candidates = list_candidates();
    if (!candidates || (candidates->empty() && (is_sealed_ || open_round_ == nullptr))) return;

    const auto base = is_sealed_                               ? RoundBase::merged_round
                      : can_rebuild_ || open_round_ == nullptr ? RoundBase::target
                                                               : RoundBase::round_head;
    const auto* pick = plan_.find(
        RoundPickQuery{target_, open_round_ != nullptr ? open_round_->number : 0, base, list_sources(*candidates)});
    if (pick == nullptr) return;
    // A sealed round takes no new member, but a request that will conflict after it need not wait for its draft.
    for (const auto& [record, member] : std::views::zip(*candidates, pick->members))
      plan_solo_backport(record, member.outcome == git::PickStatus::conflict);
    if (!is_sealed_) plan_round_update(*candidates, *pick);
  }

 private:
  void plan_ended_branch_deletion() {
    for (const auto& round : rounds_) {
      if (round.open || git::get_tip(repository_.branches, round.head) != round.head_sha) continue;
      const auto* pushes = plan_.find(PushesQuery{round.head});
      if (pushes == nullptr) continue;
      const bool is_merged = round.merged_at && !pushes->empty() && repository_.self.is(pushes->front().actor);
      if (is_merged || is_service_only_branch(*pushes, round.head_sha, repository_.self))
        plan_.execute({PushBranch{{round.head, round.head_sha}}});
    }
  }

  /// Stale records would drop members, or pick merged ones again.
  bool are_records_current() {
    bool is_current = true;
    for (const auto& record : outstanding_) {
      if (record.membership != RoundMembership::member) continue;
      if (open_round_ != nullptr && record.pull == open_round_->number) continue;
      plan_.enqueue(SourceItem{record.source});
      is_current = false;
    }
    for (const auto& member : listed_) {
      if (std::ranges::contains(outstanding_, member, &BackportRecord::source)) continue;
      const auto key = notes::member_reload(open_round_->number, member);
      const auto* records = plan_.find(RecordsQuery{{.source = member}});
      // A member that the store has lost gets one reconcile to restore its record.
      if (plan_.find_note(key) || (records != nullptr && !records->empty())) continue;
      plan_.update(put_note(key, {}));
      plan_.enqueue(SourceItem{member});
      plan_.requeue_at(plan_.snapshot.now + std::chrono::minutes{1});
      is_current = false;
    }
    return is_current;
  }

  /// Sets the three flags. Returns false while they are unknown.
  bool evaluate_branch() {
    if (!branch_tip_) return true;
    const auto* pushes = plan_.find(PushesQuery{branch_});
    if (pushes == nullptr) return false;
    if (pushes->empty() || pushes->back().after != branch_tip_ ||
        (open_round_ != nullptr && open_round_->head_sha != branch_tip_)) {
      plan_.fail({.message = fmt::format("stale activity or pull request: {} is at {}", branch_, branch_tip_)});
      return false;
    }
    can_rebuild_ = is_service_only_branch(*pushes, branch_tip_, repository_.self);
    if (open_round_ == nullptr) return true;
    const auto* head = plan_.find(RoundHeadQuery{target_, open_round_->number});
    if (head == nullptr) return false;
    is_mergeable_ = !head->has_conflict && !(can_rebuild_ && head->unreachable_base);
    const auto is_writer = [&](const auto& login) { return contains_name(head->approvals.writers, login); };
    is_sealed_ =
        is_mergeable_ &&
        std::ranges::any_of(list_approvers(*open_round_, *pushes, head->approvals, repository_.self), is_writer);
    return true;
  }

  /// Merge times have a resolution of one second, so the source branch's history orders equal ones.
  std::optional<std::vector<BackportRecord>> list_candidates() {
    auto candidates = outstanding_;
    std::erase_if(candidates, [&](const BackportRecord& record) {
      return record.membership == RoundMembership::none ||
             (is_sealed_ && std::ranges::contains(listed_, record.source));
    });
    std::map<Time, int> counts_by_time;
    for (const auto& record : candidates) ++counts_by_time[record.source_merged_at];
    std::map<git::CommitId, size_t> positions;
    std::vector<BranchName> ordered_branches;
    for (const auto& record : candidates) {
      if (counts_by_time[record.source_merged_at] > 1 && repository_.branches.contains(record.source_branch))
        append_unique(ordered_branches, record.source_branch);
    }
    for (const auto& branch : ordered_branches) {
      const auto* commits = plan_.find(CommitOrderQuery{branch, target_});
      if (commits == nullptr) return std::nullopt;
      for (const auto& commit : *commits) positions.emplace(commit, positions.size());
    }
    std::ranges::stable_sort(candidates, {}, [&](const BackportRecord& record) {
      return std::pair{record.source_merged_at, positions.contains(record.commit) ? positions.at(record.commit) : 0};
    });
    return candidates;
  }

  void plan_solo_backport(const BackportRecord& record, bool has_conflict) {
    const auto key = notes::round_conflict(record.source, target_);
    if (has_conflict != plan_.find_note(key).value_or(false)) plan_.update(put_note(key, has_conflict));
    if (has_conflict && record.membership != RoundMembership::solo) plan_.enqueue(SourceItem{record.source});
  }

  void plan_round_update(const std::vector<BackportRecord>& candidates, const RoundPick& pick) {
    std::vector<BackportRecord> members;
    std::vector<SourceId> present_sources;
    for (const auto& source : listed_) {
      if (std::ranges::contains(candidates, source, &BackportRecord::source)) continue;
      // A rebuild removes a withdrawn member's commits. Otherwise they stay, and block the gate.
      present_sources.push_back(source);
      if (!can_rebuild_) members.push_back({.source = source, .membership = RoundMembership::member});
    }
    for (const auto& [record, member] : std::views::zip(candidates, pick.members)) {
      if (member.is_present) present_sources.push_back(record.source);
      if (member.outcome != git::PickStatus::clean) continue;
      members.push_back(record);
      members.back().reason = format_auto_resolutions_message(member.auto_resolutions);
    }
    const PushBranch push{{branch_, branch_tip_, pick.head, git::get_tip(repository_.branches, target_)}};
    const bool needs_push = list_sources(members) != present_sources || (can_rebuild_ && !is_mergeable_);
    if (!(open_round_ == nullptr ? plan_new_round(members, push) : plan_open_round(members, push, needs_push))) return;
    for (const auto& member : members) {
      if (member.membership != RoundMembership::member) plan_.enqueue(SourceItem{member.source});
    }
    for (const auto& source : present_sources) {
      if (!std::ranges::contains(members, source, &BackportRecord::source)) plan_.enqueue(SourceItem{source});
    }
  }

  /// Returns whether the effects have succeeded.
  bool plan_new_round(const std::vector<BackportRecord>& members, const PushBranch& push) {
    if (members.empty()) return true;
    const auto conflicting = find_conflicting_branch(repository_.branches, branch_);
    if (!conflicting.empty() || !can_rebuild_) {
      plan_.fail({.message = conflicting.empty() ? format_branch_has_user_commits_message(branch_)
                                                 : format_conflicting_branch_message(conflicting)});
      return false;
    }
    const auto title =
        render_template(repository_.settings.get_target_settings(target_).pull_request.round_title,
                        {{"target", target_}, {"round", std::to_string(get_next_round_number(rounds_))}});
    const Effects effects{push, OpenPull{{.title = truncate_characters(title, max_pull_title_size),
                                          .body = replace_member_list(format_round_heading(target_), members),
                                          .head = branch_,
                                          .base = target_}}};
    if (!plan_.execute(effects)) return false;
    if (const auto* round = plan_.find_opened_pull(effects)) {
      plan_.update(create_initial_gate_record(*round, repository_.self, plan_.snapshot.now));
      plan_.enqueue(GateItem{target_, round->number});
      plan_.execute(plan_pull_metadata(repository_.settings, *round, {}, {}));
    }
    return true;
  }

  /// Returns whether the effects have succeeded.
  bool plan_open_round(const std::vector<BackportRecord>& members, const PushBranch& push, bool needs_push) {
    const auto& round = *open_round_;
    Effects effects;
    if (members.empty()) {
      if (can_rebuild_)
        effects.emplace_back(plan_pull_close(round, CloseReason::superseded, format_empty_round_message()));
    } else {
      if (needs_push) effects.emplace_back(push);
      if (list_sources(members) != listed_)
        effects.emplace_back(EditPull{round.number, replace_member_list(round.body, members)});
    }
    const bool has_succeeded = plan_.execute(effects);
    if (plan_.find_success(push) != nullptr) {
      plan_.update(SetGateHead{round.number, push.update.to});
      plan_.enqueue(GateFilter{.excluded_pull = round.number, .head = round.head_sha, .is_open = true});
    }
    if (!effects.empty() && plan_.find_success(effects.front()) != nullptr)
      plan_.enqueue(GateItem{target_, round.number});
    return has_succeeded;
  }

  PlanBuilder& plan_;
  const RepositoryFacts& repository_;
  const BranchName& target_;
  const std::vector<github::PullRequest>& rounds_;
  const std::vector<BackportRecord>& outstanding_;
  const github::PullRequest* const open_round_;
  /// Of the open round, or of the next one.
  const BranchName branch_;
  const git::CommitId branch_tip_;
  const std::vector<SourceId> listed_;
  bool can_rebuild_ = true;
  bool is_mergeable_ = true;
  bool is_sealed_ = false;
};

}  // namespace

void plan_round(PlanBuilder& plan, const BranchName& target) {
  const auto* rounds = plan.find(RoundsQuery{target});
  const auto* outstanding = plan.find(RecordsQuery{{.target = target, .is_outstanding = true}});
  if (rounds != nullptr && outstanding != nullptr) RoundPlanner(plan, target, *rounds, *outstanding).run();
}

}  // namespace policy
