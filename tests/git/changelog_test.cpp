#include "git/resolve/changelog.h"

#include "tests/git/repository_fixture.h"

namespace git::test {
namespace {

struct ChangelogCase {
  const char* name;
  const char* base;
  const char* source;
  const char* target;
  std::optional<std::string> merged;
};

class Changelogs : public testing::TestWithParam<ChangelogCase> {};

TEST_P(Changelogs, MergeOnlySourcesOwnEntries) {
  const auto& row = GetParam();
  EXPECT_EQ(merge_changelog(row.base, row.target, row.source), row.merged);
}

std::vector<ChangelogCase> list_changelog_cases() {
  const char* default_branch = "## Unreleased\n\n### Fixed\n\n- Trunk\n\n## 3.3.0\n\n- First\n";
  const char* fixed = "## Unreleased\n\n### Fixed\n\n- Trunk\n- New\n\n## 3.3.0\n\n- First\n";
  return {
      {"UnderTheTargetsNewestRelease", default_branch, fixed, "## 3.3.1\n\n### Fixed\n\n- Own\n\n## 3.3.0\n\n- First\n",
       "## 3.3.1\n\n### Fixed\n\n- Own\n- New\n\n## 3.3.0\n\n- First\n"},
      {"InPlaceOfALoneDash", default_branch, fixed,
       "## [3.3.1] - soon\n\n### Added\n\n-\n\n\n### Fixed\n\n-\n\n\n## 3.3.0\n",
       "## [3.3.1] - soon\n\n### Added\n\n-\n\n\n### Fixed\n\n- New\n\n\n## 3.3.0\n"},
      {"SetApartAsTheTargetsAre", default_branch, fixed, "## 3.3.1\n### Fixed\n- A\n\n\n- B\n\n\n## 3.3.0\n",
       "## 3.3.1\n### Fixed\n- A\n\n\n- B\n\n\n- New\n\n\n## 3.3.0\n"},
      {"WithTheHeadingThatTheTargetLacks", default_branch, fixed, "## 3.3.1\n\n### Added\n\n- Own\n\n---\n\n## 3.3.0\n",
       "## 3.3.1\n\n### Added\n\n- Own\n\n### Fixed\n\n- New\n\n---\n\n## 3.3.0\n"},
      {"NeverInAPublishedRelease", default_branch, fixed, "## 3.3.0\n\n- First\n",
       "## Unreleased\n\n### Fixed\n\n- New\n\n## 3.3.0\n\n- First\n"},
      {"WithTheTargetsLineEnds", default_branch, fixed, "## 3.3.1\r\n### Fixed\r\n- Own",
       "## 3.3.1\r\n### Fixed\r\n- Own\r\n- New\r\n"},
      {"NotTwice", default_branch, fixed, "## 3.3.1\n- New\n", "## 3.3.1\n- New\n"},
      {"WholeWhereTheySpanLines", "# 2.0\n* Trunk\n", "# 2.0\n* Trunk\n* New\n  and more\n\n  * below\n",
       "# 1.1\n* Own\n", "# 1.1\n* Own\n* New\n  and more\n\n  * below\n"},
      {"FirstWhereTheSourcePutsThemFirst", "# 2.0\n- Trunk\n", "# 2.0\n- New\n- Newer\n- Trunk\n", "# 1.1\n- Own\n",
       "# 1.1\n- New\n- Newer\n- Own\n"},
      {"UnderUnderlinedHeadings", "2.0\n===\n\nBugs\n----\n\n- Trunk\n", "2.0\n===\n\nBugs\n----\n\n- Trunk\n- New\n",
       "1.1\n===\n\nBugs\n----\n\n- Own\n\nDocs\n----\n", "1.1\n===\n\nBugs\n----\n\n- Own\n- New\n\nDocs\n----\n"},
      {"UnderPlainVersionLines", "Version 2.0:\n  * Trunk\n", "Version 2.0:\n  * Trunk\n  * New\n",
       "Version 1.1:\n  * Own\nVersion 1.0:\n  * First\n", "Version 1.1:\n  * Own\n  * New\nVersion 1.0:\n  * First\n"},
      {"RewordedInPlace", "# 2.0\n- Tpyo\n- Trunk\n", "# 2.0\n- Typo\n- Trunk\n", "# 1.1\n- Tpyo\n- Own\n",
       "# 1.1\n- Typo\n- Own\n"},
      {"RemovedWhereTheSourceRemovesThem", "# 2.0\n- Gone\n- Trunk\n", "# 2.0\n- Trunk\n", "# 1.1\n- Own\n\n- Gone\n",
       "# 1.1\n- Own\n"},
      {"NotARewordingOfWhatTheTargetLacks", "# 2.0\n- Trunk\n", "# 2.0\n- Trunk, amended\n", "# 1.1\n- Own\n"},
      {"NotProse", "# 2.0\n- Trunk\n", "# 2.0\nRead this first.\n- Trunk\n- New\n", "# 1.1\n- Own\n"},
  };
}
INSTANTIATE_TEST_SUITE_P(Layouts, Changelogs, testing::ValuesIn(list_changelog_cases()), get_case_name<ChangelogCase>);

}  // namespace
}  // namespace git::test
