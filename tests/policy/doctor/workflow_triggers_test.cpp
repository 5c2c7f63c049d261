#include "policy/doctor/workflow_triggers.h"

#include <gtest/gtest.h>

namespace policy {
namespace {

TEST(WorkflowTriggers, BranchFiltersFollowGitHubsSyntax) {
  const std::vector<std::tuple<const char*, const char*, bool>> cases{{"release/[0-9]+.[0-9]+", "release/3.10", true},
                                                                      {"release/3.?", "release/3.3", false},
                                                                      {"release/3.?", "release/3", true},
                                                                      {"release/*", "release/a/1", false},
                                                                      {"release/**", "release/a/1", true},
                                                                      {"**/3.3", "3.3", true},
                                                                      {"v2.3", "v2x3", false},
                                                                      {R"(c\+\+)", "c++", true},
                                                                      {"v(1", "v(1", true},
                                                                      {"+", "+", false}};
  for (const auto& [pattern, branch, is_match] : cases)
    EXPECT_EQ(matches_branch_filter(pattern, branch), is_match) << pattern << " " << branch;
}

TEST(WorkflowTriggers, EventsAndFiltersDecideWhetherBackportStartsWorkflow) {
  using enum WorkflowTrigger;
  const std::vector<std::pair<const char*, WorkflowTrigger>> cases{
      {"on: pull_request", always},
      {"on: [schedule, pull_request]", always},
      {"on:\n  pull_request:\n", always},
      {"on: {pull_request: {branches: ['release/**']}}", always},
      {"on: push", always},
      {"on: {push: {branches: ['cherry-pick/**']}}", always},
      {"on: {pull_request: {paths: ['docs/**']}}", some_paths},
      {"on: {pull_request: {paths-ignore: [a]}, push: }", always},
      {"on: {push: {branches: ['release/**']}}", never},
      {"on: {push: {tags: ['v*']}}", never},
      {"on: {pull_request: {branches: ['release/*']}}", never},
      {"on: {pull_request: {types: closed}}", never},
      {"on: {pull_request: {branches: ['**', '!release/**']}}", never},
      {"on: {pull_request: {branches-ignore: 'release/**'}}", never},
      {"{", never}};
  for (const auto& [workflow, expected] : cases)
    EXPECT_EQ(evaluate_backport_trigger(workflow, "release/a/1"), expected) << workflow;
}

}  // namespace
}  // namespace policy
