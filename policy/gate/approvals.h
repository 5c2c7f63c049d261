// Approvals: each writer's latest approving or rejecting review of the current patch.
#pragma once

#include "policy/model/gate_facts.h"

namespace policy {

/// Whether the source's approvals count for the backport of `gate` if its patch is the source's.
bool can_carry_over_approvals(const GateFacts& gate, const Source& source);

/// Returns the zero time if there is no such event.
Time get_last_event_time(const std::vector<github::Event>& events, std::string_view kind);
/// Returns the time of the last base change or, if there is no activity list, as for a fork, of the last force push.
Time get_review_cutoff(const std::vector<github::Event>& events, const std::vector<github::Push>& pushes);

/// Returns each user's latest review that approves or requests changes, unless it was dismissed.
std::vector<github::Review> get_latest_reviews(const std::vector<github::Review>& reviews);

/// The head that the reviewer saw: a force push can move an old review's commit to the new head.
git::CommitId get_reviewed_head(const github::Review& review, const std::vector<github::Push>& pushes);

/// Returns the logins whose approval is valid for the head.
std::vector<std::string> list_approvers(const github::PullRequest& pull, const std::vector<github::Push>& pushes,
                                        const ApprovalFacts& facts, const Identity& self);

struct Approval {
  std::vector<std::string> approvers;
  /// One line of Markdown for each unmet requirement.
  std::vector<std::string> missing;
  std::vector<std::string> waiting_on;
};

Approval evaluate_approvals(const github::PullRequest& pull, const std::vector<github::Push>& pushes,
                            const ApprovalFacts& facts, const ApprovalSettings& rules,
                            const github::BranchRules& branch_rules, const Identity& self);

}  // namespace policy
