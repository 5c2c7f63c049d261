#include "policy/gate/ci.h"

#include "tests/policy/planner_harness.h"

namespace policy {
namespace {

TEST(EvaluateCi, ReturnsStatusAndFailedChecksForEachCase) {
  using Result = github::CheckConclusion;
  using enum CiStatus;
  const auto create_job = [](const char* name, Result result, std::int64_t id = 1) {
    return github::Check{.id = id, .name = name, .result = result, .app = "github-actions", .suite = 1};
  };
  const auto create_run = [](Result result) {
    return github::WorkflowRun{.id = 1,
                               .name = "CI-Build",
                               .path = "ci.yml",
                               .event = "pull_request",
                               .result = result,
                               .suite = 1,
                               .created_at = snapshot_time};
  };
  struct Row {
    const char* name;
    CiFacts facts;
    std::vector<github::RequiredCheck> branch_checks;
    std::optional<std::vector<std::string>> required_globs;
    CiStatus expected_status;
    std::vector<std::string> expected_failed_checks;
  };
  const CiFacts passed{{create_job("Test", Result::success)}, {create_run(Result::success)}};
  const CiFacts failed{{create_job("Test", Result::failure)}, {create_run(Result::failure)}};
  const std::vector<Row> rows{
      {"no report", {}, {}, {}, missing},
      {"no report and nothing required", {}, {}, std::vector<std::string>{}, success},
      {"passed run", passed, {}, {}, success},
      {"pending run", {{}, {create_run(Result::pending)}}, {}, {}, pending},
      {"failed run", failed, {}, {}, failure, {"Test"}},
      {"skipped run", {{create_job("Test", Result::skipped)}, {create_run(Result::skipped)}}, {}, {}, missing},
      {"job passed on a re-run",
       {{create_job("Test", Result::failure), create_job("Test", Result::success, 2)}, {create_run(Result::success)}},
       {},
       {},
       success},
      {"optional job with continue-on-error", {failed.checks, passed.runs}, {}, {}, success},
      {"required job with continue-on-error", {failed.checks, passed.runs}, {{"Test"}}, {}, failure, {"Test"}},
      {"required check missing", passed, {{"Package"}}, {}, missing},
      {"required check from another App", passed, {{"Test", 99}}, {}, missing},
      {"required check missing and another job failed",
       failed,
       {},
       std::vector<std::string>{"Package"},
       failure,
       {"Test"}},
      {"run against an earlier base", {passed.checks, passed.runs, {"other.yml"}}, {}, {}, missing},
  };
  for (const auto& row : rows) {
    SCOPED_TRACE(row.name);

    const auto summary = evaluate_ci(row.facts, {.required = row.required_globs}, row.branch_checks, {});

    EXPECT_EQ(summary.status, row.expected_status);
    EXPECT_EQ(summary.failed | std::views::transform(&github::Check::name) | std::ranges::to<std::vector>(),
              row.expected_failed_checks);
  }
}

}  // namespace
}  // namespace policy
