// What issues and pull requests share: text, state, labels, milestones and comments.
#include <utility>

#include "tests/fake_github/repo.h"

namespace fake_github {

namespace {

void check_text_lengths(const std::string& title, const std::optional<std::string>& body) {
  check_length("title", title, 256);
  check_length("body", body.value_or(""), 65'536);
}

}  // namespace

Thread& Repo::get_mutable_thread(Number number) const {
  const auto found = state_.threads.find(number);
  if (found == state_.threads.end()) throw ApiError::not_found();
  return found->second;
}

Comment& Repo::get_mutable_comment(Id id) const {
  for (auto& [number, thread] : state_.threads)
    if (const auto found = std::ranges::find(thread.comments, id, &Comment::id); found != thread.comments.end())
      return *found;
  throw ApiError::not_found();
}

Thread Repo::thread(Number number) const {
  const auto held = state();
  return get_mutable_thread(number);
}

std::vector<Thread> Repo::list_pulls_into(const std::string& base) const {
  const auto held = state();
  std::vector<Thread> pulls;
  for (const auto& [number, thread] : state_.threads)
    if (thread.base == base) pulls.push_back(thread);
  return pulls;
}

Thread& Repo::add_thread(const std::string& title, const std::optional<std::string>& body, const std::string& actor) {
  check_text_lengths(title, body);
  const Number number = std::ssize(state_.threads) + 1;
  return state_.threads[number] = {
             .id = next_id(), .number = number, .author = actor, .title = title, .body = body, .created = clock_.now()};
}

void Repo::record(Thread& thread, const std::string& kind, const std::string& actor, const std::string& subject) {
  thread.events.push_back({next_id(), kind, actor, subject, clock_.now()});
}

void Repo::changed(Thread& thread, const std::string& action, const std::string& actor, const std::string& subject) {
  thread.updated = clock_.now();
  if (has({"closed", "reopened", "labeled", "unlabeled", "milestoned", "demilestoned"}, action))
    record(thread, action, actor, subject);
  emitter_.thread(thread, action, actor, subject);
  if (thread.is_pull() && (thread.is_open() || action == "closed")) start_workflows(thread, action);
}

Number Repo::open_issue(const std::string& title, const std::optional<std::string>& body, const std::string& actor) {
  const auto held = state();
  auto& issue = add_thread(title, body, actor);
  changed(issue, "opened", actor);
  return issue.number;
}

void Repo::edit(Number number, const std::string& title, const std::optional<std::string>& body,
                const std::string& actor) {
  const auto held = state();
  auto& thread = get_mutable_thread(number);
  check_text_lengths(title, body);
  if (thread.title == title && thread.body == body) return;
  const auto* field = thread.body == body ? "title" : "body";
  thread.title = title;
  thread.body = body;
  changed(thread, "edited", actor, field);
}

void Repo::close(Number number, const std::string& actor) {
  const auto held = state();
  auto& thread = get_mutable_thread(number);
  if (!thread.is_open()) return;
  thread.closed = clock_.now();
  dequeue(number);
  changed(thread, "closed", actor);
}

void Repo::reopen(Number number, const std::string& actor) {
  const auto held = state();
  auto& thread = get_mutable_thread(number);
  if (thread.is_open()) return;
  if (thread.is_merged() || (thread.is_pull() && thread.fork.empty() && tip(thread.head) != thread.head_sha))
    throw ApiError::invalid("state cannot be changed. The branch was merged, deleted or force-pushed.");
  thread.closed.reset();
  changed(thread, "reopened", actor);
}

void Repo::add_label(Number number, const std::string& label, const std::string& actor) {
  const auto held = state();
  auto& thread = get_mutable_thread(number);
  check_length("name", label, 50);
  if (find_label(state_.labels, label) == state_.labels.end()) state_.labels.push_back(label);
  const auto name = *find_label(state_.labels, label);
  if (has(thread.labels, name)) return;
  thread.labels.push_back(name);
  changed(thread, "labeled", actor, name);
}

void Repo::remove_label(Number number, const std::string& label, const std::string& actor) {
  const auto held = state();
  auto& thread = get_mutable_thread(number);
  const auto found = find_label(thread.labels, label);
  if (found == thread.labels.end()) throw ApiError(404, "Label does not exist");
  thread.labels.erase(found);
  changed(thread, "unlabeled", actor, *find_label(state_.labels, label));
}

void Repo::set_milestone(Number number, const std::string& title, const std::string& actor) {
  const auto held = state();
  auto& thread = get_mutable_thread(number);
  if (const auto old = std::exchange(thread.milestone, {}); !old.empty()) changed(thread, "demilestoned", actor, old);
  thread.milestone = title;
  if (!title.empty()) changed(thread, "milestoned", actor, title);
}

Id Repo::comment(Number number, const std::string& body, const std::string& actor) {
  const auto held = state();
  auto& thread = get_mutable_thread(number);
  check_text_lengths({}, body);
  thread.updated = clock_.now();
  thread.comments.push_back({next_id(), number, actor, body, thread.updated, thread.updated});
  emitter_.comment(thread.comments.back(), "created", actor);
  return thread.comments.back().id;
}

void Repo::edit_comment(Id id, const std::string& body, const std::string& actor) {
  const auto held = state();
  auto& comment = get_mutable_comment(id);
  check_text_lengths({}, body);
  comment.body = body;
  comment.updated = get_mutable_thread(comment.thread).updated = clock_.now();
  emitter_.comment(comment, "edited", actor);
}

void Repo::delete_comment(Id id, const std::string& actor) {
  const auto held = state();
  const auto comment = get_mutable_comment(id);
  auto& thread = get_mutable_thread(comment.thread);
  std::erase_if(thread.comments, [&](const Comment& other_comment) { return other_comment.id == id; });
  thread.updated = clock_.now();
  emitter_.comment(comment, "deleted", actor);
}

}  // namespace fake_github
