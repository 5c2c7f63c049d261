// A source whose pick is empty only because it undoes part of an outstanding source.
#include "tests/integration/integration_fixture.h"

namespace integration {
namespace {

class SourceDependencyTest : public IntegrationTest {
 protected:
  void request_backport(Number source) {
    alice.add_label(source, format_request_label(release));
    bot.run_until_idle();
  }

  const Number fix = alice.merge_pull(
      "Fix the leak", {{"src/pool.cc", generate_file_content("pool", {{10, "fixed();"}, {25, "debug();"}})}});
  const Number follow_up = alice.merge_pull("Drop the debug call", create_file_change("pool"));
};

TEST_F(SourceDependencyTest, WaitsForEarlierSourceAndIsThenPicked) {
  request_backport(fix);
  request_backport(follow_up);
  EXPECT_EQ(get_backport_state(follow_up), "waiting");

  maintainer.merge(get_backport(fix));
  bot.run_until_idle();

  EXPECT_EQ(read_pull_file(get_backport(follow_up)), generate_file_content("pool", {{10, "fixed();"}}));
}

TEST_F(SourceDependencyTest, IsPresentOnlyWhileEarlierSourceIsNotRequested) {
  request_backport(follow_up);
  EXPECT_EQ(get_backport_state(follow_up), "already");

  request_backport(fix);
  EXPECT_EQ(get_backport_state(follow_up), "waiting");

  alice.comment(fix, "/cherry-pick cancel");
  bot.run_until_idle();
  EXPECT_EQ(get_backport_state(follow_up), "already");
}

TEST_F(SourceDependencyTest, BothSourcesJoinSameRound) {
  configure("branches: {'release/3.3': {mode: round}}");

  request_backport(follow_up);
  request_backport(fix);

  ASSERT_THAT(list_backports(), SizeIs(1));
  EXPECT_EQ(read_pull_file(list_backports().front()), generate_file_content("pool", {{10, "fixed();"}}));
}

TEST_F(SourceDependencyTest, PresentChangeStaysPresentAfterTargetEditAndStoreLoss) {
  maintainer.push(release, create_file_change("cache"));
  const auto there = label_and_merge(create_file_change("cache"));

  maintainer.push(release, create_file_change("cache", "fixed_better();"));
  bot.restart_with_empty_store();

  EXPECT_EQ(get_backport_state(there), "already");
}

}  // namespace
}  // namespace integration
