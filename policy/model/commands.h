// Slash commands, and the threads that contain them.
#pragma once

#include <algorithm>
#include <array>

#include "policy/model/ids.h"

namespace policy {

/// A pull request or an issue, with its comments.
struct Thread {
  github::PullRequest pull;
  std::vector<github::Comment> comments;
};

enum class CommandType {
  request,
  pick_commits,
  retry,
  cancel,
  hold,
  unhold,
  status,
  help,
  accept,
  resolved,
  squash,
  retest,
  cut,
  allow,
  invalid
};

struct Command {
  CommandType type = CommandType::invalid;
  /// As typed. For `cut`, the branch to create.
  std::vector<std::string> branches;
  /// The commit ids of `pick_commits`, or the optional start point of `cut`.
  std::vector<std::string> commits;
  /// For `invalid`.
  std::string error_message;

  /// Whether the command acts on existing backports: all of them, or those that it names.
  bool is_control_command() const {
    using enum CommandType;
    return std::ranges::contains(std::array{retry, cancel, hold, unhold, accept, resolved, squash}, type);
  }
  github::Permission get_required_permission() const {
    return type == CommandType::cut || type == CommandType::allow ? github::Permission::maintain
                                                                  : github::Permission::write;
  }
  bool operator==(const Command&) const = default;
};

struct AcceptedCommand {
  Command command;
  std::string author;
  Time created_at;
  PullNumber thread = 0;
  CommentId comment = 0;

  /// Increases with each comment. GitHub's timestamps have a resolution of one second, which is too coarse.
  std::int64_t get_sequence_number() const {
    constexpr std::int64_t per_second = 1'000'000;
    return std::chrono::floor<std::chrono::seconds>(created_at).time_since_epoch().count() * per_second +
           std::abs(comment) % per_second;
  }
};

/// A commit that a command names.
struct NamedCommit {
  /// Zero if the name matches no single commit.
  git::CommitId id;
  bool is_on_source_branch = false;
};

}  // namespace policy
