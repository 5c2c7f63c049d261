// Digests of what a reconcile has read. Sync compares them with GitHub's state, and skips what a webhook has covered.
#pragma once

#include "policy/model/ci.h"
#include "policy/model/store_updates.h"

namespace policy {

/// Covers the fields that decisions depend on, and that lists have too.
std::string compute_pull_digest(const github::PullRequest& pull);
std::string compute_review_digest(const std::vector<github::Review>& reviews);
/// Leaves out the service's own checks.
std::string compute_ci_digest(const CiFacts& ci);

inline PutNote record_pull_read(const github::PullRequest& pull, Time now) {
  return put_note(notes::pull_read(pull.number), {now, compute_pull_digest(pull)});
}

}  // namespace policy
