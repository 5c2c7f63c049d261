#include "policy/gate/gate_planner.h"

#include "policy/command/command_planner.h"
#include "policy/gate/gate_effects.h"
#include "policy/round/member_list.h"
#include "policy/settings/branch_names.h"
#include "policy/source/manual_backports.h"
#include "policy/sync/digests.h"
#include "policy/text/gate_messages.h"
#include "policy/text/managed_content.h"

namespace policy {
namespace {

/// Builds the new gate record of one pull request, and plans the follow-ups of its change.
class GateRecordUpdate {
 public:
  GateRecordUpdate(PlanBuilder& plan, const github::PullRequest& pull, const std::vector<GateRecord>& stored_records)
      : stored(stored_records.empty() ? nullptr : &stored_records.front()),
        update{{pull.number, pull.base, pull.head_sha, get_work_subject(pull, plan.repository.self)}},
        plan_(plan),
        pull_(pull) {
    is_head_stored_ = stored != nullptr && !has_ended(stored->result.state) && stored->head == pull.head_sha;
    const auto now = plan.snapshot.now;
    update.record.result = stored == nullptr ? GateResult{.obstacle = Obstacle::ci, .since = now}
                           : is_head_stored_ ? stored->result
                                             : with_new_head(*stored, pull.head_sha, now).result;
  }

  void keep_stored_source() {
    if (stored == nullptr) return;
    update.record.source = stored->source;
    update.record.is_tracked = stored->is_tracked;
  }

  /// `members` are those of a round.
  void plan_open(const std::vector<SourceId>& members = {}) {
    // CI events find a pull request by its stored head, so those since the snapshot's reads were not enqueued.
    if (!is_head_stored_) plan_.requeue_at(plan_.snapshot.now);
    plan_update(members);
  }

  void plan_end(const std::vector<SourceId>& members = {}) {
    update.record.result = {.state = pull_.merged_at ? BackportState::merged : BackportState::closed,
                            .since = plan_.snapshot.now};
    if (stored != nullptr || update.record.is_own() || update.record.source) plan_update(members);
  }

  const GateRecord* const stored;
  PutGateRecord update;

 private:
  void plan_update(const std::vector<SourceId>& members) {
    plan_.update(update);
    const auto& record = update.record;
    const auto get_key = [](const GateRecord& gate) {
      return std::tie(gate.result.state, gate.source, gate.is_tracked, gate.target, gate.result.omitted_paths);
    };
    if (stored == nullptr || get_key(*stored) != get_key(record)) enqueue_sources(members);
    // Intake resets `ready` on a push without a follow-up.
    if (record.result.state != BackportState::ready)
      plan_.enqueue(RecordFilter{.pull = pull_.number, .state = BackportState::ready});
    if (stored == nullptr || stored->head != record.head || stored->result.state != record.result.state)
      enqueue_shared_checks();
  }

  void enqueue_sources(const std::vector<SourceId>& members) {
    for (const auto& member : members) plan_.enqueue(SourceItem{member});
    for (const GateRecord* record : {stored, &std::as_const(update.record)}) {
      if (record != nullptr && record->is_tracked && record->source) plan_.enqueue(SourceItem{record->source});
    }
    plan_.enqueue(RecordFilter{.pull = pull_.number});
    // An external pull request may have kept a backport branch in use.
    if (const auto own = parse_own_branch(pull_.head); own && own->source && !pull_.from_fork)
      plan_.enqueue(SourceItem{own->source});
  }

  /// A merge queue has a copy of the check, and pull requests with the same head share it.
  void enqueue_shared_checks() {
    const auto& branches = plan_.repository.branches;
    const auto prefix = fmt::format("{}{}/pr-{}-", queue_branch_prefix, pull_.base, pull_.number);
    for (auto branch = branches.lower_bound(prefix); branch != branches.end() && branch->first.starts_with(prefix);
         ++branch)
      plan_.enqueue(BranchItem{branch->first});
    plan_.enqueue(GateFilter{.excluded_pull = pull_.number, .head = update.record.head, .is_open = true});
    if (stored != nullptr && stored->head != update.record.head)
      plan_.enqueue(GateFilter{.excluded_pull = pull_.number, .head = stored->head, .is_open = true});
  }

  PlanBuilder& plan_;
  const github::PullRequest& pull_;
  bool is_head_stored_ = false;
};

bool can_have_gate(const PlanBuilder& plan, const github::PullRequest& pull) {
  return pull.open && plan.repository.branches.contains(pull.base);
}

/// The pull request no longer refers to a source, so its check must no longer block it.
void plan_check_withdrawal(PlanBuilder& plan, const github::PullRequest& pull, GateRecordUpdate& gate) {
  if (gate.stored == nullptr || has_ended(gate.stored->result.state)) return;
  const auto* check = plan.find(OwnCheckQuery{pull.head_sha, std::string(gate_check)});
  const auto* others = plan.find(GatesQuery{{.excluded_pull = pull.number, .head = pull.head_sha, .is_open = true}});
  if (check == nullptr || others == nullptr) return;
  const auto message = format_not_backport_message();
  const github::CheckReport report{std::string(gate_check), pull.head_sha, github::CheckConclusion::neutral, message,
                                   message};
  if (!*check || !others->empty() || plan.execute(plan_check_update(report, *check))) gate.plan_end();
}

/// Returns the members that only the trailers name, and adds them to the member list. Returns nullopt while they are
/// unknown.
std::optional<std::vector<SourceId>> plan_unlisted_members(PlanBuilder& plan, const github::PullRequest& round) {
  if (!round.open && !round.merged_at) return std::vector<SourceId>{};
  const auto* members = plan.find(UnlistedMembersQuery{round.number});
  if (members == nullptr) return std::nullopt;
  const bool is_list_missing = is_member_list_missing(round);
  std::vector<BackportRecord> added;
  for (const auto& member : *members) {
    const auto* records =
        plan.find(RecordsQuery{{.source = member, .target = round.base, .has_round_membership = true}});
    if (records == nullptr) return std::nullopt;
    // A user's own pick on the round's branch does not make its source a member.
    if (!records->empty() || is_list_missing)
      added.push_back(records->empty() ? BackportRecord{member} : records->front());
  }
  if ((is_list_missing || !added.empty()) && plan.execute({plan_member_list_repair(round, added)})) {
    for (const auto& record : added) plan.enqueue(SourceItem{record.source});
  }
  return *members;
}

void plan_own_gate(PlanBuilder& plan, const Thread& thread, const std::vector<GateRecord>& stored_records) {
  const auto& pull = thread.pull;
  const auto own = find_own_branch(pull, plan.repository.self).value();
  GateRecordUpdate gate(plan, pull, stored_records);
  gate.update.record.source = own.source;
  gate.update.record.is_tracked = true;

  const auto unlisted_members = own.source ? std::vector<SourceId>{} : plan_unlisted_members(plan, pull);
  const GateSources sources{own.source, own.source ? std::vector<SourceId>{} : parse_round_members(pull),
                            unlisted_members.value_or(std::vector<SourceId>{})};
  const auto commands = plan_commands(plan, thread, own.source);
  if ((commands && commands->has_new) || has_backport_request(plan.repository.settings, pull)) {
    for (const auto& source : own.source ? std::vector{own.source} : sources.listed_members)
      plan.enqueue(SourceItem{source});
  }
  if (can_have_gate(plan, pull)) {
    plan_gate_effects(plan, sources, commands && unlisted_members ? std::optional{commands->accepted} : std::nullopt,
                      gate.update);
    gate.plan_open(sources.listed_members);
  } else {
    gate.plan_end(sources.listed_members);
  }
  plan.update(record_pull_read(pull, plan.snapshot.now));
  // A review seals or unseals a round, and its end starts the next one.
  if (!own.source && !plan.has_error()) plan.enqueue(BranchItem{own.target});
}

}  // namespace

Plan plan_gate(const Snapshot<GateItemFacts>& snapshot) {
  PlanBuilder plan(snapshot);
  const auto& [item, thread] = snapshot.facts;
  if (thread) {
    if (auto subject = get_work_subject(thread->pull, snapshot.repository.self); subject != WorkSubject{item})
      plan.enqueue(std::move(subject));
    else if (const auto* stored_records = plan.find(GatesQuery{{.pull = item.pull}}))
      plan_own_gate(plan, *thread, *stored_records);
  }
  return std::move(plan).build();
}

void plan_external_gate(PlanBuilder& plan, const Thread& thread,
                        const std::optional<std::vector<AcceptedCommand>>& commands) {
  const auto& pull = thread.pull;
  const auto* stored_records = plan.find(GatesQuery{{.pull = pull.number}});
  if (stored_records == nullptr) return;
  GateRecordUpdate gate(plan, pull, *stored_records);
  auto& record = gate.update.record;
  gate.keep_stored_source();
  if (!pull.open && (record.is_tracked || !pull.merged_at)) return gate.plan_end();

  const bool is_into_target = plan.repository.settings.is_target(pull.base);
  const auto* backport = plan.find(ManualBackportQuery{pull.number});
  const auto is_tracked = backport == nullptr ? std::nullopt
                          : *backport         ? is_tracked_backport(plan, pull, **backport)
                                              : std::optional{false};
  if (!is_tracked) {
    if (is_into_target && can_have_gate(plan, pull)) gate.plan_open();
    return;
  }
  if (*backport || pull.open) record.source = *backport ? (*backport)->source.id : SourceId{};
  record.is_tracked = *is_tracked;
  if (!can_have_gate(plan, pull)) return gate.plan_end();
  if (!*backport && !is_into_target) return plan_check_withdrawal(plan, pull, gate);
  plan_gate_effects(plan, {record.source}, commands, gate.update);
  gate.plan_open();
}

}  // namespace policy
