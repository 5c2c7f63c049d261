#include "bot/reconcile/execute/effect_writer.h"

#include <spdlog/spdlog.h>

#include "github/model/errors.h"
#include "policy/settings/branch_names.h"

namespace bot {
namespace {

using namespace policy;

/// Returns whether to execute the effect.
template <class... Arguments>
bool log_effect(const ExecutorContext& context, fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  spdlog::info("{} {}", context.is_dry_run ? "would" : "will",
               fmt::format(format, std::forward<Arguments>(arguments)...));
  return !context.is_dry_run;
}

struct EffectWriter {
  const ExecutorContext& context;
  const github::Writer writer{context.client, context.repository.installation, context.repository.full_name};
  std::optional<github::PullRequest> opened_pull;

  void operator()(const PushBranch& effect) { push_branches(context, {&effect.update, 1}); }
  void operator()(const CreateBranch& effect) {
    if (log_effect(context, "create {} at {}", effect.name, effect.commit.to_short_hex()))
      writer.create_branch(effect.name, effect.commit);
  }
  void operator()(const OpenPull& effect) {
    if (log_effect(context, "open a pull request from {} into {}", effect.pull.head, effect.pull.base))
      opened_pull = writer.open_pull(effect.pull);
  }
  void operator()(const EditPull& effect) {
    if (log_effect(context, "{} #{}", effect.close ? "close" : "edit", effect.pull))
      writer.edit_pull(effect.pull, effect.body, effect.close);
  }
  void operator()(const SetDraft& effect) {
    if (log_effect(context, "mark it {}", effect.draft ? "a draft" : "ready"))
      writer.set_draft(effect.node_id, effect.draft);
  }
  void operator()(const Merge& effect) {
    if (log_effect(context, "merge #{} at {} by {}", effect.pull, effect.head.to_short_hex(), effect.method))
      writer.merge(effect.pull, effect.head, effect.method);
  }
  void operator()(const JoinMergeQueue& effect) {
    if (log_effect(context, "add {} to the merge queue", effect.head.to_short_hex()))
      writer.enqueue(effect.node_id, effect.head);
  }
  void operator()(const RequestReviews& effect) {
    if (log_effect(context, "request a review of #{} from {}", effect.pull, fmt::join(effect.reviewers, ", ")))
      writer.request_reviews(effect.pull, effect.reviewers);
  }
  void operator()(const Assign& effect) {
    if (log_effect(context, "assign #{} to {}", effect.pull, fmt::join(effect.logins, ", ")))
      writer.assign(effect.pull, effect.logins);
  }
  void operator()(const AddLabels& effect) {
    if (log_effect(context, "label #{} {}", effect.thread, fmt::join(effect.labels, ", ")))
      writer.add_labels(effect.thread, effect.labels);
  }
  void operator()(const RemoveLabel& effect) {
    if (log_effect(context, "remove the label {} from #{}", effect.label, effect.thread))
      writer.remove_label(effect.thread, effect.label);
  }
  void operator()(const CreateLabel& effect) {
    if (log_effect(context, "create the label {}", effect.name)) writer.create_label(effect.name, effect.description);
  }
  void operator()(const PostComment& effect) {
    if (log_effect(context, "comment on #{}", effect.thread)) writer.comment(effect.thread, effect.body);
  }
  void operator()(const EditComment& effect) {
    if (log_effect(context, "edit comment {}", effect.comment)) writer.edit_comment(effect.comment, effect.body);
  }
  void operator()(const DeleteComment& effect) {
    if (log_effect(context, "delete comment {}", effect.comment)) writer.delete_comment(effect.comment);
  }
  void operator()(const React& effect) {
    if (log_effect(context, "react with {} on #{}", effect.content, effect.thread))
      writer.react(effect.thread, effect.comment, effect.content);
  }
  void operator()(const Rerun& effect) {
    if (log_effect(context, "re-run the run {}", effect.run)) writer.rerun(effect.run, effect.failed_jobs_only);
  }
  void operator()(const RerunJob& effect) {
    if (log_effect(context, "re-run the job {}", effect.job)) writer.rerun_job(effect.job);
  }
  void operator()(const CancelRun& effect) {
    if (log_effect(context, "cancel the run {}", effect.run)) writer.cancel_run(effect.run);
  }
  void operator()(const Dispatch& effect) {
    if (log_effect(context, "dispatch {} on {}", effect.workflow, effect.branch))
      writer.dispatch(effect.workflow, effect.branch);
  }
  void operator()(const WriteCheck& effect) {
    const auto& report = effect.report;
    if (!log_effect(context, "report {} on {}: {}", report.name, report.head.to_short_hex(), report.title)) return;
    try {
      if (context.uses_statuses == nullptr || !*context.uses_statuses)
        return writer.write_check(report, effect.existing);
    } catch (const github::Error& error) {
      if (error.status != 403 || context.uses_statuses == nullptr) throw;
      *context.uses_statuses = true;
    }
    writer.write_status(report, fmt::format("{}/commit/{}", context.repository.html_url, report.head));
  }
};

}  // namespace

void push_branches(const ExecutorContext& context, std::span<const git::BranchUpdate> updates) {
  for (const auto& update : updates) {
    // The last guard of the invariant that the service pushes to no source branch and no target.
    if (!parse_own_branch(update.branch))
      throw std::logic_error(fmt::format("{} is not the service's branch", update.branch));
    if (update.to)
      log_effect(context, "push {} to {}", update.to.to_short_hex(), update.branch);
    else
      log_effect(context, "delete {}", update.branch);
  }
  if (!context.is_dry_run) context.mirror.push(updates);
}

std::optional<github::PullRequest> write_effect(const ExecutorContext& context, const Effect& effect) {
  EffectWriter writer{context};
  std::visit(writer, effect);
  return writer.opened_pull;
}

}  // namespace bot
