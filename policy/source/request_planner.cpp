#include "policy/source/request_planner.h"

#include <ranges>
#include "policy/source/manual_backports.h"
#include "policy/source/own_pulls.h"
#include "policy/source/status.h"
#include "policy/text/messages.h"

namespace policy {
namespace {

bool is_draft_rejection(const EffectResult& executed) {
  return !executed.result && executed.result.error().message.contains("Draft pull requests are not supported");
}

class RequestPlanner {
 public:
  RequestPlanner(PlanBuilder& plan, const RequestInput& input, const BackportRequest& request)
      : plan_(plan),
        input_(input),
        source_(input.source),
        request_(request),
        stored_(find_record(input.stored_records, request.target)),
        facts_{plan.repository, input.source, request, plan.snapshot.now},
        outcome_{create_backport_record(source_, request, plan.snapshot.now)} {}

  RequestOutcome run() {
    if (!add_facts() || !mark_abandoned_backports()) return outcome_;
    auto backport = plan_backport(facts_);
    // The branch list may predate a merge that the snapshot shows, which would look like a force push.
    if (backport.unreachable_pull != 0 && !require_merge_trigger(backport.unreachable_pull)) return outcome_;
    if (facts_.history.is_unreachable && !require_merge_trigger(source_.pull.number)) return outcome_;
    if (backport.needs_pick) {
      if (!require_request_triggers() || !add_other_backports() || !mark_abandoned_backports()) return outcome_;
      backport = plan_backport(facts_);
    }
    if (backport.needs_pick) {
      const auto* pick =
          require(PickQuery{source_.id, request_.target, facts_.intermediate_backport, list_reusable_backports(),
                            std::ranges::contains(facts_.target.backports, BackportPullRequest::Status::reverted,
                                                  &BackportPullRequest::status)});
      if (pick == nullptr) return outcome_;
      facts_.pick = *pick;
      backport = plan_backport(facts_);
    }
    apply(backport);
    return outcome_;
  }

 private:
  /// Returns null if `query` is unresolved, or has failed. A failure affects only this request.
  template <class QueryType>
  const QueryType::Result* require(const QueryType& query) {
    const auto* result = plan_.find_result(query);
    if (result != nullptr && !*result) keep_stored_record(result->error());
    return result != nullptr && *result ? &**result : nullptr;
  }

  bool add_facts() {
    const auto& requests = input_.requests;
    if (const auto target = requests.targets.find(request_.target); target != requests.targets.end()) {
      if (!target->second || !requests.history) {
        keep_stored_record(target->second ? requests.history.error() : target->second.error());
        return false;
      }
      facts_.target = *target->second;
    }
    facts_.history = requests.history.value_or(SourceHistory{source_.pull.base});
    if (const auto backport = requests.intermediate_backports.find(request_.thread);
        backport != requests.intermediate_backports.end() && backport->second.pull.base != request_.target) {
      facts_.intermediate_backport = backport->first;
      facts_.is_intermediate_merged = backport->second.pull.merged_at.has_value();
    }
    if (stored_ != nullptr && stored_->membership != RoundMembership::none) facts_.membership = RoundMembership::queued;
    if (plan_.repository.settings.get_target_settings(request_.target).rounds &&
        plan_.find_note(notes::round_conflict(source_.id, request_.target)).value_or(false))
      facts_.membership = RoundMembership::solo;
    if (stored_ != nullptr && stored_->state == BackportState::already)
      facts_.present_since = stored_->since;
    else if (input_.thread != nullptr)
      facts_.present_since = find_present_time(*input_.thread, plan_.repository.self, source_.id, request_.target);

    facts_.force_pushed_at =
        facts_.present_since ? plan_.find_note(notes::force_push_time(request_.target)) : std::nullopt;
    for (auto& backport : facts_.target.backports) {
      if (backport.status == BackportPullRequest::Status::unreachable) backport.ended_at = get_removal_time(backport);
    }

    // A repository's billing plan can change, so drafts are tried again on the next day.
    const Time today = std::chrono::floor<std::chrono::days>(facts_.now);
    facts_.are_drafts_rejected = plan_.find_note(notes::draft_rejection_day) == today;
    if (std::ranges::any_of(plan_.snapshot.effect_results, is_draft_rejection)) {
      facts_.are_drafts_rejected = true;
      plan_.update(put_note(notes::draft_rejection_day, today));
      // The next reconcile deletes the branch that was pushed for the draft.
      plan_.requeue_at(facts_.now);
    }
    return true;
  }

  /// Only a writer's close withdraws a request. Returns false while it is unknown who closed a backport.
  bool mark_abandoned_backports() {
    for (auto& backport : facts_.target.backports) {
      if (backport.status != BackportPullRequest::Status::closed || request_.cancelled) continue;
      const auto* events = require(EventsQuery{backport.pull.number});
      if (events == nullptr) return false;
      const auto* close = find_element(*events | std::views::reverse, [](const auto& event) {
        return event.kind == "closed" || event.kind == "reopened";
      });
      const bool is_listed = close != nullptr && close->kind == "closed";
      if (!is_listed && facts_.now - backport.ended_at < observation_lifetime) {
        keep_stored_record(create_wait_error(fmt::format("the event that closed #{}", backport.pull.number),
                                             facts_.now + std::chrono::seconds{5}));
        return false;
      }
      const auto actor = is_listed ? close->actor : "";
      // A user who closed it as a writer may have left since.
      const bool was_withdrawn = stored_ != nullptr && stored_->state == BackportState::closed &&
                                 stored_->pull == backport.pull.number && !is_app_login(actor);
      if (was_withdrawn || plan_.repository.self.is(actor) || (!is_app_login(actor) && actor == backport.pull.author))
        continue;
      const auto* permission = require(PermissionQuery{actor});
      if (permission == nullptr) return false;
      if (*permission == github::Permission::none) backport.status = BackportPullRequest::Status::abandoned;
    }
    return true;
  }

  /// Returns when the force push that removed `backport` was detected. Only a later `retry` applies to it.
  Time get_removal_time(const BackportPullRequest& backport) const {
    if (stored_ == nullptr || stored_->pull != backport.pull.number) return backport.ended_at;
    return std::chrono::floor<std::chrono::seconds>(stored_->state == BackportState::merged ? facts_.now
                                                                                            : stored_->since);
  }

  bool require_merge_trigger(PullNumber pull) {
    return pull == 0 || plan_.require_trigger({pull, PullStateChanged{PullState::merged}});
  }

  /// The snapshot must postdate both the request and the merge, or it may lack a revert or new settings that preceded
  /// them. Observing the later one is enough, and a stored record counts as an observation.
  bool require_request_triggers() {
    const bool is_request_stored =
        stored_ != nullptr && (is_outstanding(stored_->state) || stored_->state == BackportState::already);
    const auto requested_at = std::max(request_.requested_at, request_.retried_at.value_or(Time{}));
    bool is_observed = true;
    if (!is_request_stored && request_.trigger && requested_at >= source_.pull.merged_at)
      is_observed &= plan_.require_trigger(*request_.trigger);
    if ((stored_ == nullptr || !stored_->commit) && source_.pull.merged_at >= requested_at)
      is_observed &= require_merge_trigger(source_.pull.number);
    return is_observed;
  }

  /// Adds the backports that the store may not know yet: a duplicate request's, and a user's.
  bool add_other_backports() {
    const auto& self = plan_.repository.self;
    const auto* duplicate = require(DuplicateQuery{source_.id, request_.target});
    const auto* candidates = require(ManualBackportSearchQuery{
        source_.id, request_.target,
        input_.thread != nullptr ? parse_listed_pulls(*input_.thread, self, source_.id) : std::vector<PullNumber>{}});
    if (duplicate == nullptr || candidates == nullptr) return false;
    if (duplicate->is_leased) {
      // Both items may wait at once, so their delays differ.
      const std::chrono::seconds delay{source_.is_bare_commit() ? 2 : 1};
      keep_stored_record(create_wait_error(duplicate->source.to_reference(), facts_.now + delay));
      return false;
    }
    const auto manual_backport = select_manual_backport(plan_, *candidates);
    if (!manual_backport) {
      if (stored_ != nullptr) outcome_.record = *stored_;
      outcome_.has_transient_error = true;
      return false;
    }
    auto& backports = facts_.target.backports;
    backports.append_range(duplicate->backports);
    if (*manual_backport != nullptr) backports.push_back(**manual_backport);
    for (const auto& candidate : *candidates) {
      if (candidate.backport.status == BackportPullRequest::Status::closed &&
          (candidate.manual_backport ? !candidate.manual_backport->has_wrong_base() : candidate.contains_pick))
        backports.push_back(candidate.backport);
    }
    return true;
  }

  /// Returns the source's merged backports on any target, except rounds.
  std::vector<PullNumber> list_reusable_backports() const {
    std::vector<PullNumber> numbers;
    for (const auto& [target, facts] : input_.requests.targets) {
      if (!facts) continue;
      for (const auto& backport : facts->backports) {
        if (backport.status == BackportPullRequest::Status::merged && backport.kind != BackportPullRequest::Kind::round)
          numbers.push_back(backport.pull.number);
      }
    }
    return numbers;
  }

  void apply(const BackportPlan& backport) {
    auto& record = outcome_.record = backport.record;
    if (record.membership != RoundMembership::none)
      plan_.update(put_note(notes::intermediate_backport(source_.id, request_.target), facts_.intermediate_backport));
    if (backport.needs_instructions)
      outcome_.manual_pick = {*facts_.pick, {source_.id, request_.target, facts_.intermediate_backport}};

    const auto status = plan_.try_execute(backport.effects);
    if (const auto* opened = plan_.find_opened_pull(backport.effects)) {
      record.pull = opened->number;
      outcome_.open_backport = *opened;
      plan_.update(create_initial_gate_record(*opened, plan_.repository.self, facts_.now));
    }
    for (const auto& existing : facts_.target.backports) {
      if (existing.kind == BackportPullRequest::Kind::own && existing.status == BackportPullRequest::Status::open &&
          existing.pull.number == record.pull)
        outcome_.open_backport = existing.pull;
    }
    const bool closes_pull = !backport.effects.empty() && std::holds_alternative<EditPull>(backport.effects.front());
    // The next reconcile deletes the closed pull request's branch.
    if (closes_pull && status.has_succeeded()) plan_.requeue_at(facts_.now);
    if (status.error == nullptr) return;
    if (closes_pull) return keep_stored_record(*status.error);
    plan_.fail(*status.error);
    if (record.pull == 0 && is_outstanding(record.state)) set_error_state(*status.error);
  }

  /// An error must not discard what an earlier reconcile established, such as `already`.
  void keep_stored_record(const Error& error) {
    plan_.fail(error);
    auto& record = outcome_.record;
    const bool has_result =
        stored_ != nullptr &&
        (stored_->pull != 0 || (stored_->state != BackportState::waiting && stored_->state != BackportState::failed));
    if (has_result) {
      record = *stored_;
      outcome_.has_transient_error = true;
      return;
    }
    if (stored_ != nullptr) {
      record.membership = stored_->membership;
      record.blocking_source = stored_->blocking_source;
    }
    set_error_state(error);
  }

  void set_error_state(const Error& error) {
    // GitHub's "already exists" means that a list is stale.
    const bool is_rejected = error.is_rejection() && !error.message.contains("already exists");
    const bool is_persistent =
        !error.is_wait() && (is_rejected || plan_.snapshot.failure_count >= failure_report_threshold);
    outcome_.record.state = is_persistent ? BackportState::failed : BackportState::waiting;
    outcome_.record.reason =
        is_persistent ? format_persistent_failure_message(error.message) : format_retrying_message();
    outcome_.has_transient_error = !is_persistent;
  }

  PlanBuilder& plan_;
  const RequestInput& input_;
  const Source& source_;
  const BackportRequest& request_;
  const BackportRecord* const stored_;
  BackportFacts facts_;
  RequestOutcome outcome_;
};

}  // namespace

std::vector<RequestOutcome> plan_requests(PlanBuilder& plan, const RequestInput& input) {
  std::vector<RequestOutcome> outcomes;
  outcomes.reserve(input.requests.by_target.size());
  for (const auto& [target, request] : input.requests.by_target)
    outcomes.push_back(RequestPlanner(plan, input, request).run());

  bool is_search_incomplete = false;
  for (const auto& [target, facts] : input.requests.targets) {
    if (!facts) plan.fail(facts.error());
    is_search_incomplete |= !facts;
  }
  // A request that was made on an unreadable backport is missing from `by_target`, but was not withdrawn.
  for (const auto& record : input.stored_records) {
    if (is_search_incomplete && !input.requests.by_target.contains(record.target))
      outcomes.push_back({.record = record, .has_transient_error = true});
  }
  std::ranges::sort(outcomes, {}, [](const RequestOutcome& outcome) { return outcome.record.target; });
  return outcomes;
}

}  // namespace policy
