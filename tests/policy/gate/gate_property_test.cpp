// Random events against `evaluate_gate`, with a model of GitHub that executes the effects. Webhooks are lost,
// duplicated and reordered, users act during a snapshot's reads and before its effects, and the service crashes between
// effects.
#include <gmock/gmock.h>

#include <random>
#include <set>

#include "policy/gate/gate.h"

namespace policy {
namespace {

using github::CheckConclusion;
using namespace std::chrono_literals;

class ModelPull {
 public:
  explicit ModelPull(unsigned seed) : random_(seed) {
    rules_.merge.automatic = true;
    rules_.ci.retries = static_cast<int>(generate_index(3));
    rules_.ci.rerun_on_move = generate_index(3) == 0;
    if (generate_index(2) == 0) rules_.ci.restart = {{{"outside"}, RestartRule::By::label, "again"}};
    if (generate_index(4) == 0) rules_.ci.after_review = {"job"};
    has_external_check_ = generate_index(2) == 0;
    push(self_.login, false);
  }

  bool is_merged = false;
  /// Restarts of CI that the service has made.
  int restarts = 0;

  void apply_random_event() {
    now_ += 1s * (1 + generate_index(60));
    switch (generate_index(14)) {
      case 0:
        return push_a_change();
      case 1:
        tip_ = create_commit();
        return;
      case 2:
      case 3:
      case 4:
        return review(generate_index(4) == 0 ? "pusher" : generate_index(4) == 0 ? "stranger" : "reviewer");
      case 5:
        commands_.push_back({{std::array{CommandType::hold, CommandType::unhold, CommandType::unhold,
                                         CommandType::retest}[generate_index(4)]},
                             "reviewer",
                             now_,
                             2,
                             ++last_id_});
        return;
      case 6:
        now_ += generate_index(8) == 0 ? 31 * 24h : 20min;
        return;
      default:
        return finish_ci(generate_index(3) != 0);
    }
  }

  /// Returns whether the service wrote anything.
  bool reconcile(bool has_faults) {
    auto facts = create_facts();
    if (has_faults && generate_index(10) == 0) apply_torn_read(facts);
    auto plan = evaluate_gate(facts);
    // The reload that the GateReady trigger forces.
    if (plan.opens_gate) {
      facts = create_facts();
      plan = evaluate_gate(facts);
    }
    const auto* check =
        find_element(plan.effects, [](const Effect& effect) { return std::holds_alternative<WriteCheck>(effect); });
    const auto verdict = check != nullptr ? std::get<WriteCheck>(*check).report.result : facts.check->result;
    if (verdict == CheckConclusion::success) expect_mergeable();
    if (has_faults && generate_index(5) == 0) apply_random_event();
    for (const auto& effect : plan.effects) {
      if (has_faults && generate_index(10) == 0) return true;
      execute_effect(effect, facts, verdict);
    }
    // The push succeeds only if the head is the snapshot's.
    if (plan.rebuild_mode && facts.thread.pull.head_sha == head() && (!has_faults || generate_index(10) != 0)) {
      if (plan.rebuild_mode == RebuildMode::on_tip) base_ = facts.tip;
      push(self_.login, false);
      ++restarts;
    }
    return !plan.effects.empty() || plan.rebuild_mode;
  }

  void finish_ci(bool passes) {
    for (auto& run : ci_[head()].runs)
      run.result = run.result == CheckConclusion::pending
                       ? (passes ? CheckConclusion::success : CheckConclusion::failure)
                       : run.result;
    for (auto& check : ci_[head()].checks) {
      if (check.result == CheckConclusion::pending)
        check.result = passes ? CheckConclusion::success : CheckConclusion::failure;
    }
  }

  void push_a_change() { push("pusher", true); }

  /// Moves the target, without any user action on the pull request.
  void advance_time() {
    now_ += 20min;
    tip_ = create_commit();
  }

 private:
  size_t generate_index(size_t sides) { return random_() % sides; }
  git::CommitId create_commit() { return *git::CommitId::parse(fmt::format("{:010x}{:030}", ++last_id_, 0)); }
  git::CommitId head() const { return pushes_.empty() ? git::CommitId{} : pushes_.back().after; }

  void push(const std::string& actor, bool changes_the_patch) {
    const auto patch = changes_the_patch ? std::to_string(last_id_) : patches_[head()];
    pushes_.push_back({actor, head(), create_commit(), now_});
    patches_[head()] = patch;
    if (changes_the_patch) approved_ = false;
    // As GitHub sometimes does on a force push.
    for (auto& review : reviews_)
      review.commit = generate_index(3) == 0 && review.created_at < now_ ? head() : review.commit;
    if (generate_index(5) == 0) return;
    auto& ci = ci_[head()];
    ci.runs.push_back(
        {.id = ++last_id_, .path = "ci.yml", .event = "pull_request", .suite = last_id_, .created_at = now_});
    ci.checks.push_back({.id = ++last_id_, .name = "job", .app = "github-actions", .suite = ci.runs.back().suite});
    if (has_external_check_) ci.checks.push_back({.id = ++last_id_, .name = "outside", .is_status = true});
  }

  void review(const std::string& login) {
    const bool approves = generate_index(4) != 0;
    reviews_.push_back({++last_id_, login,
                        approves ? github::Review::Verdict::approved : github::Review::Verdict::changes_requested,
                        head(), now_});
    const bool has_pushed = std::ranges::any_of(pushes_, [&](const auto& push) { return push.actor == login; });
    if (login != "stranger" && !has_pushed) approved_ |= approves;
    if (login != "stranger") objects_[login] = !approves;
  }

  GateFacts create_facts() {
    GateFacts facts{.thread = {{.number = 2, .author = self_.login, .head_sha = head()}},
                    .self = self_,
                    .rules = rules_,
                    .now = now_,
                    .is_own = true,
                    .pushes = pushes_,
                    .tip = tip_,
                    .base = base_,
                    .approvals = {.reviews = reviews_, .writers = {"reviewer", "pusher"}, .patches = patches_},
                    .ci = ci_[head()],
                    .commands = commands_};
    if (own_checks_.contains(head())) facts.check = own_checks_.at(head());
    bool by_service = true;
    for (auto push = pushes_.rbegin(); push != pushes_.rend() && !facts.gate_state;
         by_service &= push++->actor == self_.login) {
      if (!own_checks_.contains(push->after)) continue;
      const auto gate_state = GateState::parse(own_checks_.at(push->after).external_id);
      facts.gate_state = push == pushes_.rbegin() ? gate_state : gate_state.get_next_head_state(by_service);
    }
    return facts;
  }

  /// A hold and then an approval come after the comments were read, and before the reviews are.
  void apply_torn_read(GateFacts& facts) {
    commands_.push_back({{CommandType::hold}, "reviewer", now_, 2, ++last_id_});
    review("reviewer");
    facts.approvals.reviews = reviews_;
  }

  /// Uses only the model's state, which is independent of the policy's logic.
  void expect_mergeable() {
    const auto& ci = ci_[head()];
    EXPECT_FALSE(ci.runs.empty()) << "silence was taken for green";
    for (const auto& check : ci.checks) EXPECT_EQ(check.result, CheckConclusion::success) << check.name;
    EXPECT_TRUE(approved_) << "nobody has approved this patch";
    EXPECT_FALSE(objects_["reviewer"] || objects_["pusher"]);
    CommandType last = CommandType::unhold;
    for (const auto& accepted : commands_)
      last = accepted.command.type == CommandType::retest ? last : accepted.command.type;
    EXPECT_EQ(last, CommandType::unhold);
  }

  void execute_effect(const Effect& effect, const GateFacts& facts, CheckConclusion verdict) {
    auto& ci = ci_[facts.thread.pull.head_sha];
    const auto restart_checks = [&](bool is_job) {
      ++restarts;
      for (auto& check : ci.checks) {
        if (check.is_job() == is_job)
          check = {++last_id_, check.name, CheckConclusion::pending, "", check.is_status, check.app, 0, check.suite};
      }
    };
    if (const auto* write = std::get_if<WriteCheck>(&effect)) {
      own_checks_[write->report.head] = {
          .id = ++last_id_, .result = write->report.result, .external_id = write->report.external_id};
    } else if (const auto* merge = std::get_if<Merge>(&effect)) {
      EXPECT_EQ(verdict, CheckConclusion::success);
      EXPECT_EQ(merge->head, facts.thread.pull.head_sha) << "not the head that was judged";
      is_merged = merge->head == head();
    } else if (std::holds_alternative<Rerun>(effect) || std::holds_alternative<RerunJob>(effect)) {
      ci.runs.at(0).result = CheckConclusion::pending;
      ++ci.runs.at(0).attempt;
      restart_checks(true);
    } else if (std::holds_alternative<AddLabels>(effect)) {
      // The external system may ignore the signal.
      if (generate_index(3) != 0) restart_checks(false);
    }
  }

  std::mt19937 random_;
  const Identity self_{"cherrybot[bot]"};
  TargetSettings rules_;
  bool has_external_check_ = false;
  Time now_{1'800'000'000s};
  std::int64_t last_id_ = 0;
  git::CommitId tip_ = create_commit(), base_ = tip_;
  std::vector<github::Push> pushes_;
  std::map<git::CommitId, std::string> patches_;
  std::map<git::CommitId, CiFacts> ci_;
  std::map<git::CommitId, github::Check> own_checks_;
  std::vector<github::Review> reviews_;
  std::vector<AcceptedCommand> commands_;
  bool approved_ = false;
  std::map<std::string, bool> objects_;
};

void apply_events(ModelPull& pull, std::mt19937& random, int count) {
  for (int event = 0; event < count && !pull.is_merged; ++event) {
    pull.apply_random_event();
    // Zero reconciles model a lost delivery, and two a duplicated one.
    for (auto reconcile_count = random() % 3; reconcile_count > 0 && !pull.is_merged; --reconcile_count)
      pull.reconcile(true);
  }
}

TEST(GateProperty, OnlyApprovedHeadWithPassedCiIsMerged) {
  int merged = 0;
  for (unsigned seed = 0; seed < 300 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    ModelPull pull(seed);
    std::mt19937 random(seed);
    apply_events(pull, random, 40);
    merged += pull.is_merged ? 1 : 0;
  }
  EXPECT_GT(merged, 100);
}

TEST(GateProperty, RestartsAreBoundedWithFailingCiAndMovingTarget) {
  int restarted = 0;
  for (unsigned seed = 0; seed < 100 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    ModelPull pull(seed);
    std::mt19937 random(seed);
    apply_events(pull, random, 6);
    pull.push_a_change();
    int last_busy_turn = 0;
    for (int turn = 0; turn < 60 && !pull.is_merged; ++turn) {
      pull.finish_ci(false);
      pull.advance_time();
      if (pull.reconcile(false)) last_busy_turn = turn;
    }
    EXPECT_LT(last_busy_turn, 30);
    restarted += pull.restarts >= 3 ? 1 : 0;
  }
  EXPECT_GT(restarted, 50);
}

}  // namespace
}  // namespace policy
