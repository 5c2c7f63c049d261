#include "policy/source/status_planner.h"

#include "policy/gate/approvals.h"
#include "policy/source/pull_content.h"
#include "policy/source/status.h"
#include "policy/text/messages.h"

namespace policy {
namespace {

/// A transient error is not reported, and must not remove a conflict's instructions from the comment.
bool is_status_deferred(const std::vector<RequestOutcome>& outcomes) {
  const bool has_pull = std::ranges::any_of(outcomes, [](const auto& outcome) { return outcome.record.pull != 0; });
  return std::ranges::any_of(outcomes, [&](const RequestOutcome& outcome) {
    const bool had_instructions = outcome.record.state == BackportState::conflict && outcome.record.pull == 0;
    return outcome.has_transient_error && (!has_pull || had_instructions);
  });
}

/// Returns the open backports whose labels, assignees and reviewers have not been set. The status comment lists a
/// backport only after those effects, so they run once and users' later changes are kept.
std::vector<const RequestOutcome*> list_new_backports(PlanBuilder& plan, const StatusInput& input) {
  const auto listed_pulls = parse_listed_pulls(input.threads.front(), plan.repository.self, input.source.id);
  std::vector<const RequestOutcome*> outcomes;
  for (const auto& outcome : input.outcomes) {
    const auto pull = outcome.record.pull;
    if (outcome.open_backport && !std::ranges::contains(listed_pulls, pull) &&
        !plan.find_note(notes::applied_metadata(pull)))
      outcomes.push_back(&outcome);
  }
  return outcomes;
}

std::optional<Effects> plan_backport_metadata(PlanBuilder& plan, const Source& source, const RequestOutcome& outcome) {
  const auto& settings = plan.repository.settings;
  Participants participants{outcome.record.requester};
  const auto reviewers = settings.get_target_settings(outcome.record.target).pull_request.reviewers;
  if (!source.is_bare_commit() && std::ranges::contains(reviewers, std::string_view("original"))) {
    const auto* reviews = plan.find(ReviewsQuery{source.pull.number});
    if (reviews == nullptr) return std::nullopt;
    for (const auto& review : get_latest_reviews(*reviews)) {
      if (review.verdict == github::Review::Verdict::approved) participants.approvers.push_back(review.author);
    }
  }
  return plan_pull_metadata(settings, *outcome.open_backport, source.pull, participants);
}

void plan_status_comments(PlanBuilder& plan, const StatusInput& input, StatusFacts status) {
  for (const auto& outcome : input.outcomes) {
    if (!outcome.manual_pick) continue;
    const auto& [pick, query] = *outcome.manual_pick;
    const auto* prerequisites = plan.find(query);
    if (prerequisites == nullptr) return;
    status.instructions.push_back(format_pick_commands(input.source, pick.merged_change, outcome.record.target,
                                                       pick.result, plan.repository.record.clone_url) +
                                  "\n\n" + format_prerequisite_list(*prerequisites));
  }
  if (input.threads.empty()) return;
  Effects effects;
  const auto new_backports = list_new_backports(plan, input);
  for (const auto* outcome : new_backports) {
    const auto metadata = plan_backport_metadata(plan, input.source, *outcome);
    if (!metadata) return;
    effects.append_range(*metadata);
  }
  for (const auto& thread : input.threads) {
    if (is_status_reported(plan.repository, thread, status))
      effects.append_range(plan_status_update(thread, plan.repository.self, status));
  }
  if (!plan.execute(effects) || is_status_reported(plan.repository, input.threads.front(), status)) return;
  for (const auto* outcome : new_backports) plan.update(put_note(notes::applied_metadata(outcome->record.pull), {}));
}

void plan_preview(PlanBuilder& plan, const github::PullRequest& pull, const std::vector<BackportRecord>& records) {
  const auto* check = plan.find(OwnCheckQuery{pull.head_sha, std::string(preview_check)});
  bool is_complete = check != nullptr;
  std::map<BranchName, PickResult> picks;
  for (const auto& record : records) {
    // A reason means that the request waits for more than the merge.
    if (record.state != BackportState::waiting || !record.reason.empty()) continue;
    if (!plan.repository.branches.contains(pull.base)) continue;
    const auto* pick = plan.find(PreviewQuery{pull.number, record.target});
    if (pick != nullptr) picks[record.target] = *pick;
    is_complete &= pick != nullptr;
  }
  if (is_complete && (*check || !picks.empty()))
    plan.execute(plan_check_update(format_preview_report(pull.head_sha, picks), *check));
}

/// Returns 0 if `subject` has no thread.
PullNumber find_failure_thread(PlanBuilder& plan, const WorkSubject& subject) {
  if (const auto* source = std::get_if<SourceItem>(&subject)) return source->source.get_pull_number();
  if (const auto* gate = std::get_if<GateItem>(&subject)) return gate->pull;
  const auto* branch = std::get_if<BranchItem>(&subject);
  const auto* records =
      branch != nullptr ? plan.find(RecordsQuery{{.target = branch->branch, .is_outstanding = true}}) : nullptr;
  if (records == nullptr) return 0;
  // A round that cannot be opened has no pull request, so its first member's thread is used.
  const auto* first = find_element(*records, [](const BackportRecord& record) {
    return record.membership == RoundMembership::queued && !record.source.is_commit();
  });
  return first != nullptr ? first->source.get_pull_number() : 0;
}

}  // namespace

void plan_status(PlanBuilder& plan, const StatusInput& input) {
  if (is_status_deferred(input.outcomes)) return;
  StatusFacts status{input.source};
  for (const auto& outcome : input.outcomes) status.records.push_back(outcome.record);
  if (!status.records.empty()) status.settings_error = plan.repository.settings_error;
  plan_status_comments(plan, input, status);

  if (input.source.is_bare_commit() || !status.settings_error.empty()) return;
  if (status.records.empty() && !input.has_stored_records) return;
  if (plan.repository.is_historic(input.source.pull) &&
      !is_status_reported(plan.repository, input.threads.front(), status))
    return;
  plan.execute(plan_state_label_update(plan.repository.settings, input.source.pull, status.records));
  if (input.source.pull.open) plan_preview(plan, input.source.pull, status.records);
}

Plan plan_failure_report(const Snapshot<FailureFacts>& snapshot) {
  PlanBuilder plan(snapshot);
  const auto number = find_failure_thread(plan, snapshot.facts.subject);
  if (const auto* thread = number != 0 ? plan.find(ThreadQuery{number}) : nullptr; thread != nullptr && *thread)
    plan.execute(plan_failure_comment(**thread, snapshot.repository.self, snapshot.facts.cause));
  return std::move(plan).build();
}

}  // namespace policy
