// The messages about requests, in Markdown; those of the gate are in gate_messages.h. No line starts with a slash, and
// user text is in code spans, so no message triggers another bot or a notification.
#pragma once

#include <map>

#include "policy/model/source_facts.h"
#include "policy/text/strings.h"

namespace policy {

/// For a check's title and the dashboard, which show no Markdown.
std::string to_plain_text(std::string_view line);

// Replies to commands

std::string format_help_message();
std::string format_suggestion_message(std::string_view command);
std::string format_missing_branch_message();
std::string format_missing_commit_message();
std::string format_wrong_thread_message();
std::string format_too_many_commands_message(size_t limit);
std::string format_long_argument_message(size_t limit);
std::string format_command_refused_message(bool needs_maintain);
std::string format_unknown_target_message(std::string_view name, std::string_view cause, bool is_hold);
std::string format_command_failed_message(std::string_view cause);
std::string format_unknown_commit_message(std::string_view name);
std::string format_commit_not_on_source_message(std::string_view name);
std::string format_invalid_release_name_message(std::string_view version, const std::vector<std::string>& targets);
std::string format_branch_exists_message(std::string_view branch);
std::string format_branch_cut_message(std::string_view branch, git::CommitId at);
std::string format_label_description(std::string_view branch);

// Reasons for a request's state

std::string format_ambiguous_target_message(const std::vector<std::string>& matches);
std::string format_not_target_message(const std::vector<std::string>& targets);
std::string format_unknown_branch_message(std::string_view suggestion);
std::string format_requester_permission_message(std::string_view login);
std::string format_not_source_message(std::string_view base);
std::string format_branch_ended_message();
std::string format_source_closed_message();
std::string format_cancelled_message();
std::string format_closed_until_retry_message();
std::string format_abandoned_message();
std::string format_partial_message(const std::vector<std::string>& omitted_paths);
std::string format_settings_wait_message();
std::string format_pull_wait_message(github::PullNumber pull);
std::string format_source_wait_message(const SourceId& source);
std::string format_round_wait_message();
std::string format_request_expired_message(std::int64_t days);
std::string format_withdrawn_message(const SourceHistory& history);
std::string format_backport_unreachable_message();
std::string format_reverted_on_target_message(git::CommitId by);
std::string format_empty_pick_message();
std::string format_empty_after_resolution_message(const std::vector<AutoResolution>& auto_resolutions);
std::string format_manual_pick_message();
std::string format_conflicting_branch_message(std::string_view branch);
std::string format_branch_has_user_commits_message(std::string_view branch);
std::string format_branch_in_use_message(std::string_view branch);
std::string format_persistent_failure_message(std::string_view cause);
std::string format_retrying_message();

// The status comment and the preview

std::string format_status_heading(const Source& source);
std::string format_status_table(const std::vector<BackportRecord>& records);
std::string format_action_required_message(std::string_view login);
std::string format_settings_error_message(std::string_view error);
std::string format_conflict_list(const std::vector<git::Conflict>& conflicts);
std::string format_prerequisite_list(const std::vector<Prerequisite>& prerequisites);
std::string format_pick_commands(const Source& source, const MergedChange& merged_change, const std::string& target,
                                 const PickResult& picked, const std::string& clone_url);
std::string format_preview_title(size_t targets, size_t conflicts);
std::string format_preview_summary(const std::map<std::string, PickResult>& by_target);

// The service's pull requests

std::string format_body_truncated_message();
std::string format_auto_resolutions_message(const std::vector<AutoResolution>& auto_resolutions);
std::string format_superseded_message(github::PullNumber pull);
std::string format_empty_backport_message(std::string_view target);
std::string format_round_heading(std::string_view target);
std::string format_round_item(const BackportRecord& member);
std::string format_empty_round_message();
std::string format_member_withdrawn_message(const SourceId& source);
std::string format_command_wait_message(github::PullNumber thread);

// Approvals

std::string format_changes_requested_message(std::string_view login);
std::string format_approvals_needed_message(std::int64_t count, const std::vector<std::string>& from);
std::string format_branch_needs_approvals_message(std::int64_t count);
std::string format_owner_needed_message(const std::vector<std::string>& owners);
std::string format_independent_approval_message(std::string_view source_author);
std::string format_source_author_needed_message(std::string_view login);

}  // namespace policy
