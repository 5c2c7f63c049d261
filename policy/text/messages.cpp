#include "policy/text/messages.h"

#include <re2/re2.h>

#include <boost/algorithm/string.hpp>

#include "policy/settings/settings.h"
#include "policy/text/markdown.h"

namespace policy {
namespace {

std::string escape_table_cell(const std::string& markdown) { return boost::replace_all_copy(markdown, "|", "\\|"); }

std::string format_state(const BackportRecord& record) {
  switch (record.state) {
    case BackportState::waiting:
      return record.reason.empty() ? "Waiting for the merge." : "Waiting.";
    case BackportState::ready:
      return "Ready to merge.";
    case BackportState::already:
      return "Already there.";
    default:
      auto word = fmt::format("{}.", to_string(record.state));
      word[0] = static_cast<char>(std::toupper(word[0]));
      return word;
  }
}

std::string format_conflict_kind(const git::Conflict& conflict) {
  using enum git::ConflictKind;
  const auto id = [](const std::optional<git::TreeEntry>& entry) { return entry ? entry->id.hex() : "nothing"; };
  switch (conflict.kind) {
    case content:
      return "both sides changed these lines";
    case add_add:
      return "both sides added it";
    case binary:
      return "both sides changed it, and it cannot be merged by lines";
    case mode:
      return "the sides disagree on its mode or type";
    case link:
      return "both sides changed the link";
    case submodule:
      return fmt::format("the target moved the submodule to {}, and the source to {}", id(conflict.target),
                         id(conflict.source));
    case missing_on_target:
      return "the target lacks it";
    case deleted_by_source:
      return "the source deletes it, and the target's differs";
    case rename:
      return "the sides renamed it differently";
    case directory_rename:
      return "its folder was moved";
    case file_directory:
      return "a file on one side, a folder on the other";
  }
  return {};
}

std::string format_status_row(const BackportRecord& record) {
  auto state = std::string(trim(format_state(record) + " " + record.reason));
  if (!record.omitted_paths.empty()) state += " " + format_partial_message(record.omitted_paths);
  return fmt::format("\n| {} | {} | {}", escape_table_cell(format_code_span(record.target)),
                     record.pull != 0 ? fmt::format("#{}", record.pull) : "", escape_table_cell(state));
}

}  // namespace

std::string to_plain_text(std::string_view line) { return boost::erase_all_copy(std::string(line), "`"); }

std::string format_help_message() {
  return "| Command | Effect |\n|---|---|\n"
         "| `/cherry-pick BRANCH...` | Backport this pull request once it is merged |\n"
         "| `/cherry-pick SHA... to BRANCH` | Backport commits |\n"
         "| `/cherry-pick retry [BRANCH]` | Begin again a backport that was closed or has failed |\n"
         "| `/cherry-pick cancel [BRANCH]` | Withdraw the request and close its backport |\n"
         "| `/cherry-pick hold`, `unhold` | Keep a backport from being merged, or let it go |\n"
         "| `/cherry-pick accept` | Take the proposed resolution |\n"
         "| `/cherry-pick resolved` | Declare a conflict without markers settled |\n"
         "| `/cherry-pick squash` | Replace a resolved backport's commits with one that has no conflict markers |\n"
         "| `/cherry-pick status`, `help` | Show where each backport stands, or this table |\n"
         "| `/retest` | Restart failed CI |\n"
         "| `/release cut VERSION [from REF]` | Make a release branch and its label (maintain role) |\n"
         "| `/release allow` | Let this patch into a frozen or ended branch (maintain role) |\n\n"
         "A command starts a line, and needs write access.";
}

std::string format_suggestion_message(std::string_view command) {
  return fmt::format("That is not a command. Did you mean {}? Write it in a new comment.", format_code_span(command));
}
std::string format_missing_branch_message() { return "Name the branch too, as in `/cherry-pick SHA to BRANCH`."; }
std::string format_missing_commit_message() {
  return "An issue has no change of its own. Name a commit, as in `/cherry-pick SHA to BRANCH`.";
}
std::string format_wrong_thread_message() {
  return "To backport another pull request, write `/cherry-pick BRANCH` on that one.";
}
std::string format_too_many_commands_message(size_t limit) {
  return fmt::format("A comment may hold {0} commands of {0} words at most.", limit);
}

std::string format_long_argument_message(size_t limit) {
  return fmt::format("A branch name may have {} bytes at most.", limit);
}
std::string format_command_refused_message(bool needs_maintain) {
  return needs_maintain ? "Nothing was done: that command needs the maintain role, which is more than write access."
                        : "Nothing was done: commands need write access to this repository.";
}

std::string format_unknown_target_message(std::string_view name, std::string_view cause, bool is_hold) {
  return fmt::format("{}: {}{}", format_code_span(name), cause, is_hold ? " The hold stands as if it named none." : "");
}

std::string format_command_failed_message(std::string_view cause) {
  return fmt::format("GitHub refused this, and it is not tried again: {}", format_code_span(cause));
}

std::string format_unknown_commit_message(std::string_view name) {
  return fmt::format("{} names no single commit of this repository.", format_code_span(name));
}
std::string format_commit_not_on_source_message(std::string_view name) {
  return fmt::format("{} is not on a source branch, so it is not picked.", format_code_span(name));
}

std::string format_invalid_release_name_message(std::string_view version, const std::vector<std::string>& targets) {
  return fmt::format("{} gives no branch name that fits the targets, {}.", format_code_span(version),
                     format_code_list(targets));
}

std::string format_branch_exists_message(std::string_view branch) {
  return fmt::format("{} already exists, and stays where it is.", format_code_span(branch));
}
std::string format_branch_cut_message(std::string_view branch, git::CommitId at) {
  return fmt::format("Cut {} at {}.", format_code_span(branch), at);
}
std::string format_label_description(std::string_view branch) { return fmt::format("Backport to {}", branch); }

std::string format_ambiguous_target_message(const std::vector<std::string>& matches) {
  return fmt::format("That fits {}. Name one in full.", format_code_list(matches));
}
std::string format_not_target_message(const std::vector<std::string>& targets) {
  return fmt::format("That branch is not among the targets, {}.", format_code_list(targets));
}

std::string format_unknown_branch_message(std::string_view suggestion) {
  return "There is no such branch." +
         (suggestion.empty() ? "" : fmt::format(" Did you mean {}?", format_code_span(suggestion)));
}

std::string format_requester_permission_message(std::string_view login) {
  return fmt::format(
      "Asking needs write access, which {} lacks. Someone who has it can ask with `/cherry-pick BRANCH`.",
      login.empty() ? "a deleted account" : format_code_span(login));
}

std::string format_not_source_message(std::string_view base) {
  return fmt::format(
      "This was merged into {}, which is not a source branch. Ask on the pull request that brings it to one.",
      format_code_span(base));
}

std::string format_branch_ended_message() { return "The branch has ended, and takes no more requests."; }
std::string format_source_closed_message() { return "The source was closed without a merge."; }
std::string format_cancelled_message() { return "It was cancelled."; }
std::string format_closed_until_retry_message() { return "It stays closed until `/cherry-pick retry`."; }
std::string format_abandoned_message() {
  return "It was closed by someone without write access, so the request stands. Comment `/cherry-pick retry` to open "
         "it again, or `/cherry-pick cancel`.";
}
std::string format_partial_message(const std::vector<std::string>& omitted_paths) {
  return fmt::format("It is **partial**: it omits the change to {}.", format_code_list(omitted_paths));
}
std::string format_settings_wait_message() { return "The settings have to be mended first."; }
std::string format_pull_wait_message(github::PullNumber pull) {
  return fmt::format("#{} has to be merged first.", pull);
}
std::string format_source_wait_message(const SourceId& source) {
  return fmt::format("It undoes part of {}, which has to land first.", source.to_reference());
}
std::string format_round_wait_message() { return "It joins the next round."; }
std::string format_request_expired_message(std::int64_t days) {
  return fmt::format("The request is more than {} days old. Confirm it with `/cherry-pick retry`.", days);
}
std::string format_withdrawn_message(const SourceHistory& history) {
  if (history.revert_commit)
    return fmt::format("The change was reverted on its source branch by {}.", history.revert_commit.to_short_hex());
  return "A force push removed the change from its source branch. If it is there under another id, request that "
         "commit.";
}

std::string format_backport_unreachable_message() {
  return "It landed, and a force push removed it from the branch. Comment `/cherry-pick retry` to backport it again, "
         "or "
         "`/cherry-pick cancel`.";
}
std::string format_reverted_on_target_message(git::CommitId by) {
  return fmt::format("It landed, and was reverted on the branch by {}. {}", by.to_short_hex(),
                     format_closed_until_retry_message());
}
std::string format_empty_pick_message() { return "The pick changes nothing: the branch already has all of it."; }
std::string format_empty_after_resolution_message(const std::vector<AutoResolution>& auto_resolutions) {
  return format_auto_resolutions_message(auto_resolutions) + " That leaves nothing to pick.";
}
std::string format_manual_pick_message() { return "It has to be picked by hand."; }

std::string format_conflicting_branch_message(std::string_view branch) {
  return fmt::format("The branch {} is in the way. Rename it, then ask again or write `/cherry-pick retry`.",
                     format_code_span(branch));
}

std::string format_branch_has_user_commits_message(std::string_view branch) {
  return fmt::format(
      "The branch {} already exists with a person's commits, and is kept. Open a pull request from it, or delete it "
      "and write `/cherry-pick retry`.",
      format_code_span(branch));
}

std::string format_branch_in_use_message(std::string_view branch) {
  return fmt::format("Another open pull request uses the branch {}. The backport opens once that has ended.",
                     format_code_span(branch));
}

std::string format_persistent_failure_message(std::string_view cause) {
  return fmt::format("This keeps failing, and is tried again: {}", format_code_span(cause));
}
std::string format_retrying_message() { return "It is on its way."; }

std::string format_status_heading(const Source& source) {
  return source.is_bare_commit() ? fmt::format("**Backports of {}**\n\n", source.commit) : "**Backports**\n\n";
}

std::string format_status_table(const std::vector<BackportRecord>& records) {
  if (records.empty()) return "No backport has been asked for.";
  std::string table = "| Target | Pull request | State |\n|---|---|---|";
  for (const auto& record : records) table += format_status_row(record) + " |";
  return table;
}

std::string format_action_required_message(std::string_view login) {
  return fmt::format("@{}, this needs a person: please take a look.", login);
}
std::string format_settings_error_message(std::string_view error) {
  return fmt::format("`{}` has a mistake: {}", settings_path, format_code_span(error));
}

std::string format_conflict_list(const std::vector<git::Conflict>& conflicts) {
  constexpr size_t max_bytes = 6000;
  std::string list;
  for (size_t shown = 0; const auto& conflict : conflicts) {
    if (list.size() > max_bytes) return list + fmt::format("- and {} more (cut to fit)\n", conflicts.size() - shown);
    list += fmt::format("- {}: {}\n", format_code_span(conflict.path), format_conflict_kind(conflict));
    ++shown;
  }
  return list;
}

std::string format_prerequisite_list(const std::vector<Prerequisite>& prerequisites) {
  if (prerequisites.empty()) return {};
  std::string list = "It picks cleanly once these earlier changes are on the branch, and is then picked again:\n\n";
  for (const auto& prerequisite : prerequisites) {
    list += fmt::format("- {}: {}{}\n", prerequisite.source.to_reference(),
                        prerequisite.state ? to_string(*prerequisite.state) : "not asked for yet",
                        prerequisite.backport != 0 ? fmt::format(", in #{}", prerequisite.backport) : "");
  }
  return list + "\n";
}

std::string format_pick_commands(const Source& source, const MergedChange& merged_change, const std::string& target,
                                 const PickResult& picked, const std::string& clone_url) {
  const auto url = quote_shell_argument(clone_url);
  const auto what = merged_change.last.parents.size() > 1 ? fmt::format("-m 1 {}", merged_change.last.id)
                    : merged_change.commits.size() > 1
                        ? fmt::format("{}..{}", merged_change.before.id, merged_change.last.id)
                        : merged_change.last.id.hex();
  const auto commands = fmt::format(
      "git fetch {0} {1}\ngit switch -c {2} FETCH_HEAD\ngit fetch {0} {3}\ngit cherry-pick -x {4}\n"
      "# Resolve the conflicts, then:\ngit add -u\ngit cherry-pick --continue\n",
      url, quote_shell_argument("refs/heads/" + target),
      quote_shell_argument(fmt::format("backport-{}-to-{}", source.id.to_string(), target)), merged_change.last.id,
      what);
  return fmt::format(
      "**Conflicts on {}**\n\n{}\n{}\nPush that branch and open a pull request into {}; it is tracked from then on.",
      format_code_span(target), format_conflict_list(picked.conflicts), format_code_block("sh", commands, max_body),
      format_code_span(target));
}

std::string format_preview_title(size_t targets, size_t conflicts) {
  if (targets == 0) return "No backport is asked for";
  return conflicts == 0 ? "Picks cleanly" : fmt::format("Conflicts on {} of {} targets", conflicts, targets);
}

std::string format_preview_summary(const std::map<std::string, PickResult>& by_target) {
  std::string summary = by_target.empty() ? "Nothing follows from the merge.\n" : "";
  for (const auto& [target, picked] : by_target) {
    using enum git::PickStatus;
    const auto* verdict = picked.outcome == clean   ? "picks cleanly"
                          : picked.outcome == empty ? "has the change already"
                                                    : "conflicts";
    summary +=
        fmt::format("**{}** {}.\n\n{}\n", format_code_span(target), verdict, format_conflict_list(picked.conflicts));
    if (!picked.auto_resolutions.empty()) summary += format_auto_resolutions_message(picked.auto_resolutions) + "\n\n";
  }
  return summary;
}

std::string format_body_truncated_message() { return "\n\n(The description was cut to fit.)"; }

std::string format_auto_resolutions_message(const std::vector<AutoResolution>& auto_resolutions) {
  std::map<github::PullNumber, std::vector<std::string>> by_origin;
  for (const auto& resolution : auto_resolutions) by_origin[resolution.reused_from].push_back(resolution.path);
  std::vector<std::string> sentences;
  sentences.reserve(by_origin.size());
  for (const auto& [pull, paths] : by_origin) {
    sentences.push_back(pull == 0 ? fmt::format("Resolved by `conflicts.rules`: {}.", format_code_list(paths))
                                  : fmt::format("Reused the resolution of the same conflict from #{}: {}.", pull,
                                                format_code_list(paths)));
  }
  return fmt::format("{}", fmt::join(sentences, " "));
}

std::string format_superseded_message(github::PullNumber pull) {
  return fmt::format("Closed, since #{} carries this change.", pull);
}
std::string format_empty_backport_message(std::string_view target) {
  return fmt::format("Closed, since it would change nothing on {}.", format_code_span(target));
}

std::string format_round_heading(std::string_view target) {
  return fmt::format("Cherry-picks for {}, in the order in which they were merged.", format_code_span(target));
}

std::string format_round_item(const BackportRecord& member) {
  // The title is a code span, so that it cannot mention a user or close an issue.
  return fmt::format("- {} ({}){}{}", format_code_span(member.title), member.source.to_reference(),
                     member.reason.empty() ? "" : ". ", member.reason);
}

std::string format_empty_round_message() { return "Closed, since no member is left."; }

std::string format_command_wait_message(github::PullNumber thread) {
  return fmt::format("A command on #{} has to be answered first.", thread);
}

std::string format_member_withdrawn_message(const SourceId& source) {
  return fmt::format(
      "{} was cancelled or reverted, and is still in this round. Dismiss the approvals, or take its commits out.",
      source.to_reference());
}

std::string format_changes_requested_message(std::string_view login) {
  return fmt::format("{} has asked for changes.", format_code_span(login));
}

std::string format_approvals_needed_message(std::int64_t count, const std::vector<std::string>& from) {
  return fmt::format("Needs {} more approval{} from {}.", count, count == 1 ? "" : "s",
                     from.empty() ? "someone with write access who has not pushed to it" : format_code_list(from));
}

std::string format_branch_needs_approvals_message(std::int64_t count) {
  return fmt::format("The branch's rules need {} more approval{} from someone with write access.", count,
                     count == 1 ? "" : "s");
}

std::string format_owner_needed_message(const std::vector<std::string>& owners) {
  return fmt::format("Needs the approval of a code owner: {}.", format_code_list(owners));
}
std::string format_independent_approval_message(std::string_view source_author) {
  return fmt::format("Needs an approval from someone other than {}, who wrote the change.",
                     format_code_span(source_author));
}
std::string format_source_author_needed_message(std::string_view login) {
  return fmt::format("Needs the approval of the source's author, {}.", format_code_span(login));
}

}  // namespace policy
