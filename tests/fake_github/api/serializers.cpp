#include "tests/fake_github/api/serializers.h"

#include <fmt/format.h>

namespace fake_github {

std::string serialize(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); }

namespace serializers {
namespace {

Id get_id(const std::string& name) { return static_cast<Id>(std::hash<std::string>{}(name) >> 24); }
/// Differs from the run's id, as on GitHub.
Id get_suite(Id run) { return 2 * run; }
Json text_or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }
std::string page(const State& repo) { return repo.site + '/' + repo.full_name; }
std::string api(const State& repo) { return repo.site + "/repos/" + repo.full_name; }

std::string page(const State& repo, const Thread& thread) {
  return fmt::format("{}/{}/{}", page(repo), thread.is_pull() ? "pull" : "issues", thread.number);
}

Json each(const std::vector<std::string>& names, Json (*shape)(const std::string&)) {
  Json list = Json::array();
  for (const auto& name : names) list.push_back(shape(name));
  return list;
}

std::string association(const State& repo, const std::string& login) {
  return repo.setup.roles.contains(login) ? "COLLABORATOR" : "NONE";
}

Json reaction_counts(const std::vector<Reaction>& reactions) {
  Json counts{{"total_count", reactions.size()}};
  for (const auto& content : reaction_contents)
    counts[content] = std::ranges::count(reactions, content, &Reaction::content);
  return counts;
}

Json conversation(const State& repo, const Thread& thread) {
  return {{"id", thread.id},
          {"node_id", fmt::format("{}_{}_{}", thread.is_pull() ? "PR" : "I", repo.id, thread.number)},
          {"number", thread.number},
          {"html_url", page(repo, thread)},
          {"state", thread.is_open() ? "open" : "closed"},
          {"locked", thread.is_locked},
          {"title", thread.title},
          {"body", text_or_null(thread.body.value_or(""))},
          {"user", user(thread.author)},
          {"author_association", association(repo, thread.author)},
          {"labels", labels(thread.labels)},
          {"milestone", milestone(thread.milestone)},
          {"assignees", each(thread.assignees, user)},
          {"created_at", time(thread.created)},
          {"updated_at", time(thread.updated)},
          {"closed_at", time(thread.closed)}};
}

Json merged_at(const Thread& thread) { return time(thread.is_merged() ? thread.closed : std::nullopt); }

Json side(const std::string& owner, const std::string& branch, const Sha& sha, Json repo) {
  return {
      {"label", owner + ':' + branch}, {"ref", branch}, {"sha", sha}, {"user", user(owner)}, {"repo", std::move(repo)}};
}

Json get_head(const State& repo, const Thread& thread) {
  if (thread.fork.empty()) return side(repo.owner(), thread.head, thread.head_sha, repository(repo));
  const State fork{
      .id = get_id(thread.fork),
      .full_name = thread.fork.substr(0, thread.fork.find('[')) + repo.full_name.substr(repo.owner().size()),
      .site = repo.site};
  return side(thread.fork, thread.head, thread.head_sha, thread.fork_deleted ? Json() : repository(fork));
}

/// GitHub leaves out pull requests from forks.
Json list_pulls_at(const State& repo, const Sha& sha) {
  Json list = Json::array();
  for (const auto& [number, thread] : repo.threads) {
    if (!thread.is_open() || thread.head_sha != sha || !thread.fork.empty()) continue;
    const Json home{{"id", repo.id}};
    list.push_back({{"id", thread.id},
                    {"number", number},
                    {"head", {{"ref", thread.head}, {"sha", sha}, {"repo", home}}},
                    {"base", {{"ref", thread.base}, {"sha", thread.base_sha}, {"repo", home}}}});
  }
  return list;
}

}  // namespace

Json time(std::optional<Time> when) { return when ? Json(github::format_time(*when)) : Json(); }

Sha sha_or_zeros(const Sha& sha) { return sha.empty() ? Sha(40, '0') : sha; }

Json user(const std::string& login) {
  if (login.empty()) return nullptr;
  return {{"login", login},
          {"id", get_id(login)},
          {"type", login.ends_with("[bot]") || login == coding_agent_login ? "Bot" : "User"}};
}

Json identity(const std::string& name_and_email) {
  const auto bracket = name_and_email.find(" <");
  return {{"name", name_and_email.substr(0, bracket)},
          {"email", name_and_email.substr(bracket + 2, name_and_email.size() - bracket - 3)}};
}

Json app(const std::string& slug) {
  return {{"id", slug == app_slug       ? app_id
                 : slug == actions_slug ? 15368
                                        : get_id(slug)},
          {"slug", slug},
          {"name", slug}};
}

Json label(const std::string& name) { return {{"id", get_id(name)}, {"name", name}, {"color", "cccccc"}}; }

Json labels(const std::vector<std::string>& names) { return each(names, label); }

Json milestone(const std::string& title) {
  if (title.empty()) return nullptr;
  return {{"id", get_id(title)}, {"number", get_id(title) % 1000 + 1}, {"title", title}, {"state", "open"}};
}

Json repository(const State& repo) {
  Json owner = user(repo.owner());
  owner["type"] = "Organization";
  return {{"id", repo.id},
          {"name", repo.full_name.substr(repo.owner().size() + 1)},
          {"full_name", repo.full_name},
          {"owner", std::move(owner)},
          {"private", false},
          {"archived", false},
          {"disabled", false},
          {"has_pull_requests", repo.setup.has_pull_requests},
          {"default_branch", repo.setup.default_branch},
          {"url", api(repo)},
          {"html_url", page(repo)},
          {"clone_url", page(repo) + ".git"}};
}

Json commit(const State& repo, const Commit& commit) {
  Json parents = Json::array();
  for (const auto& parent : commit.parents) parents.push_back({{"sha", parent}});
  const Json author = identity(commit.author);
  return {{"sha", commit.sha},
          {"html_url", page(repo) + "/commit/" + commit.sha},
          {"parents", std::move(parents)},
          {"author", user(author.at("name"))},
          {"commit",
           {{"message", commit.message.substr(0, commit.message.find_last_not_of('\n') + 1)},
            {"tree", {{"sha", commit.tree}}},
            {"author", author},
            {"committer", identity(commit.committer)}}}};
}

Json issue(const State& repo, const Thread& thread) {
  Json json = conversation(repo, thread);
  json["url"] = fmt::format("{}/issues/{}", api(repo), thread.number);
  json["comments"] = thread.comments.size();
  json["reactions"] = reaction_counts(thread.reactions);
  if (thread.is_pull()) {
    json["draft"] = thread.draft;
    json["pull_request"] = {{"url", fmt::format("{}/pulls/{}", api(repo), thread.number)},
                            {"merged_at", merged_at(thread)}};
  }
  return json;
}

Json pull(const State& repo, const Thread& thread) {
  Json json = conversation(repo, thread);
  json["url"] = fmt::format("{}/pulls/{}", api(repo), thread.number);
  json["draft"] = thread.draft;
  json["merged_at"] = merged_at(thread);
  // Before the merge, it names a test merge commit, which cannot be fetched.
  json["merge_commit_sha"] = thread.is_merged() ? thread.landed.back() : fmt::format("{:e>40x}", thread.id);
  json["head"] = get_head(repo, thread);
  json["base"] = side(repo.owner(), thread.base, thread.base_sha, repository(repo));
  json["requested_reviewers"] = each(thread.reviewers, user);
  json["requested_teams"] = each(thread.team_reviewers, [](const std::string& slug) { return Json{{"slug", slug}}; });
  json["auto_merge"] = nullptr;
  if (!thread.stack_base.empty())
    json["stack"]["base"] = {{"ref", thread.stack_base}, {"sha", repo.branches.at(thread.stack_base)}};
  return json;
}

Json detailed_pull(const State& repo, const Thread& thread, std::optional<bool> mergeable) {
  Json json = pull(repo, thread);
  json["merged"] = thread.is_merged();
  json["merged_by"] = user(thread.merged_by);
  json["comments"] = thread.comments.size();
  json["commits"] = thread.commits.size();
  json["mergeable"] = mergeable ? Json(*mergeable) : Json();
  json["mergeable_state"] = !mergeable ? "unknown" : *mergeable ? "clean" : "dirty";
  return json;
}

Json comment(const State& repo, const Comment& comment) {
  return {{"id", comment.id},
          {"html_url", fmt::format("{}#issuecomment-{}", page(repo, repo.threads.at(comment.thread)), comment.id)},
          {"issue_url", fmt::format("{}/issues/{}", api(repo), comment.thread)},
          {"body", comment.body},
          {"user", user(comment.author)},
          {"author_association", association(repo, comment.author)},
          {"performed_via_github_app", comment.author == app_login ? app(app_slug) : Json()},
          {"reactions", reaction_counts(comment.reactions)},
          {"created_at", time(comment.created)},
          {"updated_at", time(comment.updated)}};
}

Json reaction(const Reaction& reaction) {
  return {{"id", reaction.id},
          {"user", user(reaction.author)},
          {"content", reaction.content},
          {"created_at", time(reaction.created)}};
}

Json event(const Event& event) {
  Json json{{"id", event.id},
            {"event", event.kind},
            {"actor", user(event.actor)},
            {"commit_id", nullptr},
            {"created_at", time(event.created)}};
  if (event.kind.ends_with("labeled"))
    json["label"] = {{"name", event.subject}};
  else if (event.kind.ends_with("milestoned"))
    json["milestone"] = {{"title", event.subject}};
  else
    json["commit_id"] = text_or_null(event.subject);
  return json;
}

Json review(const Review& review) {
  return {{"id", review.id}, {"user", user(review.author)}, {"state", review.state},
          {"body", ""},      {"commit_id", review.commit},  {"submitted_at", time(review.submitted)}};
}

Json check(const State& repo, const Check& check) {
  const auto url = check.run == 0 ? fmt::format("{}/runs/{}", page(repo), check.id)
                                  : fmt::format("{}/actions/runs/{}/job/{}", page(repo), check.run, check.id);
  return {{"id", check.id},
          {"name", check.name},
          {"head_sha", check.sha},
          {"status", check.status},
          {"conclusion", text_or_null(check.conclusion)},
          {"external_id", check.external_id},
          {"html_url", url},
          {"details_url", check.details_url.empty() ? url : check.details_url},
          {"started_at", time(check.started)},
          {"completed_at", time(check.completed)},
          {"app", app(check.app)},
          {"check_suite", {{"id", check.run == 0 ? get_id(check.app + check.sha) : get_suite(check.run)}}},
          {"pull_requests", list_pulls_at(repo, check.sha)},
          {"output",
           {{"title", text_or_null(check.title)},
            {"summary", text_or_null(check.summary)},
            {"text", text_or_null(check.text)},
            {"annotations_count", check.annotations.size()}}}};
}

Json status(const State& repo, const Status& status) {
  return {{"id", status.id},
          {"context", status.context},
          {"state", status.state},
          {"description", text_or_null(status.description)},
          {"target_url", status.url.empty() ? fmt::format("{}/logs/{}", repo.site, status.id) : status.url},
          {"created_at", time(status.created)},
          {"updated_at", time(status.created)}};
}

Json run(const State& repo, const Run& run) {
  return {{"id", run.id},
          {"name", run.workflow.name},
          {"path", ".github/workflows/" + run.workflow.file},
          {"workflow_id", get_id(run.workflow.file)},
          {"check_suite_id", get_suite(run.id)},
          {"event", run.event},
          {"head_branch", run.branch},
          {"head_sha", run.sha},
          {"status", run.conclusion.empty() ? "in_progress" : "completed"},
          {"conclusion", text_or_null(run.conclusion)},
          {"run_attempt", run.attempt},
          {"pull_requests", list_pulls_at(repo, run.sha)},
          {"html_url", fmt::format("{}/actions/runs/{}", page(repo), run.id)},
          {"created_at", time(run.created)},
          {"run_started_at", time(run.started)},
          {"updated_at", time(run.updated)}};
}

}  // namespace serializers
}  // namespace fake_github
