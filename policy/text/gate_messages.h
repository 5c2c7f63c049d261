// The messages of the check `cherrybot/backport`, in Markdown.
#pragma once

#include "policy/model/gate_facts.h"
#include "policy/text/markdown.h"
#include "policy/text/messages.h"

namespace policy {

std::string format_ready_message(bool is_partial);
std::string format_approved_by_message(const std::vector<std::string>& logins);
std::string format_on_hold_message(std::string_view by);
std::string format_frozen_message(std::string_view target);
std::string format_ended_target_message(std::string_view target);
std::string format_marked_commits_message(const std::vector<git::CommitId>& commits, bool can_squash);
std::string format_intended_markers_message();

std::string format_oversized_files_message(const std::vector<std::string>& paths);
std::string format_expected_checks_message(const std::vector<std::string>& names);
std::string format_resolution_diff_message(std::string_view diff);
std::string format_empty_resolution_message();
github::Button create_squash_button();
std::string format_draft_message();
std::string format_rebuilding_message();
std::string format_needs_signatures_message();
std::string format_merge_refused_message(std::string_view cause);
std::string format_shared_head_message(PullNumber evaluated);
std::string format_target_removed_message(std::string_view base);
std::string format_not_backport_message();

std::string format_conflict_line(const std::vector<OpenConflict>& open);
std::string format_conflict_detail(const GateFacts& facts, const std::vector<OpenConflict>& open);
std::string format_target_conflict_message(std::string_view target);
std::string format_merge_commands(const GateFacts& facts);
std::string format_unreachable_base_message(std::string_view target);
std::string format_rebase_commands(const GateFacts& facts);
std::string format_annotation_message();
github::Button create_accept_button();

std::string format_ci_waiting_message(const CiSummary& ci, bool is_exhausted, bool is_own);
std::string format_ci_failed_message(const CiSummary& ci, bool is_restarting, bool waits_for_review);
std::string format_ci_failures_message(const CiSummary& ci, const std::vector<std::string>& target_failed_checks,
                                       std::string_view target);

std::string format_unrelated_commits_message(const ManualBackport& backport, std::string_view base);
std::string format_remedy_message(const ManualBackport& backport, const github::PullRequest& pull,
                                  const std::string& clone_url);
std::string format_remaining_markers_message(const std::vector<std::string>& paths);
std::string format_manual_backport_diff_message(const ManualBackport& backport);

}  // namespace policy
