#include "policy/source/requests.h"

#include "policy/command/command_parser.h"
#include "tests/policy/planner_harness.h"

namespace policy {
namespace {

TEST(AggregateRequests, CombinesLabelsAndCommandsInTimeOrder) {
  struct Row {
    const char* name;
    std::vector<LabelRequest> labels;
    /// One comment each, a minute apart, starting at `snapshot_time`.
    std::vector<std::string> comments;
    std::map<std::string, std::string> expected_statuses;
  };
  const LabelRequest label{.name = "3.3", .author = "alice", .created_at = snapshot_time - 1h};
  const std::vector<Row> rows{
      {"label", {label}, {}, {{target_branch, "requested"}}},
      {"label without permission",
       {{.name = "3.3", .author = "tom", .has_permission = false}},
       {},
       {{target_branch, "refused"}}},
      {"command after a refused label",
       {{.name = "3.3", .author = "tom", .has_permission = false}},
       {"3.3"},
       {{target_branch, "requested"}}},
      {"label that names no branch", {{.name = "needed", .author = "alice"}}, {}, {}},
      {"milestone without a branch", {{.name = "9.9", .author = "alice", .is_milestone = true}}, {}, {}},
      {"command for an unknown branch", {}, {"9.9"}, {{"9.9", "refused"}}},
      {"cancel of an unknown branch", {}, {"9.9", "cancel"}, {}},
      {"cancel of one target",
       {label},
       {"3.2", "cancel 3.3"},
       {{older_target_branch, "requested"}, {target_branch, "cancelled"}}},
      {"retry after cancel", {label}, {"cancel", "retry"}, {{target_branch, "retried"}}},
      {"label after cancel",
       {{.name = "3.3", .author = "alice", .created_at = snapshot_time + 1h}},
       {"3.3", "cancel"},
       {{target_branch, "requested"}}},
  };
  const auto repository = create_repository_facts();
  for (const auto& row : rows) {
    RequestFacts facts{repository.settings, repository.branches, row.labels};
    for (const auto& [index, text] : std::views::enumerate(row.comments))
      facts.commands.push_back(
          {parse_commands("/cherry-pick " + text).at(0), "bob", snapshot_time + index * 1min, 1, index + 1});

    std::map<std::string, std::string> statuses;
    for (const auto& [target, request] : aggregate_requests(facts)) {
      statuses[target] = !request.refusal.empty() ? "refused"
                         : request.cancelled      ? "cancelled"
                         : request.retried_at     ? "retried"
                                                  : "requested";
    }

    EXPECT_EQ(statuses, row.expected_statuses) << row.name;
  }
}

}  // namespace
}  // namespace policy
