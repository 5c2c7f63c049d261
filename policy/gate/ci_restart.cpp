#include "policy/gate/ci_restart.h"

#include "policy/settings/templates.h"

namespace policy {
namespace {

using github::Check;
using github::CheckConclusion;
using github::WorkflowRun;
using namespace std::chrono_literals;

constexpr int max_attempts = 50;
/// A workflow that listens to `ready_for_review` starts within this time.
constexpr auto ready_grace_period = 10s;
/// Azure Pipelines' limit on the names in one comment.
constexpr size_t names_per_comment = 10;

class RestartPlanner {
 public:
  RestartPlanner(const GateFacts& facts, const CiSummary& ci, std::optional<Time> retest, GateState& gate_state)
      : facts_(facts), rules_(facts.rules.ci), ci_(ci), retest_(retest), state_(gate_state) {
    for (const auto& review : facts.approvals.reviews) {
      if (review.verdict == github::Review::Verdict::approved &&
          contains_name(facts.approvals.writers, review.author)) {
        last_review_ = std::max(last_review_, review.id);
      }
      approvals_ +=
          review.verdict == github::Review::Verdict::approved || review.verdict == github::Review::Verdict::dismissed
              ? 1
              : 0;
    }
    std::ranges::copy_if(ci.failed, std::back_inserter(external_checks_),
                         [&](const Check& check) { return ci.find_run(check) == nullptr; });
  }

  RestartPlan evaluate() {
    if (retest_) state_.progress.target_move_restart_count = state_.progress.retrigger_count = 0;
    if (ci_.status == CiStatus::missing) restart_missing_ci();
    if (ci_.status == CiStatus::failure) restart_failed_ci();
    if (plan_.rebuild_mode) plan_ = {.rebuild_mode = plan_.rebuild_mode};
    plan_.is_in_progress |= plan_.rebuild_mode || !plan_.reruns.empty() || !plan_.signals.empty();
    return plan_;
  }

 private:
  bool has_moved() const { return facts_.tip != facts_.base; }
  bool is_approval_check(const Check& check) const { return matches_any_name(rules_.after_review, check.name); }

  /// Returns whether `time` has passed. If not, requeues the item for that time.
  bool is_due_or_requeue(Time time) {
    if (facts_.now < time) plan_.requeue_at = std::min(plan_.requeue_at.value_or(time), time);
    return facts_.now >= time;
  }

  bool plan_retrigger() {
    if (!facts_.is_own || plan_.rebuild_mode || state_.progress.retrigger_count >= max_retrigger_count)
      return plan_.rebuild_mode.has_value();
    ++state_.progress.retrigger_count;
    plan_.rebuild_mode = has_moved() ? RebuildMode::on_tip : RebuildMode::same_tree;
    return true;
  }

  void restart_missing_ci() {
    if (facts_.thread.pull.draft) return;
    const auto ready_at = state_.draft_until;
    const bool skipped_as_draft =
        std::ranges::any_of(ci_.skipped_runs, [&](const WorkflowRun& run) { return run.created_at <= ready_at; });
    const auto idle_since = std::max({state_.first_seen_at, state_.draft_until, state_.external_restart_time});
    if (!retest_ &&
        !is_due_or_requeue(skipped_as_draft ? ready_at + ready_grace_period : idle_since + ci_start_timeout))
      return;
    if ((retest_ || (facts_.is_own && state_.external_restart_count == 0)) && plan_restart_signals(ci_.missing)) return;
    plan_.is_exhausted = !plan_retrigger();
  }

  void restart_failed_ci() {
    if (state_.has_cancelled_runs && restart_cancelled()) return;
    const bool has_only_approval_failures =
        std::ranges::all_of(ci_.failed, [&](const Check& check) { return is_approval_check(check); }) &&
        std::ranges::all_of(ci_.failed_runs, [&](const WorkflowRun& run) { return !list_failed_jobs(run).empty(); });
    plan_.waits_for_review = has_only_approval_failures;
    if (!facts_.is_own && !retest_) return;
    if (!has_only_approval_failures && ci_.running.empty() && restart_after_target_move()) return;

    const bool is_reviewed = last_review_ > state_.last_review_id;
    // A review remains unprocessed while one of the `after_review` checks is running, so the other re-runs are counted.
    for (const auto& run : ci_.failed_runs)
      restart_run(run, is_reviewed && count_exempt_reruns(get_slot(run)) < approvals_);
    restart_external_checks(is_reviewed && count_exempt_reruns(external_slot) < approvals_);
    // A running job may have read the reviews before this one.
    const auto is_rerun_pending = [&](const Check& check) {
      return is_approval_check(check) && ci_.find_run(check) != nullptr &&
             ci_.find_run(check)->result == CheckConclusion::pending;
    };
    const bool has_running_approval_check =
        std::ranges::any_of(ci_.running, [&](const auto& name) { return matches_any_name(rules_.after_review, name); });
    if (has_rerun_approval_check_ && !has_running_approval_check && std::ranges::none_of(ci_.failed, is_rerun_pending))
      state_.last_review_id = last_review_;
    // A failed job is run again once its workflow has finished.
    plan_.is_in_progress |= std::ranges::any_of(ci_.failed, [&](const Check& check) {
      return ci_.find_run(check) != nullptr && ci_.find_run(check)->result == CheckConclusion::pending &&
             has_retries(*ci_.find_run(check));
    });
  }

  bool restart_cancelled() {
    // A run that is still being cancelled cannot be re-run yet.
    if (std::ranges::any_of(ci_.runs, [](const WorkflowRun& run) {
          return run.result == CheckConclusion::pending && run.attempt == 1;
        }))
      return plan_.is_in_progress = true;
    for (const auto& run : ci_.runs) {
      if (run.result == CheckConclusion::cancelled) rerun(run, Rerun{run.id, false});
    }
    state_.has_cancelled_runs = false;
    state_.exempt_rerun_count += plan_.reruns.empty() ? 0 : 1;
    return !plan_.reruns.empty() || plan_.rebuild_mode;
  }

  bool restart_after_target_move() {
    const auto tip = std::stoll(facts_.tip.to_short_hex(), nullptr, 16);
    if (!facts_.is_own || !has_moved() || state_.progress.target_move_restart_count >= max_target_move_restart_count ||
        state_.rerun_target_prefix == tip)
      return false;
    if (!retest_) ++state_.progress.target_move_restart_count;
    if (!rules_.rerun_on_move || ci_.failed_runs.empty()) {
      plan_.rebuild_mode = RebuildMode::on_tip;
      return true;
    }
    state_.rerun_target_prefix = tip;
    ++state_.exempt_rerun_count;
    // The passed jobs ran on the previous tip, and later jobs may use their artifacts.
    for (const auto& run : ci_.failed_runs) rerun(run, Rerun{run.id, false});
    return true;
  }

  std::vector<Check> list_failed_jobs(const WorkflowRun& run) const {
    std::vector<Check> jobs;
    std::ranges::copy_if(ci_.failed, std::back_inserter(jobs),
                         [&](const Check& check) { return check.is_job() && check.suite == run.suite; });
    return jobs;
  }

  static std::int64_t get_slot(const WorkflowRun& run) { return run.id % 1000; }

  static constexpr std::int64_t external_slot = 1000;

  std::int64_t count_exempt_reruns(std::int64_t slot) const {
    return state_.exempt_reruns_by_run.contains(slot) ? state_.exempt_reruns_by_run.at(slot) : 0;
  }

  bool has_retries(const WorkflowRun& run) const {
    const auto exempt_count = count_exempt_reruns(get_slot(run));
    return std::max<std::int64_t>(0, run.attempt - 1 - state_.exempt_rerun_count - exempt_count) < rules_.retries;
  }

  void rerun(const WorkflowRun& run, Effect effect) {
    if (facts_.is_rerun_rejected || run.is_dynamic() || run.attempt >= max_attempts ||
        facts_.now - run.created_at >= rerun_lifetime) {
      plan_retrigger();
    } else {
      plan_.reruns.push_back(std::move(effect));
    }
  }

  void restart_run(const WorkflowRun& run, bool is_reviewed) {
    const auto jobs = list_failed_jobs(run);
    const auto* approval_job = find_element(jobs, [&](const Check& check) { return is_approval_check(check); });
    const bool has_only_approval_jobs = approval_job != nullptr && std::ranges::all_of(jobs, [&](const Check& check) {
                                          return is_approval_check(check);
                                        });
    // The process can crash between a re-run and the write of the gate state.
    const bool is_retested = retest_ && (run.attempt == 1 || run.started_at <= *retest_);
    // A cancellation is assumed to be deliberate.
    if (is_retested || (!has_only_approval_jobs && run.result != CheckConclusion::cancelled && has_retries(run))) {
      rerun(run, Rerun{run.id});
    } else if (approval_job != nullptr && is_reviewed) {
      ++state_.exempt_reruns_by_run[get_slot(run)];
      rerun(run, has_only_approval_jobs ? Effect{Rerun{run.id}} : RerunJob{approval_job->id});
    } else {
      return;
    }
    has_rerun_approval_check_ |= approval_job != nullptr;
  }

  void restart_external_checks(bool is_reviewed) {
    const auto get_last_restarted_id = [&](const Check& check) -> std::int64_t& {
      return check.is_status ? state_.last_restarted_status_id : state_.last_restarted_check_id;
    };
    std::vector<std::string> names;
    bool is_ignored = false;
    for (const auto& check : external_checks_) {
      const bool is_new = check.id > get_last_restarted_id(check);
      const bool is_due =
          is_approval_check(check) ? is_reviewed : is_new && state_.external_restart_count < rules_.retries;
      if (retest_ || is_due) names.push_back(check.name);
      is_ignored |= !is_new && find_restart_rule(check.name) != nullptr;
    }
    // One request restarts all of them, after the external system has finished.
    if (!retest_ &&
        std::ranges::any_of(ci_.running, [&](const auto& name) { return find_restart_rule(name) != nullptr; })) {
      plan_.is_in_progress |= is_ignored || std::ranges::any_of(names, [&](const auto& name) {
                                return find_restart_rule(name) != nullptr;
                              });
      return;
    }
    const bool lacks_rule =
        std::ranges::any_of(names, [&](const auto& name) { return find_restart_rule(name) == nullptr; });
    if (retest_ && (lacks_rule || is_ignored) && plan_retrigger()) return;
    if (plan_restart_signals(names)) {
      for (const auto& check : external_checks_)
        get_last_restarted_id(check) = std::max(get_last_restarted_id(check), check.id);
      const bool has_approval_check = std::ranges::any_of(
          external_checks_, [&](const Check& other_check) { return is_approval_check(other_check); });
      if (has_approval_check && is_reviewed) ++state_.exempt_reruns_by_run[external_slot];
      has_rerun_approval_check_ |= has_approval_check;
    } else if (is_ignored) {
      plan_.is_in_progress |= !is_due_or_requeue(state_.external_restart_time + ci_start_timeout) || plan_retrigger();
    }
  }

  const RestartRule* find_restart_rule(const std::string& name) const {
    return find_element(rules_.restart, [&](const RestartRule& rule) { return matches_any_name(rule.checks, name); });
  }

  /// Plans the restart of the external checks that have a restart rule. Returns whether any has one.
  bool plan_restart_signals(const std::vector<std::string>& names) {
    const auto& pull = facts_.thread.pull;
    for (const auto& rule : rules_.restart) {
      std::vector<std::string> own;
      std::ranges::copy_if(names, std::back_inserter(own),
                           [&](const auto& element) { return find_restart_rule(element) == &rule; });
      if (own.empty()) continue;
      if (rule.by == RestartRule::By::dispatch && !pull.from_fork)
        plan_.signals.emplace_back(Dispatch{rule.value, pull.head});
      if (rule.by == RestartRule::By::label) {
        if (contains_name(pull.labels, rule.value)) plan_.signals.emplace_back(RemoveLabel{pull.number, rule.value});
        plan_.signals.emplace_back(AddLabels{pull.number, {rule.value}});
      }
      if (rule.by == RestartRule::By::comment) plan_restart_comments(rule, own);
    }
    if (plan_.signals.empty()) return false;
    const bool is_free =
        std::ranges::all_of(names, [&](const auto& name) { return matches_any_name(rules_.after_review, name); });
    state_.external_restart_count += is_free && ci_.status == CiStatus::failure ? 0 : 1;
    state_.external_restart_time = std::chrono::floor<std::chrono::seconds>(facts_.now);
    is_due_or_requeue(facts_.now + ci_start_timeout);
    return true;
  }

  void plan_restart_comments(const RestartRule& rule, const std::vector<std::string>& names) {
    std::vector<std::string> comments;
    for (size_t first = 0; first < names.size(); first += names_per_comment) {
      const auto batch = std::span(names).subspan(first, std::min(names_per_comment, names.size() - first));
      auto list = fmt::format("{}", fmt::join(batch, ","));
      // A name with a line break could inject a command.
      std::erase_if(list, [](char letter) { return letter == '\n' || letter == '\r'; });
      append_unique(comments, render_template(rule.value, {{"checks", list}}));
    }
    for (const auto& comment : comments) plan_.signals.emplace_back(PostComment{facts_.thread.pull.number, comment});
  }

  const GateFacts& facts_;
  const CiSettings& rules_;
  const CiSummary& ci_;
  const std::optional<Time> retest_;
  GateState& state_;
  std::int64_t last_review_ = 0;
  /// The number of approvals, including superseded ones.
  std::int64_t approvals_ = 0;
  std::vector<Check> external_checks_;
  bool has_rerun_approval_check_ = false;
  RestartPlan plan_;
};

}  // namespace

RestartPlan plan_ci_restart(const GateFacts& facts, const CiSummary& ci, std::optional<Time> retest,
                            GateState& gate_state) {
  return RestartPlanner(facts, ci, retest, gate_state).evaluate();
}

}  // namespace policy
