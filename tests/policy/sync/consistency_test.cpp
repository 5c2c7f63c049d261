#include "tests/policy/planner_harness.h"

namespace policy {
namespace {

TEST(IsReflected, DetectsReadsThatPredateObservation) {
  using Verdict = github::Review::Verdict;
  const github::PullRequest pull{.labels = {"backport 3.3"}, .updated_at = snapshot_time, .head_sha = backport_head};
  auto newer_pull = pull;
  newer_pull.updated_at += 1s;
  const std::vector<github::Review> approval{{7, "bob", Verdict::approved}}, dismissal{{7, "bob", Verdict::dismissed}};
  const std::vector<std::tuple<const char*, Observation, ThreadReads, bool>> rows{
      {"listed comment", {1, CommentCreated{10}}, {.comments = std::vector<CommentId>{10}}, true},
      {"missing comment", {1, CommentCreated{10}}, {.comments = std::vector<CommentId>{9}}, false},
      {"comments not read", {1, CommentCreated{10}}, {pull}, true},
      {"present label", {1, LabelAdded{"Backport 3.3"}}, {pull}, true},
      {"missing label", {1, LabelAdded{"backport 3.2"}}, {pull}, false},
      {"label removed later", {1, LabelAdded{"backport 3.2"}}, {newer_pull}, true},
      {"listed review", {1, ReviewChanged{7}}, {.reviews = approval}, true},
      {"missing review", {1, ReviewChanged{8}}, {.reviews = approval}, false},
      {"listed dismissal", {1, ReviewChanged{7, true}}, {.reviews = dismissal}, true},
      {"missing dismissal", {1, ReviewChanged{7, true}}, {.reviews = approval}, false},
      {"current head", {1, HeadPushed{backport_head}}, {pull}, true},
      {"stale head", {1, HeadPushed{picked_head}}, {pull}, false},
      {"missing merge", {1, PullStateChanged{PullState::merged}}, {pull}, false},
  };
  for (const auto& [name, observation, reads, expected] : rows)
    EXPECT_EQ(is_reflected({observation, snapshot_time, snapshot_time}, reads), expected) << name;
}

TEST(FindStaleReadRetry, BacksOffUntilObservationExpires) {
  const std::vector<ObservationRecord> records{{{1, CommentCreated{10}}, snapshot_time, snapshot_time}};
  const std::map<PullNumber, ThreadReads> reads{{1, {.comments = std::vector<CommentId>{}}}};
  for (const auto& [age, expected] : std::map<Duration, Duration>{{0s, 250ms}, {4s, 8s}, {90s, observation_lifetime}})
    EXPECT_EQ(find_stale_read_retry(records, reads, snapshot_time + age), snapshot_time + expected);
  EXPECT_EQ(find_stale_read_retry(records, {}, snapshot_time), std::nullopt);
}

}  // namespace
}  // namespace policy
