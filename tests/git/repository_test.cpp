#include "git/merge/patch.h"
#include "git/odb/object_store.h"
#include "tests/git/repository_fixture.h"

namespace git::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

using RepositoryHistoryTest = RepositoryTest;

TEST_F(RepositoryHistoryTest, CommitRoundTrips) {
  Commit made{.tree = tree({{"a", "1"}}),
              .parents = {commit({})},
              .author = {"", "", alice.when},
              .committer = alice,
              .message = "\nCaf\xE9\n\nparent of nothing",
              .encoding = "ISO-8859-1"};
  made.id = repository.write_commit(made);

  EXPECT_EQ(Repository{directory}.commit(made.id), made);
  EXPECT_EQ(shell("git log -1 --format='%cn %ci' " + made.id.hex()), "Alice 2023-11-14 18:44:20 -0330");
}

TEST_F(RepositoryHistoryTest, SignatureCoversCommitWithoutHeader) {
  const Commit plain = repository.commit(commit({}));
  std::string covered;
  const auto id = repository.write_commit(plain, [&](std::string_view bytes) {
    covered = bytes;
    return "BEGIN\n\nEND\n";
  });

  EXPECT_EQ(covered, shell("git cat-file commit " + plain.id.hex()) + "\n");
  EXPECT_THAT(shell("git cat-file commit " + id.hex()), HasSubstr("\ngpgsig BEGIN\n \n END\n\nChange"));
  EXPECT_EQ(repository.commit(id).message, "Change\n");
}

TEST_F(RepositoryHistoryTest, ResolvesGitRevisionSyntax) {
  const auto first = commit({});
  repository.set_ref("refs/heads/main", commit({{"a", "1"}}, {first}));
  shell("git tag -a -m One v1 main^");

  for (const std::string& name : {first.hex(), first.to_short_hex(), {"v1"}, {"main~1"}, {"@^"}})
    EXPECT_EQ(repository.resolve(name), first) << name;
  EXPECT_THAT([&] { repository.resolve("main:a"); }, ThrowsMessage<Error>("'main:a' is not a commit"));
}

TEST_F(RepositoryHistoryTest, UnknownRevisionIsNotCorruption) {
  const auto unknown = *CommitId::parse(std::string(40, 'e'));
  const auto no_corruption = testing::AllOf(testing::Throws<Error>(), testing::Not(testing::Throws<CorruptionError>()));

  EXPECT_FALSE(repository.has(unknown));
  EXPECT_THAT([&] { repository.resolve(unknown.hex()); }, no_corruption);
  EXPECT_THAT([&] { repository.resolve("eeeeeee"); }, no_corruption);
  EXPECT_THAT([&] { repository.commit(unknown); }, no_corruption);
  EXPECT_THAT([&] { repository.find_merge_base(unknown, commit({})); }, no_corruption);
  EXPECT_THROW(repository.diff_trees({.after = id_cast<TreeId>(unknown)}), CorruptionError);
}

TEST_F(RepositoryHistoryTest, ListsCommitsParentsFirst) {
  const auto root = commit({});
  const auto left = commit({}, {root});
  const auto right = commit({}, {root});
  const auto merge = commit({}, {left, right});

  EXPECT_EQ(repository.find_merge_base(left, right), root);
  EXPECT_EQ(repository.find_merge_base(left, commit({})), std::nullopt);
  EXPECT_TRUE(repository.is_ancestor(right, merge));
  EXPECT_TRUE(repository.is_ancestor(merge, merge));
  EXPECT_FALSE(repository.is_ancestor(right, left));
  EXPECT_THAT(repository.list_commits(std::array{left}, merge),
              ElementsAre(repository.commit(right), repository.commit(merge)));
}

TEST_F(RepositoryHistoryTest, RefsAreListedByPrefix) {
  const auto tip = commit({});
  repository.set_ref("refs/heads/release/3.3", tip);
  repository.set_ref("refs/pull/1/head", tip);

  EXPECT_THAT(repository.refs("refs/heads/"), ElementsAre(testing::Pair("refs/heads/release/3.3", tip)));
}

TEST_F(RepositoryHistoryTest, EditsKeepTreeValid) {
  const TreeEntry added{repository.write_blob("new")};
  const auto edited =
      repository.edit_tree(tree({{"a.c", "1"}, {"a", "2"}, {"b/c", "3"}, {"d/e/f", "4"}}),
                           std::vector<TreeEdit>{{"a/x", added}, {"b", added}, {"d/e/f"}, {"never/there"}});

  EXPECT_EQ(get_files(edited), (Files{{"a.c", "1"}, {"a/x", "new"}, {"b", "new"}}));
  EXPECT_EQ(repository.entry(edited, "a"), std::nullopt);
  EXPECT_EQ(run("git fsck --strict").status, 0);
}

class Packs : public RepositoryTest {
 protected:
  /// Long enough for delta chains.
  std::vector<CommitId> create_long_history() {
    std::vector<CommitId> ids{commit(version(0))};
    for (int number = 1; number < 40; ++number) ids.push_back(commit(version(number), {ids.back()}));
    return ids;
  }
  static Files version(int number) {
    return {{"d/a", generate_file_content("a", {{number % 20, std::to_string(number)}})}};
  }
};

TEST_F(Packs, TransactionWritesObjectsOnCommit) {
  Repository opened_before{directory};
  ObjectTransaction transaction{repository.objects()};
  const auto tip = create_long_history().back();
  EXPECT_FALSE(opened_before.has(tip));

  transaction.commit();

  EXPECT_TRUE(opened_before.has(tip));
  EXPECT_EQ(shell("git fsck --strict >/dev/null 2>&1 && git rev-list --count " + tip.hex()), "40");
}

TEST_F(Packs, DeltasOfBothKindsAreRead) {
  const auto ids = create_long_history();
  repository.set_ref("refs/heads/main", ids.back());
  for (const std::string by_offset : {"true", "false"}) {
    shell("git -c repack.useDeltaBaseOffset=" + by_offset + " repack -qadf");
    repository = Repository{directory};
    for (int number = 0; number < 40; ++number)
      EXPECT_EQ(get_files(repository.commit(ids[number]).tree), version(number));
  }
}

TEST_F(Packs, EmptyLooseObjectIsCorruption) {
  const auto tip = commit(version(0));
  shell("chmod -R u+w .git/objects && truncate -s 0 .git/objects/[0-9a-f][0-9a-f]/*");

  EXPECT_THROW(Repository{directory}.commit(tip), CorruptionError);
}

/// A mirror that has the clone's trees, and gets its blobs on demand.
class BloblessMirror : public RepositoryTest {
 protected:
  Repository get_mirror(const std::vector<TreeId>& trees) {
    auto mirror = Repository::create_bare(directory / "mirror");
    shell(fmt::format("git rev-list --objects --filter=blob:none {} | git pack-objects -q mirror/objects/pack/pack",
                      fmt::join(trees, " ")));
    mirror.set_blob_fetcher([this](std::span<const BlobId> blobs) {
      fetches.push_back(blobs.size());
      shell(fmt::format("printf '%s\\n' {} | git pack-objects -q mirror/objects/pack/pack", fmt::join(blobs, " ")));
      return std::vector<BlobId>{};
    });
    return mirror;
  }

  PickStatus pick_in_mirror(const Files& base, const Files& target, const Files& source) {
    auto mirror = get_mirror({tree(base), tree(target), tree(source)});
    return cherry_pick(mirror, {tree(base), tree(source)}, tree(target)).outcome;
  }

  /// How many blobs each asked for.
  std::vector<size_t> fetches;
};

TEST_F(BloblessMirror, PickWithoutContentMergeFetchesNothing) {
  EXPECT_EQ(pick_in_mirror({{"a", "1"}, {"b", "2"}}, {{"moved", "1"}, {"b", "2"}, {".gitattributes", "* text"}},
                           {{"a", "3"}, {"b", "4"}}),
            PickStatus::clean);
  EXPECT_THAT(fetches, ElementsAre());
}

TEST_F(BloblessMirror, ContentMergesAndAttributesShareOneFetch) {
  const auto edited = [](int line) {
    return Files{{"a", generate_file_content("a", {{line, "x"}})}, {"d/b", generate_file_content("b", {{line, "x"}})}};
  };
  Files target = edited(5);
  target.emplace("d/.gitattributes", "* text\n");

  EXPECT_EQ(pick_in_mirror(edited(0), target, edited(15)), PickStatus::clean);
  EXPECT_THAT(fetches, ElementsAre(7));
}

TEST_F(BloblessMirror, RenameCandidatesShareOneFetch) {
  EXPECT_EQ(pick_in_mirror({{"a", generate_file_content("a")}},
                           {{"b", generate_file_content("a", {{2, "x"}})}, {"c", "c"}, {"d", "d"}},
                           {{"a", generate_file_content("a", {{9, "x"}})}}),
            PickStatus::clean);
  EXPECT_THAT(fetches, ElementsAre(4, 1));
}

TEST_F(BloblessMirror, PatchIsFetchedOnce) {
  const Change change{tree({{"a", "1"}, {"b", "2"}}), tree({{"a", "3"}, {"b", "4"}})};
  auto mirror = get_mirror({change.before, change.after});

  EXPECT_EQ(compute_patch_id(mirror, change), compute_patch_id(repository, change));
  EXPECT_EQ(format_unified_diff(mirror, change, 1000), format_unified_diff(repository, change, 1000));
  EXPECT_THAT(fetches, ElementsAre(4));
}

}  // namespace
}  // namespace git::test
