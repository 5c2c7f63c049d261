// The title, body, labels, assignees and reviewers of a backport's pull request.
#pragma once

#include "policy/model/effects.h"
#include "policy/settings/settings.h"
#include "policy/source/requests.h"
#include "policy/source/source_history.h"

namespace policy {

/// GitHub's limit, in characters.
inline constexpr size_t max_pull_title_size = 256;

/// `intermediate_backport` is the backport whose commits it takes, or 0.
github::NewPullRequest format_backport_pull(const PullSettings& rules, const Source& source,
                                            const BackportRequest& request, const PickResult& picked,
                                            PullNumber intermediate_backport);

struct Participants {
  std::string requester;
  /// Those who approved the source.
  std::vector<std::string> approvers;
};

/// The labels, assignees and reviewers of a new pull request.
Effects plan_pull_metadata(const Settings& settings, const github::PullRequest& backport,
                           const github::PullRequest& source, const Participants& participants);

/// Returns the login to mention when a backport needs action, or an empty string.
std::string get_user_to_notify(const github::PullRequest& source, const std::string& requester);

}  // namespace policy
