// The content of a source's status comment, state labels and preview.
#pragma once

#include "policy/model/snapshot.h"
#include "policy/model/source_facts.h"
#include "policy/settings/settings.h"
#include "policy/text/managed_content.h"

namespace policy {

struct StatusFacts {
  const Source& source;
  std::vector<BackportRecord> records;
  std::string settings_error;
  /// The files and the git commands of each conflict that has no draft.
  std::vector<std::string> instructions;
};

/// Returns the pull requests that the status comment of `source` lists.
std::vector<PullNumber> parse_listed_pulls(const Thread& thread, const Identity& self, const SourceId& source);

/// Returns the time of the status comment if it reports `target` as `already`.
std::optional<Time> find_present_time(const Thread& thread, const Identity& self, const SourceId& source,
                                      const BranchName& target);

/// Whether `thread` gets a status comment. A historic one does only if it already has one, or a user has to act.
bool is_status_reported(const RepositoryFacts& repository, const Thread& thread, const StatusFacts& facts);
Effects plan_status_update(const Thread& thread, const Identity& self, const StatusFacts& facts);

/// Appends `cause` to the thread's status comment, unless that already contains it.
Effects plan_failure_comment(const Thread& thread, const Identity& self, const std::string& cause);

Effects plan_state_label_update(const Settings& settings, const github::PullRequest& source,
                                const std::vector<BackportRecord>& records);

github::CheckReport format_preview_report(git::CommitId head, const std::map<BranchName, PickResult>& picks);

}  // namespace policy
