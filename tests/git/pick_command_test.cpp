#include "tests/git/repository_fixture.h"

namespace git::test {
namespace {

using testing::HasSubstr;

/// `main` has two fixes; the second touches a line that `release` changed.
class PickCommand : public RepositoryTest {
 protected:
  PickCommand() {
    repository.set_ref("refs/heads/main", touching);
    repository.set_ref("refs/heads/release", release);
    shell("git reset -q --hard");
  }

  ProcessResult cherrybot(const std::string& arguments) const { return run(CHERRYBOT_BINARY " pick " + arguments); }
  ProcessResult parse_outputs(const std::string& lines, const std::string& flags = "") const {
    std::ofstream{directory / "lines"} << lines;
    return cherrybot("--stdin <lines " + flags);
  }
  std::string format_clean_line() {
    return fmt::format(R"({{"source":"main^","onto":"release","result":"clean","tree":"{}","conflicts":[]}})"
                       "\n",
                       tree({{"a", generate_file_content("a", {{2, "release"}, {10, "fix"}})}}));
  }

  CommitId root = commit({{"a", generate_file_content("a")}});
  CommitId release = commit({{"a", generate_file_content("a", {{2, "release"}})}}, {root});
  CommitId fix = commit({{"a", generate_file_content("a", {{10, "fix"}})}}, {root}, "Fix the leak\n");
  CommitId touching = commit({{"a", generate_file_content("a", {{3, "tidy"}, {10, "fix"}})}}, {fix}, "Tidy up\n");
  std::string branch = fmt::format("cherry-pick/{}/release", fix.to_short_hex());
};

TEST_F(PickCommand, OversizedLineGetsErrorAndBatchContinues) {
  const auto output = parse_outputs(std::string(100'000, 'a') + " release\nmain^ release").output;

  EXPECT_THAT(output, HasSubstr("line 1: the line exceeds the limit of 8192 bytes"));
  EXPECT_THAT(output, testing::EndsWith(format_clean_line()));
  EXPECT_LT(output.size(), 1000);
}

TEST_F(PickCommand, ReadErrorOnStdinExitsWithStatus2) {
  EXPECT_THAT(cherrybot("--stdin <."), testing::FieldsAre(2, HasSubstr("cannot read standard input")));
}

TEST_F(PickCommand, ControlCharactersInSubjectAndPathAreReplaced) {
  const auto target = commit({{"x\ny", "target\n"}}, {root});
  const auto source = commit({{"x\ny", "source\n"}}, {root}, "Fix\u009b2J\u202eit\n");

  const auto output = cherrybot(fmt::format("--onto {} {}", target, source)).output;

  EXPECT_THAT(output, HasSubstr("Fix 2J it\n  x y: "));
}

TEST_F(PickCommand, CreatesBranchWithoutTouchingWorkingTree) {
  shell("echo staged >a && git add a && echo unstaged >a");

  const auto [status, output] = cherrybot("--onto release main^");

  EXPECT_EQ(status, 0);
  EXPECT_EQ(output, fmt::format("picked   {} Fix the leak\nMade the branch {} at {}.\n", fix.to_short_hex(), branch,
                                repository.resolve(branch).to_short_hex()));
  EXPECT_EQ(shell("git log -1 --format='%an %cn %P%n%B' " + branch),
            fmt::format("Alice Bob {}\nFix the leak\n\n(cherry picked from commit {})\n", release, fix));
  EXPECT_EQ(shell("git status -sb && cat a"), "## main\nMM a\nunstaged");
}

TEST_F(PickCommand, ExistingBranchIsNotOverwritten) {
  repository.set_ref("refs/heads/" + branch, root);

  const auto [status, output] = cherrybot("--onto release main^");

  EXPECT_EQ(status, 2);
  EXPECT_THAT(output, HasSubstr("exists already"));
  EXPECT_EQ(repository.resolve(branch), root);
}

TEST_F(PickCommand, DryRunWritesNothingAndHasEnvironmentVariable) {
  const auto before = shell("git count-objects && git branch");

  EXPECT_THAT(shell("CHERRYBOT_DRY_RUN=1 CHERRYBOT_ONTO=release " CHERRYBOT_BINARY " pick main^"),
              HasSubstr("Would make the branch " + branch));
  EXPECT_EQ(shell("git count-objects && git branch"), before);
}

TEST_F(PickCommand, PresentChangeCreatesNoBranch) {
  EXPECT_THAT(cherrybot("--onto main main^").output, HasSubstr("Nothing to pick: main has all of it already."));
  EXPECT_THAT(repository.refs("refs/heads/cherry-pick"), testing::IsEmpty());
}

TEST_F(PickCommand, ConflictPrintsProposalAndWorkingCommands) {
  const auto [status, output] = cherrybot("--onto release --propose release..main");

  EXPECT_EQ(status, 1);
  EXPECT_THAT(output, HasSubstr("Tidy up\n  a: both sides changed the same lines\n  Proposal:\n"));
  EXPECT_THAT(output, HasSubstr(" release\n-a line 3\n+tidy\n"));
  const size_t commands = output.find("  git switch");
  run(output.substr(commands, output.find("To take") - commands));
  EXPECT_EQ(shell("git status -s"), "UU a");
}

TEST_F(PickCommand, AcceptedProposalIsCommitted) {
  EXPECT_EQ(cherrybot("--onto release --accept --branch mine release..main").status, 0);
  EXPECT_EQ(shell("git show mine:a") + "\n", generate_file_content("a", {{2, "release"}, {3, "tidy"}, {10, "fix"}}));
}

TEST_F(PickCommand, JsonNamesCommitAndBranch) {
  const auto output = cherrybot("--onto release --json main^").output;

  EXPECT_THAT(output, HasSubstr(fmt::format(R"("commit":"{}","branch":"{}"}})", repository.resolve(branch), branch)));
}

TEST_F(PickCommand, ErrorsNameTheirCause) {
  EXPECT_EQ(cherrybot("--onto nowhere main").output, "cherrybot: unknown revision 'nowhere'\n");
  EXPECT_THAT(cherrybot("main").output, HasSubstr("needs --onto"));
  EXPECT_THAT(cherrybot("--onto release main..main").output, HasSubstr("contains no commit"));
  EXPECT_THAT(cherrybot("--onto release --branch 'a b' main^").output, HasSubstr("not a valid branch name"));
  EXPECT_THAT(cherrybot("-C nowhere --onto release main").output, HasSubstr("opening the git repository at 'nowhere'"));
  EXPECT_THAT(cherrybot("--stdin --accept </dev/null").output, HasSubstr("takes no COMMIT"));
  EXPECT_THAT(cherrybot("--onto release --dry-run main^ >/dev/full"),
              testing::FieldsAre(2, HasSubstr("writing the output")));
  repository.set_ref("refs/remotes/origin/stable", release);
  EXPECT_THAT(cherrybot("--onto stable main").output, HasSubstr("did you mean origin/stable?"));
  shell("git config --unset user.email");
  EXPECT_THAT(cherrybot("--onto release main^").output, HasSubstr("git config --global user.email"));
}

TEST_F(PickCommand, AcceptsGitRevisionRanges) {
  const auto other = commit({{"a", generate_file_content("a")}, {"b", "new\n"}}, {root}, "Add b\n");
  repository.set_ref("refs/heads/joined",
                     commit({{"a", generate_file_content("a", {{10, "fix"}})}, {"b", "new\n"}}, {fix, other}));
  const std::map<std::string, std::string> rows{{"'joined^@'", "Fix the leak,Add b,"},
                                                {"'joined^-'", "Add b,"},
                                                {"'joined^-2'", "Fix the leak,"},
                                                {"'main^^!'", "Fix the leak,"},
                                                {"'^release' joined", "Fix the leak,Add b,"}};

  for (const auto& [names, subjects] : rows)
    EXPECT_EQ(cherrybot("--dry-run --onto release " + names + " | sed -n 's/^picked *[^ ]* //p' | tr '\\n' ,").output,
              subjects)
        << names;
}

TEST_F(PickCommand, RangeIsRejectedIfSkippedMergeHasChanges) {
  const auto other = commit({{"a", generate_file_content("a")}, {"b", "new\n"}}, {root});
  const auto merge = commit(
      {{"a", generate_file_content("a", {{10, "fix"}})}, {"b", "new\n"}, {"c", "only in the merge\n"}}, {fix, other});

  EXPECT_THAT(cherrybot("--onto release release.." + merge.hex()),
              testing::FieldsAre(2, HasSubstr(merge.to_short_hex() + " in 'release..")));
}

TEST_F(PickCommand, RangesWorkInShallowClone) {
  repository.set_ref("refs/heads/main", commit({{"b", "new\n"}}, {touching}, "Start again\n"));
  shell("git clone -q --depth 3 file://$PWD shallow");

  EXPECT_THAT(cherrybot("-C shallow --dry-run --onto HEAD~2 HEAD~2..HEAD"),
              testing::FieldsAre(0, testing::MatchesRegex("picked .* Tidy up\npicked .* Start again\nWould make .*")));
}

TEST_F(PickCommand, PrintedCommandsWorkFromOtherDirectoryAndSkipPresentCommits) {
  repository.set_ref("refs/heads/release",
                     commit({{"a", generate_file_content("a", {{2, "release"}, {10, "fix"}})}}, {release}));

  const auto output =
      run("cd / && " CHERRYBOT_BINARY " pick -C \"$HOME\" --onto 'release^{/Change}' release..main").output;
  const size_t commands = output.find("  git -C");
  run("cd /\n" + output.substr(commands, output.find("To take") - commands));

  EXPECT_EQ(shell("git status -s"), "UU a");
}

TEST_F(PickCommand, CurrentOrConflictingBranchNameIsRejected) {
  shell("git switch -q --orphan unborn");

  for (const std::string flags : {"--branch unborn", "--branch release/x", "--branch release --dry-run"})
    EXPECT_THAT(cherrybot("--onto release main^ " + flags), testing::FieldsAre(2, HasSubstr("exists already")))
        << flags;
}

TEST_F(PickCommand, FindsRepositoryAndCommitterLikeGit) {
  shell("git config --file elsewhere committer.name Carol");

  shell("cd / && GIT_DIR=$HOME/.git GIT_CONFIG_GLOBAL=$HOME/elsewhere " CHERRYBOT_BINARY " pick --onto release main^");

  EXPECT_EQ(shell("git log -1 --format='%cn %ce' " + branch), "Carol bob@example.com");
}

TEST_F(PickCommand, InvalidLineGetsErrorAndBatchContinues) {
  const auto [status, output] = parse_outputs("nothing release\nmain\nmain^ release\n");

  EXPECT_EQ(status, 0);
  EXPECT_EQ(output,
            R"({"source":"nothing","onto":"release","result":"error","error":"line 1: unknown revision 'nothing'"})"
            "\n"
            R"({"source":"main","onto":"","result":"error","error":"line 2: expected two revisions, SOURCE ONTO"})"
            "\n" +
                format_clean_line());
}

TEST_F(PickCommand, InputAcceptsAnyLineEndingAndBom) {
  EXPECT_EQ(parse_outputs("\xEF\xBB\xBFmain^\trelease\r\n\r\n  main^   release ").output,
            format_clean_line() + format_clean_line());
}

TEST_F(PickCommand, BatchOutputIsOrderedAndProposalsExist) {
  const auto conflict = parse_outputs("main release\n", "--propose").output;
  const auto proposal = conflict.substr(conflict.find(R"("kind":"content","proposal":")") + 29, 40);
  EXPECT_EQ(shell("git cat-file blob " + proposal) + "\n", generate_file_content("a", {{2, "release"}, {3, "tidy"}}));

  std::string lines;
  std::string expected;
  for (int pair = 0; pair < 300; ++pair) lines += "main^ release\nmain release\n";
  for (const auto both = format_clean_line() + conflict; expected.size() < 300 * both.size();) expected += both;
  EXPECT_EQ(parse_outputs(lines, "--propose").output, expected);
}

TEST_F(PickCommand, LineIsProcessedBeforeEndOfInput) {
  const auto type =
      shell("mkfifo in out; " CHERRYBOT_BINARY
            " pick --stdin <in >out & exec 3>in 4<out; echo main^ release >&3;"
            "timeout 60 head -n 1 <&4 | cut -d'\"' -f16 | git cat-file --batch-check='%(objecttype)'; exec 3>&-; wait");

  EXPECT_EQ(type, "tree");
}

}  // namespace
}  // namespace git::test
