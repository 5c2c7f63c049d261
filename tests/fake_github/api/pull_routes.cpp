// Pull requests, with the GraphQL mutations that REST has no match for.
#include <re2/re2.h>

#include "tests/fake_github/api/routes.h"

namespace fake_github {
namespace {

Json list_pulls(Request& request) {
  if (!request.state->setup.has_pull_requests) throw ApiError::not_found();
  const auto head = request.query("head");
  std::vector<const Thread*> pulls;
  for (const auto& [number, thread] : request.state->threads) {
    if (!thread.is_pull() || !request.allows("base", thread.base) || !request.matches_state(thread)) continue;
    // Without its owner, the filter is ignored.
    if (!head.contains(':') || head == (thread.fork.empty() ? request.state->owner() : thread.fork) + ':' + thread.head)
      pulls.push_back(&thread);
  }
  sort_by_query(request, pulls, request.query("sort", "created") == "created" ? "desc" : "asc");
  return request.page(pulls, [&](const Thread* thread) { return serializers::pull(*request.state, *thread); });
}

Json create_pull(Request& request) {
  const auto head = request.text("head");
  const Number number = request.repo->open_pull({.title = request.body.at("title"),
                                                 .body = request.text("body"),
                                                 .base = request.text("base"),
                                                 .head = head.substr(head.find(':') + 1),
                                                 .draft = request.body.value("draft", false)},
                                                request.caller.login);
  return serializers::detailed_pull(*request.state, request.repo->get_mutable_thread(number));
}

Json get_pull(Request& request) {
  auto& pull = request.pull();
  if (std::exchange(pull.mergeable_queried_head, pull.head_sha) != pull.head_sha || !pull.is_open())
    return serializers::detailed_pull(*request.state, pull);
  return serializers::detailed_pull(*request.state, pull, request.repo->test_merge(pull.number).has_value());
}

Json update_pull(Request& request) {
  const auto& pull = request.pull();
  const auto& actor = request.caller.login;
  request.repo->edit(pull.number, request.text("title", pull.title),
                     request.body.contains("body") ? request.text("body") : pull.body, actor);
  if (request.text("base", pull.base) != pull.base) request.repo->set_base(pull.number, request.text("base"), actor);
  if (request.text("state") == "closed") request.repo->close(pull.number, actor);
  if (request.text("state") == "open") request.repo->reopen(pull.number, actor);
  return serializers::detailed_pull(*request.state, pull);
}

Json list_reviews(Request& request) { return request.page(request.pull().reviews, serializers::review); }

Json request_reviewers(Request& request) {
  auto& pull = request.pull();
  const auto& setup = request.state->setup;
  const auto logins = request.texts("reviewers");
  const auto teams = request.texts("team_reviewers");
  if (has(logins, pull.author)) throw ApiError(422, "Review cannot be requested from pull request author.");
  if (!std::ranges::all_of(logins, [&](const auto& login) { return setup.roles.contains(login); }) ||
      !std::ranges::all_of(teams, [&](const auto& team) { return setup.teams.contains(team); }))
    throw ApiError(422, "Reviews may only be requested from collaborators.");
  for (const auto& login : logins) append_unique(pull.reviewers, login);
  for (const auto& team : teams) append_unique(pull.team_reviewers, team);
  return serializers::pull(*request.state, pull);
}

bool has_merge_queue(const State& state, const Thread& pull) {
  return std::ranges::any_of(state.get_rulesets(pull.base), &Ruleset::has_merge_queue);
}

Json merge_pull(Request& request) {
  const auto& pull = request.pull();
  const auto method = request.text("merge_method", "merge");
  if (request.text("sha", pull.head_sha) != pull.head_sha)
    throw ApiError(409, "Head branch was modified. Review and try the merge again.");
  const auto allows_method = [&](const auto& rules) { return has(rules.merge_methods, method); };
  if (!allows_method(request.state->setup) ||
      !std::ranges::all_of(request.state->get_rulesets(pull.base), allows_method))
    throw ApiError(405, "The " + method + " method is not allowed on this repository.");
  const auto unmet = has_merge_queue(*request.state, pull) ? "Changes must be made through the merge queue"
                                                           : request.repo->find_unmet_rule(pull.number, pull.head_sha);
  if (!unmet.empty()) throw ApiError(405, "Repository rule violations found\n\n" + unmet);

  auto message = request.text("commit_title");
  if (request.body.contains("commit_message"))
    message = request.text("commit_title", pull.title) + "\n\n" + request.text("commit_message");
  const auto how = method == "squash" ? Method::squash : method == "rebase" ? Method::rebase : Method::merge;
  return {{"sha", request.repo->merge({pull.number}, how, request.caller.login, message)},
          {"merged", true},
          {"message", "Pull Request successfully merged"}};
}

void enqueue(Repo& repo, const Thread& pull, const std::string& query_text) {
  const auto state = repo.state();
  std::string expected_head;
  if (RE2::PartialMatch(query_text, R"(\b([0-9a-f]{40})\b)", &expected_head) && expected_head != pull.head_sha)
    throw ApiError(422, "The expected head does not match the pull request's head");
  if (!has_merge_queue(*state, pull)) throw ApiError(422, "The base branch has no merge queue");
  if (!pull.is_open() || pull.draft) throw ApiError(422, "Pull request is not mergeable");
  if (state->merge_queue.contains(pull.number)) throw ApiError(422, "Pull request is already in the queue");
  if (const auto unmet = repo.find_unmet_rule(pull.number, pull.head_sha); !unmet.empty()) throw ApiError(422, unmet);
  repo.enqueue(pull.number);
}

/// Identifies the mutation and the pull request by substring search in the query and its variables.
Json handle_graphql(Request& request) try {
  const auto& query_text = request.http.body;
  if (RE2::PartialMatch(query_text, R"(viewer\s*\{\s*login)"))
    return {{"data", {{"viewer", {{"login", request.caller.login}}}}}};
  std::string mutation;
  if (!RE2::PartialMatch(query_text, "(markPullRequestReadyForReview|convertPullRequestToDraft|enqueuePullRequest)",
                         &mutation))
    throw std::runtime_error("The fake server does not model this query: " + query_text);
  std::string repository;
  Number number = 0;
  RE2::PartialMatch(query_text, R"(PR_(\d+)_(\d+))", &repository, &number);
  Repo* repo = request.github.find(repository);
  if (repo == nullptr || !request.caller.can_access(*repo->state())) throw ApiError(404, "Could not resolve to a node");
  const auto held = repo->state();
  const auto& pull = repo->get_mutable_thread(number);
  if (mutation == "enqueuePullRequest")
    enqueue(*repo, pull, query_text);
  else
    repo->set_draft(number, mutation == "convertPullRequestToDraft", request.caller.login);
  return {{"data", {{mutation, {{"clientMutationId", nullptr}}}}}};
} catch (const ApiError& refusal) {
  return {{"data", nullptr}, {"errors", Json::array({{{"type", "UNPROCESSABLE"}, {"message", refusal.what()}}})}};
}

}  // namespace

Routes list_pull_routes() {
  return {{"GET ~/pulls", list_pulls},
          {"POST ~/pulls", create_pull, 201},
          {"GET ~/pulls/#", get_pull},
          {"PATCH ~/pulls/#", update_pull},
          {"GET ~/pulls/#/reviews", list_reviews},
          {"POST ~/pulls/#/requested_reviewers", request_reviewers, 201},
          {"PUT ~/pulls/#/merge", merge_pull},
          {"POST /graphql", handle_graphql}};
}

}  // namespace fake_github
