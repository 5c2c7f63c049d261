// Effects: writes to GitHub. One that fails is never repeated without a new snapshot, since it may have been applied.
#pragma once

#include <variant>

#include "git/model/branches.h"
#include "policy/model/ids.h"
#include "policy/model/work_item.h"
#include "policy/text/strings.h"

namespace policy {

struct PushBranch {
  git::BranchUpdate update;
  bool operator==(const PushBranch&) const = default;
};
struct CreateBranch {
  std::string name;
  git::CommitId commit;
  bool operator==(const CreateBranch&) const = default;
};
struct OpenPull {
  github::NewPullRequest pull;
  /// When the source was both merged and requested, for the latency metric. Unset for a round.
  std::optional<Time> eligible_at;
  bool operator==(const OpenPull&) const = default;
};
struct EditPull {
  PullNumber pull = 0;
  std::string body;
  bool close = false;
  bool operator==(const EditPull&) const = default;
};
struct SetDraft {
  std::string node_id;
  bool draft = false;
  bool operator==(const SetDraft&) const = default;
};
struct Merge {
  PullNumber pull = 0;
  git::CommitId head;
  std::string method;
  bool operator==(const Merge&) const = default;
};
struct JoinMergeQueue {
  std::string node_id;
  git::CommitId head;
  bool operator==(const JoinMergeQueue&) const = default;
};
struct RequestReviews {
  PullNumber pull = 0;
  std::vector<std::string> reviewers;
  bool operator==(const RequestReviews&) const = default;
};
struct Assign {
  PullNumber pull = 0;
  std::vector<std::string> logins;
  bool operator==(const Assign&) const = default;
};
struct AddLabels {
  PullNumber thread = 0;
  std::vector<std::string> labels;
  bool operator==(const AddLabels&) const = default;
};
struct RemoveLabel {
  PullNumber thread = 0;
  std::string label;
  bool operator==(const RemoveLabel&) const = default;
};
struct CreateLabel {
  std::string name;
  std::string description;
  bool operator==(const CreateLabel&) const = default;
};
struct PostComment {
  PullNumber thread = 0;
  std::string body;
  bool operator==(const PostComment&) const = default;
};
struct EditComment {
  std::int64_t comment = 0;
  std::string body;
  bool operator==(const EditComment&) const = default;
};
struct DeleteComment {
  std::int64_t comment = 0;
  bool operator==(const DeleteComment&) const = default;
};
struct React {
  PullNumber thread = 0;
  std::int64_t comment = 0;
  std::string content;
  bool operator==(const React&) const = default;
};
struct WriteCheck {
  github::CheckReport report;
  /// The id of the check run to update; 0 creates one.
  std::int64_t existing = 0;
  bool operator==(const WriteCheck&) const = default;
};
struct Rerun {
  std::int64_t run = 0;
  bool failed_jobs_only = true;
  bool operator==(const Rerun&) const = default;
};
struct RerunJob {
  std::int64_t job = 0;
  bool operator==(const RerunJob&) const = default;
};
struct CancelRun {
  std::int64_t run = 0;
  bool operator==(const CancelRun&) const = default;
};
struct Dispatch {
  std::string workflow;
  std::string branch;
  bool operator==(const Dispatch&) const = default;
};

using Effect = std::variant<PushBranch, CreateBranch, OpenPull, EditPull, SetDraft, Merge, JoinMergeQueue,
                            RequestReviews, Assign, AddLabels, RemoveLabel, CreateLabel, PostComment, EditComment,
                            DeleteComment, React, WriteCheck, Rerun, RerunJob, CancelRun, Dispatch>;
using Effects = std::vector<Effect>;

}  // namespace policy
