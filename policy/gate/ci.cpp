#include "policy/gate/ci.h"

#include <map>
#include <ranges>
#include <set>

#include "policy/text/managed_content.h"

namespace policy {
namespace {

using github::Check;
using github::CheckConclusion;
using github::WorkflowRun;

bool is_own_name(std::string_view name) { return name == gate_check || name == preview_check; }

/// One workflow can run for several events, each with its own conclusion.
std::vector<WorkflowRun> get_latest_runs(std::vector<WorkflowRun> runs) {
  std::ranges::sort(runs, std::greater{}, &WorkflowRun::id);
  std::set<std::pair<std::string, std::string>> seen;
  std::erase_if(runs, [&](const WorkflowRun& run) { return !seen.emplace(run.path, run.event).second; });
  return runs;
}

std::vector<Check> get_latest_checks(const CiFacts& facts, const CiSummary& ci) {
  auto checks = facts.checks;
  std::ranges::sort(checks, std::greater{}, &Check::id);
  std::set<std::tuple<std::string, std::string, std::int64_t>> seen;
  std::erase_if(checks, [&](const Check& check) {
    const bool has_run = check.is_job() && std::ranges::any_of(facts.runs, [&](const WorkflowRun& run) {
                           return run.suite == check.suite;
                         });
    const bool is_superseded = has_run && ci.find_run(check) == nullptr;
    return is_own_name(check.name) || is_superseded ||
           !seen.emplace(check.name, check.app, has_run ? check.suite : 0).second;
  });
  std::ranges::reverse(checks);
  return checks;
}

class CiEvaluator {
 public:
  CiEvaluator(const CiFacts& facts, Time draft_until) : draft_until_(draft_until) {
    ci_.runs = get_latest_runs(facts.runs);
    checks_ = get_latest_checks(facts, ci_);
  }

  void count_all(const CiFacts& facts) {
    for (const auto& path : facts.outdated) {
      if (std::ranges::count(ci_.runs, path, &WorkflowRun::path) == 0) ci_.missing.push_back(path);
    }
    ci_.missing.append_range(facts.expected);
    for (const auto& run : ci_.runs) {
      if (!run.is_dynamic()) count_run(run);
    }
    for (const auto& check : checks_) {
      if (const auto* run = ci_.find_run(check); run == nullptr || !run->is_dynamic()) count_check(check, false);
    }
  }

  void require(const std::string& glob) {
    bool has_reported = false;
    for (const auto& run : ci_.runs) {
      if (!matches_any_name({glob}, run.name) && !matches_any_name({glob}, run.path)) continue;
      has_reported = true;
      count_run(run);
    }
    for (const auto& check : checks_) {
      if (!matches_any_name({glob}, check.name)) continue;
      has_reported = true;
      count_check(check, true);
      // Jobs that depend on others appear only when those have finished.
      const auto* run = ci_.find_run(check);
      if (run != nullptr && run->result == CheckConclusion::pending && glob.contains('*'))
        append_unique(ci_.running, run->path);
    }
    if (!has_reported) append_unique(ci_.missing, glob);
  }

  void require(const github::RequiredCheck& required) {
    bool has_reported = is_own_name(required.name);
    for (const auto& check : checks_) {
      if (check.name != required.name || (required.app_id != 0 && !check.is_status && check.app_id != required.app_id))
        continue;
      has_reported = true;
      count_check(check, true);
    }
    if (!has_reported) append_unique(ci_.missing, required.name);
  }

  CiSummary conclude(bool requires_success) {
    // A missing check may depend on a job that is not itself required.
    for (const auto& run : ci_.runs) {
      if (!ci_.missing.empty() && run.result != CheckConclusion::success && !run.is_dynamic()) count_run(run);
    }
    using enum CiStatus;
    const bool skipped_as_draft = std::ranges::any_of(
        ci_.skipped_runs, [&](const WorkflowRun& listed_run) { return listed_run.created_at <= draft_until_; });
    if (!ci_.failed.empty() || !ci_.failed_runs.empty()) {
      ci_.status = failure;
    } else if (!ci_.running.empty()) {
      ci_.status = pending;
    } else {
      ci_.status = !ci_.missing.empty() || skipped_as_draft || (requires_success && !has_success_) ? missing : success;
    }
    return ci_;
  }

 private:
  static void add_run(std::vector<WorkflowRun>& runs, const WorkflowRun& run) {
    if (std::ranges::none_of(runs, [&](const WorkflowRun& listed_run) { return listed_run.id == run.id; }))
      runs.push_back(run);
  }

  void count_run(const WorkflowRun& run) {
    size_t jobs = 0, skipped = 0;
    for (const auto& check : checks_) {
      if (!check.is_job() || check.suite != run.suite) continue;
      count_check(check, false);
      ++jobs;
      skipped += check.result == CheckConclusion::skipped ? 1 : 0;
    }
    ci_.needs_permission |= run.result == CheckConclusion::action_required;
    if (run.result == CheckConclusion::pending || run.result == CheckConclusion::action_required) {
      append_unique(ci_.running, run.path);
    } else if (has_failed(run.result)) {
      add_run(ci_.failed_runs, run);
    } else if (run.result == CheckConclusion::skipped || (jobs > 0 && skipped == jobs)) {
      add_run(ci_.skipped_runs, run);
    } else {
      // A workflow that a review starts tests nothing.
      has_success_ |= !run.event.starts_with("pull_request_review");
    }
  }

  void count_check(const Check& check, bool is_required) {
    const auto* run = ci_.find_run(check);
    const bool was_skipped = is_required && run != nullptr && check.result == CheckConclusion::skipped;
    if (check.result == CheckConclusion::pending) {
      append_unique(ci_.running, check.name);
    } else if (has_failed(check.result)) {
      // With `continue-on-error` a job fails in a run that passes.
      if (run != nullptr && run->result == CheckConclusion::success && !is_required) return;
      if (counted_.insert(&check).second) ci_.failed.push_back(check);
      if (run != nullptr && run->result == CheckConclusion::pending) append_unique(ci_.running, run->path);
      if (run != nullptr && run->result != CheckConclusion::pending) add_run(ci_.failed_runs, *run);
    } else if (was_skipped && run->result != CheckConclusion::success) {
      // It may have been skipped because a job before it failed.
      count_run(*run);
      has_success_ |= run->result == CheckConclusion::skipped;
    } else if (was_skipped && run->created_at <= draft_until_) {
      add_run(ci_.skipped_runs, *run);
    } else {
      has_success_ |= is_required;
    }
  }

  const Time draft_until_;
  CiSummary ci_;
  std::vector<Check> checks_;
  std::set<const Check*> counted_;
  bool has_success_ = false;
};

}  // namespace

CiFacts filter_ci_for_pull(const github::PullRequest& pull, Time retargeted_at, CiFacts all) {
  std::set<std::int64_t> other_suites;
  std::erase_if(all.runs, [&](const WorkflowRun& run) {
    const bool is_other_pull = (!run.branch.empty() && run.branch != pull.head) || (run.from_fork && !pull.from_fork);
    if (!run.event.starts_with("pull_request") || (!is_other_pull && run.created_at >= retargeted_at)) return false;
    other_suites.insert(run.suite);
    if (!is_other_pull) append_unique(all.outdated, run.path);
    return true;
  });
  std::erase_if(all.checks, [&](const Check& check) { return check.is_job() && other_suites.contains(check.suite); });
  return all;
}

CiSummary evaluate_ci(const CiFacts& facts, const CiSettings& rules,
                      const std::vector<github::RequiredCheck>& branch_rules, Time draft_until) {
  CiEvaluator evaluator(facts, draft_until);
  if (!rules.required) evaluator.count_all(facts);
  for (const auto& glob : rules.required.value_or(std::vector<std::string>{})) evaluator.require(glob);
  for (const auto& required : branch_rules) evaluator.require(required);
  return evaluator.conclude(!rules.required || !rules.required->empty());
}

std::vector<std::string> list_unreported_checks(const std::vector<Check>& checks,
                                                const std::vector<Check>& head_checks) {
  auto names = checks | std::views::transform(&Check::name) | std::ranges::to<std::set>();
  for (const auto& check : head_checks) names.erase(check.name);
  std::erase_if(names, is_own_name);
  return {std::from_range, names};
}

bool has_job_without_run(const CiFacts& facts) {
  return std::ranges::any_of(facts.checks, [&](const Check& check) {
    return check.is_job() && !is_own_name(check.name) &&
           !std::ranges::contains(facts.runs, check.suite, &WorkflowRun::suite);
  });
}

bool is_run_list_stale(const CiFacts& facts) {
  std::map<std::int64_t, bool> has_pending_job_by_suite;
  for (const auto& check : facts.checks) {
    if (check.is_job()) has_pending_job_by_suite[check.suite] |= check.result == CheckConclusion::pending;
  }
  return has_job_without_run(facts) || std::ranges::any_of(facts.runs, [&](const WorkflowRun& run) {
           const auto suite = has_pending_job_by_suite.find(run.suite);
           // The jobs of a later attempt appear only after its run has restarted.
           return run.result == CheckConclusion::pending && run.attempt == 1 &&
                  suite != has_pending_job_by_suite.end() && !suite->second;
         });
}

}  // namespace policy
