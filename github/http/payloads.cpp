#include "github/http/payloads.h"

#include <cstdlib>

namespace github {
namespace {

CheckConclusion parse_conclusion(Json json) {
  if (json["status"].get_string() != "completed") return CheckConclusion::pending;
  const auto conclusion = json["conclusion"].get_string();
  if (conclusion == "success") return CheckConclusion::success;
  if (conclusion == "neutral") return CheckConclusion::neutral;
  if (conclusion == "skipped") return CheckConclusion::skipped;
  if (conclusion == "action_required") return CheckConclusion::action_required;
  return conclusion == "cancelled" || conclusion == "stale" ? CheckConclusion::cancelled : CheckConclusion::failure;
}

}  // namespace

std::optional<Time> find_time(Json value) { return value.is_null() ? std::nullopt : parse_time(value.get_string()); }

git::CommitId get_commit_id(Json value) { return git::CommitId::parse(value.get_string()).value_or(git::CommitId{}); }

std::string get_login(Json user) {
  auto login = user["login"].get_string();
  if (login == "ghost") return "";
  return user["type"].get_string() == "Bot" && !login.ends_with("[bot]") ? login + "[bot]" : login;
}

Repository read_repository(Json json) {
  return {.id = json["id"].get_number(),
          .full_name = json["full_name"].get_string(),
          .default_branch = json["default_branch"].get_string(),
          .clone_url = json["clone_url"].get_string(),
          .html_url = json["html_url"].get_string(),
          .is_active = !json["archived"].get_bool() && !json["disabled"].get_bool() &&
                       (json["has_pull_requests"].is_null() || json["has_pull_requests"].get_bool())};
}

PullRequest read_pull(Json json) {
  const auto base = json["base"], head = json["head"];
  PullRequest pull{.number = json["number"].get_number(),
                   .node_id = json["node_id"].get_string(),
                   .url = json["html_url"].get_string(),
                   .title = json["title"].get_string(),
                   .body = json["body"].get_string(),
                   .author = get_login(json["user"]),
                   .milestone = json["milestone"]["title"].get_string(),
                   .is_issue = base.is_null() && json["pull_request"].is_null(),
                   .open = json["state"].get_string() == "open",
                   .draft = json["draft"].get_bool(),
                   .is_locked = json["locked"].get_bool(),
                   .created_at = find_time(json["created_at"]).value_or(Time{}),
                   .updated_at = find_time(json["updated_at"]).value_or(Time{}),
                   .closed_at = find_time(json["closed_at"]),
                   .merged_at = find_time(json["merged_at"]),
                   .repository = read_repository(base["repo"]),
                   .base = base["ref"].get_string(),
                   .base_sha = get_commit_id(base["sha"]),
                   .head = head["ref"].get_string(),
                   .head_sha = get_commit_id(head["sha"]),
                   .merged_by = get_login(json["merged_by"]),
                   .commits = json["commits"].get_number()};
  if (auto stack_base = json["stack"]["base"]["ref"].get_string(); !stack_base.empty() && stack_base != pull.base) {
    pull.lower_layer = std::exchange(pull.base, std::move(stack_base));
    pull.is_stacked = true;
  }
  if (pull.merged_at) pull.merge_commit = get_commit_id(json["merge_commit_sha"]);
  pull.from_fork = head["repo"]["id"].get_number() != pull.repository.id;
  for (const auto& label : json["labels"].list_items()) pull.labels.push_back(label["name"].get_string());
  return pull;
}

Comment read_comment(Json json) {
  const auto issue = json["issue_url"].get_string();
  return {.id = json["id"].get_number(),
          .thread = std::strtoll(issue.substr(issue.rfind('/') + 1).c_str(), nullptr, 10),
          .author = get_login(json["user"]),
          .body = json["body"].get_string(),
          .created_at = find_time(json["created_at"]).value_or(Time{}),
          .updated_at = find_time(json["updated_at"]).value_or(Time{})};
}

Check read_check_run(Json json) {
  return {.id = json["id"].get_number(),
          .name = json["name"].get_string(),
          .result = parse_conclusion(json),
          .url = json["html_url"].get_string(),
          .app = json["app"]["slug"].get_string(),
          .app_id = json["app"]["id"].get_number(),
          .suite = json["check_suite"]["id"].get_number(),
          .external_id = json["external_id"].get_string()};
}

Check read_status(Json json) {
  const auto state = json["state"].get_string();
  const auto url = json["target_url"].get_string();
  const auto fragment = url.find('#');
  return {.id = json["id"].get_number(),
          .name = json["context"].get_string(),
          .result = state == "success"   ? CheckConclusion::success
                    : state == "pending" ? CheckConclusion::pending
                                         : CheckConclusion::failure,
          .url = url,
          .is_status = true,
          .external_id = fragment == std::string::npos ? "" : url.substr(fragment + 1)};
}

WorkflowRun read_run(Json json) {
  const auto created = find_time(json["created_at"]).value_or(Time{});
  return {.id = json["id"].get_number(),
          .name = json["name"].get_string(),
          .path = json["path"].get_string(),
          .event = json["event"].get_string(),
          .branch = json["head_branch"].get_string(),
          .from_fork = json["head_repository"]["id"].get_number() != json["repository"]["id"].get_number(),
          .result = parse_conclusion(json),
          .attempt = std::max<std::int64_t>(1, json["run_attempt"].get_number()),
          .suite = json["check_suite_id"].get_number(),
          .url = json["html_url"].get_string(),
          .created_at = created,
          .started_at = find_time(json["run_started_at"]).value_or(created)};
}

}  // namespace github
