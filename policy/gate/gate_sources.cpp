#include "policy/gate/gate_sources.h"

#include "policy/command/command_parser.h"
#include "policy/command/command_planner.h"
#include "policy/source/requests.h"
#include "policy/text/messages.h"

namespace policy {
namespace {

class SourceFactCollector {
  using Commands = std::vector<AcceptedCommand>;

 public:
  SourceFactCollector(PlanBuilder& plan, GateFacts& facts)
      : plan_(plan),
        facts_(facts),
        pull_(facts.thread.pull),
        is_confirmation_(plan.is_observed({pull_.number, GateReady{pull_.head_sha}})) {}

  bool is_complete() const { return is_complete_; }

  void add_source(const SourceId& source) {
    add_withdrawal(source);
    for (const auto thread : list_request_threads(source)) {
      // An own backport has its source's lease, so it can decide that source's commands.
      const bool has_lease = facts_.is_own && !source.is_commit();
      add_commands(filter_for_target(has_lease ? decide_commands(source) : list_stored_commands(thread)));
    }
    if (facts_.is_own) add_related_backports(source);
  }

  void add_member(const SourceId& member, bool is_listed) {
    const auto* records = require(RecordsQuery{{.source = member, .target = pull_.base}});
    const auto* history = is_confirmation_ ? require(SourceHistoryQuery{member}) : nullptr;
    bool is_withdrawn = history != nullptr && history->is_withdrawn();
    if (is_withdrawn) plan_.enqueue(SourceItem{member});
    if (records != nullptr && !records->empty()) {
      const auto state = records->front().state;
      // A user may have added the pick of a source that the service refused, or found present.
      is_withdrawn |=
          is_listed ? !is_outstanding(state) : state == BackportState::closed || state == BackportState::reverted;
    }
    if (is_withdrawn) facts_.blockers.push_back(format_member_withdrawn_message(member));
    add_holds(member);
  }

 private:
  template <class QueryType>
  const QueryType::Result* require(const QueryType& query) {
    const auto* result = plan_.find(query);
    is_complete_ &= result != nullptr;
    return result;
  }

  std::vector<PullNumber> list_request_threads(const SourceId& source) {
    if (!source.is_commit()) return {source.get_pull_number()};
    require(NoteQuery{notes::commit_request(source).name});
    return plan_.find_note(notes::commit_request(source)).value_or(CommitRequest{}).threads;
  }

  void add_withdrawal(const SourceId& source) {
    const auto* history = require(SourceHistoryQuery{source});
    if (history == nullptr || !history->is_withdrawn()) return;
    facts_.is_source_withdrawn = true;
    append_unique(facts_.blockers, format_withdrawn_message(*history));
  }

  Commands decide_commands(const SourceId& source) {
    const auto* thread = require(ThreadQuery{source.get_pull_number()});
    const auto commands = thread != nullptr && *thread ? plan_commands(plan_, **thread, source) : std::nullopt;
    is_complete_ &= commands.has_value();
    if (commands && commands->has_new) plan_.enqueue(SourceItem{source});
    return commands ? commands->accepted : Commands{};
  }

  /// The store has only the commands that were decided, so a confirmation waits for the others.
  Commands list_stored_commands(PullNumber number) {
    const auto* rows = require(CommandsQuery{number});
    const auto* thread = is_confirmation_ ? require(ThreadQuery{number}) : nullptr;
    if (rows == nullptr) return {};
    if (thread != nullptr && *thread && has_undecided_commands(**thread, *rows, facts_.self)) {
      facts_.unanswered_thread = number;
      plan_.enqueue(SourceItem{number});
      plan_.requeue_at(facts_.now + std::chrono::minutes{1});
    }
    return list_accepted_commands(*rows, number);
  }

  /// Keeps the commands that affect this gate. In `other_backport`, a command has to name the target.
  Commands filter_for_target(Commands commands, PullNumber other_backport = 0) const {
    const RequestFacts names{.settings = plan_.repository.settings,
                             .branches = plan_.repository.branches,
                             .backports = {{other_backport, ""}}};
    std::erase_if(commands, [&](const AcceptedCommand& accepted) {
      const bool affects_gate = accepted.command.is_control_command() || accepted.command.type == CommandType::request;
      return !affects_gate || !applies_to_target(names, accepted, pull_.base);
    });
    return commands;
  }

  void add_commands(const Commands& commands) {
    facts_.commands.append_range(commands);
    std::ranges::stable_sort(facts_.commands, {}, &AcceptedCommand::get_sequence_number);
  }

  /// The holds are appended last, since an `unhold` in one source's thread must not lift another source's hold.
  void add_holds(const SourceId& source) {
    for (const auto thread : list_request_threads(source)) {
      const auto commands = filter_for_target(list_stored_commands(thread));
      if (const auto* hold = find_active_hold(commands)) facts_.commands.push_back(*hold);
    }
  }

  /// Adds the source's other backports, and a duplicate request that shares this one.
  void add_related_backports(const SourceId& source) {
    const auto* siblings = require(GatesQuery{{.source = source}});
    const auto* records = require(RecordsQuery{{.pull = pull_.number}});
    if (siblings == nullptr || records == nullptr) return;
    for (const auto& sibling : *siblings) {
      if (sibling.pull == pull_.number || !sibling.is_tracked) continue;
      if (const auto* rows = require(CommandsQuery{sibling.pull}))
        add_commands(filter_for_target(list_accepted_commands(*rows, sibling.pull), sibling.pull));
    }
    for (const auto& record : *records) {
      if (record.source == source) continue;
      add_withdrawal(record.source);
      add_holds(record.source);
    }
  }

  PlanBuilder& plan_;
  GateFacts& facts_;
  const github::PullRequest& pull_;
  const bool is_confirmation_;
  bool is_complete_ = true;
};

}  // namespace

bool add_source_facts(PlanBuilder& plan, const GateSources& sources, GateFacts& facts) {
  SourceFactCollector collector(plan, facts);
  if (sources.source) collector.add_source(sources.source);
  for (const auto& member : sources.listed_members) collector.add_member(member, true);
  for (const auto& member : sources.unlisted_members) collector.add_member(member, false);
  return collector.is_complete();
}

}  // namespace policy
