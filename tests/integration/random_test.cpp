// Random user actions against four workers, with a write throttle, duplicated and reordered webhooks, and lists that
// lag behind those webhooks. RANDOM_TEST_SEEDS=200 runs more seeds.
#include <set>

#include "tests/integration/integration_fixture.h"

namespace integration {
namespace {

class RandomTest : public IntegrationTest, public testing::WithParamInterface<unsigned> {
 protected:
  RandomTest() {
    bot.options.writes_per_minute = 20;
    bot.worker_count = 4;
    bot.start();
    configure("merge: {auto: true}\nbranches: {'release/3.2': {mode: round}}");
    github.webhooks.set_faults({.duplicated = 0.2, .reordered = 0.5, .seed = GetParam()});
    github.interceptor.set_lag(R"(/\d+/(comments|reviews|events)\b)", 0.3, GetParam());
  }

  template <class Item>
  Item choose_one(const std::vector<Item>& items) {
    return items.at(random_() % items.size());
  }
  Files generate_change() {
    return create_file_change(choose_one<std::string>({"pool", "cache", "queue"}),
                              fmt::format("edit({});", ++edit_count_));
  }
  std::string choose_target() { return choose_one<std::string>({release, older}); }

  std::vector<Number> list_open_backports() const {
    std::vector<Number> open;
    for (const auto& target : {release, older})
      std::ranges::copy_if(list_backports(target), std::back_inserter(open),
                           [&](Number number) { return get_pull(number).is_open(); });
    return open;
  }

  void perform_random_action() {
    const auto choice = random_() % 20;
    const auto open = list_open_backports();
    if (choice < 4 || sources_.empty()) {
      sources_.push_back(alice.merge_pull("Fix it", generate_change()));
      alice.add_label(log_action("label", sources_.back()), format_request_label(choose_target()));
    } else if (choice < 7) {
      const auto command = choose_one<std::string>({"3.3", "3.2", "retry", "cancel", "hold", "unhold"});
      bob.comment(log_action(command, choose_one(sources_)), "/cherry-pick " + command);
    } else if (choice < 8) {
      maintainer.push(choose_target(), generate_change());
      log_action("push to a target", 0);
    } else if (!open.empty()) {
      perform_backport_action(choose_one(open), choice);
    }
  }

  void perform_backport_action(Number backport, std::uint_fast32_t choice) {
    const auto head = get_pull(backport).head_sha;
    if (choice < 12) {
      bob.approve(log_action("approve", backport));
    } else if (choice < 17) {
      repo.finish_runs(head, choice == 12 ? std::vector<std::string>{"Test"} : std::vector<std::string>{});
      log_action(choice == 12 ? "fail CI" : "pass CI", backport);
    } else if (choice < 19) {
      const auto paths = list_changed_paths(log_action("push", backport));
      const auto name = paths.empty() ? "pool" : std::filesystem::path(choose_one(paths)).stem().string();
      user_commits_.emplace(
          backport, carol.push_to(backport, create_file_change(name, fmt::format("resolved({});", ++edit_count_))));
    } else {
      maintainer.close(log_action("close", backport));
    }
  }

  /// Returns `thread`.
  Number log_action(const std::string& action, Number thread) {
    action_log_ += fmt::format("{} #{}; ", action, thread);
    return thread;
  }

  std::mt19937 random_{GetParam()};
  int edit_count_ = 0;
  std::vector<Number> sources_;
  std::multimap<Number, Sha> user_commits_;
  std::string action_log_;
};

unsigned get_seed_count() {
  const char* value = std::getenv("RANDOM_TEST_SEEDS");
  return value != nullptr ? std::stoul(value) : 2;
}
INSTANTIATE_TEST_SUITE_P(Seeds, RandomTest, testing::Range(0U, get_seed_count()));

TEST_P(RandomTest, ConcurrentWorkersDuplicateNothingAndMergeOnlyApprovedHeads) {
  for (int step = 0; step < 40; ++step) {
    perform_random_action();
    if (random_() % 3 != 0) bot.run_until_idle();
  }
  github.interceptor.set_lag("", 0, 0);
  bot.advance_time(30min);

  SCOPED_TRACE(action_log_);
  EXPECT_GT(github.interceptor.get_stale_response_count(), 0);
  for (const auto& [backport, sha] : user_commits_)
    EXPECT_TRUE(git.is_ancestor(sha, get_pull(backport).head_sha)) << backport;
  for (const auto& target : {release, older}) {
    std::set<std::string> active_heads;
    for (const auto number : list_backports(target)) {
      const auto backport = get_pull(number);
      if (backport.is_open() || backport.is_merged()) {
        EXPECT_TRUE(active_heads.insert(backport.head).second) << backport.head;
      }
      if (!backport.is_merged()) continue;
      EXPECT_THAT(backport.reviews, Not(IsEmpty())) << number;
      EXPECT_EQ(get_check_conclusion(number, "Test"), "success") << number;
    }
    EXPECT_EQ(git.attempt({"grep", "-q", "<<<<<<<", target}).status, 1);
  }
  for (const auto source : sources_) EXPECT_THAT(list_service_comments(source), SizeIs(1)) << source;
}

}  // namespace
}  // namespace integration
