// Check runs, commit statuses and GitHub Actions.
#include "tests/fake_github/api/routes.h"

namespace fake_github {
namespace {

Json list_checks(Request& request) {
  const auto sha = request.commit(request.arguments[0]);
  auto checks = request.repo->list_checks_for_commit(sha);
  if (request.query("filter") == "all") {
    checks.clear();
    for (const auto& [id, check] : request.state->checks)
      if (check.sha == sha) checks.push_back(check);
  }
  std::erase_if(checks, [&](const Check& other_check) {
    return !request.allows("check_name", other_check.name) ||
           !request.allows("app_id", serializers::app(other_check.app).at("id").dump());
  });
  std::ranges::reverse(checks);
  return request.page(checks, serializers::check, "check_runs");
}

void read_output(const Json& output, Check& check) {
  check.title = output.at("title");
  check.summary = output.at("summary");
  check.text = output.value("text", check.text);
  if (std::max(check.summary.size(), check.text.size()) > 65'535)
    throw ApiError::invalid("Only 65535 bytes are allowed in a summary or a text");
  const auto annotations = output.value("annotations", Json::array());
  if (annotations.size() > 50) throw ApiError::invalid("No more than 50 annotations are allowed");
  for (const auto& annotation : annotations) {
    if (!has({"notice", "warning", "failure"}, annotation.value("annotation_level", "")))
      throw ApiError::invalid({}, "annotation_level");
    check.annotations.push_back(
        {annotation.at("path"), annotation.at("start_line"), annotation.at("end_line"), annotation.at("message")});
  }
}

std::vector<std::string> read_actions(const Json& actions) {
  if (actions.size() > 3) throw ApiError::invalid("No more than 3 actions are allowed");
  std::vector<std::string> identifiers;
  for (const auto& action : actions) {
    for (const auto& [field, limit] : {std::pair{"label", 20}, {"identifier", 20}, {"description", 40}})
      check_length(field, action.at(field).get<std::string>(), limit);
    identifiers.push_back(action.at("identifier"));
  }
  return identifiers;
}

Json write_check(Request& request, Check check) {
  if (request.caller.installation == 0) throw ApiError(403, "You must authenticate via a GitHub App.");
  if (check.app != app_slug) throw ApiError(403, "Invalid app_id: a check run can be changed only by its own App");
  // A completed run keeps its conclusion, and so stays completed, whatever status is asked for.
  check.status = request.text("status", check.status);
  check.conclusion = request.text("conclusion", check.conclusion);
  if (check.status == "completed" && check.conclusion.empty())
    throw ApiError::invalid({}, "conclusion", "missing_field");
  check.external_id = request.text("external_id", check.external_id);
  check.details_url = request.text("details_url", check.details_url);
  if (request.body.contains("output")) read_output(request.body["output"], check);
  if (request.body.contains("actions")) check.actions = read_actions(request.body["actions"]);
  return serializers::check(*request.state, request.state->checks.at(request.repo->put_check(std::move(check))));
}

Json create_check(Request& request) {
  return write_check(request, {.name = request.body.at("name"),
                               .sha = request.commit(request.body.at("head_sha")),
                               .app = app_slug,
                               .status = "queued"});
}

template <class Item>
const Item& find_named_run(const Request& request, const std::map<Id, Item>& items) {
  const auto found = items.find(request.id());
  if (found == items.end()) throw ApiError::not_found();
  return found->second;
}

Json update_check(Request& request) { return write_check(request, find_named_run(request, request.state->checks)); }

Json get_combined_status(Request& request) {
  const auto sha = request.commit(request.arguments[0]);
  const auto statuses = request.repo->list_statuses_for_commit(sha);
  const auto any = [&](const char* state) { return std::ranges::count(statuses, state, &Status::state) > 0; };
  auto json = request.page(statuses, serializers::status, "statuses");
  json["sha"] = sha;
  json["state"] = any("failure") || any("error")       ? "failure"
                  : any("pending") || statuses.empty() ? "pending"
                                                       : "success";
  return json;
}

Json create_status(Request& request) {
  if (!has({"error", "failure", "pending", "success"}, request.text("state"))) throw ApiError::invalid({}, "state");
  return serializers::status(*request.state, request.repo->set_status({.sha = request.commit(request.arguments[0]),
                                                                       .context = request.text("context", "default"),
                                                                       .state = request.text("state"),
                                                                       .description = request.text("description"),
                                                                       .url = request.text("target_url"),
                                                                       .creator = request.caller.login}));
}

Json list_workflows(Request& request) {
  const auto shape = [](const Workflow& workflow) {
    return Json{{"name", workflow.name}, {"path", ".github/workflows/" + workflow.file}, {"state", "active"}};
  };
  return request.page(request.state->setup.workflows, shape, "workflows");
}

Json list_runs(Request& request) {
  std::vector<const Run*> runs;
  for (const auto& [id, run] : request.state->runs)
    if (request.allows("head_sha", run.sha) && request.allows("branch", run.branch) &&
        request.allows("event", run.event))
      runs.push_back(&run);
  std::ranges::reverse(runs);
  return request.page(
      runs, [&](const Run* other_run) { return serializers::run(*request.state, *other_run); }, "workflow_runs");
}

Json list_jobs(Request& request) {
  const auto& run = find_named_run(request, request.state->runs);
  std::vector<Json> jobs;
  for (const auto& [name, check] : run.jobs) {
    jobs.push_back(serializers::check(*request.state, request.state->checks.at(check)));
    jobs.back().update({{"run_id", run.id}, {"run_attempt", run.attempt}, {"workflow_name", run.workflow.name}});
  }
  return request.page(jobs, std::identity{}, "jobs");
}

Json control_run(Request& request) {
  const Id run = find_named_run(request, request.state->runs).id;
  if (request.arguments[1] == "cancel")
    request.repo->cancel_run(run);
  else
    request.repo->rerun(run, [&](const Check& job) { return request.arguments[1] == "rerun" || !job.passed(); });
  return Json::object();
}

Json rerun_job(Request& request) {
  const Id run = find_named_run(request, request.state->checks).run;
  if (run == 0) throw ApiError::not_found();
  request.repo->rerun(run, [&](const Check& job) { return job.id == request.id(); });
  return Json::object();
}

Json dispatch(Request& request) {
  const auto& workflows = request.state->setup.workflows;
  const auto workflow = std::ranges::find(workflows, request.arguments[0], &Workflow::file);
  if (workflow == workflows.end()) throw ApiError::not_found();
  if (!has(workflow->triggers, "workflow_dispatch"))
    throw ApiError(422, "Workflow does not have 'workflow_dispatch' trigger");
  const auto branch = request.text("ref");
  const auto sha = request.repo->tip(branch);
  if (sha.empty()) throw ApiError(422, "No ref found for: " + branch);
  request.repo->start_run(*workflow, {.event = "workflow_dispatch", .branch = branch, .sha = sha});
  return nullptr;
}

}  // namespace

Routes list_check_routes() {
  return {{"GET ~/commits/(.+)/check-runs", list_checks},
          {"POST ~/check-runs", create_check, 201},
          {"PATCH ~/check-runs/#", update_check},
          {"GET ~/commits/(.+)/status", get_combined_status},
          {"POST ~/statuses/(.+)", create_status, 201},
          {"GET ~/actions/workflows", list_workflows},
          {"GET ~/actions/runs", list_runs},
          {"GET ~/actions/runs/#/jobs", list_jobs},
          {"POST ~/actions/runs/#/(rerun|rerun-failed-jobs)", control_run, 201},
          {"POST ~/actions/runs/#/(cancel)", control_run, 202},
          {"POST ~/actions/jobs/#/rerun", rerun_job, 201},
          {"POST ~/actions/workflows/([^/]+)/dispatches", dispatch, 204}};
}

}  // namespace fake_github
