#include "policy/source/requests.h"

#include "policy/settings/branch_names.h"
#include "policy/text/messages.h"

namespace policy {
namespace {

void add_request(const RequestFacts& facts, const LabelRequest& label_request, bool is_command,
                 std::map<std::string, BackportRequest>& requests) {
  const auto target = resolve_target(facts.settings, facts.branches, label_request.name);
  // A milestone often names a release that has no branch yet, and `backport needed` names none at all.
  const bool names_branch = is_branch_like(label_request.name) || facts.branches.contains(label_request.name);
  const bool matches_no_target =
      !target && list_matching_targets(facts.settings, facts.branches, label_request.name).empty();
  if (matches_no_target && !is_command && (label_request.is_milestone || !names_branch)) return;

  BackportRequest request{.target = target.value_or(label_request.name),
                          .author = label_request.author,
                          .requested_at = label_request.created_at,
                          .thread = label_request.thread};
  if (!target) {
    request.refusal = target.error();
  } else if (!label_request.has_permission) {
    request.refusal = format_requester_permission_message(label_request.author);
  }
  auto& existing = requests.try_emplace(request.target, request).first->second;
  if (request.refusal.empty() && (existing.author.empty() || !existing.refusal.empty() || existing.cancelled))
    existing = request;
  if (!request.refusal.empty()) return;
  existing.requested_at = label_request.created_at;
  existing.thread = label_request.thread;
  existing.trigger = label_request.trigger;
}

}  // namespace

std::vector<LabelRequest> list_label_requests(const Settings& settings, const github::PullRequest& pull,
                                              const std::vector<github::Event>& events) {
  std::vector<LabelRequest> label_requests;
  const auto add = [&](const std::string& name, std::string_view kind, std::string_view text) {
    if (name.empty()) return;
    LabelRequest label_request{.name = name,
                               .created_at = pull.updated_at,
                               .thread = pull.number,
                               .is_milestone = kind == "milestoned",
                               .is_unattributed = true,
                               .updated_at = pull.updated_at,
                               .trigger = {pull.number, LabelAdded{std::string(text)}}};
    for (const auto& event : events) {
      // A pull request has one milestone, which may have been renamed since.
      const bool has_name = equals_ignore_case(event.name, text);
      if (!(has_name || label_request.is_milestone) || !event.kind.ends_with(kind)) continue;
      // The last event can be `unlabeled` only while the event list is stale.
      if (event.kind != kind && !has_name) continue;
      label_request.is_unattributed = event.kind != kind || !has_name;
      label_request.author = event.kind == kind ? event.actor : "";
      label_request.created_at = event.created_at;
    }
    label_requests.push_back(label_request);
  };
  for (const auto& label : pull.labels) add(parse_request_label(settings, label), "labeled", label);
  add(parse_request_milestone(settings, pull.milestone), "milestoned", pull.milestone);
  return label_requests;
}

std::vector<std::string> list_named_targets(const Settings& settings, const git::Branches& branches,
                                            const Command& command) {
  const auto& arguments = command.branches;
  // A single argument is never a reason, so a typo in it must not apply the command to all targets.
  if (arguments.size() == 1 || !command.is_control_command()) return arguments;
  return {arguments.begin(), std::ranges::find_if(arguments, [&](const auto& argument) {
            return !is_branch_like(argument) && !resolve_target(settings, branches, argument);
          })};
}

bool applies_to_target(const RequestFacts& facts, const AcceptedCommand& accepted, const std::string& target) {
  const auto names = list_named_targets(facts.settings, facts.branches, accepted.command);
  bool is_general = names.empty();
  for (const auto& name : names) {
    const auto resolved = resolve_target(facts.settings, facts.branches, name);
    if (resolved.value_or(name) == target) return true;
    // A hold on too many targets is safer than one on too few.
    is_general |= !resolved && accepted.command.type == CommandType::hold;
  }
  return is_general && (!facts.backports.contains(accepted.thread) || facts.backports.at(accepted.thread) == target);
}

std::map<std::string, BackportRequest> aggregate_requests(const RequestFacts& facts) {
  auto label_requests = facts.label_requests;
  auto commands = facts.commands;
  std::ranges::stable_sort(label_requests, std::greater{}, &LabelRequest::created_at);
  std::ranges::stable_sort(commands, {}, &AcceptedCommand::get_sequence_number);
  std::map<std::string, BackportRequest> requests;
  for (const auto& [pull, target] : facts.backports) requests[target] = {.target = target};
  const auto add_label_requests_until = [&](Time time) {
    for (; !label_requests.empty() && label_requests.back().created_at <= time; label_requests.pop_back())
      add_request(facts, label_requests.back(), false, requests);
  };

  github::PullNumber first_commit_thread = 0;
  for (const auto& accepted : commands) {
    add_label_requests_until(accepted.created_at);
    const auto& command = accepted.command;
    const Observation trigger{accepted.thread, CommentCreated{accepted.comment}};
    const bool names_commit = facts.commit && std::ranges::any_of(command.commits, [&](const auto& id) {
                                return facts.commit.hex().starts_with(id);
                              });
    const bool requests_source =
        command.type == CommandType::request && (!facts.commit || facts.backports.contains(accepted.thread));
    if (requests_source || (command.type == CommandType::pick_commits && names_commit)) {
      for (const auto& name : command.branches)
        add_request(facts,
                    {.name = name,
                     .author = accepted.author,
                     .created_at = accepted.created_at,
                     .thread = accepted.thread,
                     .trigger = trigger},
                    true, requests);
    }
    if (names_commit && first_commit_thread == 0) first_commit_thread = accepted.thread;
    if (command.type != CommandType::cancel && command.type != CommandType::retry) continue;
    for (auto& [target, request] : requests) {
      if (!applies_to_target(facts, accepted, target)) continue;
      request.cancelled = command.type == CommandType::cancel;
      if (command.type == CommandType::retry) {
        request.retried_at = accepted.created_at;
        request.trigger = trigger;
        request.retry = std::to_string(accepted.get_sequence_number());
      }
      if (request.author.empty() && request.refusal.empty()) request.author = accepted.author;
    }
  }
  add_label_requests_until(Time::max());
  for (auto& [target, request] : requests)
    request.commit_thread =
        request.thread == 0 || facts.backports.contains(request.thread) ? first_commit_thread : request.thread;
  std::erase_if(requests, [](const auto& entry) { return entry.second.cancelled && !entry.second.refusal.empty(); });
  return requests;
}

}  // namespace policy
