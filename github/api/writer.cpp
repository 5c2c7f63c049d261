#include "github/api/writer.h"

#include <re2/re2.h>
#include <nlohmann/json.hpp>
#include "github/http/payloads.h"
#include "github/model/errors.h"

namespace github {
namespace {

using RequestBody = nlohmann::json;

std::string dump_json(const RequestBody& value) {
  return value.dump(-1, ' ', false, RequestBody::error_handler_t::replace);
}

/// Returns whether `write` succeeded. An error with the given status and message is not rethrown.
template <class Write>
bool tolerate_error(int status, std::string_view message, Write write) {
  try {
    write();
    return true;
  } catch (const Error& error) {
    if (error.status != status || !error.message_contains(message)) throw;
    return false;
  }
}

const char* get_conclusion(CheckConclusion result) {
  return result == CheckConclusion::success ? "success" : result == CheckConclusion::neutral ? "neutral" : "failure";
}

}  // namespace

Writer::Writer(Client& client, std::int64_t installation, const std::string& full_name)
    : client_(client), installation_(installation), root_("/repos/" + full_name) {}

std::string Writer::send(const std::string& method, const std::string& path, std::string body) const {
  return client_.write(installation_, method, root_ + path, std::move(body)).body;
}

void Writer::mutate(std::string body) const {
  const JsonDocument response(client_.graphql(installation_, std::move(body)).body);
  const auto errors = response["errors"].list_items();
  if (errors.empty()) return;
  const auto type = errors.front()["type"].get_string();
  // An error without a type is GitHub's own.
  const bool is_transient =
      type.empty() || type == "RATE_LIMITED" || type == "INTERNAL" || type == "SERVICE_UNAVAILABLE";
  throw Error(is_transient ? 503 : 422, "GitHub refused: " + errors.front()["message"].get_string());
}

PullRequest Writer::open_pull(const NewPullRequest& pull) const {
  const RequestBody body{
      {"title", pull.title}, {"body", pull.body}, {"head", pull.head}, {"base", pull.base}, {"draft", pull.draft}};
  return read_pull(JsonDocument(send("POST", "/pulls", dump_json(body))));
}

void Writer::edit_pull(PullNumber pull, const std::string& body, bool close) const {
  RequestBody edits{{"body", body}};
  if (close) edits["state"] = "closed";
  send("PATCH", fmt::format("/pulls/{}", pull), dump_json(edits));
}

void Writer::set_draft(const std::string& node_id, bool draft) const {
  const auto query = fmt::format("mutation($id: ID!) {{ {}(input: {{pullRequestId: $id}}) {{ clientMutationId }} }}",
                                 draft ? "convertPullRequestToDraft" : "markPullRequestReadyForReview");
  mutate(dump_json({{"query", query}, {"variables", {{"id", node_id}}}}));
}

void Writer::merge(PullNumber pull, git::CommitId head, const std::string& method) const {
  send("PUT", fmt::format("/pulls/{}/merge", pull), dump_json({{"sha", head.hex()}, {"merge_method", method}}));
}

void Writer::enqueue(const std::string& node_id, git::CommitId head) const {
  constexpr auto query =
      "mutation($id: ID!, $head: GitObjectID!) "
      "{ enqueuePullRequest(input: {pullRequestId: $id, expectedHeadOid: $head}) { clientMutationId } }";
  tolerate_error(422, "already in the queue", [&] {
    mutate(dump_json({{"query", query}, {"variables", {{"id", node_id}, {"head", head.hex()}}}}));
  });
}

void Writer::request_reviews(PullNumber pull, const std::vector<std::string>& reviewers) const {
  RequestBody body{{"reviewers", RequestBody::array()}, {"team_reviewers", RequestBody::array()}};
  for (const auto& name : reviewers) {
    const auto slash = name.find('/');
    body[slash == std::string::npos ? "reviewers" : "team_reviewers"].push_back(name.substr(slash + 1));
  }
  const auto path = fmt::format("/pulls/{}/requested_reviewers", pull);
  if (tolerate_error(422, "", [&] { send("POST", path, dump_json(body)); }) || reviewers.size() == 1) return;
  // One name that is no collaborator fails the whole request.
  for (const auto& name : reviewers) request_reviews(pull, {name});
}

void Writer::assign(PullNumber thread, const std::vector<std::string>& logins) const {
  send("POST", fmt::format("/issues/{}/assignees", thread), dump_json({{"assignees", logins}}));
}

void Writer::add_labels(PullNumber thread, const std::vector<std::string>& labels) const {
  send("POST", fmt::format("/issues/{}/labels", thread), dump_json({{"labels", labels}}));
}

void Writer::remove_label(PullNumber thread, const std::string& label) const {
  tolerate_error(404, "",
                 [&] { send("DELETE", fmt::format("/issues/{}/labels/{}", thread, percent_encode(label)), ""); });
}

void Writer::create_label(const std::string& name, const std::string& description) const {
  tolerate_error(422, "exists", [&] {
    send("POST", "/labels", dump_json({{"name", name}, {"description", description}, {"color", "b3194b"}}));
  });
}

void Writer::create_branch(const std::string& name, git::CommitId commit) const {
  tolerate_error(422, "already exists",
                 [&] { send("POST", "/git/refs", dump_json({{"ref", "refs/heads/" + name}, {"sha", commit.hex()}})); });
}

void Writer::comment(PullNumber thread, const std::string& body) const {
  send("POST", fmt::format("/issues/{}/comments", thread), dump_json({{"body", body}}));
}

void Writer::edit_comment(std::int64_t comment, const std::string& body) const {
  send("PATCH", fmt::format("/issues/comments/{}", comment), dump_json({{"body", body}}));
}

void Writer::delete_comment(std::int64_t comment) const {
  tolerate_error(404, "", [&] { send("DELETE", fmt::format("/issues/comments/{}", comment), ""); });
}

void Writer::react(PullNumber thread, std::int64_t comment, const std::string& content) const {
  const auto path = comment != 0 ? fmt::format("/issues/comments/{}/reactions", comment)
                                 : fmt::format("/issues/{}/reactions", thread);
  tolerate_error(404, "", [&] { send("POST", path, dump_json({{"content", content}})); });
}

void Writer::write_check(const CheckReport& report, std::int64_t existing) const {
  const bool is_pending = report.result == CheckConclusion::pending;
  RequestBody body{{"name", report.name},
                   {"status", is_pending ? "in_progress" : "completed"},
                   {"external_id", report.external_id},
                   {"output", {{"title", report.title}, {"summary", report.summary}}},
                   {"actions", RequestBody::array()}};
  if (!is_pending) body["conclusion"] = get_conclusion(report.result);
  for (const auto& annotation : report.annotations) {
    body["output"]["annotations"].push_back({{"path", annotation.path},
                                             {"start_line", annotation.first_line},
                                             {"end_line", annotation.last_line},
                                             {"annotation_level", "failure"},
                                             {"message", annotation.message}});
  }
  for (const auto& button : report.buttons) {
    body["actions"].push_back(
        {{"label", button.label}, {"identifier", button.identifier}, {"description", button.description}});
  }
  if (existing != 0) {
    send("PATCH", fmt::format("/check-runs/{}", existing), dump_json(body));
  } else {
    body["head_sha"] = report.head.hex();
    send("POST", "/check-runs", dump_json(body));
  }
}

void Writer::write_status(const CheckReport& report, const std::string& link) const {
  const char* state = report.result == CheckConclusion::pending   ? "pending"
                      : report.result == CheckConclusion::failure ? "failure"
                                                                  : "success";
  // GitHub rejects a description that has a character of four bytes.
  auto description = report.title;
  RE2::GlobalReplace(&description, R"([\x{10000}-\x{10FFFF}])", "\uFFFD");
  send("POST", fmt::format("/statuses/{}", report.head),
       dump_json({{"context", report.name},
                  {"state", state},
                  {"description", description},
                  {"target_url", link + "#" + report.external_id}}));
}

void Writer::rerun(std::int64_t run, bool failed_jobs_only) const {
  tolerate_error(403, "already running", [&] {
    send("POST", fmt::format("/actions/runs/{}/{}", run, failed_jobs_only ? "rerun-failed-jobs" : "rerun"));
  });
}

void Writer::rerun_job(std::int64_t job) const {
  tolerate_error(403, "already running", [&] { send("POST", fmt::format("/actions/jobs/{}/rerun", job)); });
}

void Writer::cancel_run(std::int64_t run) const {
  tolerate_error(409, "", [&] { send("POST", fmt::format("/actions/runs/{}/cancel", run)); });
}

void Writer::dispatch(const std::string& workflow, const std::string& branch) const {
  const auto file = workflow.substr(workflow.rfind('/') + 1);
  send("POST", fmt::format("/actions/workflows/{}/dispatches", percent_encode(file)), dump_json({{"ref", branch}}));
}

}  // namespace github
