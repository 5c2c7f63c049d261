#include "policy/doctor/workflow_triggers.h"
#include "policy/gate/codeowners.h"
#include "policy/settings/settings.h"

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  const std::string text(data, size);
  if (const auto settings = policy::parse_settings(text)) policy::describe_settings(*settings);
  std::map<std::string, bool> is_writer;
  for (auto groups = policy::list_owner_groups(text, {"docs/a.md", "a"}, is_writer); !groups;
       groups = policy::list_owner_groups(text, {"docs/a.md", "a"}, is_writer)) {
    for (const auto& login : groups.error()) is_writer[login] = login.size() > 3;
  }
  policy::evaluate_backport_trigger(text, "release/3.3");
  policy::matches_branch_filter(text, "release/3.3");
  return 0;
}
