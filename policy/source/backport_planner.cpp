#include "policy/source/backport_planner.h"

#include "policy/settings/branch_names.h"
#include "policy/source/own_pulls.h"
#include "policy/source/pull_content.h"
#include "policy/text/markdown.h"
#include "policy/text/messages.h"

namespace policy {
namespace {

class BackportPlanner {
  using Kind = BackportPullRequest::Kind;
  using Status = BackportPullRequest::Status;

 public:
  explicit BackportPlanner(const BackportFacts& facts)
      : facts_(facts),
        request_(facts.request),
        repository_(facts.repository),
        settings_(repository_.settings.get_target_settings(request_.target)),
        branch_(format_backport_branch(facts.source.id, request_.target)),
        branch_tip_(git::get_tip(repository_.branches, branch_)),
        open_backport_(find_backport(Kind::own, Status::open)),
        plan_{create_backport_record(facts.source, request_, facts.now)} {
    for (const auto& backport : facts.target.backports) {
      if (is_attempt(backport)) attempts_.push_back(&backport);
    }
    std::ranges::sort(attempts_, std::greater{}, [](const auto* attempt) { return attempt->pull.number; });
    if (request_.requested_at == Time{} && !attempts_.empty())
      plan_.record.requested_at = attempts_.back()->pull.created_at;
    plan_.record.source_branch = facts.history.branch;
  }

  BackportPlan run() {
    if (!track_active_backport() && !stop_after_ended_attempt() && !stop_if_ineligible()) plan_new_backport();
    if (!uses_branch_ && open_backport_ == nullptr) plan_branch_deletion();
    return plan_;
  }

 private:
  const BackportPullRequest* find_backport(Kind kind, Status status) const {
    return find_element(facts_.target.backports, [&](const BackportPullRequest& backport) {
      return backport.kind == kind && backport.status == status;
    });
  }

  /// Whether `backport` is an own backport, or has ended in a way that requires a `retry`.
  bool is_attempt(const BackportPullRequest& backport) const {
    if (backport.kind == Kind::own) return true;
    if (backport.is_active()) return false;
    if (backport.kind == Kind::round || backport.pull.merged_at) return backport.status != Status::retargeted;
    // Without a requester, no backport replaces the abandoned one.
    if (backport.status == Status::abandoned && request_.author.empty()) return true;

    // A writer's close of another tool's backport is a decision. A user's own failed attempt is none.
    const bool is_declined = backport.status == Status::closed && is_app_login(backport.pull.author);
    return (backport.kind == Kind::duplicate || is_declined) && backport.ended_at >= request_.requested_at;
  }

  /// Returns true, for the callers that stop with this state.
  bool set_state(BackportState state, std::string reason = {}) {
    plan_.record.state = state;
    plan_.record.reason = std::move(reason);
    return true;
  }

  bool track(const BackportPullRequest& backport) {
    const auto& history = facts_.history;
    auto& record = plan_.record;
    record.pull = backport.pull.number;
    record.omitted_paths = backport.omitted_paths;
    if (record.requested_at == Time{}) record.requested_at = backport.pull.created_at;
    if (backport.status == Status::merged) {
      record.landed_at = *backport.pull.merged_at;
      record.is_source_reverted = static_cast<bool>(history.revert_commit);
      return set_state(BackportState::merged, record.is_source_reverted ? format_withdrawn_message(history) : "");
    }
    if (history.is_withdrawn()) return set_state(BackportState::reverted, format_withdrawn_message(history));
    if (backport.gate_result && is_outstanding(backport.gate_result->state))
      return set_state(backport.gate_result->state);
    return set_state(is_conflict_draft(backport.pull) ? BackportState::conflict : BackportState::open);
  }

  /// Returns whether an open or merged pull request determines the state.
  bool track_active_backport() {
    if (const auto* merged = find_backport(Kind::own, Status::merged)) return track(*merged);
    for (const Kind kind : {Kind::round, Kind::manual, Kind::duplicate}) {
      const auto* other = find_backport(kind, Status::merged);
      if (other == nullptr && !request_.cancelled && (kind == Kind::round || open_backport_ == nullptr))
        other = find_backport(kind, Status::open);
      if (other == nullptr) continue;
      if (open_backport_ != nullptr && is_service_only()) {
        plan_.effects.emplace_back(plan_pull_close(open_backport_->pull, CloseReason::superseded,
                                                   format_superseded_message(other->pull.number)));
      }
      if (kind == Kind::round && !facts_.history.is_withdrawn()) plan_.record.membership = RoundMembership::member;
      return track(*other);
    }
    if (open_backport_ == nullptr) return false;
    track(*open_backport_);
    if (request_.cancelled) {
      plan_.effects.emplace_back(EditPull{open_backport_->pull.number, open_backport_->pull.body, true});
      return set_state(BackportState::closed, format_cancelled_message());
    }
    if (settings_.rounds && is_service_only() && !facts_.history.is_withdrawn())
      plan_.record.membership = RoundMembership::solo;
    return true;
  }

  /// GitHub's timestamps are whole seconds, so a pull request's marker names the `retry` that opened it.
  bool is_retried_after(const BackportPullRequest& attempt) const {
    return request_.retried_at && request_.retried_at >= attempt.ended_at &&
           parse_marker(attempt.pull.body).field("retry") != request_.retry;
  }

  /// Returns whether the last attempt determines the state.
  bool stop_after_ended_attempt() {
    // A member's draft can be newer than its round, so the numbers do not show which ended last.
    const BackportPullRequest* last = nullptr;
    for (const auto* attempt : attempts_) {
      if (attempt->status != Status::superseded && (last == nullptr || attempt->ended_at > last->ended_at))
        last = attempt;
    }
    if (last == nullptr || (!request_.cancelled && is_retried_after(*last))) return false;
    plan_.record.pull = last->pull.number;
    switch (last->status) {
      case Status::empty:
        return set_state(BackportState::already, format_empty_backport_message(request_.target));
      case Status::reverted:
        return set_state(BackportState::closed, format_reverted_on_target_message(last->revert_commit));
      case Status::abandoned:
        return stop_if_withdrawn() || set_state(BackportState::failed, format_abandoned_message());
      case Status::unreachable:
        plan_.unreachable_pull = last->pull.number;
        return stop_if_withdrawn() || stop_after_force_push();
      default:
        return set_state(BackportState::closed, format_closed_until_retry_message());
    }
  }

  /// The force push may have been deliberate, so the change is not picked again unasked. It may also have been a rebase
  /// that kept the change.
  bool stop_after_force_push() {
    plan_.needs_pick = !facts_.pick;
    if (facts_.pick && facts_.pick->result.outcome == git::PickStatus::empty && !facts_.pick->blocking_source)
      return set_state(BackportState::already, format_empty_pick_message());
    return set_state(BackportState::failed, format_backport_unreachable_message());
  }

  /// For a request that had a backport. The end of its target, or a label by a non-writer, does not withdraw it.
  bool stop_if_withdrawn() {
    return (request_.cancelled || facts_.history.is_withdrawn() || !repository_.branches.contains(request_.target)) &&
           stop_if_ineligible();
  }

  /// Returns whether the request or its source rules out a new pull request.
  bool stop_if_ineligible() {
    using enum BackportState;
    const auto& pull = facts_.source.pull;
    const auto& history = facts_.history;
    // Without an author, the request was known only from a manual backport, which has been closed.
    const bool is_unrequested = request_.author.empty() && request_.refusal.empty() && attempts_.empty();
    if (request_.cancelled || is_unrequested) return set_state(closed, format_cancelled_message());
    if (!repository_.settings_error.empty()) return set_state(waiting, format_settings_wait_message());
    if (!request_.refusal.empty()) return set_state(refused, request_.refusal);
    if (!repository_.branches.contains(request_.target)) return set_state(refused, format_unknown_branch_message(""));
    if (settings_.ended) return set_state(refused, format_branch_ended_message());
    if (!pull.merged_at) return pull.open ? set_state(waiting) : set_state(closed, format_source_closed_message());
    if (history.is_unreachable) return set_state(reverted, format_withdrawn_message(history));
    if (!repository_.settings.is_source(history.branch, repository_.record.default_branch))
      return set_state(refused, format_not_source_message(history.branch));
    if (!facts_.is_intermediate_merged)
      return set_state(waiting, format_pull_wait_message(facts_.intermediate_backport));
    return history.is_withdrawn() && set_state(reverted, format_withdrawn_message(history));
  }

  void plan_new_backport() {
    plan_.needs_pick = !facts_.pick;
    if (plan_.needs_pick) return;
    const auto& result = facts_.pick->result;
    auto& record = plan_.record;
    const auto last_requested_at =
        std::max({request_.requested_at, *facts_.source.pull.merged_at, request_.retried_at.value_or(Time{})});
    const bool is_empty = result.outcome == git::PickStatus::empty;
    // Later work on the target must not turn a change that was present into a conflict.
    const bool was_removed = result.outcome == git::PickStatus::clean && facts_.force_pushed_at &&
                             *facts_.force_pushed_at + std::chrono::seconds{1} > facts_.present_since;
    const bool was_present = facts_.present_since && request_.retried_at < facts_.present_since && !was_removed;
    if (is_empty ? !facts_.pick->blocking_source : was_present) {
      set_state(BackportState::already, is_empty && !result.auto_resolutions.empty()
                                            ? format_empty_after_resolution_message(result.auto_resolutions)
                                            : format_empty_pick_message());
    } else if (is_empty) {
      if (settings_.rounds) record.membership = RoundMembership::queued;
      record.blocking_source = facts_.pick->blocking_source;
      set_state(BackportState::waiting, format_source_wait_message(record.blocking_source));
    } else if (facts_.now - last_requested_at > request_lifetime && facts_.membership == RoundMembership::none &&
               attempts_.empty()) {
      set_state(BackportState::waiting, format_request_expired_message(request_lifetime.count()));
    } else if (settings_.rounds && facts_.membership != RoundMembership::solo) {
      record.membership = RoundMembership::queued;
      set_state(BackportState::waiting, format_round_wait_message());
    } else {
      if (settings_.rounds) record.membership = RoundMembership::solo;
      plan_pull_creation(result);
    }
  }

  bool plan_pull_creation(PickResult result) {
    using enum BackportState;
    if (result.outcome == git::PickStatus::conflict && (!settings_.conflicts.drafts || facts_.are_drafts_rejected)) {
      plan_.needs_instructions = true;
      return set_state(conflict, format_manual_pick_message());
    }
    if (const auto conflicting = find_conflicting_branch(repository_.branches, branch_); !conflicting.empty())
      return set_state(failed, format_conflicting_branch_message(conflicting));
    uses_branch_ = true;
    if (facts_.target.is_branch_in_use) return set_state(failed, format_branch_in_use_message(branch_));
    if (!branch_tip_ || is_service_only()) {
      plan_.effects.emplace_back(PushBranch{{branch_, branch_tip_, result.head, result.onto}});
    } else if (attempts_.empty() || attempts_.front()->pull.head_sha != branch_tip_) {
      return set_state(failed, format_branch_has_user_commits_message(branch_));
    } else {
      // The user's commits are kept, and the gate reports whether they resolve the conflict.
      result = {};
    }
    plan_.effects.emplace_back(OpenPull{
        format_backport_pull(settings_.pull_request, facts_.source, request_, result, facts_.intermediate_backport),
        std::max(plan_.record.requested_at, plan_.record.source_merged_at)});
    return set_state(result.outcome == git::PickStatus::conflict ? conflict : open);
  }

  /// A user's commits are deleted only once they are merged, and a branch that a user has restored is kept.
  void plan_branch_deletion() {
    const auto& pushes = facts_.target.pushes;
    if (!branch_tip_ || plan_.needs_pick || facts_.target.is_branch_in_use) return;
    if (pushes.empty() || !repository_.self.is(pushes.front().actor)) return;
    const bool is_merged = std::ranges::any_of(attempts_, [&](const auto* attempt) {
      return attempt->status == Status::merged && attempt->pull.head_sha == branch_tip_;
    });
    if (is_merged || is_service_only())
      plan_.effects.emplace_back(PushBranch{{.branch = branch_, .from = branch_tip_}});
  }

  bool is_service_only() const { return is_service_only_branch(facts_.target.pushes, branch_tip_, repository_.self); }

  const BackportFacts& facts_;
  const BackportRequest& request_;
  const RepositoryFacts& repository_;
  const TargetSettings settings_;
  const BranchName branch_;
  const git::CommitId branch_tip_;
  const BackportPullRequest* const open_backport_;
  BackportPlan plan_;
  /// Newest first.
  std::vector<const BackportPullRequest*> attempts_;
  bool uses_branch_ = false;
};

}  // namespace

BackportRecord create_backport_record(const Source& source, const BackportRequest& request, Time now) {
  return {.source = source.id,
          .target = request.target,
          .title = source.pull.title,
          .author = source.pull.author,
          .requester = request.author,
          .commit = source.commit,
          .requested_at = request.requested_at,
          .source_merged_at = source.pull.merged_at.value_or(Time{}),
          .since = now,
          .source_branch = source.pull.base};
}

BackportPlan plan_backport(const BackportFacts& facts) { return BackportPlanner(facts).run(); }

}  // namespace policy
