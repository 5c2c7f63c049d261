// What issues and pull requests share: events, comments, reactions, labels and assignees.
#include "tests/fake_github/api/routes.h"

namespace fake_github {
namespace {

Json list_issues(Request& request) {
  const auto wanted_labels = split(request.query("labels"), ',');
  std::vector<const Thread*> found;
  for (const auto& entry : request.state->threads) {
    const Thread& thread = entry.second;
    const auto is_on = [&](const auto& label) { return find_label(thread.labels, label) != thread.labels.end(); };
    if (request.matches_state(thread) && request.is_since(thread.updated) && std::ranges::all_of(wanted_labels, is_on))
      found.push_back(&thread);
  }
  sort_by_query(request, found, "desc");
  return request.page(found, [&](const Thread* thread) { return serializers::issue(*request.state, *thread); });
}

Json get_issue(Request& request) { return serializers::issue(*request.state, request.thread()); }

Json list_events(Request& request) { return request.page(request.thread().events, serializers::event); }

/// Of one thread, or with no argument of all.
Json list_comments(Request& request) {
  std::vector<const Comment*> found;
  const auto gather = [&](const Thread& thread) {
    for (const auto& comment : thread.comments)
      if (request.is_since(comment.updated)) found.push_back(&comment);
  };
  if (request.arguments.empty()) {
    for (const auto& [number, thread] : request.state->threads) gather(thread);
    sort_by_query(request, found, "asc");
  } else {
    gather(request.thread());
  }
  return request.page(
      found, [&](const Comment* other_comment) { return serializers::comment(*request.state, *other_comment); });
}

Json get_comment(Request& request) {
  return serializers::comment(*request.state, request.repo->get_mutable_comment(request.id()));
}

Json create_comment(Request& request) {
  if (request.thread().is_locked) throw ApiError(403, "Unable to create comment because issue is locked.");
  request.repo->comment(request.id(), request.body.at("body"), request.caller.login);
  return serializers::comment(*request.state, request.thread().comments.back());
}

Json update_comment(Request& request) {
  request.repo->edit_comment(request.id(), request.body.at("body"), request.caller.login);
  return get_comment(request);
}

Json remove_comment(Request& request) {
  request.repo->delete_comment(request.id(), request.caller.login);
  return nullptr;
}

std::vector<Reaction>& get_reactions(const Request& request) {
  const bool on_comment = request.http.path.contains("/issues/comments/");
  return on_comment ? request.repo->get_mutable_comment(request.id()).reactions : request.thread().reactions;
}

Json list_reactions(Request& request) {
  auto reactions = get_reactions(request);
  std::erase_if(reactions, [&](const Reaction& reaction) { return !request.allows("content", reaction.content); });
  return request.page(reactions, serializers::reaction);
}

Json react(Request& request) {
  const auto content = request.text("content");
  if (!has(reaction_contents, content)) throw ApiError::invalid({}, "content");
  auto& reactions = get_reactions(request);
  for (const auto& reaction : reactions) {
    if (reaction.author != request.caller.login || reaction.content != content) continue;
    request.reply.status = 200;
    return serializers::reaction(reaction);
  }
  reactions.push_back({next_id(), request.caller.login, content, request.github.clock().now()});
  return serializers::reaction(reactions.back());
}

Json add_labels(Request& request) {
  for (const auto& name : request.body.is_array() ? request.body : request.body.at("labels"))
    request.repo->add_label(request.id(), name, request.caller.login);
  return serializers::labels(request.thread().labels);
}

Json delete_label(Request& request) {
  request.repo->remove_label(request.id(), request.arguments[1], request.caller.login);
  return serializers::labels(request.thread().labels);
}

/// Users who cannot be assigned are silently ignored.
Json add_assignees(Request& request) {
  if (has(request.texts("assignees"), coding_agent_login)) throw ApiError(403, "An App cannot assign this agent");
  for (const auto& login : request.texts("assignees"))
    if (request.state->setup.roles.contains(login)) append_unique(request.thread().assignees, login);
  return get_issue(request);
}

Json list_labels(Request& request) { return request.page(request.state->labels, serializers::label); }

Json create_label(Request& request) {
  auto& labels = request.state->labels;
  const std::string name = request.body.at("name");
  check_length("name", name, 50);
  check_length("description", request.text("description"), 100);
  if (find_label(labels, name) != labels.end()) throw ApiError::invalid({}, "name", "already_exists");
  labels.push_back(name);
  return serializers::label(name);
}

}  // namespace

Routes list_issue_routes() {
  return {{"GET ~/issues", list_issues},
          {"GET ~/issues/#", get_issue},
          {"GET ~/issues/#/events", list_events},
          {"GET ~/issues/comments", list_comments},
          {"GET ~/issues/#/comments", list_comments},
          {"POST ~/issues/#/comments", create_comment, 201},
          {"GET ~/issues/comments/#", get_comment},
          {"PATCH ~/issues/comments/#", update_comment},
          {"DELETE ~/issues/comments/#", remove_comment, 204},
          {"GET ~/issues/(?:comments/)?#/reactions", list_reactions},
          {"POST ~/issues/(?:comments/)?#/reactions", react, 201},
          {"POST ~/issues/#/labels", add_labels},
          {"DELETE ~/issues/#/labels/(.+)", delete_label},
          {"POST ~/issues/#/assignees", add_assignees, 201},
          {"GET ~/labels", list_labels},
          {"POST ~/labels", create_label, 201}};
}

}  // namespace fake_github
