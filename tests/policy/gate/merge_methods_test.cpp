#include "policy/gate/merge_methods.h"

#include "tests/policy/planner_harness.h"

namespace policy {
namespace {

TEST(SelectMergeMethod, PrefersConfiguredMethodThenDefaultOfKind) {
  struct Row {
    bool is_round;
    std::string configured_method;
    github::BranchRules branch_rules;
    std::string expected_method;
  };
  const std::vector<Row> rows{
      {false, "", {}, "squash"},
      {false, "merge", {}, "merge"},
      {false, "merge", {.merge_methods = {"rebase"}}, "rebase"},
      {true, "", {}, "rebase"},
      {true, "squash", {}, "squash"},
      {true, "", {.signatures = true}, "merge"},
      {true, "", {.merge_methods = {"squash", "merge"}}, "merge"},
      {true, "", {.merge_methods = {"squash"}}, "squash"},
  };
  for (const auto& [index, row] : std::views::enumerate(rows)) {
    GateFacts facts{.rules = {.merge = {.method = row.configured_method}}, .branch_rules = row.branch_rules};
    facts.thread.pull.head =
        row.is_round ? format_round_branch(1, target_branch) : format_backport_branch(1, target_branch);

    EXPECT_EQ(select_merge_method(facts), row.expected_method) << "row " << index;
  }
}

}  // namespace
}  // namespace policy
