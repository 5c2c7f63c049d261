// The value types of github/. They do not depend on HTTP or JSON. An empty login is a deleted account.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "git/model/ids.h"
#include "github/model/clock.h"

namespace github {

using PullNumber = std::int64_t;

struct AppPermissions {
  /// By name: `read` or `write`.
  std::map<std::string, std::string> permissions;
  std::vector<std::string> events;
};

/// GitHub's record of one webhook delivery.
struct HookDelivery {
  Time delivered_at;
  std::string event;
  std::int64_t repository = 0;
  /// 0 if no response arrived.
  std::int64_t status = 0;
  std::string status_text;
};

struct Repository {
  std::int64_t id = 0;
  std::string full_name;
  std::string default_branch;
  std::string clone_url;
  std::string html_url;
  /// False if it is archived or disabled, or has no pull requests.
  bool is_active = true;
  bool operator==(const Repository&) const = default;
};

/// A pull request, or with `is_issue` an issue, which has only the fields of the conversation.
struct PullRequest {
  PullNumber number = 0;
  std::string node_id;
  std::string url;
  std::string title;
  std::string body;
  std::string author;
  std::vector<std::string> labels;
  std::string milestone;
  bool is_issue = false;
  bool open = true;
  bool draft = false;
  /// GitHub rejects an App's comments and reactions.
  bool is_locked = false;
  Time created_at;
  Time updated_at;
  std::optional<Time> closed_at;
  std::optional<Time> merged_at;

  Repository repository;
  /// For a layer of a stack, the base of the whole stack, whose rules GitHub applies.
  std::string base;
  git::CommitId base_sha;
  /// An upper layer of a stack. Its `base_sha` is the head of the layer below.
  bool is_stacked = false;
  /// For a layer of a stack, the branch of the layer below.
  std::string lower_layer;
  std::string head;
  git::CommitId head_sha;
  bool from_fork = false;
  /// Zero unless it is merged and the API version reports this.
  git::CommitId merge_commit;
  /// These two are not in lists.
  std::string merged_by;
  std::int64_t commits = 0;
  bool operator==(const PullRequest&) const = default;
};

struct Comment {
  std::int64_t id = 0;
  PullNumber thread = 0;
  std::string author;
  std::string body;
  Time created_at;
  Time updated_at;
};

struct Reaction {
  std::string author;
  std::string content;
};

/// An entry of a pull request's history, such as `labeled` or `merged`.
struct Event {
  std::string kind;
  std::string actor;
  /// The label's or the milestone's name.
  std::string name;
  git::CommitId commit;
  Time created_at;
};

struct Review {
  enum class Verdict { approved, changes_requested, dismissed, comment };
  std::int64_t id = 0;
  std::string author;
  Verdict verdict = Verdict::comment;
  git::CommitId commit;
  Time created_at;
};

enum class Permission { none, write, maintain };

/// An entry of a branch's activity list. A zero `before` is a creation, and a zero `after` a deletion.
struct Push {
  std::string actor;
  git::CommitId before;
  git::CommitId after;
  Time created_at;
};

enum class CheckConclusion { pending, success, neutral, skipped, failure, cancelled, action_required };

/// A check run, or a commit status.
struct Check {
  std::int64_t id = 0;
  std::string name;
  CheckConclusion result = CheckConclusion::pending;
  std::string url;
  bool is_status = false;
  /// The slug of the App that made a check run.
  std::string app;
  std::int64_t app_id = 0;
  std::int64_t suite = 0;
  std::string external_id;

  bool is_job() const { return app == "github-actions"; }
};

struct WorkflowRun {
  std::int64_t id = 0;
  std::string name;
  std::string path;
  std::string event;
  /// The head branch.
  std::string branch;
  bool from_fork = false;
  CheckConclusion result = CheckConclusion::pending;
  std::int64_t attempt = 1;
  std::int64_t suite = 0;
  std::string url;
  Time created_at;
  Time started_at;

  /// GitHub's own runs, such as CodeQL's default setup, are not the project's CI and cannot be re-run.
  bool is_dynamic() const { return event == "dynamic"; }
};

struct RequiredCheck {
  std::string name;
  /// 0 if any App may report it.
  std::int64_t app_id = 0;
};

/// The requirements of a branch's rulesets and classic protection.
struct BranchRules {
  std::int64_t approvals = 0;
  bool codeowners = false;
  bool dismisses_stale_reviews = false;
  bool signatures = false;
  bool merge_queue = false;
  /// A head that is behind its base cannot be merged.
  bool is_strict = false;
  /// Required checks also apply to the creation of the branch.
  bool blocks_creation = false;
  /// Empty if any is allowed.
  std::vector<std::string> merge_methods;
  std::vector<RequiredCheck> checks;
};

struct Annotation {
  std::string path;
  size_t first_line = 1;
  size_t last_line = 1;
  std::string message;
  bool operator==(const Annotation&) const = default;
};

struct Button {
  std::string label;
  std::string identifier;
  std::string description;
  bool operator==(const Button&) const = default;
};

/// The content of one of the service's checks.
struct CheckReport {
  std::string name;
  git::CommitId head;
  CheckConclusion result = CheckConclusion::pending;
  std::string title;
  std::string summary;
  std::string external_id;
  std::vector<Annotation> annotations;
  std::vector<Button> buttons;
  bool operator==(const CheckReport&) const = default;
};

struct NewPullRequest {
  std::string title;
  std::string body;
  std::string head;
  std::string base;
  bool draft = false;
  bool operator==(const NewPullRequest&) const = default;
};

}  // namespace github
