// One repository on the fake server, with the operations of users and of the API. Each change sends its webhooks and
// starts its workflows. Thread-safe: reads return copies.
#pragma once

#include <functional>
#include <mutex>

#include "tests/fake_github/webhook_emitter.h"

namespace fake_github {

enum class Method { squash, rebase, merge };

/// What a pull request is opened with.
struct NewPullRequest {
  std::string title;
  std::optional<std::string> body;
  std::string base;
  std::string head;
  /// For a head in the author's fork: its commit.
  Sha fork_sha;
  bool draft = false;
  std::string stack_base;
};

class Repo {
 public:
  /// Holds the repository's recursive mutex during direct access to its state.
  class Locked {
   public:
    Locked(std::recursive_mutex& mutex, State& state) : lock_(mutex), state_(state) {}
    State* operator->() const { return &state_; }
    State& operator*() const { return state_; }

   private:
    std::unique_lock<std::recursive_mutex> lock_;
    State& state_;
  };

  Repo(State state, const std::filesystem::path& directory, const github::Clock& clock, Webhooks& webhooks);

  Locked state() const { return {mutex_, state_}; }
  const Git& git() const { return git_; }
  const WebhookEmitter& get_emitter() const { return emitter_; }
  std::string clone_url() const;

  // Branches: repo.cpp

  /// Empty if there is no such branch.
  Sha tip(const std::string& branch) const;
  /// An empty `sha` deletes the branch.
  void set_branch(const std::string& branch, const Sha& sha, const std::string& actor);
  /// One commit on the branch, which is a root where the branch is new.
  Sha push(const std::string& branch, const Files& files, const std::string& message, const std::string& actor);
  /// Processes the ref updates that git itself has made.
  void detect_pushes(const std::string& actor);
  /// Every push over HTTP is declined with this message, until it is set empty.
  void reject_pushes(const std::string& message);
  /// The account shows as `ghost` on what it wrote, and as null in events and reviews.
  void delete_account(const std::string& login);

  // Conversations: repo_threads.cpp

  Thread thread(Number number) const;
  /// In any state, oldest first.
  std::vector<Thread> list_pulls_into(const std::string& base) const;
  Number open_issue(const std::string& title, const std::optional<std::string>& body, const std::string& actor);
  void edit(Number number, const std::string& title, const std::optional<std::string>& body, const std::string& actor);
  void close(Number number, const std::string& actor);
  void reopen(Number number, const std::string& actor);
  void add_label(Number number, const std::string& label, const std::string& actor);
  void remove_label(Number number, const std::string& label, const std::string& actor);
  /// An empty `title` takes the milestone off.
  void set_milestone(Number number, const std::string& title, const std::string& actor);
  Id comment(Number number, const std::string& body, const std::string& actor);
  void edit_comment(Id id, const std::string& body, const std::string& actor);
  void delete_comment(Id id, const std::string& actor);
  /// These two are for a caller who holds `state()`.
  Thread& get_mutable_thread(Number number) const;
  Comment& get_mutable_comment(Id id) const;

  // Pull requests: repo_pulls.cpp

  Number open_pull(const NewPullRequest& opening, const std::string& actor);
  /// Moves the head, be it a branch here or in a fork.
  void set_head(Number number, const Sha& sha, const std::string& actor);
  void set_base(Number number, const std::string& base, const std::string& actor);
  void set_draft(Number number, bool draft, const std::string& actor);
  Id review(Number number, const std::string& verdict, const std::string& actor);
  void dismiss_review(Number number, Id review, const std::string& actor);
  /// The tree of GitHub's test merge; nullopt while the pull request conflicts.
  std::optional<Sha> test_merge(Number number) const;
  /// The first rule of the base that the pull request does not meet, with the checks on `checked`; empty for none.
  std::string find_unmet_rule(Number number, const Sha& checked) const;
  /// Merges them in one push, bypassing the rules like an administrator. Returns the base's new tip.
  Sha merge(const std::vector<Number>& numbers, Method method, const std::string& actor,
            const std::string& message = {});
  void enqueue(Number number);
  /// Lands those whose required checks have passed on the queue's own commits.
  void run_merge_queue(Method method = Method::squash);

  // Checks and Actions: repo_checks.cpp

  /// The latest of each name in each suite.
  std::vector<Check> list_checks_for_commit(const Sha& sha) const;
  std::optional<Check> check(const Sha& sha, const std::string& name) const;
  /// The latest of each context.
  std::vector<Status> list_statuses_for_commit(const Sha& sha) const;
  /// Adds the check, or replaces the one with its id.
  Id put_check(Check check);
  Status set_status(Status status);
  void press_button(Id check, const std::string& identifier, const std::string& actor);
  /// Oldest first.
  std::vector<Run> list_runs_for_pull(Number pull) const;
  Id start_run(const Workflow& workflow, Run run);
  void finish_job(Id run, const std::string& job, const std::string& conclusion);
  /// The `failing` jobs fail, those that need them are skipped, and the rest pass.
  void finish_run(Id run, const std::vector<std::string>& failing = {});
  /// The same for each unfinished run on a commit. Returns how many there were.
  int finish_runs(const Sha& sha, const std::vector<std::string>& failing = {});
  void cancel_run(Id run);
  /// The chosen jobs run again, with those that need them.
  void rerun(Id id, const std::function<bool(const Check&)>& is_chosen);

 private:
  void on_branch_moved(const std::string& branch, const Sha& after, const std::string& actor, std::string kind = {});
  void on_head_moved(Thread& pull, const Sha& sha, bool forced, const std::string& actor);
  void load_commits(Thread& pull);
  Thread& add_thread(const std::string& title, const std::optional<std::string>& body, const std::string& actor);
  void record(Thread& thread, const std::string& kind, const std::string& actor, const std::string& subject = {});
  void changed(Thread& thread, const std::string& action, const std::string& actor, const std::string& subject = {});
  std::vector<Sha> list_commits_to_merge(const Thread& pull, const Sha& onto, Method method,
                                         const std::string& message);
  void mark_merged(Thread& pull, std::vector<Sha> landed, const std::string& actor);
  void dequeue(Number number);
  void start_workflows(const Thread& pull, const std::string& action);
  void begin_attempt(Run& run);
  void end_job(Id check, const std::string& conclusion);
  void advance(Run& run, const std::string& forced_conclusion = {});

  mutable std::recursive_mutex mutex_;
  mutable State state_;
  mutable std::map<std::pair<Sha, Sha>, std::optional<Sha>> test_merges_;
  std::multimap<Sha, Id> checks_by_commit_;
  const github::Clock& clock_;
  Git git_;
  WebhookEmitter emitter_;
};

}  // namespace fake_github
