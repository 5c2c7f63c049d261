// The commands of a thread. Each comment is accepted or refused once, and keeps the text that it had then.
#pragma once

#include "policy/model/plan_builder.h"

namespace policy {

/// After this many refused comments in a day, a user without write permission gets no reply and no reaction.
inline constexpr int max_refusal_replies = 3;

struct ThreadCommands {
  /// Oldest first.
  std::vector<AcceptedCommand> accepted;
  /// Whether this reconcile is the first to accept one of them.
  bool has_new = false;
};

/// Decides the comments of `thread` that have no row, and plans their rows, replies and follow-ups. The caller holds
/// the thread's lease. `source` is the source that the thread is or backports, and is empty for a round. Returns
/// nullopt while a decision is missing.
std::optional<ThreadCommands> plan_commands(PlanBuilder& plan, const Thread& thread, const SourceId& source);

/// Whether `thread` has a comment with commands that is not among `rows`.
bool has_undecided_commands(const Thread& thread, const std::vector<CommandComment>& rows, const Identity& self);

/// For an accepted comment whose original text was lost with the store, and whose author now has `permission`. The
/// author or any writer may have edited it, so this keeps only holds, and the commands that all of them may give.
std::string filter_edited_commands(std::string_view lines, github::Permission permission);

/// Returns the subject that decides a command of `author` in `thread`. `gate` is the thread's record, if it has one.
WorkSubject get_command_subject(PullNumber thread, const std::string& author, std::int64_t refusal_count,
                                const GateRecord* gate);

struct PermissionFacts {
  PermissionItem item;
  /// The newest comment that enqueued `item`.
  CommentId comment = 0;
};

/// Refuses the user's commands with one conditional request, unless the user has gained write permission.
Plan plan_permission_check(const Snapshot<PermissionFacts>& snapshot);

}  // namespace policy
