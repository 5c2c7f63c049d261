#include "policy/report/report_check.h"

#include "tests/policy/planner_harness.h"

namespace policy {
namespace {

TEST(EvaluateReportCheck, PassesOnlyOnCompleteAndCurrentData) {
  struct Row {
    const char* name;
    void (*arrange)(ReportCheckFacts&);
    const char* expected_pending_work = nullptr;
    const char* expected_data_error = nullptr;
  };
  const std::vector<Row> rows{
      {"complete and current", [](ReportCheckFacts&) {}},
      {"outstanding request", [](ReportCheckFacts& facts) { facts.outstanding_count = 2; }, "have not landed: 2"},
      {"unfinished item", [](ReportCheckFacts& facts) { facts.unfinished_item_count = 1; }, "throttled or failing: 1"},
      {"no sync", [](ReportCheckFacts& facts) { facts.sync_cursor.reset(); }, nullptr, "no sync has ended"},
      {"long sync interval", [](ReportCheckFacts& facts) { facts.sync_cursor = snapshot_time - 1h; }},
      {"stuck service", [](ReportCheckFacts& facts) { facts.sync_cursor = snapshot_time - 2h; }, nullptr,
       "2 h ago; see the service's log"},
      {"stopped service",
       [](ReportCheckFacts& facts) { facts.sync_cursor = facts.heartbeat->written_at = snapshot_time - 16min; },
       nullptr, "run `cherrybot sync`"},
      {"sync in the future", [](ReportCheckFacts& facts) { facts.sync_cursor = snapshot_time + 1h; }, nullptr,
       "future"},
      {"invalid settings", [](ReportCheckFacts& facts) { facts.settings_error = "line 2"; }, nullptr, "line 2"},
      {"unknown cut", [](ReportCheckFacts& facts) { facts.branch_point.reset(); }, nullptr,
       "where release/3.3 was cut"},
      {"history after the cut", [](ReportCheckFacts& facts) { facts.history_start = snapshot_time; }, nullptr,
       "`cherrybot serve --since 2024-10-02`"},
      {"the same without a service",
       [](ReportCheckFacts& facts) {
         facts.history_start = snapshot_time;
         facts.heartbeat.reset();
       },
       nullptr, "`cherrybot sync --since 2024-10-02`"},
  };
  const auto expect_lines = [](const std::vector<std::string>& lines, const char* expected) {
    if (expected == nullptr)
      EXPECT_THAT(lines, testing::IsEmpty());
    else
      EXPECT_THAT(lines, testing::ElementsAre(testing::HasSubstr(expected)));
  };

  for (const auto& row : rows) {
    SCOPED_TRACE(row.name);
    ReportCheckFacts facts{.target = target_branch,
                           .now = snapshot_time,
                           .sync_cursor = snapshot_time - 1min,
                           .history_start = snapshot_time - 48h,
                           .branch_point = BranchPoint{merge_commit, snapshot_time - 47h},
                           .heartbeat = Heartbeat{.written_at = snapshot_time, .sync_interval = 1h}};
    row.arrange(facts);

    const auto check = evaluate_report_check(facts);

    expect_lines(check.pending_work, row.expected_pending_work);
    expect_lines(check.data_errors, row.expected_data_error);
  }
}

}  // namespace
}  // namespace policy
