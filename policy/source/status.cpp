#include "policy/source/status.h"

#include "policy/settings/branch_names.h"
#include "policy/source/pull_content.h"
#include "policy/text/messages.h"
#include "policy/text/utf8.h"
#include "policy/text/version1_text.h"

namespace policy {
namespace {

const std::string status_kind = "status";
constexpr std::string_view failure_heading = "\n\n> [!WARNING]\n> ";

const github::Comment* find_status_comment(const Thread& thread, const Identity& self, const SourceId& source) {
  return find_own_comment(thread, self, status_kind, source.to_string());
}

bool needs_user_action(const BackportRecord& record) {
  return record.state == BackportState::conflict || record.state == BackportState::failed;
}

std::string format_status_text(const StatusFacts& facts) {
  auto text = format_status_heading(facts.source) + format_status_table(facts.records);
  const auto* blocked = find_element(facts.records, needs_user_action);
  if (const auto login = blocked != nullptr ? get_user_to_notify(facts.source.pull, blocked->requester) : "";
      !login.empty())
    text += "\n\n" + format_action_required_message(login);
  if (!facts.settings_error.empty()) text += "\n\n" + format_settings_error_message(facts.settings_error);
  for (const auto& instruction : facts.instructions) text += "\n\n" + instruction;
  return text;
}

}  // namespace

std::vector<PullNumber> parse_listed_pulls(const Thread& thread, const Identity& self, const SourceId& source) {
  const auto* comment = find_status_comment(thread, self, source);
  if (comment == nullptr) return {};
  std::vector<PullNumber> pulls;
  for (const auto& item : parse_marker(comment->body).list("pulls")) {
    if (const auto number = parse_number(item)) pulls.push_back(*number);
  }
  return pulls;
}

std::optional<Time> find_present_time(const Thread& thread, const Identity& self, const SourceId& source,
                                      const BranchName& target) {
  const auto* comment = find_status_comment(thread, self, source);
  const bool is_present = comment != nullptr &&
                          (std::ranges::contains(parse_marker(comment->body).list("already"), compute_digest(target)) ||
                           version1::has_already_row(comment->body, target));
  return is_present ? std::optional{comment->updated_at} : std::nullopt;
}

bool is_status_reported(const RepositoryFacts& repository, const Thread& thread, const StatusFacts& facts) {
  if (thread.pull.is_locked) return false;
  return !repository.is_historic(thread.pull) ||
         find_status_comment(thread, repository.self, facts.source.id) != nullptr ||
         std::ranges::any_of(facts.records, needs_user_action);
}

Effects plan_status_update(const Thread& thread, const Identity& self, const StatusFacts& facts) {
  std::vector<PullNumber> pulls;
  // A marker cannot contain every character of a branch name.
  std::vector<std::string> present_target_digests;
  bool has_update = facts.source.pull.merged_at || !facts.settings_error.empty();
  for (const auto& record : facts.records) {
    if (record.pull != 0) append_unique(pulls, record.pull);
    if (record.pull == 0 && record.state == BackportState::already)
      present_target_digests.push_back(compute_digest(record.target));
    // Before the merge, the preview covers the valid requests.
    has_update |= record.state == BackportState::refused || record.pull != 0;
  }
  HiddenMarker marker{status_kind,
                      {{"of", facts.source.id.to_string()}, {"pulls", fmt::to_string(fmt::join(pulls, ","))}}};
  if (facts.records.empty() || (!has_update && find_status_comment(thread, self, facts.source.id) == nullptr))
    return plan_comment_update(thread, self, "", marker);

  const auto text = format_status_text(facts);
  // Version 1 wrote no `already` field, and an upgrade alone must edit no comment.
  if (plan_comment_update(thread, self, text, marker).empty()) return {};
  marker.fields["already"] = fmt::to_string(fmt::join(present_target_digests, ","));
  return plan_comment_update(thread, self, text, marker);
}

Effects plan_failure_comment(const Thread& thread, const Identity& self, const std::string& cause) {
  const SourceId id = thread.pull.number;
  const auto* comment = find_status_comment(thread, self, id);
  if (comment != nullptr && comment->body.contains(format_code_span(cause))) return {};
  const auto text = comment != nullptr ? strip_marker(comment->body) : "";
  return plan_comment_update(
      thread, self,
      fmt::format("{}{}{}", text.substr(0, text.find(failure_heading)), failure_heading,
                  format_persistent_failure_message(cause)),
      comment != nullptr ? parse_marker(comment->body) : HiddenMarker{status_kind, {{"of", id.to_string()}}});
}

Effects plan_state_label_update(const Settings& settings, const github::PullRequest& source,
                                const std::vector<BackportRecord>& records) {
  std::vector<std::string> expected_labels;
  for (const auto& record : records) {
    const auto patterns = settings.get_target_settings(record.target).state_labels;
    const auto label =
        patterns.contains(record.state) ? substitute_target(patterns.at(record.state), record.target) : "";
    if (is_state_label(settings, label)) append_unique(expected_labels, label);
  }
  Effects effects;
  for (const auto& label : source.labels) {
    if (is_state_label(settings, label) && !contains_name(expected_labels, label))
      effects.emplace_back(RemoveLabel{source.number, label});
  }
  std::erase_if(expected_labels, [&](const auto& label) {
    return contains_name(source.labels, label) || count_characters(label) > max_label_size;
  });
  if (!expected_labels.empty()) effects.emplace_back(AddLabels{source.number, expected_labels});
  return effects;
}

github::CheckReport format_preview_report(git::CommitId head, const std::map<BranchName, PickResult>& picks) {
  const size_t conflict_count =
      std::ranges::count_if(picks, [](const auto& pick) { return pick.second.outcome == git::PickStatus::conflict; });
  return {.name = std::string(preview_check),
          .head = head,
          .result = conflict_count == 0 && !picks.empty() ? github::CheckConclusion::success
                                                          : github::CheckConclusion::neutral,
          .title = format_preview_title(picks.size(), conflict_count),
          .summary = format_preview_summary(picks)};
}

}  // namespace policy
