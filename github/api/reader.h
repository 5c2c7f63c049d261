// Typed reads of one repository. Thread-safe.
#pragma once

#include "github/http/client.h"
#include "github/model/values.h"

namespace github {

/// Which pull requests to list, newest first. An empty field does not filter.
struct PullFilter {
  std::string base;
  std::string head;
  enum class State { all, open, closed } state = State::all;
};

/// The size of the first page of a list that is sorted by update time. Most such reads need only that page.
inline constexpr size_t recent_page_size = 25;

class Reader {
 public:
  Reader(Client& client, Caller caller, std::string full_name);

  /// The pull request, or else the issue, with that number; nullopt if there is neither.
  std::optional<PullRequest> find_thread(PullNumber number) const;
  std::vector<PullRequest> list_pulls(const PullFilter& filter) const;
  std::vector<PullRequest> list_commit_pulls(git::CommitId commit) const;
  std::vector<Comment> list_comments(PullNumber thread) const;
  /// Comment 0 is the description.
  std::vector<Reaction> list_reactions(PullNumber thread, std::int64_t comment) const;
  std::vector<Event> list_events(PullNumber thread) const;
  std::vector<Review> list_reviews(PullNumber pull) const;

  /// These four list the most recently updated first. They use a constant URL, so that an unchanged response is a 304,
  /// which costs no quota. The first returns at most `recent_page_size` items.
  std::vector<PullRequest> list_recent_pulls(const PullFilter& filter) const;
  std::vector<PullRequest> list_pulls_updated_since(const PullFilter& filter, Time since) const;
  std::vector<PullRequest> list_issues_updated_since(Time since) const;
  std::vector<Comment> list_comments_updated_since(Time since) const;

  Permission get_permission(const std::string& login) const;
  /// `team` is `org/slug`.
  std::vector<std::string> list_team_members(const std::string& team) const;

  /// Returns the first `max_size` bytes. A transient 404 also gives nullopt.
  std::optional<std::string> find_file(const std::string& path, git::CommitId commit, size_t max_size) const;
  /// Zero if the abbreviation names no single commit.
  git::CommitId resolve_commit(const std::string& abbreviation) const;
  /// Returns an empty login if the author's address belongs to no account.
  std::string get_commit_author(git::CommitId commit) const;
  /// Since the branch was last created, oldest first.
  std::vector<Push> list_pushes(const std::string& branch) const;
  BranchRules get_branch_rules(const std::string& branch) const;
  /// The checks that classic protection requires.
  std::vector<RequiredCheck> list_protected_checks(const std::string& branch) const;
  /// The methods that the repository's own settings allow; empty if it does not show them.
  std::vector<std::string> list_merge_methods() const;

  std::vector<Check> list_check_runs(git::CommitId commit) const;
  std::vector<Check> list_statuses(git::CommitId commit) const;
  std::vector<WorkflowRun> list_runs(git::CommitId commit) const;
  /// The paths of the active workflows.
  std::vector<std::string> list_workflows() const;

 private:
  std::string format_pulls_path(const PullFilter& filter) const;

  Client& client_;
  Caller caller_;
  std::string full_name_;
  std::string root_;
};

}  // namespace github
