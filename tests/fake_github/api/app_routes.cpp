// The App, its installations, and users.
#include "tests/fake_github/api/routes.h"

namespace fake_github {
namespace {

Json add_permissions(Json json) {
  for (const char* name : {"actions", "checks", "contents", "issues", "pull_requests", "workflows"})
    json["permissions"][name] = "write";
  for (const char* name : {"members", "metadata", "statuses"}) json["permissions"][name] = "read";
  json["events"] =
      std::vector<std::string>{"check_run", "issue_comment", "issues", "pull_request", "pull_request_review",
                               "push",      "repository",    "status", "workflow_run"};
  return json;
}

Json get_installation(const std::pair<std::string, Id>& entry) {
  return add_permissions({{"id", entry.second},
                          {"app_id", app_id},
                          {"account", serializers::user(entry.first)},
                          {"suspended_at", nullptr}});
}

Json get_app(Request&) { return add_permissions(serializers::app(app_slug)); }

Json list_installations(Request& request) {
  const auto by_owner = request.github.installations();
  const std::vector<std::pair<std::string, Id>> entries(by_owner.begin(), by_owner.end());
  return request.page(entries, get_installation);
}

Json create_token(Request& request) {
  const auto installations = request.github.installations();
  if (std::ranges::none_of(installations,
                           [&](const auto& installation) { return installation.second == request.id(); }))
    throw ApiError::not_found();
  return {{"token", request.github.credentials.issue({app_login, request.id()})},
          {"expires_at", serializers::time(request.github.clock().now() + std::chrono::hours{1})},
          {"permissions", add_permissions({}).at("permissions")}};
}

Json list_installed(Request& request) {
  if (request.caller.installation == 0) throw ApiError(403, "You must authenticate with an installation access token");
  auto repos = request.github.repos();
  std::erase_if(repos, [&](const Repo* repo) { return !request.caller.can_access(*repo->state()); });
  return request.page(repos, [](const Repo* repo) { return serializers::repository(*repo->state()); }, "repositories");
}

Json list_deliveries(Request& request) {
  return request.page(request.github.webhooks.list_history(), [&](const std::pair<Delivery, int>& entry) {
    const auto& [delivery, status] = entry;
    return Json{{"guid", delivery.guid},
                {"event", delivery.event},
                {"delivered_at", serializers::time(request.github.clock().now())},
                {"status_code", status},
                {"status", status == 0         ? "failed to connect to host"
                           : status / 100 == 2 ? "OK"
                                               : "Invalid HTTP Response"},
                {"repository_id", Json::parse(delivery.body).value("/repository/id"_json_pointer, Json())}};
  });
}

Json get_user(Request& request) { return serializers::user(request.arguments[0]); }

/// The first two arguments name the team.
std::vector<std::string> list_team_members(const Request& request) {
  for (const Repo* repo : request.github.repos()) {
    const auto state = repo->state();
    const auto team = state->setup.teams.find(request.arguments[1]);
    if (state->owner() == request.arguments[0] && team != state->setup.teams.end()) return team->second;
  }
  throw ApiError::not_found();
}

Json list_members(Request& request) { return request.page(list_team_members(request), serializers::user); }

}  // namespace

Routes list_app_routes() {
  return {{"GET /app", get_app, 200, Auth::jwt},
          {"GET /app/hook/deliveries", list_deliveries, 200, Auth::jwt},
          {"GET /app/installations", list_installations, 200, Auth::jwt},
          {"POST /app/installations/#/access_tokens", create_token, 201, Auth::jwt},
          {"GET /installation/repositories", list_installed},
          {"GET /users/([^/]+)", get_user, 200, Auth::none},
          {"GET /orgs/([^/]+)/teams/([^/]+)/members", list_members}};
}

}  // namespace fake_github
