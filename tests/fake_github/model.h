// The state of a repository on GitHub, as values. An empty login is a deleted account, which GitHub shows as null.
#pragma once

#include <algorithm>
#include <cstdint>

#include "tests/fake_github/git.h"

namespace fake_github {

using github::Duration;
using github::Time;
using Id = std::int64_t;
using Number = std::int64_t;

inline constexpr Id app_id = 31337;
inline const std::string app_slug = "cherrybot";
inline const std::string app_login = "cherrybot[bot]";
inline const std::string actions_slug = "github-actions";
/// A bot whose login lacks the usual suffix.
inline const std::string coding_agent_login = "Copilot";
inline const std::string merge_queue_login = "github-merge-queue[bot]";
inline const std::vector<std::string> reaction_contents{"+1",    "-1",     "laugh",  "confused",
                                                        "heart", "hooray", "rocket", "eyes"};

inline bool has(const std::vector<std::string>& words, std::string_view word) {
  return std::ranges::find(words, word) != words.end();
}
inline void append_unique(std::vector<std::string>& words, const std::string& word) {
  if (!has(words, word)) words.push_back(word);
}
/// Whether one of the globs matches. `*` also matches slashes.
bool matches_any_glob(const std::vector<std::string>& globs, const std::string& name);
/// In any letter case.
std::vector<std::string>::const_iterator find_label(const std::vector<std::string>& labels, const std::string& name);
/// Refuses a text of more than `limit` characters.
void check_length(const std::string& field, std::string_view text, std::ptrdiff_t limit);

struct Reaction {
  Id id = 0;
  std::string author;
  std::string content;
  Time created;
};

struct Comment {
  Id id = 0;
  Number thread = 0;
  std::string author;
  std::string body;
  Time created;
  Time updated;
  std::vector<Reaction> reactions;
};

struct Review {
  Id id = 0;
  std::string author;
  /// APPROVED, CHANGES_REQUESTED, COMMENTED or DISMISSED.
  std::string state;
  Sha commit;
  Time submitted;
};

struct Event {
  Id id = 0;
  std::string kind;
  std::string actor;
  /// The label, the milestone or the commit that it is about.
  std::string subject;
  Time created;
};

/// A pull request, or with no `base` a plain issue.
struct Thread {
  Id id = 0;
  Number number = 0;
  std::string author;
  std::string title;
  std::optional<std::string> body;
  Time created;
  Time updated;
  std::optional<Time> closed;
  std::vector<std::string> labels;
  std::string milestone;
  std::vector<std::string> assignees;
  std::vector<Comment> comments;
  std::vector<Reaction> reactions;
  std::vector<Event> events;
  bool is_locked = false;

  std::string base;
  std::string head;
  /// The base's tip at the last push to the head. It goes stale, even at the merge.
  Sha base_sha;
  Sha head_sha;
  /// Oldest first.
  std::vector<Commit> commits;
  /// The owner of the head's repository, if that is a fork.
  std::string fork;
  bool fork_deleted = false;
  bool draft = false;
  /// For a layer of a stack, the base of the whole stack.
  std::string stack_base;
  /// The commits that the merge added to the base, oldest first.
  std::vector<Sha> landed;
  std::string merged_by;
  std::vector<std::string> reviewers;
  std::vector<std::string> team_reviewers;
  std::vector<Review> reviews;
  /// The head that `mergeable` was last asked about; the first answer for each is null.
  Sha mergeable_queried_head;

  bool is_pull() const { return !base.empty(); }
  bool is_open() const { return !closed; }
  bool is_merged() const { return !landed.empty(); }
};

struct Annotation {
  std::string path;
  int start_line = 0;
  int end_line = 0;
  std::string message;
};

/// A check run, which an Actions job is too.
struct Check {
  Id id = 0;
  std::string name;
  Sha sha;
  std::string app;
  /// The workflow run, for a job.
  Id run = 0;
  std::string status = "in_progress";
  std::string conclusion;
  std::string title;
  std::string summary;
  std::string text;
  std::string external_id;
  std::string details_url;
  std::vector<Annotation> annotations;
  /// The identifiers of its buttons.
  std::vector<std::string> actions;
  Time started;
  std::optional<Time> completed;

  bool passed() const { return conclusion == "success" || conclusion == "neutral" || conclusion == "skipped"; }
};

struct Status {
  Id id = 0;
  Sha sha;
  std::string context;
  std::string state;
  std::string description;
  std::string url;
  std::string creator = "external-ci";
  Time created;
};

struct Job {
  std::string name;
  /// Jobs that must pass first. They stand earlier in the workflow's list.
  std::vector<std::string> needs;
};

struct Workflow {
  std::string name;
  /// Under `.github/workflows/`.
  std::string file;
  /// The `pull_request` actions that start it, and `push` and `workflow_dispatch` where those do.
  std::vector<std::string> triggers{"opened", "synchronize", "reopened"};
  /// Globs; none means all.
  std::vector<std::string> branches;
  std::vector<std::string> paths;
  std::vector<Job> jobs;
  /// A new run cancels the pull request's others of the same `name`.
  bool cancels_in_progress = false;
  bool skips_drafts = false;
  /// Otherwise a run lasts until the test ends it.
  bool passes_at_once = false;
};

/// Listens to `opened` and `synchronize` alone, cancels what it replaces, and has two jobs that need a third.
Workflow create_ci_build_workflow();

struct Run {
  Id id = 0;
  Workflow workflow;
  std::string event;
  Number pull = 0;
  std::string branch;
  Sha sha;
  /// The base's tip in the merge that it tests. A re-run keeps it.
  Sha base_sha;
  /// The pull request was a draft in the event that started it. A re-run keeps that too.
  bool as_draft = false;
  int attempt = 1;
  /// Empty while it runs.
  std::string conclusion;
  /// Each job's latest check. A job has none until those that it needs have ended.
  std::map<std::string, Id> jobs;
  Time created;
  Time started;
  Time updated;
};

struct Activity {
  Id id = 0;
  std::string branch;
  /// Empty if the branch did not exist.
  Sha before;
  Sha after;
  std::string actor;
  /// push, force_push, branch_creation, branch_deletion, pr_merge or merge_queue_merge.
  std::string kind;
  Time at;
};

/// Applies to merges into the matching branches.
struct Ruleset {
  std::vector<std::string> branches;
  int approvals = 0;
  bool dismisses_stale_reviews = false;
  std::vector<std::string> merge_methods{"merge", "squash", "rebase"};
  std::vector<std::string> required_checks;
  bool requires_signatures = false;
  bool has_merge_queue = false;
  /// A head must contain the tip of its base.
  bool is_strict = false;
  bool enforces_on_create = false;
  /// Classic protection shows only its required checks, and only on the branch.
  bool classic = false;
};

/// What an administrator sets.
struct Setup {
  std::string default_branch = "develop";
  /// admin, maintain, write or triage, by login. Anyone else may read.
  std::map<std::string, std::string> roles;
  /// Members, by the team's slug.
  std::map<std::string, std::vector<std::string>> teams;
  std::vector<Workflow> workflows;
  std::vector<Ruleset> rulesets;
  std::vector<std::string> merge_methods{"merge", "squash", "rebase"};
  bool allows_drafts = true;
  bool has_pull_requests = true;
  /// The permissions that the installation lacks, as in `X-Accepted-GitHub-Permissions`: `checks=write`.
  std::vector<std::string> denied_permissions;
  /// GitHub sometimes points old reviews at the new head after a force-push.
  bool force_push_moves_reviews = false;
};

struct State {
  Id id = 0;
  /// 0 once the App has been removed.
  Id installation = 0;
  std::string full_name;
  /// The fake server's own address.
  std::string site;
  Setup setup;
  std::map<std::string, Sha> branches;
  std::vector<Activity> activity;
  std::vector<std::string> labels;
  std::map<Number, Thread> threads;
  /// The branch on which each queued pull request is checked again.
  std::map<Number, std::string> merge_queue;
  std::map<Id, Check> checks;
  std::vector<Status> statuses;
  std::map<Id, Run> runs;

  std::string owner() const { return full_name.substr(0, full_name.find('/')); }
  std::string get_role(const std::string& login) const;
  bool can_write(const std::string& login) const;
  std::vector<Ruleset> get_rulesets(const std::string& branch) const;
};

/// An error response of the API. A TestUser action that GitHub forbids throws it too.
struct ApiError : std::runtime_error {
  ApiError(int http_status, const std::string& message) : std::runtime_error(message), status(http_status) {}
  static ApiError not_found() { return {404, "Not Found"}; }
  static ApiError invalid(std::string detail, std::string field = {}, std::string code = "invalid");

  int status;
  /// The entry of `errors[]`: a message, or else a field and a code.
  std::string detail;
  std::string field;
  std::string code;
};

/// Unique in the process, and too large for 32 bits.
Id next_id();

}  // namespace fake_github
