// Aggregates labels, milestones and commands into one request for each target.
#pragma once

#include "git/model/branches.h"
#include "policy/command/command_parser.h"
#include "policy/model/observations.h"
#include "policy/settings/settings.h"

namespace policy {

/// A request by a label or a milestone.
struct LabelRequest {
  /// The target as typed.
  std::string name;
  std::string author;
  Time created_at;
  github::PullNumber thread = 0;
  bool is_milestone = false;
  /// The planner clears it once the permission of `author` is known.
  bool has_permission = true;
  /// The event list does not show its author yet.
  bool is_unattributed = false;
  /// Of the pull request.
  Time updated_at;
  Observation trigger;
};

std::vector<LabelRequest> list_label_requests(const Settings& settings, const github::PullRequest& pull,
                                              const std::vector<github::Event>& events);

struct BackportRequest {
  /// As typed, where it names no target.
  std::string target;
  /// The reason for refusing it; empty if it is valid.
  std::string refusal;
  std::string author;
  Time requested_at;
  /// The thread of the last request. A request on a backport selects that backport's commits.
  github::PullNumber thread = 0;
  /// For a bare commit, a thread whose command names it.
  github::PullNumber commit_thread = 0;
  bool cancelled = false;
  std::optional<Time> retried_at;
  /// Names the last `retry`; empty if there is none.
  std::string retry;
  /// The last label or command that requested or retried it.
  std::optional<Observation> trigger;
};

struct RequestFacts {
  const Settings& settings;
  const git::Branches& branches;
  std::vector<LabelRequest> label_requests;
  std::vector<AcceptedCommand> commands;
  /// Set for a bare commit, which only commands that name it can request.
  git::CommitId commit;
  /// The target of each backport. A command there that names no branch means that one.
  std::map<github::PullNumber, std::string> backports;
};

/// The branches that a command such as `hold` names, without the reason that may follow them.
std::vector<std::string> list_named_targets(const Settings& settings, const git::Branches& branches,
                                            const Command& command);
/// Whether a control command, such as `hold`, applies to `target`.
bool applies_to_target(const RequestFacts& facts, const AcceptedCommand& accepted, const std::string& target);

/// By target. Each backport's target has a request, even if its label has been removed.
std::map<std::string, BackportRequest> aggregate_requests(const RequestFacts& facts);

}  // namespace policy
