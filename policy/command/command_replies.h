// The response to one comment with commands. The App's reaction records on GitHub whether it was accepted.
#pragma once

#include "policy/model/snapshot.h"

namespace policy {

inline constexpr std::string_view accepted_reaction = "+1", refused_reaction = "-1";

/// Returns whether the service's reaction accepted the comment, or nullopt if there is no such reaction.
std::optional<bool> find_recorded_decision(const std::vector<github::Reaction>& reactions, const Identity& self);

struct ReplyFacts {
  const RepositoryFacts& repository;
  const Thread& thread;
  CommentId comment = 0;
  std::vector<Command> commands;
  /// For each name in `commands` that is not a branch.
  std::map<std::string, NamedCommit> commits;
  /// Of the source that the thread is, or backports.
  std::vector<BackportRecord> records;
};

/// Each of these ends with the reaction. For `/release cut`, the effects start with the creation of the branch.
Effects plan_accepted_reply(const ReplyFacts& facts);
Effects plan_refused_reply(const ReplyFacts& facts, github::Permission permission);
/// For an accepted comment whose branch or label GitHub rejected with `cause`.
Effects plan_failed_reply(const ReplyFacts& facts, std::string_view cause);

}  // namespace policy
