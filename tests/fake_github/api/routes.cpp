// What every endpoint shares: routing, authentication, redirects, rate limits, paging and ETags.
#include "tests/fake_github/api/routes.h"

#include <fmt/format.h>
#include <re2/re2.h>
#include <strings.h>

namespace fake_github {
namespace {

struct Endpoint {
  Route route;
  std::unique_ptr<RE2> pattern;
};

std::vector<Endpoint> compile_routes() {
  std::vector<Endpoint> endpoints;
  // The first match is used, so `commits/X/status` precedes `commits/X`.
  for (const auto& routes :
       {list_app_routes(), list_check_routes(), list_repository_routes(), list_pull_routes(), list_issue_routes()}) {
    for (const auto& route : routes) {
      auto pattern = route.pattern;
      RE2::GlobalReplace(&pattern, "#", R"((\\d{1,18}))");
      endpoints.push_back({route, std::make_unique<RE2>(pattern)});
    }
  }
  return endpoints;
}

const Route& find_route(const std::string& line, std::vector<std::string>& arguments) {
  static const auto endpoints = compile_routes();
  for (const auto& [route, pattern] : endpoints) {
    std::vector<re2::StringPiece> groups(pattern->NumberOfCapturingGroups() + 1);
    if (!pattern->Match(line, 0, line.size(), RE2::ANCHOR_BOTH, groups.data(), static_cast<int>(groups.size())))
      continue;
    for (std::size_t index = 1; index < groups.size(); ++index) arguments.emplace_back(groups[index]);
    return route;
  }
  throw ApiError(501, "The fake server does not model " + line);
}

void authenticate(Request& request, Auth auth) {
  if (request.http.header("User-Agent").empty()) throw ApiError(403, "Please make sure your request has a User-Agent");
  const auto version = request.http.header("X-GitHub-Api-Version");
  if (!has({"", "2022-11-28", "2026-03-10"}, version)) throw ApiError(400, "The API version is not supported");
  if (version == "2022-11-28" && request.github.is_old_version_retired)
    throw ApiError(410, "The API version 2022-11-28 is no longer supported");
  const auto token = parse_authorization(request.http.header("Authorization"));
  if (auth == Auth::jwt && !request.github.credentials.is_app(token))
    throw ApiError(401, "A JSON web token could not be decoded");
  if (auth == Auth::jwt || (auth == Auth::none && token.empty())) return;
  const auto caller = request.github.credentials.get_caller(token);
  if (!caller) throw ApiError(401, "Bad credentials");
  request.caller = *caller;
}

void enforce_limits(Request& request) {
  auto& credentials = request.github.credentials;
  if (credentials.consume_quota(request.caller, 0).remaining == 0) throw ApiError(403, "API rate limit exceeded");
  if (request.http.method != "GET" && !credentials.can_write(request.caller)) {
    request.reply.headers["Retry-After"] = "60";
    throw ApiError(403, "You have exceeded a secondary rate limit");
  }
  request.reply.on_quota = true;
}

void charge(const Request& request) {
  const auto left = request.github.credentials.consume_quota(request.caller, request.reply.on_quota ? 1 : 0);
  auto& headers = request.reply.headers;
  headers["X-RateLimit-Limit"] = std::to_string(left.limit);
  headers["X-RateLimit-Remaining"] = std::to_string(left.remaining);
  headers["X-RateLimit-Reset"] = std::to_string(std::chrono::system_clock::to_time_t(left.reset));
}

/// Locks the repository that the path names, or redirects to its current name.
Repo::Locked lock_repository(Request& request, const std::string& name) {
  request.repo = request.github.find(name);
  if (request.repo == nullptr) throw ApiError::not_found();
  auto state = request.repo->state();
  if (name != std::to_string(state->id) && strcasecmp(name.c_str(), state->full_name.c_str()) != 0) {
    auto target = request.http.target;
    RE2::Replace(&target, "/repos/[^/]+/[^/?]+", fmt::format("/repositories/{}", state->id));
    request.reply.headers["Location"] = state->site + target;
    throw request.http.method == "GET" ? ApiError(301, "Moved Permanently") : ApiError(307, "Moved Permanently");
  }
  if (!request.caller.can_access(*state)) throw ApiError::not_found();
  request.state = &*state;
  return state;
}

/// Every response names the permission of its endpoint, also if the caller has it.
void enforce_permission(Request& request, const std::string& path) {
  static const RE2 pattern("/(actions|check-runs|status|pulls|issues)");
  const std::map<std::string, std::string> names{
      {"", "contents"}, {"check-runs", "checks"}, {"status", "statuses"}, {"pulls", "pull_requests"}};
  std::string name;
  RE2::PartialMatch(path, pattern, &name);
  const auto permission = fmt::format("{}={}", names.contains(name) ? names.at(name) : name,
                                      request.http.method == "GET" ? "read" : "write");
  request.reply.headers["X-Accepted-GitHub-Permissions"] = permission;
  if (has(request.state->setup.denied_permissions, permission))
    throw ApiError(403, "Resource not accessible by integration");
}

void remove_deprecated_fields(Json& json) {
  if (json.is_object()) json.erase("merge_commit_sha");
  if (json.is_array()) std::ranges::for_each(json, remove_deprecated_fields);
}

void handle(Request& request) {
  const auto& http = request.http;
  auto& reply = request.reply;
  static const RE2 repository_path(R"((?:/repos/([^/]+/[^/]+)|/repositories/(\d+))(/.*|))");
  std::string name;
  std::string id;
  std::string rest;
  const bool in_repository = RE2::FullMatch(http.path, repository_path, &name, &id, &rest);
  const auto request_line = http.method + ' ' + (in_repository ? '~' + rest : http.path);
  const auto& route = find_route(request_line, request.arguments);
  authenticate(request, route.auth);
  if (!request.caller.login.empty()) enforce_limits(request);
  request.body = http.body.empty() ? Json::object() : Json::parse(http.body);

  std::optional<Repo::Locked> held;
  if (in_repository) held.emplace(lock_repository(request, name + id));
  if (in_repository) enforce_permission(request, rest);
  reply.status = route.status;
  auto json = route.handle(request);
  held.reset();

  if (http.header("X-GitHub-Api-Version") == "2026-03-10") remove_deprecated_fields(json);
  if (!json.is_null()) reply.body = serialize(json);
  reply.headers.try_emplace("Content-Type", "application/json; charset=utf-8");
  if (http.method != "GET") return;
  // An ETag is valid only for the token that received it.
  const auto& etag = reply.headers["ETag"] =
      fmt::format("W/\"{:x}\"", std::hash<std::string>{}(http.header("Authorization") + reply.body));
  if (etag == http.header("If-None-Match")) reply = {.status = 304, .headers = reply.headers};
}

}  // namespace

ServerResponse create_error_response(const ApiError& refusal) {
  Json body{{"message", refusal.what()}, {"status", std::to_string(refusal.status)}};
  if (!refusal.detail.empty())
    body["errors"].push_back({{"code", "custom"}, {"message", refusal.detail}});
  else if (!refusal.field.empty())
    body["errors"].push_back({{"code", refusal.code}, {"field", refusal.field}});
  return {refusal.status, {{"Content-Type", "application/json; charset=utf-8"}}, serialize(body)};
}

ServerResponse handle_api_request(FakeGitHub& github, const HttpRequest& http) {
  ServerResponse reply;
  Request request{github, http, reply};
  const auto refuse = [&](const ApiError& refusal) {
    auto refused = create_error_response(refusal);
    refused.headers.merge(reply.headers);
    refused.on_quota = reply.on_quota;
    reply = std::move(refused);
  };
  try {
    handle(request);
  } catch (const ApiError& refusal) {
    refuse(refusal);
  } catch (const Json::exception& error) {
    refuse({422, fmt::format("Invalid request: {}", error.what())});
  }
  if (!request.caller.login.empty()) charge(request);
  return reply;
}

std::string Request::query(const std::string& name, const std::string& fallback) const {
  const auto found = http.query.find(name);
  return found == http.query.end() ? fallback : found->second;
}

bool Request::is_since(Time updated) const {
  if (!http.query.contains("since")) return true;
  const auto since = github::parse_time(query("since"));
  if (!since) throw ApiError::invalid("since must be a timestamp in ISO 8601");
  return updated >= *since;
}

std::string Request::text(const std::string& name, const std::string& fallback) const {
  const auto found = body.find(name);
  return found == body.end() || found->is_null() ? fallback : found->get<std::string>();
}

Thread& Request::pull() const {
  if (!thread().is_pull()) throw ApiError::not_found();
  return thread();
}

Sha Request::commit(const std::string& revision) const {
  if (auto tip = repo->tip(revision); !tip.empty()) return tip;
  // Most requests name a head, and this avoids a git subprocess.
  for (const auto& [number, thread] : state->threads)
    if (thread.is_pull() && thread.head_sha == revision) return revision;
  const auto found = repo->git().resolve(revision);
  if (!found) throw ApiError(422, "No commit found for SHA: " + revision);
  return *found;
}

Json Request::page(std::size_t count, const std::function<Json(std::size_t)>& shape, const char* key) const {
  // The activity list is paged by an opaque cursor, which here is the page's number.
  const std::string cursor = http.path.ends_with("/activity") ? "after" : "page";
  const std::size_t size = std::clamp(std::stoi(query("per_page", "30")), 1, 100);
  const std::size_t number = std::max(1, std::stoi(query(cursor, "1")));
  if (number * size < count) {
    auto kept = split(http.raw_query(), '&');
    std::erase_if(kept, [&](const auto& pair) { return pair.starts_with(cursor + '='); });
    kept.push_back(fmt::format("{}={}", cursor, number + 1));
    reply.headers["Link"] = fmt::format(R"(<{}{}?{}>; rel="next")", github.url(),
                                        http.target.substr(0, http.target.find('?')), fmt::join(kept, "&"));
  }
  Json items = Json::array();
  for (auto index = (number - 1) * size; index < std::min(count, number * size); ++index) items.push_back(shape(index));
  return key == nullptr ? items : Json{{"total_count", count}, {key, items}};
}

}  // namespace fake_github
