#include "policy/sync/sync_planner.h"

#include <ranges>
#include "policy/command/command_parser.h"
#include "policy/command/command_planner.h"
#include "policy/settings/branch_names.h"
#include "policy/source/backport_planner.h"
#include "policy/source/backport_references.h"
#include "policy/sync/digests.h"
#include "policy/sync/event_filter.h"
#include "policy/sync/gate_polling.h"

namespace policy {
namespace {

/// Covers lists that lag.
constexpr std::chrono::minutes sync_overlap{2};
/// A reconcile's own writes change `updated_at` within this time of its reads.
constexpr std::chrono::seconds reconcile_duration{30};
/// A reconcile that began this long after an update has seen the review that may have caused it.
constexpr std::chrono::seconds review_list_lag{10};

class SyncPlanner {
 public:
  SyncPlanner(PlanBuilder& plan, const SyncFacts& facts)
      : plan_(plan),
        facts_(facts),
        repository_(plan.repository),
        settings_(repository_.settings),
        now_(plan.snapshot.now),
        is_full_(facts.window.is_full()) {}

  void run() {
    const bool is_backfill_complete = !is_full_ || plan_request_backfill();
    if (is_full_) plan_.enqueue(RecordFilter{.is_outstanding = true});
    for (const auto& gate : facts_.open_gates) gates_by_pull_[gate.pull] = &gate;
    for (const auto& pull : facts_.pulls) plan_pull(pull);
    for (const auto& comment : facts_.comments) plan_comment(comment);
    if (is_full_)
      enqueue_unlisted_gates();
    else
      plan_gate_polls(plan_, facts_.open_gates);
    for (const auto& [branch, tip] : repository_.branches) plan_branch_poll(branch, tip);

    const auto& window = facts_.window;
    if (!window.cursor) plan_.update(put_note(notes::first_sync, now_));
    plan_.update(put_note(notes::sync_cursor, now_));
    plan_.update(
        put_note(notes::history_start, std::min(window.get_start(now_), window.history_start.value_or(Time::max()))));
    if (!window.full_sync_token.empty() && is_backfill_complete)
      plan_.update(compare_and_swap_note(notes::full_sync_token, window.full_sync_token, ""));
  }

 private:
  /// Whether a reconcile has seen `pull` as it is now. `gate` is its open gate, or null.
  bool is_reconciled(const github::PullRequest& pull, const GateRecord* gate) {
    if (is_full_ || facts_.window.requested_start) return false;
    const auto read = plan_.find_note(notes::pull_read(pull.number));
    if (!read || read->digest != compute_pull_digest(pull) || pull.updated_at > read->read_at + reconcile_duration)
      return false;
    if (gate == nullptr || pull.updated_at + review_list_lag < read->read_at) return true;
    const auto* reviews = plan_.find_result(ReviewsQuery{pull.number});
    return reviews != nullptr && *reviews &&
           compute_review_digest(**reviews) == plan_.find_note(notes::review_digest(pull.number));
  }

  /// A full sync can find thousands of open pull requests. Those that have no request and no passing gate can wait.
  bool is_background_work(const github::PullRequest& pull, const GateRecord* gate) const {
    if (repository_.is_historic(pull)) return true;
    const bool is_urgent = !pull.open || has_backport_request(settings_, pull) ||
                           find_own_branch(pull, repository_.self) || !extract_command_lines(pull.body).empty() ||
                           (gate != nullptr && gate->result.state == BackportState::ready);
    return !is_urgent && (is_full_ || pull.updated_at <= facts_.window.cursor);
  }

  void enqueue_unlisted_gates() {
    const auto listed =
        facts_.pulls | std::views::transform(&github::PullRequest::number) | std::ranges::to<std::set>();
    for (const auto& gate : facts_.open_gates) {
      if (!listed.contains(gate.pull)) plan_.enqueue(gate.subject);
    }
  }

  void plan_pull(const github::PullRequest& pull) {
    if (!facts_.known_pulls.contains(pull.number) && !is_backport_related(settings_, pull)) return;
    const auto* own_gate = gates_by_pull_.contains(pull.number) ? gates_by_pull_.at(pull.number) : nullptr;
    if (!is_reconciled(pull, own_gate))
      plan_.enqueue(FollowUpItem{.item = {repository_.record.id, get_work_subject(pull, repository_.self)},
                                 .is_background = is_background_work(pull, own_gate)});
    if (!pull.merged_at) return;
    plan_.update(PutObservation{{pull.number, PullStateChanged{PullState::merged}}, pull.updated_at});
    if (const auto reference = find_backport_reference(settings_, pull))
      plan_.update(put_note(notes::merged_manual_backport(reference->source, pull.base), pull.number));
    for (const auto& gate : facts_.open_gates) {
      if (gate.source == pull.number && uses_source_approvals(&settings_, gate)) plan_.enqueue(gate.subject);
    }
  }

  void plan_comment(const github::Comment& comment) {
    if (repository_.self.is(comment.author) || extract_command_lines(comment.body).empty()) return;
    const auto refusal_count = plan_.find_note(notes::refusal_count(comment.author, now_)).value_or(0);
    const auto* gates = plan_.find(GatesQuery{{.pull = comment.thread}});
    const auto* rows = plan_.find(CommandsQuery{comment.thread});
    if (gates == nullptr || rows == nullptr || std::ranges::contains(*rows, comment.id, &CommandComment::comment))
      return;
    auto subject =
        get_command_subject(comment.thread, comment.author, refusal_count, gates->empty() ? nullptr : &gates->front());
    if (!std::holds_alternative<PermissionItem>(subject))
      plan_.update(PutObservation{{comment.thread, CommentCreated{comment.id}}, comment.created_at});
    plan_.enqueue(FollowUpItem{{repository_.record.id, std::move(subject)},
                               std::to_string(comment.id),
                               comment.updated_at < repository_.watched_since});
  }

  void plan_branch_poll(const BranchName& branch, git::CommitId tip) {
    if (branch.starts_with(queue_branch_prefix)) return plan_.enqueue(BranchItem{branch});
    if (settings_.is_target(branch))
      plan_branch_point(branch, tip);
    else if (!settings_.is_source(branch, repository_.record.default_branch))
      return;
    const auto stored_tip = plan_.find_note(notes::branch_tip(branch));
    if (!stored_tip && !facts_.window.cursor)
      plan_.update(put_note(notes::branch_tip(branch), tip));
    else if (stored_tip != tip || (is_full_ && settings_.get_target_settings(branch).rounds))
      plan_.enqueue(BranchItem{branch});
  }

  /// A branch point needs a fetch, so it is computed once.
  void plan_branch_point(const BranchName& target, git::CommitId tip) {
    const auto stored = facts_.branch_points.find(target);
    if (stored == facts_.branch_points.end()) plan_.update(PutBranchPoint{target});
    const auto& default_branch = repository_.record.default_branch;
    if ((stored != facts_.branch_points.end() && stored->second.commit) ||
        !repository_.branches.contains(default_branch))
      return;
    // A branch with unrelated history has inherited nothing.
    if (const auto* branch_point = plan_.find(BranchPointQuery{default_branch, target}))
      plan_.update(PutBranchPoint{target, branch_point->value_or(BranchPoint{tip})});
  }

  /// Enqueues the requests that were invalid when they were made, and that new settings or a new branch made valid.
  /// Returns whether every query had a value.
  bool plan_request_backfill() {
    const auto first_sync = plan_.find_note(notes::first_sync);
    if (!first_sync) return true;
    const auto since = std::min(facts_.window.get_start(now_),
                                std::max<Time>(*first_sync - full_sync_window, now_ - request_lifetime));
    plan_.enqueue(RecordFilter{.state = BackportState::refused, .requested_since = since});
    const auto* pulls = plan_.find(UpdatedPullsQuery{since});
    if (pulls == nullptr) return false;
    bool is_complete = true;
    // A milestone without a branch leaves no record, and nor does a label that matched no pattern.
    for (const auto& pull : *pulls) {
      if (!pull.merged_at || find_own_branch(pull, repository_.self)) continue;
      for (const auto& request : list_label_requests(settings_, pull, {})) {
        const auto target = resolve_target(settings_, repository_.branches, request.name);
        if (!target || *target == pull.base) continue;
        const auto* records = plan_.find(RecordsQuery{{.source = pull.number, .target = *target}});
        if (records == nullptr || !records->empty()) continue;
        // The target contains what was merged before its branch point, and a milestone can have hundreds of those.
        const auto* branch_point = plan_.find(BranchPointQuery{pull.base, *target});
        is_complete &= branch_point != nullptr;
        if (branch_point != nullptr && pull.merged_at >= branch_point->value_or(BranchPoint{}).committed_at)
          plan_.enqueue(SourceItem{pull.number});
      }
    }
    return is_complete;
  }

  PlanBuilder& plan_;
  const SyncFacts& facts_;
  const RepositoryFacts& repository_;
  const Settings& settings_;
  const Time now_;
  const bool is_full_;
  std::map<PullNumber, const GateRecord*> gates_by_pull_;
};

}  // namespace

Time SyncWindow::get_start(Time now) const {
  return std::min<Time>({cursor.value_or(now) - sync_overlap,  // A cursor in the future was written with a wrong clock.
                         is_full() || cursor > now + sync_overlap ? now - full_sync_window : Time::max(),
                         requested_start.value_or(Time::max())});
}

Plan plan_sync(const Snapshot<SyncFacts>& snapshot) {
  PlanBuilder plan(snapshot);
  SyncPlanner(plan, snapshot.facts).run();
  return std::move(plan).build();
}

}  // namespace policy
