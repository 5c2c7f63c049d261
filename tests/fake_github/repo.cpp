#include "tests/fake_github/repo.h"

#include <fmt/format.h>

namespace fake_github {

Repo::Repo(State state, const std::filesystem::path& directory, const github::Clock& clock, Webhooks& webhooks)
    : state_(std::move(state)), clock_(clock), git_(directory, clock), emitter_(state_, webhooks) {}

std::string Repo::clone_url() const {
  const auto held = state();
  return fmt::format("{}/{}.git", held->site, held->full_name);
}

Sha Repo::tip(const std::string& branch) const {
  const auto held = state();
  const auto found = held->branches.find(branch);
  return found == held->branches.end() ? Sha{} : found->second;
}

void Repo::set_branch(const std::string& branch, const Sha& sha, const std::string& actor) {
  const auto held = state();
  const auto ref = "refs/heads/" + branch;
  git_(sha.empty() ? std::vector<std::string>{"update-ref", "-d", ref}
                   : std::vector<std::string>{"update-ref", ref, sha});
  on_branch_moved(branch, sha, actor);
}

Sha Repo::push(const std::string& branch, const Files& files, const std::string& message, const std::string& actor) {
  const auto held = state();
  auto sha = git_.edit(tip(branch), files, message, actor);
  set_branch(branch, sha, actor);
  return sha;
}

void Repo::detect_pushes(const std::string& actor) {
  const auto held = state();
  auto tips = git_.branches();
  for (const auto& [branch, sha] : state_.branches) tips.try_emplace(branch);
  for (const auto& [branch, sha] : tips) on_branch_moved(branch, sha, actor);
}

void Repo::on_branch_moved(const std::string& branch, const Sha& after, const std::string& actor, std::string kind) {
  const Sha before = tip(branch);
  if (before == after) return;
  std::vector<Commit> commits;
  if (after.empty()) {
    state_.branches.erase(branch);
    kind = "branch_deletion";
  } else if (state_.branches[branch] = after; before.empty()) {
    kind = "branch_creation";
  } else {
    commits = git_.log({"-2048", before + ".." + after});
    const bool is_fast_forward =
        std::ranges::any_of(commits, [&](const Commit& other_commit) { return has(other_commit.parents, before); });
    if (kind.empty()) kind = is_fast_forward ? "push" : "force_push";
  }
  state_.activity.push_back({next_id(), branch, before, after, actor, kind, clock_.now()});
  emitter_.push(state_.activity.back(), commits);

  for (auto& [number, pull] : state_.threads) {
    if (!pull.is_open() || pull.is_merged()) continue;
    const bool is_head = pull.head == branch && pull.fork.empty();
    if (after.empty() && (is_head || pull.base == branch)) {
      close(number, actor);
    } else if (is_head) {
      on_head_moved(pull, after, kind == "force_push", actor);
    } else if (pull.base == branch && std::ranges::count(commits, pull.head_sha, &Commit::sha) > 0) {
      // A head that reaches the base by a plain push counts as merged.
      mark_merged(pull, {pull.head_sha}, actor);
      close(number, actor);
    }
  }
  for (const auto& workflow : state_.setup.workflows)
    if (!after.empty() && has(workflow.triggers, "push") && matches_any_glob(workflow.branches, branch))
      start_run(workflow, {.event = "push", .branch = branch, .sha = after});
}

void Repo::reject_pushes(const std::string& message) {
  const auto hook = git_.path() / "hooks" / "pre-receive";
  std::filesystem::remove(hook);
  if (message.empty()) return;
  write_file(hook, fmt::format("#!/bin/sh\ncat >&2 <<'END'\n{}\nEND\nexit 1\n", message));
  std::filesystem::permissions(hook, std::filesystem::perms::owner_all);
}

void Repo::delete_account(const std::string& login) {
  const auto held = state();
  const auto replace = [&](std::string& name, const char* shown) {
    if (name == login) name = shown;
  };
  state_.setup.roles.erase(login);
  for (auto& [number, thread] : state_.threads) {
    replace(thread.author, "ghost");
    replace(thread.merged_by, "");
    if (thread.fork == login) thread.fork_deleted = true;
    for (auto& comment : thread.comments) replace(comment.author, "ghost");
    for (auto& event : thread.events) replace(event.actor, "");
    for (auto& review : thread.reviews) replace(review.author, "");
  }
  for (auto& activity : state_.activity) replace(activity.actor, "");
}

}  // namespace fake_github
