#include "policy/source/source_planner.h"

#include <ranges>

#include "policy/command/command_parser.h"
#include "policy/command/command_planner.h"
#include "policy/gate/gate_planner.h"
#include "policy/settings/branch_names.h"
#include "policy/source/follow_up_items.h"
#include "policy/source/manual_backports.h"
#include "policy/source/status_planner.h"
#include "policy/sync/digests.h"

namespace policy {
namespace {

class SourcePlanner {
 public:
  SourcePlanner(PlanBuilder& plan, const SourceFacts& facts) : plan_(plan), facts_(facts) {}

  void run() {
    const Thread* thread = facts_.id.is_commit() || facts_.threads.empty() ? nullptr : &facts_.threads.front();
    if (thread != nullptr) {
      if (auto subject = get_work_subject(thread->pull, plan_.repository.self);
          std::holds_alternative<GateItem>(subject))
        return plan_.enqueue(std::move(subject));
    }
    const auto commands = thread != nullptr ? plan_commands(plan_, *thread, facts_.id) : list_commit_commands();
    const auto* source = plan_.find(SourceQuery{facts_.id});
    if (source != nullptr && !*source) return plan_missing_source();
    if (source != nullptr && commands) plan_source_requests(**source, *commands);
    // A refused label can be added again by a writer, which leaves the digest unchanged.
    if (thread != nullptr)
      plan_.update(has_refusal_ ? put_note(notes::pull_read(thread->pull.number), {plan_.snapshot.now})
                                : record_pull_read(thread->pull, plan_.snapshot.now));
    if (thread != nullptr && !thread->pull.is_issue)
      plan_external_gate(plan_, *thread, commands ? std::optional{commands->accepted} : std::nullopt);
  }

 private:
  /// A thread's own item decides its commands, and then enqueues the commits that they name.
  std::optional<ThreadCommands> list_commit_commands() {
    ThreadCommands commands;
    for (const auto& thread : facts_.threads) {
      if (const auto* rows = plan_.find(CommandsQuery{thread.pull.number}))
        commands.accepted.append_range(list_accepted_commands(*rows, thread.pull.number));
    }
    commands.has_new = plan_.find_note(notes::command_count(facts_.id)) != std::ssize(commands.accepted);
    return plan_.has_unresolved_queries() ? std::nullopt : std::optional{commands};
  }

  void plan_source_requests(const Source& source, const ThreadCommands& commands) {
    // The gate of a manual backport waits for the merge of its source.
    if (source.commit && !std::ranges::contains(facts_.records, source.commit, &BackportRecord::commit))
      plan_.enqueue(GateFilter{.source = source.id, .is_open = true, .is_external = true});
    if (facts_.records.empty() && delegate_to_original(source, commands)) return;

    const auto requests = find_requests(plan_, source, commands.accepted, facts_.records, facts_.backport_gates);
    if (!requests) return;
    const auto outcomes = plan_requests(
        plan_, {source, *requests, facts_.records, facts_.threads.empty() ? nullptr : &facts_.threads[0]});
    if (plan_.has_unresolved_queries()) return;
    const auto records = outcomes | std::views::transform(&RequestOutcome::record) | std::ranges::to<std::vector>();
    has_refusal_ = std::ranges::contains(records, BackportState::refused, &BackportRecord::state);
    if (!records.empty() || !facts_.records.empty()) plan_.update(PutBackportRecords{source.id, records});
    if (source.is_bare_commit()) plan_.update(put_note(notes::command_count(source.id), std::ssize(commands.accepted)));
    enqueue_record_follow_ups(plan_, *requests, facts_.records, records, commands.has_new);
    // The status reports what the effects did, and its queries must not delay them.
    if (plan_.is_settled()) plan_status(plan_, {source, facts_.threads, outcomes, !facts_.records.empty()});
  }

  /// A request on a manual backport is tracked under that backport's source. Returns whether `source` is such a
  /// backport, or may be one.
  bool delegate_to_original(const Source& source, const ThreadCommands& commands) {
    const auto& settings = plan_.repository.settings;
    const bool has_request = has_backport_request(settings, source.pull) ||
                             std::ranges::any_of(commands.accepted, [](const AcceptedCommand& accepted) {
                               return accepted.command.type == CommandType::request;
                             });
    if (source.is_bare_commit() || !has_request || !settings.is_target(source.pull.base)) return false;
    const auto* backport = plan_.find(ManualBackportQuery{source.pull.number});
    if (backport == nullptr) return true;
    // An original that may itself be a backport would delegate the request further, or back.
    if (!*backport || settings.is_target((*backport)->source.pull.base)) return false;
    const auto is_tracked = is_tracked_backport(plan_, source.pull, **backport);
    if (is_tracked == true) plan_.enqueue(SourceItem{(*backport)->source.id});
    return is_tracked.value_or(true);
  }

  const GateRecord* find_gate_record(PullNumber pull) {
    const auto* gates = plan_.find(GatesQuery{{.pull = pull}});
    return gates != nullptr && !gates->empty() ? &gates->front() : nullptr;
  }

  /// GitHub hides the pull requests of a user who is flagged as a spammer. A request whose source was merged stays
  /// outstanding, and its item keeps failing.
  void plan_missing_source() {
    auto records = facts_.records;
    const auto has_outstanding = [&] { return std::ranges::any_of(records, is_outstanding, &BackportRecord::state); };
    const auto* gate = find_gate_record(facts_.id.get_pull_number());
    if (!has_outstanding() && (gate == nullptr || has_ended(gate->result.state))) return;
    const Error error{.message = fmt::format("GitHub no longer shows {}", facts_.id.to_reference())};
    if (plan_.snapshot.failure_count < failure_report_threshold) return plan_.fail(error);

    for (auto& record : records) {
      const auto* backport = find_gate_record(record.pull);
      const bool has_backport_ended = backport != nullptr && has_ended(backport->result.state);
      if (!is_outstanding(record.state) || (record.commit && !has_backport_ended)) continue;
      record.state = backport != nullptr ? backport->result.state : BackportState::closed;
      record.since = plan_.snapshot.now;
      record.reason = error.message + ".";
    }
    plan_.update(PutBackportRecords{facts_.id, records});
    if (gate != nullptr) {
      PutGateRecord closed{*gate};
      closed.record.result = {.state = BackportState::closed, .since = plan_.snapshot.now};
      plan_.update(closed);
    }
    if (has_outstanding()) plan_.fail(error);
  }

  PlanBuilder& plan_;
  const SourceFacts& facts_;
  bool has_refusal_ = false;
};

}  // namespace

Plan plan_source(const Snapshot<SourceFacts>& snapshot) {
  PlanBuilder plan(snapshot);
  SourcePlanner(plan, snapshot.facts).run();
  return std::move(plan).build();
}

}  // namespace policy
