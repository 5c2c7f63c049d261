#include <gmock/gmock.h>

#include "tests/support/subprocess.h"

namespace {

/// Returns bash's completions for the last argument.
std::vector<std::string> list_completions(const std::vector<std::string>& arguments) {
  std::vector<std::string> command{
      "bash", "-c",
      R"(. "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _cherrybot "$1"; printf '%s\n' "${COMPREPLY[@]}")",
      std::string(SOURCE_DIR) + "/deploy/completion/cherrybot.bash", CHERRYBOT_BINARY};
  command.append_range(arguments);
  return fake_github::split(fake_github::run_for_output({command}));
}

TEST(ManualTest, EveryCommandAndFlagIsInCompletionAndManPage) {
  EXPECT_THAT(list_completions({"rep"}), testing::ElementsAre("report"));
  EXPECT_THAT(list_completions({"report", "--ch"}), testing::ElementsAre("--check"));

  std::string manual = fake_github::read_file(SOURCE_DIR "/deploy/cherrybot.1");
  std::erase(manual, '\\');
  for (const std::string& command : list_completions({""})) {
    EXPECT_TRUE(manual.contains(command)) << command;
    for (const std::string& flag : list_completions({command, "--"}))
      EXPECT_TRUE(testing::Value(manual, testing::ContainsRegex(flag + "[^a-z-]"))) << command << ' ' << flag;
  }
}

}  // namespace
