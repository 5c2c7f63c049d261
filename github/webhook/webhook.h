// Webhook deliveries as typed values.
#pragma once

#include <span>
#include <variant>

#include "github/model/values.h"

namespace github {

/// Whether `signature`, the value of X-Hub-Signature-256, was made from `body` with one of `secrets`.
bool is_signed(std::string_view body, std::string_view signature, std::span<const std::string> secrets);

/// A pull request, its reviews or an issue changed.
struct PullChanged {
  std::string action;
  PullRequest pull;
  /// The label or milestone that was added or removed.
  std::string name;
  /// The id of the review, for `pull_request_review`.
  std::int64_t review = 0;
  /// Set if the description was edited.
  std::optional<std::string> old_body;
};

struct Commented {
  Comment comment;
  std::optional<std::string> old_body;
  bool is_deleted = false;
};

struct Pushed {
  std::string branch;
  git::CommitId before;
  git::CommitId after;
  /// The paths that changed; nullopt if the delivery does not list them all.
  std::optional<std::vector<std::string>> paths;
  std::vector<std::string> messages;
  bool is_forced = false;
};

struct CheckChanged {
  git::CommitId head;
  Check check;
  /// The identifier of the button that was pressed; `rerequested` for GitHub's own.
  std::string button;
};

struct RunChanged {
  git::CommitId head;
  WorkflowRun run;
};

/// The App was installed or removed somewhere, or a repository was renamed, moved or deleted.
struct InstallationChanged {
  /// The App has lost access to `repositories` or, if that is empty, to the whole installation.
  bool is_removed = false;
  std::vector<std::int64_t> repositories;
};

struct Webhook {
  std::int64_t installation = 0;
  Repository repository;
  std::string sender;
  /// `std::monostate` for an irrelevant event.
  std::variant<std::monostate, PullChanged, Commented, Pushed, CheckChanged, RunChanged, InstallationChanged> event;
};

/// Throws std::invalid_argument, which names the cause.
Webhook parse_webhook(std::string_view event, std::string_view content_type, std::string_view body);

}  // namespace github
