#include "policy/sync/write_prediction.h"

#include "policy/source/own_pulls.h"
#include "tests/policy/planner_harness.h"

namespace policy {
namespace {

TEST(PredictWriteCount, IsZeroUnlessGateHasNoCheckYet) {
  const std::vector<std::pair<std::optional<GateRecord>, size_t>> rows{
      {std::nullopt, 0},
      {create_initial_gate_record(create_own_pull(2, format_backport_branch(1, target_branch)), {service_login},
                                  snapshot_time)
           .record,
       1},
      {GateRecord{.result = {.state = BackportState::ready, .reason = "Ready to merge."}}, 0},
      {with_new_head({.result = {BackportState::ready}}, picked_head, snapshot_time), 0},
      {GateRecord{.result = {.state = BackportState::merged}}, 0}};
  for (const auto& [gate, expected] : rows) EXPECT_EQ(predict_write_count(gate), expected);
}

TEST(PredictWriteCount, IsZeroForSourceThatHasBackport) {
  const std::vector<std::pair<std::vector<BackportRecord>, size_t>> rows{
      {{}, 2},
      {{{.target = "v1"}, {.target = "v2"}}, 3},
      {{{.target = "v1"}, {.state = BackportState::ready, .pull = 2}}, 0}};
  for (const auto& [records, expected] : rows) EXPECT_EQ(predict_write_count(records), expected);
}

}  // namespace
}  // namespace policy
