#include "policy/text/gate_messages.h"

#include <re2/re2.h>

#include <ranges>

namespace policy {
namespace {

constexpr size_t max_diff_bytes = 20'000;

std::string format_link(const std::string& name, const std::string& url) {
  return RE2::FullMatch(url, R"(https?://[^\s<>]+)") ? fmt::format("[{}](<{}>)", format_code_span(name), url)
                                                     : format_code_span(name);
}

/// The commands use the repository's URL and create no branch, so that they work in any clone.
std::string format_branch_commands(const GateFacts& facts, std::string_view middle, std::string_view commit) {
  const auto url = quote_shell_argument(facts.clone_url);
  const auto& pull = facts.thread.pull;
  const auto ref = "refs/heads/" + pull.head;
  return format_code_block(
      "sh",
      fmt::format("git fetch {0} {1}\ngit switch --detach FETCH_HEAD\n{2}# Resolve the conflicts, then:\n{3}\ngit push "
                  "{4} {0} {5}\n",
                  url, quote_shell_argument(ref), middle, commit,
                  quote_shell_argument(fmt::format("--force-with-lease={}:{}", ref, pull.head_sha)),
                  quote_shell_argument("HEAD:" + ref)),
      max_body);
}

}  // namespace

std::string format_ready_message(bool is_partial) {
  return is_partial ? "Ready to merge, but partial." : "Ready to merge.";
}
std::string format_approved_by_message(const std::vector<std::string>& logins) {
  return fmt::format("Approved by {}.", format_code_list(logins));
}
std::string format_on_hold_message(std::string_view by) {
  return fmt::format("On hold by {}, until a writer comments `/cherry-pick unhold`.", format_code_span(by));
}
std::string format_frozen_message(std::string_view target) {
  return fmt::format("{} is frozen. A maintainer can let this through with `/release allow`.",
                     format_code_span(target));
}
std::string format_ended_target_message(std::string_view target) {
  return fmt::format("{} has ended. A maintainer can let this through with `/release allow`.",
                     format_code_span(target));
}
std::string format_marked_commits_message(const std::vector<git::CommitId>& commits, bool can_squash) {
  const auto ids = commits | std::views::transform(&git::CommitId::to_short_hex) | std::ranges::to<std::vector>();
  return fmt::format("A merge could add the conflict markers in {} to the history. {}", format_code_list(ids, 3),
                     can_squash ? "A writer can comment `/cherry-pick squash`." : "Amend the commits, and force-push.");
}

std::string format_intended_markers_message() {
  return "If those lines are intended, as in test data, a writer can comment `/cherry-pick resolved`.\n";
}

std::string format_oversized_files_message(const std::vector<std::string>& paths) {
  return fmt::format(
      "{} exceeds {} MiB, the limit of the scan for conflict markers. If it has none, a writer can comment "
      "`/cherry-pick resolved`.",
      format_code_list(paths), git::max_blob_size >> 20);
}

std::string format_expected_checks_message(const std::vector<std::string>& names) {
  return fmt::format(
      "{} reported on both the source and the target. If it does not run on pull requests into this branch, list the "
      "checks that do in `ci.required`.\n",
      format_code_list(names));
}

std::string format_resolution_diff_message(std::string_view diff) {
  return "It differs from an unmodified pick of the source's change:\n\n" +
         format_code_block("diff", diff, max_diff_bytes);
}
std::string format_empty_resolution_message() {
  return "It changes nothing on the target. Push the fix, or comment `/cherry-pick cancel`.";
}
github::Button create_squash_button() { return {"Squash the commits", "squash", "Replace them with one commit"}; }
std::string format_draft_message() { return "It is a draft. Mark it ready for review."; }
std::string format_shared_head_message(PullNumber evaluated) {
  return fmt::format("Several pull requests have this head, and this is the verdict on #{}.", evaluated);
}
std::string format_target_removed_message(std::string_view base) {
  return fmt::format("{} is no longer among the `targets`.", format_code_span(base));
}
std::string format_rebuilding_message() { return "A new head is on its way."; }

std::string format_needs_signatures_message() {
  return "The branch demands verified signatures, and the service has no key (`--signing-key-file`). GitHub may refuse "
         "to merge its unsigned commits.";
}

std::string format_merge_refused_message(std::string_view cause) {
  return fmt::format(
      "GitHub refused the merge: {}\n\nIt is tried again after a push, a review or `/cherry-pick retry`.",
      format_code_span(cause));
}

std::string format_not_backport_message() { return "This is not a backport."; }

std::string format_conflict_line(const std::vector<OpenConflict>& open) {
  const auto paths = open | std::views::transform([](const OpenConflict& entry) { return entry.conflict.path; }) |
                     std::ranges::to<std::vector>();
  return fmt::format("Resolve the conflict in {}.", format_code_list(paths, 3));
}

std::string format_conflict_detail(const GateFacts& facts, const std::vector<OpenConflict>& open) {
  std::vector<git::Conflict> conflicts;
  std::ranges::transform(open, std::back_inserter(conflicts), &OpenConflict::conflict);
  auto detail = "### Conflicts\n\n" + format_conflict_list(conflicts) + "\n";
  detail += format_prerequisite_list(facts.conflicts.prerequisites);
  detail += format_branch_commands(facts, "", "git commit -a --amend --no-edit");
  if (std::ranges::any_of(open, &OpenConflict::is_unscannable))
    detail += fmt::format("\nA file over {} MiB cannot be scanned for markers, so it stays unresolved.\n",
                          git::max_blob_size >> 20);
  if (std::ranges::any_of(open,
                          [](const auto& conflict) { return conflict.markers.empty() && !conflict.is_unscannable; })) {
    detail +=
        "\nA conflict without markers is settled by a change to its path, or by the comment `/cherry-pick resolved`.\n";
  }
  std::vector<std::string> proposed;
  for (const auto& conflict : open) {
    if (conflict.proposal) proposed.push_back(conflict.conflict.path);
  }
  if (!proposed.empty()) {
    detail += fmt::format(
        "\n### Proposal\n\nA guess at {}, as a change to the draft. Take it with the button above, or with "
        "`/cherry-pick accept`.\n\n{}",
        format_code_list(proposed), format_code_block("diff", facts.conflicts.proposal, max_diff_bytes));
  }
  return detail;
}

std::string format_target_conflict_message(std::string_view target) {
  return fmt::format("It conflicts with {}. Merge that in, and resolve the conflict.", format_code_span(target));
}

std::string format_merge_commands(const GateFacts& facts) {
  if (facts.thread.pull.from_fork) return {};
  return format_branch_commands(
      facts,
      fmt::format("git fetch {} {}\ngit merge FETCH_HEAD\n", quote_shell_argument(facts.clone_url),
                  quote_shell_argument("refs/heads/" + facts.thread.pull.base)),
      "git commit -a --no-edit");
}

std::string format_unreachable_base_message(std::string_view target) {
  return fmt::format("It would bring back commits that were forced off {}. Rebase it.", format_code_span(target));
}

std::string format_rebase_commands(const GateFacts& facts) {
  const auto& pull = facts.thread.pull;
  return format_code_block(
      "sh",
      fmt::format("git fetch {0} {1} {2}\ngit rebase --onto {3} {4} {5}\ngit push {6} {0} {7}\n",
                  quote_shell_argument(facts.clone_url), quote_shell_argument("refs/heads/" + pull.base),
                  quote_shell_argument("refs/heads/" + pull.head), facts.tip, facts.unreachable_base, pull.head_sha,
                  quote_shell_argument(fmt::format("--force-with-lease=refs/heads/{}:{}", pull.head, pull.head_sha)),
                  quote_shell_argument("HEAD:refs/heads/" + pull.head)),
      max_body);
}

std::string format_annotation_message() { return "Resolve this conflict, and remove its markers."; }
github::Button create_accept_button() { return {"Accept the proposal", "accept", "Apply the proposed resolution"}; }

std::string format_ci_waiting_message(const CiSummary& ci, bool is_exhausted, bool is_own) {
  if (ci.needs_permission) return "CI waits for someone with write access to approve its run.";
  if (ci.status == CiStatus::pending) return "CI is running.";
  const auto what = !ci.missing.empty()       ? format_code_list(ci.missing) + " has not reported"
                    : ci.skipped_runs.empty() ? "no run has started"
                                              : "its jobs were skipped";
  if (!is_exhausted) return fmt::format("Waiting for CI: {}.", what);
  return fmt::format("CI is silent: {}. Start it with {}, or name the checks to expect in `ci.required`.", what,
                     is_own ? "`/retest`" : "a new push");
}

std::string format_ci_failed_message(const CiSummary& ci, bool is_restarting, bool waits_for_review) {
  std::vector<std::string> names;
  for (const auto& check : ci.failed) append_unique(names, check.name);
  for (const auto& run : names.empty() ? ci.failed_runs : std::vector<github::WorkflowRun>{})
    append_unique(names, run.name);
  if (is_restarting) return fmt::format("CI is being run again for {}.", format_code_list(names, 3));
  if (waits_for_review)
    return fmt::format("{} wants an approval, and runs again after the next review.", format_code_list(names, 3));
  return fmt::format("CI failed: {}. Push a fix, or comment `/retest`.", format_code_list(names, 3));
}

std::string format_ci_failures_message(const CiSummary& ci, const std::vector<std::string>& target_failed_checks,
                                       std::string_view target) {
  std::string list = "### Failed\n\n";
  for (const auto& check : ci.failed) {
    list += fmt::format("- {}{}\n", format_link(check.name, check.url),
                        std::ranges::contains(target_failed_checks, check.name)
                            ? fmt::format(" is red on {} too", format_code_span(target))
                            : "");
  }
  for (const auto& run : ci.failed_runs)
    list += fmt::format("- the workflow {}, attempt {}\n", format_link(run.path, run.url), run.attempt);
  return list;
}

std::string format_unrelated_commits_message(const ManualBackport& backport, std::string_view base) {
  const auto unrelated_commit_count = fmt::format("drags {} other commit{} along", backport.unrelated_commit_count,
                                                  backport.unrelated_commit_count == 1 ? "" : "s");
  if (backport.other_target.empty())
    return fmt::format("This backport of {} {}.", backport.source.id.to_reference(), unrelated_commit_count);
  return fmt::format("This says that it is for {}, but its base is {}{}.", format_code_span(backport.other_target),
                     format_code_span(base),
                     backport.unrelated_commit_count > 0 ? ", and it " + unrelated_commit_count : "");
}

std::string format_remedy_message(const ManualBackport& backport, const github::PullRequest& pull,
                                  const std::string& clone_url) {
  const auto& target = backport.other_target.empty() ? pull.base : backport.other_target;
  const auto rebuild = fmt::format(
      "git fetch {} {}\ngit rebase --interactive FETCH_HEAD  # Keep only the fix.\ngit push --force-with-lease\n",
      quote_shell_argument(clone_url), quote_shell_argument("refs/heads/" + target));
  return fmt::format(
      "### Remedy\n\n{}The branch has to start from {} and hold only the fix:\n\n{}\nOr close this, and write {} on "
      "{}.\n",
      backport.other_target.empty() ? "" : fmt::format("Change the base to {}. ", format_code_span(target)),
      format_code_span(target), format_code_block("sh", rebuild, max_body),
      format_code_span("/cherry-pick " +
                       (backport.source.is_bare_commit() ? backport.source.id.to_string() + " to " : "") + target),
      backport.source.is_bare_commit() ? "any pull request" : backport.source.id.to_reference());
}

std::string format_remaining_markers_message(const std::vector<std::string>& paths) {
  return fmt::format("Conflict markers are left in {}.", format_code_list(paths, 3));
}

std::string format_manual_backport_diff_message(const ManualBackport& backport) {
  const auto source = backport.source.id.to_reference();
  if (backport.has_wrong_base() || !backport.source.commit) return fmt::format("A hand-made backport of {}.", source);
  if (backport.difference.diff.empty()) return fmt::format("A hand-made backport of {}, with the same patch.", source);
  return fmt::format("A hand-made backport of {}. It differs from an unmodified pick of that:\n\n{}", source,
                     format_code_block("diff", backport.difference.diff, max_diff_bytes));
}

}  // namespace policy
