#include "tests/fake_github/webhook_emitter.h"

#include "tests/fake_github/api/serializers.h"
#include "tests/fake_github/traffic_log.h"

namespace fake_github {

/// Keeps JSON out of the header.
struct WebhookEmitter::Payload {
  Payload(std::initializer_list<Json::object_t::value_type> fields) : json(Json::object_t(fields)) {}
  Json json;
};

void WebhookEmitter::send(const std::string& event, const std::string& actor, Payload payload) const {
  if (state_.installation == 0) return;
  if (event != "installation_repositories") payload.json["repository"] = serializers::repository(state_);
  payload.json["sender"] = serializers::user(actor);
  payload.json["installation"] = {{"id", state_.installation}};
  auto body = serialize(payload.json);
  record_webhook(event, body);
  webhooks_.send(event, std::move(body));
}

void WebhookEmitter::push(const Activity& activity, const std::vector<Commit>& commits) const {
  Json listed = Json::array();
  for (const auto& commit : commits) {
    Json entry{{"id", commit.sha}, {"message", commit.message}, {"author", serializers::identity(commit.author)}};
    for (const char* list : {"added", "modified", "removed"}) entry[list] = Json::array();
    for (const auto& [letter, path] : commit.changes)
      entry[letter == 'A' ? "added" : letter == 'D' ? "removed" : "modified"].push_back(path);
    listed.push_back(std::move(entry));
  }
  send("push", activity.actor,
       {{"ref", "refs/heads/" + activity.branch},
        {"before", serializers::sha_or_zeros(activity.before)},
        {"after", serializers::sha_or_zeros(activity.after)},
        {"created", activity.before.empty()},
        {"deleted", activity.after.empty()},
        {"forced", activity.kind == "force_push"},
        {"pusher", {{"name", activity.actor}}},
        {"head_commit", listed.empty() ? Json() : listed.back()},
        {"commits", listed}});
}

void WebhookEmitter::thread(const Thread& thread, const std::string& action, const std::string& actor,
                            const std::string& subject) const {
  Payload payload{{"action", action}};
  auto& json = payload.json;
  if (thread.is_pull()) {
    json["number"] = thread.number;
    json["pull_request"] = serializers::detailed_pull(state_, thread);
  } else {
    json["issue"] = serializers::issue(state_, thread);
  }
  if (action.ends_with("labeled")) json["label"] = serializers::label(subject);
  if (action.ends_with("milestoned")) json["milestone"] = serializers::milestone(subject);
  if (action == "edited") json["changes"][subject] = Json::object();
  if (action == "synchronize") json.update({{"before", subject}, {"after", thread.head_sha}});
  send(thread.is_pull() ? "pull_request" : "issues", actor, std::move(payload));
}

void WebhookEmitter::comment(const Comment& comment, const std::string& action, const std::string& actor) const {
  send("issue_comment", actor,
       {{"action", action},
        {"issue", serializers::issue(state_, state_.threads.at(comment.thread))},
        {"comment", serializers::comment(state_, comment)}});
}

void WebhookEmitter::review(const Thread& pull, const Review& review, const std::string& action,
                            const std::string& actor) const {
  auto to_lower_case = review;
  for (char& letter : to_lower_case.state) letter = static_cast<char>(std::tolower(letter));
  send("pull_request_review", actor,
       {{"action", action},
        {"pull_request", serializers::pull(state_, pull)},
        {"review", serializers::review(to_lower_case)}});
}

void WebhookEmitter::check(const Check& check, const std::string& action) const {
  send("check_run", check.app + "[bot]", {{"action", action}, {"check_run", serializers::check(state_, check)}});
}

void WebhookEmitter::button(const Check& check, const std::string& identifier, const std::string& actor) const {
  send("check_run", actor,
       {{"action", "requested_action"},
        {"check_run", serializers::check(state_, check)},
        {"requested_action", {{"identifier", identifier}}}});
}

void WebhookEmitter::status(const Status& status) const {
  Payload payload{{"sha", status.sha}, {"branches", Json::array()}};
  payload.json.update(serializers::status(state_, status));
  send("status", status.creator, std::move(payload));
}

void WebhookEmitter::run(const Run& run, const std::string& action) const {
  send("workflow_run", actions_slug + "[bot]", {{"action", action}, {"workflow_run", serializers::run(state_, run)}});
}

void WebhookEmitter::repository(const std::string& action) const {
  send("repository", state_.owner(), {{"action", action}});
}

void WebhookEmitter::installed(const std::string& action) const {
  Payload payload{{"action", action}, {"repositories_added", Json::array()}, {"repositories_removed", Json::array()}};
  payload.json["repositories_" + action].push_back({{"id", state_.id}, {"full_name", state_.full_name}});
  send("installation_repositories", state_.owner(), std::move(payload));
}

}  // namespace fake_github
