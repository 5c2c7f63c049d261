#include "git/merge/patch.h"

#include "tests/git/repository_fixture.h"

namespace git::test {
namespace {

class Patches : public RepositoryTest {
 protected:
  std::string get_id(const File& before, const File& after, const std::string& path = "a") {
    return compute_patch_id(repository, {tree({{path, before}}), tree({{path, after}})});
  }
};

TEST_F(Patches, PatchIdIsIndependentOfLineNumbers) {
  EXPECT_EQ(get_id("1\nold\n", "1\nnew\n"), get_id("0\n2\nold\n3\n", "0\n2\nnew\n3\n"));
}

TEST_F(Patches, PatchIdCoversWhitespacePathsModesAndBinaryContent) {
  const auto id = get_id("old\n", "new\n");

  EXPECT_NE(id, get_id("old\n", " new\n"));
  EXPECT_NE(id, get_id("old\n", "new\n", "b"));
  EXPECT_NE(id, get_id("old\n", {"new\n", Mode::executable}));
  EXPECT_NE(get_id("old\n", std::string{"\0a", 2}), get_id("old\n", std::string{"\0b", 2}));
}

TEST_F(Patches, GitAppliesUnifiedDiff) {
  const Change change{tree({{"a", generate_file_content("a")}, {"gone", "1\n"}, {"run", "2\n"}}),
                      tree({{"a", generate_file_content("a", {{9, "x"}})},
                            {"d/new", "no line end"},
                            {"run", {"2\n", Mode::executable}}})};
  std::ofstream{directory / "patch"} << format_unified_diff(repository, change, 10'000);

  EXPECT_EQ(shell(fmt::format("git read-tree {} && git apply --cached patch && git write-tree", change.before)),
            change.after.hex());
}

TEST_F(Patches, DiffEndsAfterFileThatExceedsLimit) {
  EXPECT_EQ(format_unified_diff(repository, {tree({{"a", "1\n"}}), tree({{"a", "2\n"}, {"b", "3\n"}})}, 50),
            "diff --git a/a b/a\n--- a/a\n+++ b/a\n@@ -1 +1 @@\n-1\n+2\n");
}

}  // namespace
}  // namespace git::test
