// A repository's files, branches, rules and commits.
#include <fmt/format.h>

#include "tests/fake_github/api/routes.h"

namespace fake_github {
namespace {

Json get_repository(Request& request) {
  auto json = serializers::repository(*request.state);
  const auto& methods = request.state->setup.merge_methods;
  json["allow_merge_commit"] = has(methods, "merge");
  json["allow_squash_merge"] = has(methods, "squash");
  json["allow_rebase_merge"] = has(methods, "rebase");
  return json;
}

Json list_directory(const Request& request, const std::string& revision, const std::string& directory) {
  const auto listed =
      request.repo->git().attempt({"ls-tree", "--format=%(objecttype) %(path)", revision + ':' + directory});
  if (listed.status != 0) throw ApiError::not_found();
  Json entries = Json::array();
  for (const auto& line : split(listed.output)) {
    const auto name = line.substr(line.find(' ') + 1);
    entries.push_back({{"type", line.starts_with("tree") ? "dir" : "file"},
                       {"name", name},
                       {"path", fmt::format("{}/{}", directory, name)}});
  }
  return entries;
}

Json get_contents(Request& request) {
  const auto revision = request.query("ref", request.state->setup.default_branch);
  auto content = request.repo->git().read(revision, request.arguments[0]);
  if (!content) return list_directory(request, revision, request.arguments[0]);
  if (!request.http.header("Accept").contains("raw")) throw ApiError(501, "The fake server serves files only raw");
  request.reply.headers["Content-Type"] = "application/vnd.github.raw";
  request.reply.body = std::move(*content);
  return nullptr;
}

Json get_permission(Request& request) {
  const auto& login = request.arguments[0];
  const auto role = request.state->get_role(login);
  const std::string permission = role == "maintain" ? "write" : role == "triage" ? "read" : role;
  return {{"permission", permission}, {"role_name", role}, {"user", serializers::user(login)}};
}

Json get_named_branch(const State& state, const std::string& name) {
  if (!state.branches.contains(name)) throw ApiError(404, "Branch not found");
  const auto rulesets = state.get_rulesets(name);
  Json required{{"contexts", Json::array()}, {"checks", Json::array()}};
  for (const auto& rules : rulesets) {
    for (const auto& check : rules.classic ? rules.required_checks : std::vector<std::string>{}) {
      required["contexts"].push_back(check);
      required["checks"].push_back({{"context", check}, {"app_id", nullptr}});
    }
  }
  return {{"name", name},
          {"commit", {{"sha", state.branches.at(name)}}},
          {"protected", !rulesets.empty()},
          {"protection", {{"required_status_checks", required}}}};
}

Json get_branch(Request& request) { return get_named_branch(*request.state, request.arguments[0]); }

Json list_rules(Request& request) {
  Json list = Json::array();
  const auto add = [&](const char* type, const Json& parameters) {
    list.push_back({{"type", type}, {"parameters", parameters}});
  };
  for (const auto& rules : request.state->get_rulesets(request.arguments[0])) {
    if (rules.classic) continue;
    add("pull_request", {{"required_approving_review_count", rules.approvals},
                         {"dismiss_stale_reviews_on_push", rules.dismisses_stale_reviews},
                         {"require_code_owner_review", false},
                         {"require_last_push_approval", false},
                         {"allowed_merge_methods", rules.merge_methods}});
    Json checks = Json::array();
    for (const auto& check : rules.required_checks) checks.push_back({{"context", check}});
    if (!checks.empty())
      add("required_status_checks", {{"required_status_checks", checks},
                                     {"strict_required_status_checks_policy", rules.is_strict},
                                     {"do_not_enforce_on_create", !rules.enforces_on_create}});
    if (rules.requires_signatures) list.push_back({{"type", "required_signatures"}});
    if (rules.has_merge_queue) add("merge_queue", {{"merge_method", "SQUASH"}});
  }
  return list;
}

Json list_activity(Request& request) {
  std::vector<Activity> found;
  for (const auto& push : request.state->activity)
    if ((request.allows("ref", push.branch) || request.allows("ref", "refs/heads/" + push.branch)) &&
        request.allows("actor", push.actor) && request.allows("activity_type", push.kind))
      found.push_back(push);
  if (request.query("direction") != "asc") std::ranges::reverse(found);
  return request.page(found, [](const Activity& activity) {
    return Json{{"id", activity.id},
                {"ref", "refs/heads/" + activity.branch},
                {"before", serializers::sha_or_zeros(activity.before)},
                {"after", serializers::sha_or_zeros(activity.after)},
                {"activity_type", activity.kind},
                {"actor", serializers::user(activity.actor)},
                {"timestamp", serializers::time(activity.at)}};
  });
}

Json create_ref(Request& request) {
  const auto ref = request.text("ref");
  const std::string prefix = "refs/heads/";
  if (!ref.starts_with(prefix)) throw ApiError(501, "The fake server creates only branches");
  const auto branch = ref.substr(prefix.size());
  if (request.state->branches.contains(branch)) throw ApiError(422, "Reference already exists");
  const auto sha = request.commit(request.text("sha"));
  if (sha != request.text("sha")) throw ApiError(422, "Object does not exist");
  request.repo->set_branch(branch, sha, request.caller.login);
  return {{"ref", ref}, {"object", {{"type", "commit"}, {"sha", sha}}}};
}

Json delete_ref(Request& request) {
  if (!request.state->branches.contains(request.arguments[0])) throw ApiError(422, "Reference does not exist");
  request.repo->set_branch(request.arguments[0], {}, request.caller.login);
  return nullptr;
}

Json get_commit(Request& request) {
  return serializers::commit(*request.state, request.repo->git().show(request.commit(request.arguments[0])));
}

Json list_pulls_of_commit(Request& request) {
  const auto sha = request.commit(request.arguments[0]);
  std::vector<Thread> pulls;
  for (const auto& [number, thread] : request.state->threads)
    if (has(thread.landed, sha) || (thread.is_open() && std::ranges::count(thread.commits, sha, &Commit::sha) > 0))
      pulls.push_back(thread);
  return request.page(pulls, serializers::pull);
}

}  // namespace

Routes list_repository_routes() {
  return {{"GET ~", get_repository},
          {"GET ~/contents/(.+)", get_contents},
          {"GET ~/collaborators/([^/]+)/permission", get_permission},
          {"GET ~/branches/(.+)", get_branch},
          {"GET ~/rules/branches/(.+)", list_rules},
          {"GET ~/activity", list_activity},
          {"POST ~/git/refs", create_ref, 201},
          {"DELETE ~/git/refs/heads/(.+)", delete_ref, 204},
          {"GET ~/commits/(.+)/pulls", list_pulls_of_commit},
          {"GET ~/commits/(.+)", get_commit}};
}

}  // namespace fake_github
