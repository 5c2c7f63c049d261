#include "bot/reconcile/execute/effect_executor.h"

#include <spdlog/spdlog.h>

#include "bot/reconcile/errors.h"
#include "bot/reconcile/execute/effect_writer.h"

namespace bot {
namespace {

bool is_api_write(const policy::Effect& effect) { return !std::holds_alternative<policy::PushBranch>(effect); }

class EffectExecutor {
 public:
  EffectExecutor(const ExecutorContext& context, std::vector<policy::EffectResult>& results)
      : context_(context), results_(results) {}

  void execute(std::vector<policy::EffectGroup> groups) {
    std::ranges::stable_sort(groups, std::greater{}, &policy::EffectGroup::priority);
    std::vector<policy::EffectGroup> reserved_groups;
    for (auto& group : groups) {
      if (reserve_writes(group)) reserved_groups.push_back(std::move(group));
    }
    push_together(reserved_groups);
    for (const auto& group : reserved_groups) execute_group(group);
  }

 private:
  bool reserve_writes(const policy::EffectGroup& group) {
    if (group.priority == policy::Priority::high || context_.is_dry_run) return true;
    const size_t count = std::ranges::count_if(group.effects, is_api_write);
    const auto reserved = context_.reservation.assign(count, context_.clock.now());
    if (reserved) return true;
    const auto error =
        policy::create_wait_error("the write budget", reserved.error(), {policy::WaitReason::write_budget, count});
    results_.push_back({group.effects.front(), std::unexpected(error), group.priority});
    return false;
  }

  /// One request for all targets halves the latency for ten of them. If it fails, each group pushes separately, and
  /// gets its own error.
  void push_together(const std::vector<policy::EffectGroup>& groups) {
    std::vector<git::BranchUpdate> updates;
    for (const auto& group : groups) {
      if (const auto* push = std::get_if<policy::PushBranch>(&group.effects.front())) updates.push_back(push->update);
    }
    if (updates.size() < 2) return;
    try {
      if (!context_.renew_lease()) return;
      push_branches(context_, updates);
      for (const auto& update : updates) results_.push_back({policy::PushBranch{update}});
    } catch (const std::runtime_error& error) {
      spdlog::info("pushing each branch separately: {}", error.what());
    }
  }

  void execute_group(const policy::EffectGroup& group) {
    for (const auto& effect : group.effects) {
      // Several groups can contain the same effect.
      const auto earlier = std::ranges::find_if(results_, [&](const policy::EffectResult& executed) {
        return executed.effect == effect && (executed.result || executed.priority == group.priority);
      });
      if (earlier != results_.end() && !earlier->result) return;
      if (earlier != results_.end()) continue;
      results_.push_back({effect, try_write(effect), group.priority});
      if (is_api_write(effect) && group.priority != policy::Priority::high) context_.reservation.complete_write();
      if (!results_.back().result) return;
    }
  }

  decltype(policy::EffectResult::result) try_write(const policy::Effect& effect) const {
    try {
      if (context_.renew_lease()) return write_effect(context_, effect);
      return std::unexpected(
          policy::create_wait_error("the lease, which has passed to another worker", context_.clock.now()));
    } catch (const std::runtime_error& error) {
      return std::unexpected(to_error(error, context_.clock.now()));
    }
  }

  const ExecutorContext& context_;
  std::vector<policy::EffectResult>& results_;
};

}  // namespace

void execute_effects(const ExecutorContext& context, std::vector<policy::EffectGroup> groups,
                     std::vector<policy::EffectResult>& results) {
  EffectExecutor(context, results).execute(std::move(groups));
}

}  // namespace bot
