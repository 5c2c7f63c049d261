#include "bot/intake/intake.h"

#include <spdlog/spdlog.h>

#include "bot/log.h"
#include "github/webhook/webhook.h"
#include "policy/command/command_parser.h"
#include "policy/command/command_planner.h"
#include "policy/settings/branch_names.h"
#include "policy/source/source_history.h"
#include "policy/sync/event_filter.h"
#include "policy/text/managed_content.h"

namespace bot {
namespace {

using namespace policy;

/// An event that cannot change a gate by itself is still reconciled after this delay, in case a later one is lost.
constexpr std::chrono::minutes deferred_event_delay{15};

class EventHandler {
 public:
  EventHandler(ServiceContext& service, const github::Webhook& webhook, const std::string& delivery)
      : service_(service),
        webhook_(webhook),
        repository_(webhook.repository.id),
        store_(service.database, repository_),
        delivery_(delivery),
        now_(service.clock.now()),
        self_(service.get_cached_identity()) {}

  /// Returns whether an item was enqueued.
  bool handle() {
    const bool is_app_event = std::holds_alternative<github::InstallationChanged>(webhook_.event);
    const auto record = to_repository_record(webhook_.repository, webhook_.installation);
    if (!is_app_event && find_repository(service_.database, repository_) != record)
      updates_.emplace_back(UpsertRepository{record});
    std::visit(*this, webhook_.event);
    // The observations are stored first, so that they precede the snapshot of each item.
    service_.store.apply_updates(is_app_event ? 0 : repository_, updates_, now_);
    service_.enqueue(entries_);
    return !entries_.empty();
  }

  void operator()(std::monostate) {}

  void operator()(const github::InstallationChanged& event) {
    for (const auto& stored :
         event.is_removed ? list_repositories(service_.database) : std::vector<RepositoryRecord>{}) {
      const bool is_removed = event.repositories.empty() ? stored.installation == webhook_.installation
                                                         : std::ranges::contains(event.repositories, stored.id);
      if (is_removed) updates_.emplace_back(put_note(notes::missing_since(stored.id), Time{}));
    }
    enqueue(AppSyncItem{});
  }

  void operator()(const github::PullChanged& event) {
    const auto& pull = event.pull;
    if (!is_relevant_action(event.action)) return;
    // A reconcile follows up on its own effects. But GitHub shows a pushed head, and a merge's result, only later.
    const bool is_own_effect = self_.is(webhook_.sender) && event.action != "synchronize" && event.action != "closed";
    if (is_own_effect) return is_draft_change(event) ? add_observation(event) : void();
    if (event.old_body) add_command_edit(pull.number, 0, *event.old_body, pull.body);
    const auto parsed = service_.settings.find(repository_);
    const auto* settings = parsed ? &parsed->settings : nullptr;
    if (settings != nullptr && !is_backport_related(*settings, pull) && !store_.is_pull_known(pull.number)) {
      if (event.action == "unlabeled") add_observation(event);
      return;
    }
    add_observation(event);
    if (event.action == "synchronize") update_gate_head(pull);
    if (pull.merged_at) {
      for (const auto& gate : store_.list_gates({.source = pull.number})) {
        if (uses_source_approvals(settings, gate)) enqueue(gate.subject);
      }
    }
    const auto subject = get_work_subject(pull, self_);
    enqueue(subject, pull.merge_commit ? pull.merge_commit.hex() : "");
    // The label may have been a request, which the backport's gate no longer sees.
    if (const auto own = find_own_branch(pull, self_); own && own->source && event.action == "unlabeled")
      enqueue(SourceItem{own->source});
  }

  void operator()(const github::Commented& event) {
    const auto& comment = event.comment;
    if (self_.is(comment.author) || extract_command_lines(comment.body).empty()) return;
    const Observation observation{comment.thread, CommentCreated{comment.id}};
    if (event.is_deleted) return updates_.push_back(DeleteObservation{observation});
    if (event.old_body) add_command_edit(comment.thread, comment.id, *event.old_body, comment.body);
    const auto refusal_count = store_.find_note(notes::refusal_count(webhook_.sender, now_)).value_or(0);
    const auto gate = store_.find_gate(comment.thread);
    const auto subject = get_command_subject(comment.thread, webhook_.sender, refusal_count, gate ? &*gate : nullptr);
    if (!std::holds_alternative<PermissionItem>(subject))
      updates_.emplace_back(PutObservation{observation, comment.created_at});
    enqueue(subject, std::to_string(comment.id));
  }

  void operator()(const github::Pushed& push) {
    const auto& default_branch = webhook_.repository.default_branch;
    bool is_relevant = push.after && push.branch.starts_with(queue_branch_prefix);
    if (push.branch == default_branch) is_relevant |= update_settings_commit(push);
    if (const auto parsed = service_.settings.find(repository_)) {
      const auto& settings = parsed->settings;
      is_relevant |= settings.is_target(push.branch) ||
                     (settings.is_source(push.branch, default_branch) && (push.is_forced || may_revert(push.messages)));
    } else {
      is_relevant |= !parse_own_branch(push.branch);
    }
    if (is_relevant) enqueue(BranchItem{push.branch}, push.before.hex());
  }

  void operator()(const github::CheckChanged& event) {
    const bool is_own = event.check.name == gate_check || event.check.name == preview_check;
    if (is_own && event.button.empty()) return;
    for (const auto& gate : store_.list_gates({.head = event.head, .is_open = true})) {
      if (is_own && (event.button == "accept" || event.button == "squash"))
        updates_.emplace_back(
            put_note(notes::button_press(gate.pull), {now_, webhook_.sender, "/cherry-pick " + event.button}));
      enqueue(gate.subject, "",
              is_own || is_urgent(record_check_event(gate, event.check)) ? Duration{} : deferred_event_delay);
    }
  }

  void operator()(const github::RunChanged& event) {
    for (const auto& gate : store_.list_gates({.head = event.head, .is_open = true})) {
      // An unexpected start of a run changes the result to pending, and the run of a conflict has to be cancelled.
      const bool is_expected_start =
          event.run.result == github::CheckConclusion::pending && gate.result.obstacle != Obstacle::red &&
          service_.store.remove_pending_check(repository_, gate.pull, "").remaining_count > 0;
      if (!is_expected_start) enqueue(gate.subject);
    }
  }

 private:
  static bool is_draft_change(const github::PullChanged& event) {
    return event.action == "converted_to_draft" || event.action == "ready_for_review";
  }

  void enqueue(WorkSubject subject, std::string hint = {}, Duration delay = {}) {
    entries_.push_back({{repository_, std::move(subject)}, now_ + delay, delivery_, std::move(hint)});
  }

  void add_observation(const github::PullChanged& event) {
    const auto& pull = event.pull;
    const auto add = [&](auto observed) {
      updates_.emplace_back(PutObservation{{pull.number, observed}, pull.updated_at});
    };
    if (event.review != 0) add(ReviewChanged{event.review, event.action == "dismissed"});
    if (event.action == "labeled") add(LabelAdded{event.name});
    if (event.action == "unlabeled") updates_.emplace_back(DeleteObservation{{pull.number, LabelAdded{event.name}}});
    if (event.action == "synchronize") add(HeadPushed{pull.head_sha});
    if (event.action == "closed" || event.action == "reopened" || is_draft_change(event))
      add(PullStateChanged{get_pull_state(pull)});
  }

  /// The check of the previous head passes to the pull requests that still have that head.
  void update_gate_head(const github::PullRequest& pull) {
    const auto stored = store_.find_gate(pull.number);
    updates_.emplace_back(SetGateHead{pull.number, pull.head_sha});
    if (!stored || stored->head == pull.head_sha) return;
    for (const auto& gate : store_.list_gates({.excluded_pull = pull.number, .head = stored->head, .is_open = true}))
      enqueue(gate.subject);
  }

  void add_command_edit(PullNumber thread, CommentId comment, const std::string& old_body, const std::string& body) {
    const auto lines = extract_command_lines(body);
    if (!lines.empty() && lines != extract_command_lines(old_body))
      updates_.emplace_back(put_note(notes::command_edit(thread, comment), {webhook_.sender, lines}));
  }

  /// Marks the stored settings as valid at the new tip, or as stale. Returns whether they have to be read again.
  bool update_settings_commit(const github::Pushed& push) {
    const auto stored = store_.find_note(notes::settings);
    if (!stored || stored->commit == push.after) return !stored;
    const bool is_unchanged =
        stored->commit == push.before && push.paths && !std::ranges::contains(*push.paths, settings_path);
    const StoredSettings updated{is_unchanged ? push.after : git::CommitId{}, stored->text};
    updates_.emplace_back(is_unchanged ? compare_and_swap_note(notes::settings, *stored, updated)
                                       : put_note(notes::settings, updated));
    return !is_unchanged;
  }

  CheckEvent record_check_event(const GateRecord& gate, const github::Check& check) {
    const bool is_reconciling = store_.is_leased(gate.subject);
    const bool is_completed = check.result != github::CheckConclusion::pending;
    const auto pending = service_.store.remove_pending_check(repository_, gate.pull, is_completed ? check.name : "");
    const auto parsed = service_.settings.find(repository_);
    const auto required = parsed ? parsed->settings.get_target_settings(gate.target).ci.required : std::nullopt;
    const bool is_named = required && matches_any_name(*required, check.name);
    return {.result = check.result,
            .is_job = check.is_job(),
            .was_pending = pending.was_pending,
            .pending_check_count = pending.remaining_count,
            .is_optional = required && !is_named,
            .is_named = is_named,
            .is_gate_passing = gate.result.state == BackportState::ready,
            .is_reconciling = is_reconciling};
  }

  ServiceContext& service_;
  const github::Webhook& webhook_;
  const RepositoryId repository_;
  const StoreReader store_;
  const std::string& delivery_;
  const Time now_;
  const Identity self_;
  std::vector<StoreUpdate> updates_;
  std::vector<QueueEntry> entries_;
};

DeliveryResponse reject_delivery(int status, const std::string& cause) {
  spdlog::warn("a delivery is rejected: {}", cause);
  return {status, cause};
}

}  // namespace

DeliveryResponse handle_delivery(ServiceContext& service, const Delivery& delivery) {
  const LogContext log_context("", "", delivery.id);
  const auto& secrets = service.options.webhook_secrets;
  if (secrets.empty()) return reject_delivery(401, "the service has no --webhook-secret-file, and runs on sync alone");
  if (!github::is_signed(delivery.body, delivery.signature, secrets))
    return reject_delivery(401, "the signature in X-Hub-Signature-256 does not match the webhook secret");
  github::Webhook webhook;
  try {
    webhook = github::parse_webhook(delivery.event, delivery.content_type, delivery.body);
  } catch (const std::invalid_argument& error) {
    return reject_delivery(400, error.what());
  }
  if (std::holds_alternative<std::monostate>(webhook.event)) return {202, "ignored"};
  if (!std::holds_alternative<github::InstallationChanged>(webhook.event) &&
      (webhook.repository.id == 0 || webhook.installation == 0))
    return reject_delivery(400, "the delivery names no repository and installation of the App");
  return {202, EventHandler(service, webhook, delivery.id).handle() ? "queued" : "ignored"};
}

}  // namespace bot
