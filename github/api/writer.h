// Typed writes to one repository. A rejection of a write that has already been applied counts as success.
#pragma once

#include "github/http/client.h"
#include "github/model/values.h"

namespace github {

class Writer {
 public:
  Writer(Client& client, std::int64_t installation, const std::string& full_name);

  PullRequest open_pull(const NewPullRequest& pull) const;
  void edit_pull(PullNumber pull, const std::string& body, bool close) const;
  void set_draft(const std::string& node_id, bool draft) const;
  /// Both fail unless `head` is still the head.
  void merge(PullNumber pull, git::CommitId head, const std::string& method) const;
  void enqueue(const std::string& node_id, git::CommitId head) const;
  /// Reviewers that GitHub rejects are skipped. A team is `org/slug`.
  void request_reviews(PullNumber pull, const std::vector<std::string>& reviewers) const;
  void assign(PullNumber thread, const std::vector<std::string>& logins) const;

  void add_labels(PullNumber thread, const std::vector<std::string>& labels) const;
  void remove_label(PullNumber thread, const std::string& label) const;
  void create_label(const std::string& name, const std::string& description) const;
  void create_branch(const std::string& name, git::CommitId commit) const;

  void comment(PullNumber thread, const std::string& body) const;
  void edit_comment(std::int64_t comment, const std::string& body) const;
  void delete_comment(std::int64_t comment) const;
  /// Comment 0 is the description.
  void react(PullNumber thread, std::int64_t comment, const std::string& content) const;

  /// Updates the check run `existing`, or creates one if that is 0.
  void write_check(const CheckReport& report, std::int64_t existing) const;
  /// For a token that cannot write checks. The external id is stored in the fragment of the target URL.
  void write_status(const CheckReport& report, const std::string& link) const;

  void rerun(std::int64_t run, bool failed_jobs_only) const;
  void rerun_job(std::int64_t job) const;
  void cancel_run(std::int64_t run) const;
  void dispatch(const std::string& workflow, const std::string& branch) const;

 private:
  std::string send(const std::string& method, const std::string& path, std::string body = "{}") const;
  void mutate(std::string body) const;

  Client& client_;
  std::int64_t installation_;
  std::string root_;
};

}  // namespace github
