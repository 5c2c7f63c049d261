#include "policy/sync/gate_polling.h"

#include "tests/policy/planner_harness.h"

namespace policy {
namespace {

TEST(SelectPolledGates, SelectsOnlyGatesThatCiCanChange) {
  const std::vector<std::pair<GateResult, size_t>> rows{
      {{.state = BackportState::open, .obstacle = Obstacle::approval, .awaits_ci = true}, 1},
      {{.state = BackportState::ready}, 1},
      {{.state = BackportState::open, .obstacle = Obstacle::red}, 1},
      {{.state = BackportState::open, .obstacle = Obstacle::approval}, 0}};
  for (const auto& [result, expected_count] : rows)
    EXPECT_THAT(select_polled_gates({{.result = result}}, snapshot_time), testing::SizeIs(expected_count));
}

TEST(SelectPolledGates, RotatesThroughAllGatesWithinLimit) {
  const std::vector<GateRecord> gates(5 * max_polled_gate_count, {.result = {.awaits_ci = true}});
  std::set<const GateRecord*> polled_gates;

  for (int hour = 0; hour < 5; ++hour) {
    const auto selected = select_polled_gates(gates, snapshot_time + hour * 1h);
    EXPECT_THAT(selected, testing::SizeIs(max_polled_gate_count));
    polled_gates.insert_range(selected);
  }

  EXPECT_THAT(polled_gates, testing::SizeIs(gates.size()));
}

}  // namespace
TEST(SelectPolledGates, LargeGroupStarvesNoOther) {
  std::vector<GateRecord> gates(100, {.result = {.since = snapshot_time, .awaits_ci = true}});
  gates.push_back({.is_tracked = true, .result = {.since = snapshot_time, .awaits_ci = true}});
  gates.push_back({.result = {.state = BackportState::ready}});

  EXPECT_THAT(select_polled_gates(gates, snapshot_time), testing::IsSupersetOf({&gates[100], &gates[101]}));
}

}  // namespace policy
