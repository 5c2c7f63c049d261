#include "git/resolve/prerequisites.h"

#include "tests/git/repository_fixture.h"

namespace git::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

/// A default branch, and a release branch that was cut at its first commit.
class Prerequisites : public RepositoryTest {
 protected:
  /// Lands one commit that sets these lines.
  CommitId commit_lines(const std::map<std::string, std::map<int, std::string>>& edits) {
    for (const auto& [path, lines] : edits) {
      for (const auto& [number, text] : lines) edited_[path][number] = text;
      files.insert_or_assign(path, generate_file_content(path, edited_[path]));
    }
    return default_branch = commit(files, {default_branch});
  }

  std::vector<CommitId> needed_by(CommitId fix, std::function<bool(const Conflict&)> is_settled = {}) {
    const Commit source = repository.commit(fix);
    return find_prerequisites(repository,
                              {repository.get_change(source), source.parents[0], release, std::move(is_settled)});
  }

  Files files{{"a", generate_file_content("a")}, {"d/b", generate_file_content("d/b")}};
  CommitId default_branch = commit(files);
  CommitId release = default_branch;

 private:
  std::map<std::string, std::map<int, std::string>> edited_;
};

TEST_F(Prerequisites, ReturnsOnlyCommitThatWroteLines) {
  const auto rework = commit_lines({{"a", {{10, "reworked"}}}});
  commit_lines({{"a", {{2, "three\nmore\nlines"}}}});
  commit_lines({{"d/b", {{10, "another file"}}}});
  const auto fix = commit_lines({{"a", {{10, "fixed"}}}});
  const auto objects = shell("git count-objects");

  EXPECT_THAT(needed_by(fix), ElementsAre(rework));
  EXPECT_EQ(shell("git count-objects"), objects);
}

TEST_F(Prerequisites, TransitivePrerequisiteComesFirst) {
  const auto first = commit_lines({{"d/b", {{5, "one"}}}});
  const auto second = commit_lines({{"d/b", {{5, "two"}}}, {"a", {{10, "reworked"}}}});

  EXPECT_THAT(needed_by(commit_lines({{"a", {{10, "fixed"}}}})), ElementsAre(first, second));
}

TEST_F(Prerequisites, MissingFileNeedsCommitThatAddedIt) {
  const auto added = commit_lines({{"d/new", {}}});
  commit_lines({{"d/new", {{2, "elsewhere"}}}});

  EXPECT_THAT(needed_by(commit_lines({{"d/new", {{10, "fixed"}}}})), ElementsAre(added));
}

TEST_F(Prerequisites, BackportedCommitIsExcluded) {
  commit_lines({{"a", {{10, "one"}}}});
  release = commit(files, {release});
  const auto second = commit_lines({{"a", {{10, "two"}}}});

  EXPECT_THAT(needed_by(commit_lines({{"a", {{10, "fixed"}}}})), ElementsAre(second));
}

TEST_F(Prerequisites, TargetOnlyEditHasNoPrerequisite) {
  release = commit({{"a", generate_file_content("a", {{10, "release only"}})}}, {release});
  commit_lines({{"a", {{10, "reworked"}}}});

  EXPECT_THAT(needed_by(commit_lines({{"a", {{10, "fixed"}}}})), IsEmpty());
}

TEST_F(Prerequisites, AutoResolvedConflictNeedsNoPrerequisite) {
  commit_lines({{"d/b", {{1, "entry"}}}});
  const auto rework = commit_lines({{"a", {{10, "reworked"}}}, {"d/b", {{2, "entry"}}}});
  const auto fix = commit_lines({{"a", {{10, "fixed"}}}, {"d/b", {{3, "entry"}}}});

  EXPECT_THAT(needed_by(fix, [](const Conflict& conflict) { return conflict.path == "d/b"; }), ElementsAre(rework));
}

TEST_F(Prerequisites, SearchIsBoundedOnLongChain) {
  for (int step = 0; step < 20; ++step) commit_lines({{"a", {{10, std::to_string(step)}}}});

  EXPECT_THAT(needed_by(commit_lines({{"a", {{10, "fixed"}}}})), IsEmpty());
}

}  // namespace
}  // namespace git::test
