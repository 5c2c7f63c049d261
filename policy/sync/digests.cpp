#include "policy/sync/digests.h"

#include <fmt/ranges.h>

#include <utility>

#include "policy/text/managed_content.h"

namespace policy {

std::string compute_pull_digest(const github::PullRequest& pull) {
  return compute_digest(fmt::format("{} {} {} {} {} {} {}\n{}\n{}", std::to_underlying(get_pull_state(pull)),
                                    pull.is_locked, pull.base, pull.head_sha, pull.labels, pull.milestone,
                                    pull.closed_at.value_or(Time{}).time_since_epoch().count(), pull.title, pull.body));
}

std::string compute_review_digest(const std::vector<github::Review>& reviews) {
  std::string state;
  for (const auto& review : reviews) state += fmt::format(" {}:{}", review.id, std::to_underlying(review.verdict));
  return compute_digest(state);
}

std::string compute_ci_digest(const CiFacts& ci) {
  std::string state;
  for (const auto& check : ci.checks) {
    if (check.name != gate_check && check.name != preview_check)
      state += fmt::format(" {}:{}", check.id, std::to_underlying(check.result));
  }
  for (const auto& run : ci.runs)
    state += fmt::format(" {}.{}:{}", run.id, run.attempt, std::to_underlying(run.result));
  return compute_digest(state);
}

}  // namespace policy
