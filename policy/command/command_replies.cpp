#include "policy/command/command_replies.h"

#include "policy/settings/branch_names.h"
#include "policy/source/requests.h"
#include "policy/text/managed_content.h"
#include "policy/text/messages.h"
#include "policy/text/utf8.h"

namespace policy {
namespace {

HiddenMarker create_reply_marker(CommentId comment) { return {"reply", {{"of", std::to_string(comment)}}}; }

/// An existing reply with the same `marker` is never edited.
Effects plan_reply(const ReplyFacts& facts, const std::string& text, const HiddenMarker& marker,
                   std::string_view reaction) {
  if (facts.thread.pull.is_locked) return {};
  const auto& self = facts.repository.self;
  const bool has_reply = find_own_comment(facts.thread, self, marker.kind, marker.field("of")) != nullptr;
  auto effects = has_reply ? Effects{} : plan_comment_update(facts.thread, self, text, marker);
  effects.emplace_back(React{facts.thread.pull.number, facts.comment, std::string(reaction)});
  return effects;
}

/// Appends to `effects`, and returns the reply.
std::string plan_release_cut(const ReplyFacts& facts, const Command& command, Effects& effects) {
  const auto& settings = facts.repository.settings;
  const auto& branches = facts.repository.branches;
  const auto branch = format_release_branch(settings, command.branches.front());
  if (branch.empty()) return format_invalid_release_name_message(command.branches.front(), settings.targets);
  if (const auto conflicting = find_conflicting_branch(branches, branch); !conflicting.empty())
    return format_conflicting_branch_message(conflicting);

  const auto start_name = command.commits.empty() ? facts.repository.record.default_branch : command.commits.front();
  const auto start = branches.contains(start_name)        ? branches.at(start_name)
                     : facts.commits.contains(start_name) ? facts.commits.at(start_name).id
                                                          : git::CommitId{};
  if (!start) return format_unknown_commit_message(start_name);

  const auto existing_tip = git::get_tip(branches, branch);
  if (!existing_tip) effects.emplace_back(CreateBranch{branch, start});
  const auto label = settings.labels.empty() ? "" : substitute_target(settings.labels.front(), branch);
  if (!label.empty() && count_characters(label) <= max_label_size)
    effects.emplace_back(CreateLabel{label, format_label_description(branch)});
  return existing_tip && existing_tip != start ? format_branch_exists_message(branch)
                                               : format_branch_cut_message(branch, start);
}

void add_argument_errors(const ReplyFacts& facts, const Command& command, std::vector<std::string>& replies) {
  const auto& repository = facts.repository;
  if (command.is_control_command()) {
    for (const auto& name : list_named_targets(repository.settings, repository.branches, command)) {
      if (const auto target = resolve_target(repository.settings, repository.branches, name); !target)
        append_unique(replies, format_unknown_target_message(name, target.error(), command.type == CommandType::hold));
    }
  }
  if (command.type != CommandType::pick_commits) return;
  for (const auto& name : command.commits) {
    if (const auto& commit = facts.commits.at(name); !commit.is_on_source_branch)
      replies.push_back(commit.id ? format_commit_not_on_source_message(name) : format_unknown_commit_message(name));
  }
}

}  // namespace

std::optional<bool> find_recorded_decision(const std::vector<github::Reaction>& reactions, const Identity& self) {
  const auto* own_reaction = find_element(reactions, [&](const auto& reaction) {
    return self.is(reaction.author) && (reaction.content == accepted_reaction || reaction.content == refused_reaction);
  });
  return own_reaction != nullptr ? std::optional{own_reaction->content == accepted_reaction} : std::nullopt;
}

Effects plan_accepted_reply(const ReplyFacts& facts) {
  Effects effects;
  std::vector<std::string> replies;
  for (const auto& command : facts.commands) {
    using enum CommandType;
    if (command.type == invalid) append_unique(replies, command.error_message);
    if (command.type == help) replies.push_back(format_help_message());
    if (command.type == status) replies.push_back(format_status_table(facts.records));
    if (command.type == cut) replies.push_back(plan_release_cut(facts, command, effects));
    if (command.type == request && facts.thread.pull.is_issue) append_unique(replies, format_missing_commit_message());
    add_argument_errors(facts, command, replies);
  }
  effects.append_range(plan_reply(facts, fmt::to_string(fmt::join(replies, "\n\n")), create_reply_marker(facts.comment),
                                  accepted_reaction));
  return effects;
}

Effects plan_refused_reply(const ReplyFacts& facts, github::Permission permission) {
  const auto* refused = find_element(
      facts.commands, [&](const Command& command) { return command.get_required_permission() > permission; });
  const bool needs_maintain = refused != nullptr && refused->get_required_permission() == github::Permission::maintain;
  return plan_reply(facts, format_command_refused_message(needs_maintain),
                    {"refusal", {{"of", needs_maintain ? "maintain" : "write"}}}, refused_reaction);
}

Effects plan_failed_reply(const ReplyFacts& facts, std::string_view cause) {
  return plan_reply(facts, format_command_failed_message(cause), create_reply_marker(facts.comment), accepted_reaction);
}

}  // namespace policy
