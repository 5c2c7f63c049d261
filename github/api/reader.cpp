#include "github/api/reader.h"

#include <boost/algorithm/string/replace.hpp>

#include "github/api/pagination.h"
#include "github/model/errors.h"

namespace github {
namespace {

/// Returns an empty result if GitHub reports that the resource does not exist.
template <class Read>
auto ignore_not_found(Read read, int other_status = 410) -> decltype(read()) {
  try {
    return read();
  } catch (const Error& error) {
    if (error.status != 404 && error.status != other_status) throw;
    return {};
  }
}

template <class Read>
auto list_updated_since(Client& client, Caller caller, const std::string& path, Time since, Read read,
                        size_t max_count = SIZE_MAX) {
  std::vector<decltype(read(Json{}))> items;
  for_each_item(client, caller, {.path = path + "sort=updated&direction=desc", .page_size = recent_page_size},
                [&](Json json) {
                  auto item = read(json);
                  if (item.updated_at < since) return false;
                  items.push_back(std::move(item));
                  return items.size() < max_count;
                });
  return items;
}

Review read_review(Json json) {
  const auto state = json["state"].get_string();
  using enum Review::Verdict;
  const auto verdict = state == "APPROVED"            ? approved
                       : state == "CHANGES_REQUESTED" ? changes_requested
                       : state == "DISMISSED"         ? dismissed
                                                      : comment;
  return {json["id"].get_number(), get_login(json["user"]), verdict, get_commit_id(json["commit_id"]),
          find_time(json["submitted_at"]).value_or(Time{})};
}

void add_rule(BranchRules& rules, Json rule) {
  const auto type = rule["type"].get_string();
  const auto parameters = rule["parameters"];
  rules.signatures |= type == "required_signatures";
  rules.merge_queue |= type == "merge_queue";
  rules.approvals = std::max(rules.approvals, parameters["required_approving_review_count"].get_number());
  rules.codeowners |= parameters["require_code_owner_review"].get_bool();
  rules.dismisses_stale_reviews |= parameters["dismiss_stale_reviews_on_push"].get_bool();
  rules.is_strict |= parameters["strict_required_status_checks_policy"].get_bool();
  rules.blocks_creation |= type == "required_status_checks" && !parameters["do_not_enforce_on_create"].get_bool();
  if (const auto allowed = parameters["allowed_merge_methods"].list_strings(); !allowed.empty()) {
    if (rules.merge_methods.empty()) rules.merge_methods = allowed;
    std::erase_if(rules.merge_methods, [&](const auto& method) { return !std::ranges::contains(allowed, method); });
  }
  for (const auto& check : parameters["required_status_checks"].list_items())
    rules.checks.push_back({check["context"].get_string(), check["integration_id"].get_number()});
}

}  // namespace

Reader::Reader(Client& client, Caller caller, std::string full_name)
    : client_(client), caller_(caller), full_name_(std::move(full_name)), root_("/repos/" + full_name_) {}

std::optional<PullRequest> Reader::find_thread(PullNumber number) const {
  for (const char* kind : {"pulls", "issues"}) {
    auto found = ignore_not_found([&] {
      return std::optional{
          read_pull(JsonDocument(client_.get(caller_, fmt::format("{}/{}/{}", root_, kind, number)).body))};
    });
    if (found && !found->is_issue && found->base.empty()) throw Error(0, fmt::format("#{} cannot be read yet", number));
    // A transferred issue redirects to another repository.
    if (found) return found->number == number ? found : std::nullopt;
  }
  return std::nullopt;
}

std::string Reader::format_pulls_path(const PullFilter& filter) const {
  constexpr std::array state_names{"all", "open", "closed"};
  auto path = fmt::format("{}/pulls?state={}", root_, state_names.at(std::to_underlying(filter.state)));
  if (!filter.base.empty()) path += "&base=" + percent_encode(filter.base);
  if (!filter.head.empty())
    path += "&head=" + percent_encode(full_name_.substr(0, full_name_.find('/')) + ":" + filter.head);
  return path;
}

std::vector<PullRequest> Reader::list_pulls(const PullFilter& filter) const {
  return list_all_items(client_, caller_, {format_pulls_path(filter)}, read_pull);
}

std::vector<PullRequest> Reader::list_commit_pulls(git::CommitId commit) const {
  return list_all_items(client_, caller_, {fmt::format("{}/commits/{}/pulls", root_, commit)}, read_pull);
}

std::vector<Comment> Reader::list_comments(PullNumber thread) const {
  return list_all_items(client_, caller_, {fmt::format("{}/issues/{}/comments", root_, thread)}, read_comment);
}

std::vector<Reaction> Reader::list_reactions(PullNumber thread, std::int64_t comment) const {
  const auto path = comment != 0 ? fmt::format("{}/issues/comments/{}/reactions", root_, comment)
                                 : fmt::format("{}/issues/{}/reactions", root_, thread);
  return list_all_items(client_, caller_, {path},
                        [](Json item) { return Reaction{get_login(item["user"]), item["content"].get_string()}; });
}

std::vector<Event> Reader::list_events(PullNumber thread) const {
  return list_all_items(client_, caller_, {fmt::format("{}/issues/{}/events", root_, thread)}, [](Json item) {
    return Event{.kind = item["event"].get_string(),
                 .actor = get_login(item["actor"]),
                 .name = item["label"]["name"].get_string() + item["milestone"]["title"].get_string(),
                 .commit = get_commit_id(item["commit_id"]),
                 .created_at = find_time(item["created_at"]).value_or(Time{})};
  });
}

std::vector<Review> Reader::list_reviews(PullNumber pull) const {
  return list_all_items(client_, caller_, {fmt::format("{}/pulls/{}/reviews", root_, pull)}, read_review);
}

std::vector<PullRequest> Reader::list_recent_pulls(const PullFilter& filter) const {
  return list_updated_since(client_, caller_, format_pulls_path(filter) + "&", Time{}, read_pull, recent_page_size);
}

std::vector<PullRequest> Reader::list_pulls_updated_since(const PullFilter& filter, Time since) const {
  return list_updated_since(client_, caller_, format_pulls_path(filter) + "&", since, read_pull);
}

std::vector<PullRequest> Reader::list_issues_updated_since(Time since) const {
  auto threads = ignore_not_found(
      [&] { return list_updated_since(client_, caller_, root_ + "/issues?state=all&", since, read_pull); });
  std::erase_if(threads, [](const PullRequest& pull) { return !pull.is_issue; });
  return threads;
}

std::vector<Comment> Reader::list_comments_updated_since(Time since) const {
  return list_updated_since(client_, caller_, root_ + "/issues/comments?", since, read_comment);
}

Permission Reader::get_permission(const std::string& login) const {
  if (login.empty() || login.ends_with("[bot]")) return Permission::none;
  return ignore_not_found([&] {
    const auto path = fmt::format("{}/collaborators/{}/permission", root_, percent_encode(login));
    const JsonDocument json(client_.get(caller_, path).body);
    const auto permission = json["permission"].get_string();
    if (permission == "admin" || json["role_name"].get_string() == "maintain") return Permission::maintain;
    return permission == "write" ? Permission::write : Permission::none;
  });
}

std::vector<std::string> Reader::list_team_members(const std::string& team) const {
  const auto slash = team.find('/');
  const auto path = fmt::format("/orgs/{}/teams/{}/members", percent_encode(team.substr(0, slash)),
                                percent_encode(team.substr(slash + 1)));
  return ignore_not_found(
      [&] { return list_all_items(client_, caller_, {path}, [](Json item) { return item["login"].get_string(); }); });
}

std::optional<std::string> Reader::find_file(const std::string& path, git::CommitId commit, size_t max_size) const try {
  const auto address = fmt::format("{}/contents/{}?ref={}", root_, percent_encode(path, "/"), commit);
  return client_
      .get(caller_, address,
           {.accept = "application/vnd.github.raw+json", .max_size = max_size, .is_not_found_expected = true})
      .body;
} catch (const Error& error) {
  // Shortly after a push, a 404 can mean that the commit is unknown, not the file.
  if (error.status != 404 || error.message_contains("No commit found")) throw;
  return std::nullopt;
}

git::CommitId Reader::resolve_commit(const std::string& abbreviation) const {
  const auto path = fmt::format("{}/commits/{}?per_page=1", root_, percent_encode(abbreviation));
  return ignore_not_found([&] { return get_commit_id(JsonDocument(client_.get(caller_, path).body)["sha"]); }, 422);
}

std::string Reader::get_commit_author(git::CommitId commit) const {
  return get_login(
      JsonDocument(client_.get(caller_, fmt::format("{}/commits/{}?per_page=1", root_, commit)).body)["author"]);
}

std::vector<Push> Reader::list_pushes(const std::string& branch) const {
  std::vector<Push> pushes;
  const Listing listing{.path = fmt::format("{}/activity?ref={}", root_, percent_encode("refs/heads/" + branch)),
                        .has_cursor = true};
  for_each_item(client_, caller_, listing, [&](Json item) {
    pushes.push_back({get_login(item["actor"]), get_commit_id(item["before"]), get_commit_id(item["after"]),
                      find_time(item["timestamp"]).value_or(Time{})});
    return static_cast<bool>(pushes.back().before);
  });
  std::ranges::reverse(pushes);
  return pushes;
}

BranchRules Reader::get_branch_rules(const std::string& branch) const try {
  BranchRules rules;
  for_each_item(client_, caller_, {fmt::format("{}/rules/branches/{}", root_, percent_encode(branch))}, [&](Json rule) {
    add_rule(rules, rule);
    return true;
  });
  return rules;
} catch (const Error& error) {
  // A billing plan without rulesets. Any other error must not lift the rules.
  if (error.status != 403 || !error.message_contains("Upgrade to")) throw;
  return {};
}

std::vector<RequiredCheck> Reader::list_protected_checks(const std::string& branch) const {
  const JsonDocument json(client_.get(caller_, fmt::format("{}/branches/{}", root_, percent_encode(branch))).body);
  const auto required = json["protection"]["required_status_checks"];
  std::vector<RequiredCheck> checks;
  for (const auto& check : required["checks"].list_items())
    checks.push_back({check["context"].get_string(), std::max<std::int64_t>(0, check["app_id"].get_number())});
  for (const auto& name : required["contexts"].list_strings()) checks.push_back({name});
  return checks;
}

std::vector<std::string> Reader::list_merge_methods() const {
  const JsonDocument json(client_.get(caller_, root_).body);
  std::vector<std::string> methods;
  if (json["allow_squash_merge"].get_bool()) methods.emplace_back("squash");
  if (json["allow_rebase_merge"].get_bool()) methods.emplace_back("rebase");
  if (json["allow_merge_commit"].get_bool()) methods.emplace_back("merge");
  return methods;
}

std::vector<Check> Reader::list_check_runs(git::CommitId commit) const {
  return list_all_items(client_, caller_, {fmt::format("{}/commits/{}/check-runs", root_, commit), "check_runs"},
                        read_check_run);
}

std::vector<Check> Reader::list_statuses(git::CommitId commit) const {
  return list_all_items(client_, caller_, {fmt::format("{}/commits/{}/status", root_, commit), "statuses"},
                        read_status);
}

std::vector<WorkflowRun> Reader::list_runs(git::CommitId commit) const {
  const Listing listing{fmt::format("{}/actions/runs?head_sha={}", root_, commit), "workflow_runs"};
  // An Enterprise Server without Actions returns 404.
  return ignore_not_found([&] { return list_all_items(client_, caller_, listing, read_run); });
}

std::vector<std::string> Reader::list_workflows() const {
  auto paths = list_all_items(client_, caller_, {root_ + "/actions/workflows", "workflows"}, [](Json item) {
    return item["state"].get_string() == "active" ? item["path"].get_string() : "";
  });
  std::erase(paths, "");
  return paths;
}

}  // namespace github
