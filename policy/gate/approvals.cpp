#include "policy/gate/approvals.h"

#include "policy/source/own_pulls.h"
#include "policy/text/messages.h"

namespace policy {
namespace {

using Verdict = github::Review::Verdict;

bool has_pushed(const std::vector<github::Push>& pushes, const std::string& login) {
  return std::ranges::any_of(pushes, [&](const auto& push) { return equals_ignore_case(push.actor, login); });
}

/// Whether only the service has pushed between the commits `seen` and `head`.
bool is_only_rebuilt_since(const std::vector<github::Push>& pushes, git::CommitId seen, git::CommitId head,
                           const Identity& self) {
  for (auto push = pushes.rbegin(); push != pushes.rend() && push->after == head && self.is(push->actor); ++push) {
    head = push->before;
    if (head == seen) return true;
  }
  return false;
}

}  // namespace

bool can_carry_over_approvals(const GateFacts& gate, const Source& source) {
  return gate.rules.approvals.carry_over && gate.is_own && !source.is_bare_commit() &&
         is_service_only_branch(gate.pushes, gate.thread.pull.head_sha, gate.self);
}

Time get_last_event_time(const std::vector<github::Event>& events, std::string_view kind) {
  Time last;
  for (const auto& event : events) last = event.kind == kind ? event.created_at : last;
  return last;
}

Time get_review_cutoff(const std::vector<github::Event>& events, const std::vector<github::Push>& pushes) {
  return std::max(get_last_event_time(events, "base_ref_changed"),
                  pushes.empty() ? get_last_event_time(events, "head_ref_force_pushed") : Time{});
}

std::vector<github::Review> get_latest_reviews(const std::vector<github::Review>& reviews) {
  std::vector<github::Review> latest_reviews;
  for (const auto& review : reviews) {
    if (review.verdict == Verdict::comment || review.author.empty()) continue;
    std::erase_if(latest_reviews,
                  [&](const auto& earlier) { return equals_ignore_case(earlier.author, review.author); });
    if (review.verdict != Verdict::dismissed) latest_reviews.push_back(review);
  }
  return latest_reviews;
}

git::CommitId get_reviewed_head(const github::Review& review, const std::vector<github::Push>& pushes) {
  const bool was_head = std::ranges::any_of(
      pushes, [&](const auto& push) { return push.after == review.commit && push.created_at <= review.created_at; });
  if (was_head || std::ranges::none_of(pushes, [&](const auto& push) { return push.after == review.commit; }))
    return review.commit;
  return find_element(pushes, [&](const auto& push) { return push.created_at > review.created_at; })->before;
}

std::vector<std::string> list_approvers(const github::PullRequest& pull, const std::vector<github::Push>& pushes,
                                        const ApprovalFacts& facts, const Identity& self) {
  // Until the activity list contains the head, its pusher is unknown.
  if (!pushes.empty() && pushes.back().after != pull.head_sha) return {};
  const auto get_patch_id = [&](git::CommitId id) {
    return facts.patches.contains(id) ? facts.patches.at(id) : id.hex();
  };
  std::vector<std::string> approvers;
  for (const auto& review : get_latest_reviews(facts.reviews)) {
    if (review.verdict != Verdict::approved || review.created_at < facts.review_cutoff) continue;
    if (equals_ignore_case(review.author, pull.author) || has_pushed(pushes, review.author)) continue;
    const auto seen = get_reviewed_head(review, pushes);
    if (seen == pull.head_sha || (is_only_rebuilt_since(pushes, seen, pull.head_sha, self) &&
                                  get_patch_id(seen) == get_patch_id(pull.head_sha))) {
      approvers.push_back(review.author);
    }
  }
  return approvers;
}

Approval evaluate_approvals(const github::PullRequest& pull, const std::vector<github::Push>& pushes,
                            const ApprovalFacts& facts, const ApprovalSettings& rules,
                            const github::BranchRules& branch_rules, const Identity& self) {
  const auto direct = list_approvers(pull, pushes, facts, self);
  auto all = direct;
  const bool is_source_patch =
      facts.patches.contains(pull.head_sha) && facts.patches.at(pull.head_sha) == facts.source_patch;
  for (const auto& login : facts.source_approvers) {
    if (rules.carry_over && is_source_patch && !contains_name(all, login)) all.push_back(login);
  }
  const auto count_approvals = [&](const std::vector<std::string>& logins, const std::vector<std::string>& names) {
    return std::ranges::count_if(logins, [&](const std::string& login) {
      const auto includes = [&](const auto& name) {
        return facts.teams.contains(name) ? contains_name(facts.teams.at(name), login)
                                          : equals_ignore_case(name, login);
      };
      return contains_name(facts.writers, login) && (names.empty() || std::ranges::any_of(names, includes));
    });
  };

  Approval approval;
  std::ranges::copy_if(all, std::back_inserter(approval.approvers),
                       [&](const auto& login) { return contains_name(facts.writers, login); });
  const auto add_missing = [&](std::string line, const std::vector<std::string>& participants) {
    approval.missing.push_back(std::move(line));
    for (const auto& user : participants) append_unique(approval.waiting_on, user);
  };
  for (const auto& review : get_latest_reviews(facts.reviews)) {
    if (review.verdict == Verdict::changes_requested && contains_name(facts.writers, review.author)) {
      add_missing(format_changes_requested_message(review.author), {review.author});
    }
  }
  const auto missing_count = rules.count - count_approvals(all, rules.from);
  // GitHub's branch rules do not count carried-over approvals.
  const auto missing_rule_count = branch_rules.approvals - count_approvals(direct, {});
  if (missing_count > 0) add_missing(format_approvals_needed_message(missing_count, rules.from), rules.from);
  if (missing_rule_count > std::max<std::int64_t>(0, missing_count))
    add_missing(format_branch_needs_approvals_message(missing_rule_count), {});
  for (const auto& owners : facts.owner_groups) {
    if (count_approvals(branch_rules.codeowners ? direct : all, owners) == 0)
      add_missing(format_owner_needed_message(owners), owners);
  }
  const auto& author = facts.source_author;
  auto sources = facts.other_sources;
  sources.emplace_back(author, facts.source_approvers);
  for (auto& source : sources) {
    source.approvers.append_range(all);
    std::erase_if(source.approvers, [&](const auto& login) { return equals_ignore_case(login, source.author); });
    const auto message = format_independent_approval_message(source.author);
    if (rules.count > 0 && missing_count <= 0 && count_approvals(source.approvers, rules.from) == 0 &&
        !std::ranges::contains(approval.missing, message))
      add_missing(message, rules.from);
  }
  const bool can_review = !author.empty() && !is_app_login(author) && !equals_ignore_case(author, pull.author);
  // A source author who pushed to the backport cannot approve it, so the push counts instead.
  if (rules.source_author && can_review && !contains_name(direct, author) && !has_pushed(pushes, author)) {
    add_missing(format_source_author_needed_message(author), {author});
  }
  return approval;
}

}  // namespace policy
