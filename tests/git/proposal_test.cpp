#include "git/resolve/proposal.h"

#include "tests/git/repository_fixture.h"

namespace git::test {
namespace {

struct ProposalCase {
  const char* name;
  const char* base;
  const char* target;
  const char* source;
  std::optional<std::string> proposed;
};

class ProposalCaseTest : public RepositoryTest, public testing::WithParamInterface<ProposalCase> {};

TEST_P(ProposalCaseTest, ReturnsExpectedTextOrNone) {
  const auto& row = GetParam();
  const auto edit = propose_resolutions(
      repository, pick_files({{"a", row.base}}, {{"a", row.target}}, {{"a", row.source}}).conflicts.at(0));

  EXPECT_EQ(edit ? repository.read_blob(edit->entry->id) : std::nullopt, row.proposed);
}

std::vector<ProposalCase> list_proposal_cases() {
  return {
      {"EditsThatTouchAreBothKept", "1\n2\n", "t\n2\n", "1\ns\n", "t\ns\n"},
      {"ALineBesideOnesTheTargetLacksComesAlone", "1\n2\n3\n", "1\n3\n", "1\n2\ns\n3\n", "1\ns\n3\n"},
      {"AnInsertionThatHoldsTheTargetsWins", "1\n", "1\nt\n", "1\nt\ns\n", "1\nt\ns\n"},
      {"TwoInsertionsHaveNoLikelyOrder", "1\n", "1\nt\n", "1\ns\n"},
      {"ARewrittenLineReplacesTheTargets", "v = 2\n", "v = 1\n", "v = 3\n", "v = 3\n"},
      {"TheTargetsOwnNameForAThingStays", "modern(1)\n", "legacy(1)\n", "modern(2)\n", "legacy(2)\n"},
      {"ADeletionTakesTheTargetsWordingToo", "1\n2\n3\n", "1\nt\n3\n", "1\n3\n", "1\n3\n"},
      {"LinesThatTheTargetAddedAreNotDropped", "1\n", "t\nu\n", "s\n"},
      {"ALineThatNeedsWhatTheTargetLacksGetsNone", "1\nint count;\n", "1\n", "1\nint count;\n++count;\n"},
      {"TwoOverlapsGetNone", "1\n-\n2\n", "t\n-\nu\n", "r\n-\ns\n"},
      {"AnEntryIsNotPutUnderTheWrongHeading", "# 2.0\n## Added\n- a\n## Fixed\n- b\n# 1.0\n- c\n",
       "# 2.0\n## Added\n- a\n# 1.0\n- c\n", "# 2.0\n## Added\n- a\n## Fixed\n- b\n- s\n# 1.0\n- c\n"},
  };
}
INSTANTIATE_TEST_SUITE_P(Text, ProposalCaseTest, testing::ValuesIn(list_proposal_cases()), get_case_name<ProposalCase>);

using ProposalTest = RepositoryTest;

TEST_F(ProposalTest, FileAbsentOnEitherSideIsOmitted) {
  const Pick picked = pick_files({{"a", "1"}, {"b", "2"}}, {{"b", "t"}}, {{"a", "s"}});

  EXPECT_THAT(propose_resolutions(repository, picked.conflicts), testing::ElementsAre(TreeEdit{"a"}, TreeEdit{"b"}));
}

TEST_F(ProposalTest, WithSeveralConflictsOnlyAdjacentEditsGetProposal) {
  const Pick picked = pick_files({{"a", "1\n"}, {"b", "1\n2\n"}, {"c", {"1", Mode::link}}},
                                 {{"a", "t\n"}, {"b", "t\n2\n"}, {"c", {"t", Mode::link}}},
                                 {{"a", "s\n"}, {"b", "1\ns\n"}, {"c", {"s", Mode::link}}});

  EXPECT_THAT(
      propose_resolutions(repository, picked.conflicts),
      testing::ElementsAre(std::nullopt, TreeEdit{"b", TreeEntry{repository.write_blob("t\ns\n")}}, std::nullopt));
}

}  // namespace
}  // namespace git::test
