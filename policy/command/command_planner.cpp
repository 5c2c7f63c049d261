#include "policy/command/command_planner.h"

#include <ranges>
#include <set>

#include "policy/command/command_parser.h"
#include "policy/command/command_replies.h"

namespace policy {
namespace {

using github::Permission;

class CommandPlanner {
 public:
  CommandPlanner(PlanBuilder& plan, const Thread& thread, const SourceId& source, std::vector<CommandComment> rows)
      : plan_(plan), thread_(thread), number_(thread.pull.number), source_(source), rows_(std::move(rows)) {
    for (const auto& row : rows_) decided_comments_.insert(row.comment);
  }

  std::optional<ThreadCommands> run() {
    const size_t stored_count = rows_.size();
    const auto& pull = thread_.pull;
    decide_comment({0, number_, pull.author, pull.body, pull.created_at, pull.created_at});
    for (const auto& comment : thread_.comments) decide_comment(comment);
    decide_button_press();
    if (!is_complete_) return std::nullopt;

    bool has_new = false;
    for (auto&& [index, row] : std::views::enumerate(rows_)) {
      const bool is_new = std::cmp_greater_equal(index, stored_count);
      if (is_new || !row.is_acknowledged) {
        row.is_acknowledged = plan_response(row);
        plan_.update(PutCommandComment{number_, row});
      }
      has_new |= is_new && row.accepted;
    }
    for (const auto& [login, count] : new_refusal_counts_)
      plan_.update(put_note(notes::refusal_count(login, plan_.snapshot.now), count));
    ThreadCommands commands{list_accepted_commands(rows_, number_), has_new};
    if (has_new) enqueue_affected_items(commands.accepted);
    return commands;
  }

 private:
  /// Marks the decisions incomplete if `query` has no value.
  template <class QueryType>
  const QueryType::Result* require(const QueryType& query) {
    const auto* result = plan_.find(query);
    is_complete_ &= result != nullptr;
    return result;
  }

  template <class Value>
  bool require_note(const NoteKey<Value>& key) {
    return require(NoteQuery{key.name}) != nullptr;
  }

  void decide_comment(const github::Comment& comment) {
    if (decided_comments_.contains(comment.id) || plan_.repository.self.is(comment.author)) return;
    CommandComment row{comment.id, comment.author, comment.updated_at, extract_command_lines(comment.body)};
    if (row.text.empty() || !require_note(notes::command_edit(number_, comment.id))) return;
    // A writer can edit any comment, and is then the author of its commands.
    if (const auto edit = plan_.find_note(notes::command_edit(number_, comment.id)); edit && edit->text == row.text) {
      row.author = edit->editor;
      if (comment.id == 0) row.created_at = thread_.pull.updated_at;
    }
    const auto refusal_key = notes::refusal_count(row.author, plan_.snapshot.now);
    const auto screening_key = notes::last_refused_comment(number_, row.author);
    if (!require_note(refusal_key) || !require_note(screening_key)) return;
    if (const auto last_refused = plan_.find_note(screening_key); last_refused && comment.id <= *last_refused)
      return rows_.push_back(row);

    auto& refusal_count =
        refusal_counts_.try_emplace(row.author, plan_.find_note(refusal_key).value_or(0)).first->second;
    const auto* permission = require(PermissionQuery{row.author});
    // An unknown permission counts as none, so that a flood of comments requests few reactions.
    const bool is_external_user = permission == nullptr || *permission == Permission::none;
    const bool is_ignored = is_external_user && refusal_count >= max_refusal_replies;
    const auto* reactions = is_ignored ? nullptr : require(ReactionsQuery{number_, comment.id});
    const auto recorded =
        reactions != nullptr ? find_recorded_decision(*reactions, plan_.repository.self) : std::nullopt;
    if (is_external_user && !recorded) new_refusal_counts_[row.author] = ++refusal_count;
    if (permission == nullptr) return;

    if (recorded) {
      // The store has lost the row. GitHub does not report when a description was edited.
      if (comment.id == 0 || comment.updated_at - comment.created_at > std::chrono::seconds{1}) {
        row.text = filter_edited_commands(row.text, *permission);
        row.created_at = comment.created_at;
      }
      row.accepted = *recorded;
    } else {
      row.accepted = std::ranges::all_of(parse_commands(row.text), [&](const Command& command) {
        return command.get_required_permission() <= *permission;
      });
      row.is_acknowledged = is_ignored;
    }
    row.is_acknowledged |= plan_.repository.is_historic(thread_.pull);
    if (row.accepted) require_commits(row);
    rows_.push_back(row);
  }

  /// A press leaves no comment on GitHub, so its row has the negated time as its id.
  void decide_button_press() {
    if (!require_note(notes::button_press(number_))) return;
    const auto press = plan_.find_note(notes::button_press(number_));
    const CommentId id = press ? -press->pressed_at.time_since_epoch().count() : 0;
    if (!press || decided_comments_.contains(id)) return;
    if (const auto* permission = require(PermissionQuery{press->login}))
      rows_.push_back({id, press->login, press->pressed_at, press->text, *permission != Permission::none});
  }

  /// Returns the commits that `row` names, or nullopt while one is unresolved.
  std::optional<std::map<std::string, NamedCommit>> require_commits(const CommandComment& row) {
    std::map<std::string, NamedCommit> commits;
    bool has_all = true;
    for (const auto& command : parse_commands(row.text)) {
      const bool is_pick = command.type == CommandType::pick_commits;
      // The reply is final, so it must not be based on a branch list that predates the comment.
      if ((is_pick || command.type == CommandType::cut) && !row.is_acknowledged)
        plan_.require_trigger({number_, CommentCreated{row.comment}});
      for (const auto& name : command.commits) {
        if (!is_pick && plan_.repository.branches.contains(name)) continue;
        const auto* commit = require(CommitQuery{name, is_pick});
        if (commit != nullptr && (is_pick || !commits.contains(name))) commits[name] = *commit;
        has_all &= commit != nullptr;
      }
    }
    return has_all ? std::optional{commits} : std::nullopt;
  }

  /// Returns whether `row` is acknowledged.
  bool plan_response(const CommandComment& row) {
    ReplyFacts facts{plan_.repository, thread_, row.comment, parse_commands(row.text)};
    if (!row.accepted) {
      if (row.is_acknowledged) return true;
      const auto* permission = plan_.find(PermissionQuery{row.author});
      return permission != nullptr && plan_.execute(plan_refused_reply(facts, *permission), Priority::low);
    }
    const auto commits = require_commits(row);
    if (!commits) return row.is_acknowledged;
    facts.commits = *commits;
    for (const auto& [name, commit] : facts.commits) {
      if (!commit.is_on_source_branch) continue;
      plan_.update(AddCommitRequest{commit.id, number_});
      plan_.enqueue(SourceItem{SourceId(commit.id)});
    }
    if (row.is_acknowledged) return true;

    if (const auto* records = plan_.find(RecordsQuery{{.source = source_}})) facts.records = *records;
    const auto status = plan_.try_execute(plan_accepted_reply(facts), Priority::low);
    if (status.error == nullptr) return status.has_succeeded();
    const bool is_cut_rejected =
        status.error->is_rejection() && (std::holds_alternative<CreateBranch>(*status.failed_effect) ||
                                         std::holds_alternative<CreateLabel>(*status.failed_effect));
    if (is_cut_rejected) return plan_.execute(plan_failed_reply(facts, status.error->message), Priority::low);
    plan_.fail(*status.error);
    return false;
  }

  /// Items under other leases read a command from the store, so they see it only after this reconcile.
  void enqueue_affected_items(const std::vector<AcceptedCommand>& commands) {
    for (const auto& accepted : commands) {
      if (accepted.command.type != CommandType::pick_commits) continue;
      for (const auto& name : accepted.command.commits) {
        if (const auto* commit = plan_.find(CommitQuery{name}); commit != nullptr && commit->id)
          plan_.enqueue(SourceItem{SourceId(commit->id)});
      }
    }
    if (!source_) return;
    plan_.enqueue(GateFilter{.excluded_pull = number_, .source = source_, .is_open = true});
    plan_.enqueue(GateFilter{.excluded_pull = number_, .delivered_source = source_, .is_open = true});
  }

  PlanBuilder& plan_;
  const Thread& thread_;
  const PullNumber number_;
  const SourceId& source_;
  std::vector<CommandComment> rows_;
  std::set<CommentId> decided_comments_;
  /// By login, including the refusals of this reconcile.
  std::map<std::string, std::int64_t> refusal_counts_;
  std::map<std::string, std::int64_t> new_refusal_counts_;
  bool is_complete_ = true;
};

}  // namespace

std::optional<ThreadCommands> plan_commands(PlanBuilder& plan, const Thread& thread, const SourceId& source) {
  const auto* rows = plan.find(CommandsQuery{thread.pull.number});
  return rows != nullptr ? CommandPlanner(plan, thread, source, *rows).run() : std::nullopt;
}

bool has_undecided_commands(const Thread& thread, const std::vector<CommandComment>& rows, const Identity& self) {
  const auto decided = rows | std::views::transform(&CommandComment::comment) | std::ranges::to<std::set>();
  return std::ranges::any_of(thread.comments, [&](const github::Comment& comment) {
    return !decided.contains(comment.id) && !self.is(comment.author) && !extract_command_lines(comment.body).empty();
  });
}

std::string filter_edited_commands(std::string_view lines, Permission permission) {
  const auto is_kept = [&](const Command& command) {
    return command.type == CommandType::hold ||
           command.get_required_permission() <= std::min(permission, Permission::write);
  };
  std::string kept_lines;
  for (const auto line : split_lines(lines)) {
    if (std::ranges::all_of(parse_commands(line), is_kept)) kept_lines.append(line).append("\n");
  }
  return kept_lines;
}

WorkSubject get_command_subject(PullNumber thread, const std::string& author, std::int64_t refusal_count,
                                const GateRecord* gate) {
  if (refusal_count >= max_refusal_replies) return PermissionItem{author, thread};
  return gate != nullptr ? gate->subject : SourceItem{thread};
}

Plan plan_permission_check(const Snapshot<PermissionFacts>& snapshot) {
  PlanBuilder plan(snapshot);
  const auto& [login, thread] = snapshot.facts.item;
  const auto key = notes::last_refused_comment(thread, login);
  const auto last_refused = plan.find_note(key).value_or(0);
  if (const auto* permission = plan.find(PermissionQuery{login})) {
    if (*permission == Permission::none)
      plan.update(put_note(key, std::max(last_refused, snapshot.facts.comment)));
    else
      plan.enqueue(SourceItem{thread});
  }
  return std::move(plan).build();
}

}  // namespace policy
