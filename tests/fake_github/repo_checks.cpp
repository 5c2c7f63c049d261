// Check runs, commit statuses and GitHub Actions.
#include <re2/re2.h>

#include "tests/fake_github/repo.h"

namespace fake_github {
namespace {

bool has_skip_ci_marker(const std::string& message) {
  static const RE2 request(R"((?m)\[(skip ci|ci skip|no ci|skip actions|actions skip)\]|^skip-checks: ?true$)");
  return RE2::PartialMatch(message, request);
}

bool touches(const Thread& pull, const std::vector<std::string>& globs) {
  for (const auto& commit : pull.commits)
    for (const auto& [letter, path] : commit.changes)
      if (matches_any_glob(globs, path)) return true;
  return false;
}

}  // namespace

std::vector<Check> Repo::list_checks_for_commit(const Sha& sha) const {
  const auto held = state();
  std::vector<Check> latest;
  for (auto [it, end] = checks_by_commit_.equal_range(sha); it != end; ++it) {
    auto& check = state_.checks.at(it->second);
    if (const auto limit = check.started + std::chrono::days{14}; !check.completed && limit < clock_.now()) {
      check.status = "completed";
      check.conclusion = "stale";
      check.completed = limit;
    }
    std::erase_if(latest, [&](const Check& old) {
      return old.name == check.name && old.app == check.app && old.run == check.run;
    });
    latest.push_back(check);
  }
  return latest;
}

std::optional<Check> Repo::check(const Sha& sha, const std::string& name) const {
  const auto checks = list_checks_for_commit(sha);
  const auto found = std::ranges::find(checks.rbegin(), checks.rend(), name, &Check::name);
  return found == checks.rend() ? std::nullopt : std::optional(*found);
}

std::vector<Status> Repo::list_statuses_for_commit(const Sha& sha) const {
  const auto held = state();
  std::vector<Status> latest;
  for (const auto& status : state_.statuses) {
    if (status.sha != sha) continue;
    std::erase_if(latest, [&](const Status& old) { return old.context == status.context; });
    latest.push_back(status);
  }
  return latest;
}

Id Repo::put_check(Check check) {
  const auto held = state();
  const bool is_new = check.id == 0;
  if (is_new) {
    check.id = next_id();
    check.started = clock_.now();
    checks_by_commit_.emplace(check.sha, check.id);
  }
  if (!check.conclusion.empty()) {
    check.status = "completed";
    check.completed = clock_.now();
  }
  state_.checks[check.id] = check;
  if (is_new) emitter_.check(check, "created");
  if (check.completed) emitter_.check(check, "completed");
  return check.id;
}

Status Repo::set_status(Status status) {
  const auto held = state();
  check_length("description", status.description, 140);
  if (std::ranges::any_of(status.description, [](unsigned char byte) { return byte >= 0xF0; }))
    throw ApiError::invalid("description doesn't accept 4-byte Unicode");
  status.id = next_id();
  status.created = clock_.now();
  state_.statuses.push_back(status);
  emitter_.status(status);
  return status;
}

void Repo::press_button(Id check, const std::string& identifier, const std::string& actor) {
  const auto held = state();
  const auto& pressed = state_.checks.at(check);
  if (!has(pressed.actions, identifier) || !state_.can_write(actor)) throw ApiError::not_found();
  emitter_.button(pressed, identifier, actor);
}

std::vector<Run> Repo::list_runs_for_pull(Number pull) const {
  const auto held = state();
  std::vector<Run> runs;
  for (const auto& [id, run] : state_.runs)
    if (run.pull == pull) runs.push_back(run);
  return runs;
}

void Repo::start_workflows(const Thread& pull, const std::string& action) {
  for (const auto& workflow : state_.setup.workflows) {
    if (!has(workflow.triggers, action)) continue;
    if (!workflow.branches.empty() && !matches_any_glob(workflow.branches, pull.base)) continue;
    if (!workflow.paths.empty() && !touches(pull, workflow.paths)) continue;
    if (pull.commits.empty() || has_skip_ci_marker(pull.commits.back().message)) return;
    if (pull.is_open() && !test_merge(pull.number)) return;
    start_run(workflow, {.event = "pull_request",
                         .pull = pull.number,
                         .branch = pull.head,
                         .sha = pull.head_sha,
                         .base_sha = tip(pull.base),
                         .as_draft = pull.draft});
  }
}

Id Repo::start_run(const Workflow& workflow, Run run) {
  const auto held = state();
  const Id id = run.id = next_id();
  run.workflow = workflow;
  run.created = clock_.now();
  begin_attempt(state_.runs[id] = std::move(run));
  return id;
}

void Repo::begin_attempt(Run& run) {
  if (run.workflow.cancels_in_progress && run.pull != 0)
    for (auto& [id, other] : state_.runs)
      if (id != run.id && other.pull == run.pull && other.conclusion.empty() &&
          other.workflow.name == run.workflow.name)
        cancel_run(id);
  run.conclusion.clear();
  run.started = run.updated = clock_.now();
  emitter_.run(run, run.attempt == 1 ? "requested" : "in_progress");
  advance(run, run.as_draft && run.workflow.skips_drafts ? "skipped" : "");
  if (run.workflow.passes_at_once) finish_run(run.id);
}

void Repo::end_job(Id check, const std::string& conclusion) {
  auto job = state_.checks.at(check);
  if (job.completed) return;
  job.conclusion = conclusion;
  put_check(std::move(job));
}

/// Starts the jobs whose dependencies have passed, and completes the run after its last job.
void Repo::advance(Run& run, const std::string& forced_conclusion) {
  const auto has_ended = [&](const std::string& job) {
    return run.jobs.contains(job) && state_.checks.at(run.jobs.at(job)).completed;
  };
  const auto get_conclusion = [&](const std::string& job) { return state_.checks.at(run.jobs.at(job)).conclusion; };
  std::vector<std::string> conclusions;
  for (const auto& job : run.workflow.jobs) {
    if (!run.jobs.contains(job.name) && std::ranges::all_of(job.needs, has_ended)) {
      const bool may_run =
          std::ranges::all_of(job.needs, [&](auto& need) { return get_conclusion(need) == "success"; });
      run.jobs[job.name] = put_check({.name = job.name, .sha = run.sha, .app = actions_slug, .run = run.id});
      if (!may_run && forced_conclusion.empty()) end_job(run.jobs[job.name], "skipped");
    }
    if (!forced_conclusion.empty()) end_job(run.jobs.at(job.name), forced_conclusion);
    if (has_ended(job.name)) conclusions.push_back(get_conclusion(job.name));
  }
  if (conclusions.size() < run.workflow.jobs.size() || !run.conclusion.empty()) return;
  const std::vector<std::string> by_weight{"cancelled", "failure", "timed_out", "success", "skipped"};
  run.conclusion = *std::ranges::find_first_of(by_weight, conclusions);
  run.updated = clock_.now();
  emitter_.run(run, "completed");
}

void Repo::finish_job(Id run, const std::string& job, const std::string& conclusion) {
  const auto held = state();
  end_job(state_.runs.at(run).jobs.at(job), conclusion);
  advance(state_.runs.at(run));
}

void Repo::finish_run(Id run, const std::vector<std::string>& failing) {
  const auto held = state();
  for (const auto& job : state_.runs.at(run).workflow.jobs)
    finish_job(run, job.name, has(failing, job.name) ? "failure" : "success");
}

int Repo::finish_runs(const Sha& sha, const std::vector<std::string>& failing) {
  const auto held = state();
  int count = 0;
  for (const auto& [id, run] : state_.runs) {
    if (run.sha != sha || !run.conclusion.empty()) continue;
    finish_run(id, failing);
    ++count;
  }
  return count;
}

void Repo::cancel_run(Id run) {
  const auto held = state();
  if (!state_.runs.at(run).conclusion.empty()) throw ApiError(409, "Cannot cancel a workflow run that is completed.");
  advance(state_.runs.at(run), "cancelled");
}

void Repo::rerun(Id id, const std::function<bool(const Check&)>& is_chosen) {
  const auto held = state();
  auto& run = state_.runs.at(id);
  if (run.conclusion.empty()) throw ApiError(403, "This workflow is already running");
  if (clock_.now() - run.created > std::chrono::days{30})
    throw ApiError(403, "Unable to retry this workflow run because it was created over a month ago");
  auto kept = run.jobs;
  for (const auto& job : run.workflow.jobs) {
    const bool needs_are_kept = std::ranges::all_of(job.needs, [&](auto& need) { return kept.contains(need); });
    if (!needs_are_kept || is_chosen(state_.checks.at(kept.at(job.name)))) kept.erase(job.name);
  }
  if (kept == run.jobs || run.attempt > 50 || run.event == "dynamic")
    throw ApiError(403, "This workflow run cannot be retried");
  run.jobs = std::move(kept);
  ++run.attempt;
  begin_attempt(run);
}

}  // namespace fake_github
