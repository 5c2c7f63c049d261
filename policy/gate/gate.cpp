#include "policy/gate/gate.h"

#include "policy/command/command_parser.h"
#include "policy/gate/approvals.h"
#include "policy/gate/ci.h"
#include "policy/gate/ci_restart.h"
#include "policy/gate/merge_methods.h"
#include "policy/model/observations.h"
#include "policy/settings/branch_names.h"
#include "policy/source/own_pulls.h"
#include "policy/text/gate_messages.h"
#include "policy/text/managed_content.h"

namespace policy {
namespace {

using github::CheckConclusion;
using namespace std::chrono_literals;

struct UnmetCondition {
  Obstacle obstacle = Obstacle::none;
  /// One line, and further details for the check's summary.
  std::string line;
  std::string detail;
  std::vector<std::string> waiting_on;

  bool is_failure() const {
    return obstacle == Obstacle::conflict || obstacle == Obstacle::blocked || obstacle == Obstacle::red;
  }
};

class GateEvaluator {
 public:
  explicit GateEvaluator(const GateFacts& facts)
      : facts_(facts),
        pull_(facts.thread.pull),
        state_(facts.gate_state.value_or(GateState{.is_service_draft = facts.is_own && is_conflict_draft(pull_),
                                                   .is_opened_after_end = !facts.is_own && facts.rules.ended})),
        can_rebuild_(facts.is_own && is_service_only_branch(facts.pushes, pull_.head_sha, facts.self)),
        open_conflicts_(facts.conflicts.open) {}

  GateEvaluation evaluate() {
    record_head();
    for (const auto& line : facts_.blockers) conditions_.push_back({Obstacle::blocked, line});
    if (facts_.unreachable_base && !can_rebuild_) {
      conditions_.push_back(
          {Obstacle::blocked, format_unreachable_base_message(pull_.base), format_rebase_commands(facts_)});
    }
    if (!facts_.settings_error.empty())
      conditions_.push_back({Obstacle::hold, format_settings_error_message(facts_.settings_error)});
    const bool can_act = conditions_.empty() && !is_activity_stale();
    if (facts_.manual_backport) evaluate_manual_backport(*facts_.manual_backport);
    if (!facts_.shared_head_pulls.empty()) notes_.push_back(format_shared_head_message(pull_.number));

    if (is_cancelled_round())
      return evaluate_close(EditPull{pull_.number, pull_.body, true}, format_cancelled_message());
    if (facts_.is_into_target) {
      evaluate_conflicts(can_act);
      if (is_empty_) {
        const auto message = format_empty_backport_message(pull_.base);
        return evaluate_close(plan_pull_close(pull_, CloseReason::empty, message), message);
      }
      evaluate_holds();
      evaluate_release_restrictions(can_act);
      evaluate_reviews();
      if (open_conflicts_.empty() && facts_.merge != git::PickStatus::conflict && !plan_.rebuild_mode)
        evaluate_ci_status(can_act);
      if (can_act && conditions_.empty()) evaluate_strict_rule();
    }
    if (facts_.settings_error.empty()) record_commands();
    if (plan_.rebuild_mode) state_.defer_until_push(facts_.gate_state.value_or(GateState{}));
    const auto merge = can_act && conditions_.empty() ? plan_merge() : Effects{};
    plan_check();
    plan_.effects.append_range(effects_after_check_);
    plan_.effects.append_range(merge);
    if (!owns_shared_check()) return {.result = plan_.result, .pending_checks = plan_.pending_checks};
    plan_.opens_gate = opens_gate();
    return plan_;
  }

 private:
  /// `close` can fail or be throttled, so a passing check still gets a revocation, with `reason`.
  GateEvaluation evaluate_close(const EditPull& close, const std::string& reason) {
    conditions_.push_back({Obstacle::hold, reason});
    plan_check();
    return {.effects = {close}, .revocation = plan_.revocation, .result = {.state = BackportState::closed}};
  }

  bool owns_shared_check() const {
    const SharedHeadPriority own{facts_.is_external_user, conditions_.empty(), pull_.number};
    return std::ranges::all_of(facts_.shared_head_pulls, [&](const auto& other) { return own < other; });
  }

  bool is_check_passing() const { return facts_.check && facts_.check->result == CheckConclusion::success; }

  bool opens_gate() const {
    const auto merges = [](const Effect& effect) {
      return std::holds_alternative<Merge>(effect) || std::holds_alternative<JoinMergeQueue>(effect);
    };
    return conditions_.empty() && (!is_check_passing() || std::ranges::any_of(plan_.effects, merges));
  }

  void record_head() {
    const Time now = std::chrono::floor<std::chrono::seconds>(facts_.now);
    if (state_.first_seen_at == Time{}) state_.first_seen_at = now;
    state_.draft_until = pull_.draft
                             ? Time::max()
                             : std::max(state_.draft_until == Time::max() ? now : state_.draft_until, facts_.ready_at);
    state_.progress_after_push.reset();
  }

  /// The activity list can lag seconds behind a push. Until it is current, the head's pusher is unknown.
  bool is_activity_stale() {
    if (pull_.from_fork || (facts_.pushes.empty() ? !facts_.is_own : facts_.pushes.back().after == pull_.head_sha))
      return false;
    const auto waited = facts_.now - state_.first_seen_at;
    if (waited > 10min) return false;
    plan_.requeue_at = facts_.now + std::max<Duration>(waited, 2s);
    return is_activity_stale_ = true;
  }

  /// Returns the time of the last unexecuted command of `type`. A command from before the last push applied to another
  /// head.
  std::optional<Time> find_pending_command(CommandType type) const {
    const auto since = facts_.pushes.empty() ? pull_.created_at : facts_.pushes.back().created_at;
    std::optional<Time> last;
    for (const auto& command : facts_.commands) {
      if (command.command.type == type && command.get_sequence_number() > state_.progress.last_command_sequence &&
          command.created_at >= since)
        last = command.created_at;
    }
    return last;
  }

  /// A fork has no activity list, so the first evaluation of its head is the only known time of the push.
  bool is_after_push(std::optional<Time> command_time) const {
    return command_time && (!facts_.pushes.empty() || *command_time >= state_.first_seen_at);
  }

  void record_commands() {
    if (facts_.commands.empty() || is_activity_stale_) return;
    const auto newest =
        std::ranges::max(facts_.commands, {}, &AcceptedCommand::get_sequence_number).get_sequence_number();
    state_.progress.last_command_sequence = std::max(state_.progress.last_command_sequence, newest);
  }

  void evaluate_manual_backport(const ManualBackport& backport) {
    if (backport.has_wrong_base()) {
      conditions_.push_back({Obstacle::blocked,
                             format_unrelated_commits_message(backport, pull_.base),
                             format_remedy_message(backport, pull_, facts_.clone_url),
                             {pull_.author}});
    } else if (!backport.source.commit) {
      conditions_.push_back(
          {Obstacle::hold, format_pull_wait_message(backport.source.pull.number), "", {backport.source.pull.author}});
    }
    evaluate_markers(backport.markers);
    notes_.push_back(format_manual_backport_diff_message(backport));
  }

  /// For markers in a user's own commits.
  void evaluate_markers(const MarkerScan& markers, const std::string& detail = {}) {
    const std::vector<std::string> resolver{facts_.is_own ? "" : pull_.author};
    if (!markers.head_paths.empty())
      conditions_.push_back(
          {Obstacle::conflict, format_remaining_markers_message(markers.head_paths), detail, resolver});
    if (!markers.oversized_paths.empty())
      conditions_.push_back(
          {Obstacle::conflict, format_oversized_files_message(markers.oversized_paths), "", resolver});
    if (!markers.earlier_commits.empty() && can_merge_keep_commits(facts_))
      conditions_.push_back(
          {Obstacle::hold, format_marked_commits_message(markers.earlier_commits, false), detail, resolver});
  }

  void evaluate_conflicts(bool can_act) {
    const auto has_no_markers = [](const OpenConflict& conflict) {
      return conflict.markers.empty() && !conflict.is_unscannable;
    };
    const auto resolved_at = can_act ? find_pending_command(CommandType::resolved) : std::nullopt;
    state_.progress.is_marked_resolved |= resolved_at.has_value();
    if (state_.progress.is_marked_resolved) std::erase_if(open_conflicts_, has_no_markers);
    state_.are_markers_accepted |= is_after_push(resolved_at);
    if (!state_.are_markers_accepted) evaluate_markers(facts_.user_markers, format_intended_markers_message());

    const bool is_unmergeable = facts_.merge == git::PickStatus::conflict || (facts_.unreachable_base && can_rebuild_);
    if (can_act && facts_.is_own) plan_rebuild(is_unmergeable);

    if (!facts_.conflicts.auto_resolutions.empty())
      notes_.push_back(format_auto_resolutions_message(facts_.conflicts.auto_resolutions));
    const std::vector<std::string> resolver{facts_.is_own ? facts_.approvals.source_author : pull_.author};
    if (!open_conflicts_.empty()) {
      conditions_.push_back({Obstacle::conflict, format_conflict_line(open_conflicts_),
                             format_conflict_detail(facts_, open_conflicts_), resolver});
    } else if (is_unmergeable) {
      conditions_.push_back(
          {Obstacle::conflict, format_target_conflict_message(pull_.base), format_merge_commands(facts_), resolver});
    } else if (plan_.rebuild_mode) {
      conditions_.push_back({Obstacle::ci, format_rebuilding_message()});
    } else if ((facts_.is_own || facts_.manual_backport) && !can_rebuild_ && facts_.merge == git::PickStatus::empty) {
      conditions_.push_back({Obstacle::blocked, format_empty_resolution_message(), "", resolver});
    } else if (!facts_.conflicts.marked_commits.empty() && can_merge_keep_commits(facts_)) {
      conditions_.push_back(
          {Obstacle::hold, format_marked_commits_message(facts_.conflicts.marked_commits, true), "", resolver});
      buttons_ = {create_squash_button()};
    }
    if (open_conflicts_.empty() && !facts_.conflicts.difference.diff.empty())
      notes_.push_back(format_resolution_diff_message(facts_.conflicts.difference.diff));
    if (facts_.is_own) plan_draft_update();
  }

  void plan_rebuild(bool is_unmergeable) {
    const auto& fresh = facts_.conflicts.fresh;
    // A conflict without markers can leave the target's version in the draft, which then changes nothing yet.
    const bool is_empty =
        (facts_.merge == git::PickStatus::empty && open_conflicts_.empty()) ||
        (fresh && fresh->outcome == git::PickStatus::empty && (is_unmergeable || !open_conflicts_.empty()));
    if (can_rebuild_ && is_empty) {
      is_empty_ = true;
    } else if (find_pending_command(CommandType::accept) &&
               std::ranges::any_of(open_conflicts_,
                                   [](const auto& conflict) { return conflict.proposal.has_value(); })) {
      plan_.rebuild_mode = RebuildMode::accepted;
      state_.progress.is_marked_resolved |= std::ranges::all_of(
          open_conflicts_, [](const auto& conflict) { return conflict.proposal || !conflict.markers.empty(); });
    } else if (find_pending_command(CommandType::squash) && !facts_.conflicts.marked_commits.empty() &&
               !is_unmergeable) {
      plan_.rebuild_mode = RebuildMode::squashed;
    } else if (can_rebuild_ && fresh && (is_unmergeable || fresh->conflicts.size() < open_conflicts_.size())) {
      const bool can_contain_markers = pull_.draft || (facts_.rules.conflicts.drafts && !facts_.is_draft_rejected);
      if (!fresh->conflicts.empty() && !can_contain_markers) return;
      plan_.rebuild_mode = RebuildMode::fresh_pick;
      state_.progress.is_marked_resolved = false;
    }
  }

  void plan_draft_update() {
    const bool will_conflict =
        plan_.rebuild_mode == RebuildMode::fresh_pick && !facts_.conflicts.fresh->conflicts.empty();
    if ((!open_conflicts_.empty() || will_conflict) && !pull_.draft && !facts_.is_draft_rejected) {
      state_.is_service_draft = true;
      effects_after_check_.emplace_back(SetDraft{pull_.node_id, true});
    }
    if (!open_conflicts_.empty()) {
      for (const auto& run : facts_.ci.runs) {
        if (run.result != CheckConclusion::pending || run.is_dynamic()) continue;
        state_.has_cancelled_runs = true;
        effects_after_check_.emplace_back(CancelRun{run.id});
      }
    } else if (state_.is_service_draft && !plan_.rebuild_mode) {
      state_.is_service_draft = false;
      is_marked_ready_ = pull_.draft;
      if (pull_.draft) plan_.effects.emplace_back(SetDraft{pull_.node_id, false});
      if (pull_.draft) plan_.requeue_at = facts_.now;
    }
  }

  bool is_cancelled() const {
    const AcceptedCommand* last = nullptr;
    for (const auto& accepted : facts_.commands) {
      const auto type = accepted.command.type;
      if (type == CommandType::cancel || type == CommandType::retry || type == CommandType::request) last = &accepted;
    }
    return facts_.is_own && last != nullptr && last->command.type == CommandType::cancel &&
           last->created_at >= pull_.created_at;
  }

  /// The whole round is closed: a member that was removed first would no longer see the command, and would be added
  /// again.
  bool is_cancelled_round() const {
    return is_cancelled() && parse_own_branch(pull_.head).value_or(OwnBranch{}).round != 0;
  }

  void evaluate_holds() {
    if (const auto* hold = find_active_hold(facts_.commands))
      conditions_.push_back({Obstacle::hold, format_on_hold_message(hold->author), "", {hold->author}});
    // The source's work item will close it, and it must not be merged before that.
    if (is_cancelled()) conditions_.push_back({Obstacle::hold, format_cancelled_message()});
    if (facts_.unanswered_thread != 0)
      conditions_.push_back({Obstacle::hold, format_command_wait_message(facts_.unanswered_thread)});
    if (pull_.draft && open_conflicts_.empty() && !is_marked_ready_)
      conditions_.push_back({Obstacle::hold, format_draft_message()});
    if (facts_.is_own && facts_.branch_rules.signatures && !facts_.can_sign)
      notes_.push_back(format_needs_signatures_message());
  }

  void evaluate_release_restrictions(bool can_act) {
    const bool is_ended = facts_.rules.ended && state_.is_opened_after_end;
    const auto allowed_at = can_act ? find_pending_command(CommandType::allow) : std::nullopt;
    auto& is_allowed = state_.progress.is_allowed;
    is_allowed |= is_after_push(allowed_at);
    is_allowed &= facts_.rules.frozen || is_ended;
    if (is_allowed) return;
    if (facts_.rules.frozen) conditions_.push_back({Obstacle::frozen, format_frozen_message(pull_.base)});
    if (is_ended) conditions_.push_back({Obstacle::frozen, format_ended_target_message(pull_.base)});
  }

  void evaluate_reviews() {
    const auto approval = evaluate_approvals(pull_, facts_.pushes, facts_.approvals, facts_.rules.approvals,
                                             facts_.branch_rules, facts_.self);
    for (const auto& line : approval.missing)
      conditions_.push_back({Obstacle::approval, line, "", approval.waiting_on});
    if (!approval.approvers.empty()) notes_.push_back(format_approved_by_message(approval.approvers));
    is_approval_missing_ = !approval.missing.empty();
  }

  void requeue_at(Time time) { plan_.requeue_at = std::min(time, plan_.requeue_at.value_or(time)); }

  /// Returns whether the list of runs is stale, and may still catch up.
  bool wait_for_run_list() {
    auto& stale_since = state_.run_list_stale_since;
    if (!is_run_list_stale(facts_.ci)) {
      stale_since = {};
      return false;
    }
    if (stale_since == Time{}) stale_since = std::chrono::floor<std::chrono::seconds>(facts_.now);
    const auto waited = facts_.now - stale_since;
    if (waited >= observation_lifetime) return false;
    requeue_at(facts_.now + std::max<Duration>(waited, 2s));
    return true;
  }

  void evaluate_ci_status(bool can_act) {
    auto ci = evaluate_ci(facts_.ci, facts_.rules.ci, facts_.branch_rules.checks, state_.draft_until);
    if (wait_for_run_list() && has_job_without_run(facts_.ci) &&
        (!facts_.rules.ci.required || ci.status != CiStatus::success))
      ci = {.status = CiStatus::pending, .running = ci.running, .missing = ci.missing};
    const auto restart =
        can_act ? plan_ci_restart(facts_, ci, find_pending_command(CommandType::retest), state_) : RestartPlan{};
    plan_.effects.append_range(restart.reruns);
    effects_after_check_.append_range(restart.signals);
    plan_.rebuild_mode = restart.rebuild_mode;
    if (restart.requeue_at) requeue_at(*restart.requeue_at);
    plan_.pending_checks = ci.running;
    plan_.pending_checks.append_range(ci.missing);

    awaits_ci_ = restart.is_in_progress || !ci.running.empty() || ci.status == CiStatus::pending ||
                 (ci.status == CiStatus::missing && !restart.is_exhausted);
    if (ci.status == CiStatus::failure) {
      const bool is_final = !restart.is_in_progress && !(restart.waits_for_review && is_approval_missing_);
      conditions_.push_back({is_final ? Obstacle::red : Obstacle::ci,
                             format_ci_failed_message(ci, restart.is_in_progress, restart.waits_for_review),
                             format_ci_failures_message(ci, facts_.target_failed_checks, pull_.base)});
    } else if (ci.status != CiStatus::success) {
      conditions_.push_back({restart.is_exhausted ? Obstacle::red : Obstacle::ci,
                             format_ci_waiting_message(ci, restart.is_exhausted, facts_.is_own),
                             facts_.ci.expected.empty() ? "" : format_expected_checks_message(facts_.ci.expected)});
    }
  }

  /// The head is updated last, since each update costs a CI run and the target may move again.
  void evaluate_strict_rule() {
    const auto& rules = facts_.branch_rules;
    if (!facts_.is_own || !rules.is_strict || rules.merge_queue || facts_.base == facts_.tip) return;
    plan_.rebuild_mode = RebuildMode::on_tip;
    conditions_.push_back({Obstacle::ci, format_rebuilding_message()});
  }

  std::vector<std::string> list_omitted_paths() const {
    if (facts_.manual_backport) return facts_.manual_backport->difference.omitted_paths;
    return open_conflicts_.empty() ? facts_.conflicts.difference.omitted_paths : std::vector<std::string>{};
  }

  Effects plan_merge() {
    if (!facts_.is_own || !facts_.rules.merge.automatic) return {};
    const HiddenMarker marker{"merge", {{"of", pull_.head_sha.to_short_hex()}}};
    if (!facts_.merge_rejection.empty()) {
      const HiddenMarker attempt_marker{marker.kind,
                                        {{"of", marker.field("of")}, {"tried", std::to_string(get_merge_attempt())}}};
      return plan_comment_update(facts_.thread, facts_.self, format_merge_refused_message(facts_.merge_rejection),
                                 attempt_marker);
    }
    // A rejected merge is not retried until a user reviews or retries.
    const auto* refusal = find_own_comment(facts_.thread, facts_.self, marker.kind, marker.field("of"));
    if (refusal != nullptr && parse_marker(refusal->body).field("tried") == std::to_string(get_merge_attempt()))
      return {};
    if (state_.merge_queue_attempt == get_merge_attempt()) return {};
    if (facts_.branch_rules.merge_queue) {
      // The merge queue requires a passing check first, so the gate state records the attempt only afterwards.
      if (is_check_passing()) {
        plan_.effects.emplace_back(JoinMergeQueue{pull_.node_id, pull_.head_sha});
        state_.merge_queue_attempt = get_merge_attempt();
      } else {
        plan_.requeue_at = facts_.now;
      }

      return {};
    }
    return {Merge{pull_.number, pull_.head_sha, select_merge_method(facts_)}};
  }

  /// Changes with each review and each `retry`.
  std::int64_t get_merge_attempt() const {
    return 1 + std::ssize(facts_.approvals.reviews) +
           std::ranges::count_if(facts_.commands, [](const AcceptedCommand& command) {
             return command.command.type == CommandType::retry;
           });
  }

  void plan_check() {
    std::ranges::stable_sort(conditions_, {}, &UnmetCondition::obstacle);
    const auto omitted_paths = list_omitted_paths();
    const UnmetCondition first = conditions_.empty()
                                     ? UnmetCondition{.line = format_ready_message(!omitted_paths.empty())}
                                     : conditions_.front();
    github::CheckReport report{.name = std::string(gate_check),
                               .head = pull_.head_sha,
                               .result = conditions_.empty()  ? CheckConclusion::success
                                         : first.is_failure() ? CheckConclusion::failure
                                                              : CheckConclusion::pending,
                               .title = to_plain_text(first.line),
                               .summary = conditions_.empty() ? first.line + "\n" : "",
                               .external_id = state_.to_string(),
                               .buttons = buttons_};
    for (const auto& condition : conditions_) report.summary += fmt::format("- {}\n", condition.line);
    if (!omitted_paths.empty()) report.summary += fmt::format("\n{}\n", format_partial_message(omitted_paths));
    for (const auto& note : notes_) report.summary += fmt::format("\n{}\n", note);
    for (const auto& condition : conditions_) report.summary += condition.detail.empty() ? "" : "\n" + condition.detail;
    for (const auto& open : open_conflicts_) {
      for (const auto& span : open.markers)
        report.annotations.push_back({open.conflict.path, span.first, span.last, format_annotation_message()});
      if (open.proposal) report.buttons = {create_accept_button()};
    }

    plan_.result = {.state = facts_.is_source_withdrawn             ? BackportState::reverted
                             : first.obstacle == Obstacle::conflict ? BackportState::conflict
                             : conditions_.empty()                  ? BackportState::ready
                                                                    : BackportState::open,
                    .obstacle = first.obstacle,
                    .reason = report.title,
                    .waiting_on = first.waiting_on,
                    .hunks = open_conflicts_.empty() ? "" : facts_.conflicts.hunks,
                    .proposal = open_conflicts_.empty() ? "" : facts_.conflicts.proposal,
                    .since = facts_.now,
                    .omitted_paths = omitted_paths,
                    .awaits_ci = awaits_ci_};
    std::erase(plan_.result.waiting_on, "");
    plan_.effects.append_range(plan_check_update(report, facts_.check));
    if (!is_check_passing() || conditions_.empty()) return;
    report.external_id = facts_.gate_state.value_or(GateState{}).to_string();
    plan_.revocation = plan_check_update(std::move(report), facts_.check);
  }

  const GateFacts& facts_;
  const github::PullRequest& pull_;
  GateState state_;
  const bool can_rebuild_;
  std::vector<OpenConflict> open_conflicts_;
  bool is_activity_stale_ = false;
  bool is_empty_ = false;
  bool is_marked_ready_ = false;
  bool is_approval_missing_ = false;
  bool awaits_ci_ = false;
  std::vector<UnmetCondition> conditions_;
  std::vector<std::string> notes_;
  std::vector<github::Button> buttons_;
  /// Effects that the gate state has to record before they are executed.
  Effects effects_after_check_;
  GateEvaluation plan_;
};

}  // namespace

GateEvaluation evaluate_gate(const GateFacts& facts) { return GateEvaluator(facts).evaluate(); }

}  // namespace policy
