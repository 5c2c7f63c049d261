// Binary files, modes, links and submodules are picked as git picks them.
#include "tests/integration/integration_fixture.h"

namespace integration {
namespace {

using namespace std::string_literals;

const auto png = "\x89PNG\r\n\x1a\n\0\0\0\rIHDR"s;
const Sha library_v1(40, '1');
const Sha library_v2(40, '2');
const Sha library_v3(40, '3');

std::string format_lfs_pointer(char digit) {
  return fmt::format("version https://git-lfs.github.com/spec/v1\noid sha256:{}\nsize 4096\n", std::string(64, digit));
}

struct FileRow {
  const char* name;
  /// On every branch, on the target alone, and in the source.
  Files before;
  Files target;
  Files source;
};
class CleanFileTest : public IntegrationTest, public testing::WithParamInterface<FileRow> {};

INSTANTIATE_TEST_SUITE_P(
    Kinds, CleanFileTest,
    testing::Values(
        FileRow{"Png", {{"logo.png", png + "old"}}, {}, {{"logo.png", png + "new"}}},
        FileRow{"Latin1",
                {{"caf\xe9.txt", generate_file_content("caf\xe9")}},
                {{"caf\xe9.txt", generate_file_content("caf\xe9", {{2, "d\xe9j\xe0"}})}},
                {{"caf\xe9.txt", generate_file_content("caf\xe9", {{20, "na\xefve"}})}}},
        FileRow{"Mode",
                {},
                create_file_change("pool", "only_here();"),
                {{"src/pool.cc", File::executable(generate_file_content("pool"))}}},
        FileRow{"Symlink", {}, {}, {{"src/latest.cc", File::symlink("../../outside/pool.cc")}}},
        FileRow{
            "Submodule", {{"library", File::submodule(library_v1)}}, {}, {{"library", File::submodule(library_v2)}}},
        FileRow{
            "LfsPointer",
            {{".gitattributes", "*.bin filter=lfs diff=lfs merge=lfs -text\n"}, {"model.bin", format_lfs_pointer('a')}},
            {},
            {{"model.bin", format_lfs_pointer('b')}}},
        FileRow{"RenamedOnTheTarget",
                {},
                {{"src/pool.cc", File::removed()}, {"old/pool.cc", generate_file_content("pool")}},
                create_file_change("pool")},
        FileRow{"Deleted", {}, {}, {{"src/pool.cc", File::removed()}}}),
    get_case_name);

TEST_P(CleanFileTest, ProducesSameTreeAsGitAndFetchesNothingElse) {
  push_to_all_branches(GetParam().before);
  maintainer.push(release, GetParam().target);

  const auto fix = label_and_merge(GetParam().source);

  const auto backport = get_pull(get_backport(fix));
  EXPECT_FALSE(backport.draft);
  EXPECT_EQ(git.show(backport.head_sha).tree, git.pick(get_pull(fix).landed.back(), repo.tip(release)));
  EXPECT_THAT(github.interceptor.calls("lfs|library"), IsEmpty());
}

using FileTest = IntegrationTest;

TEST_F(FileTest, BinaryConflictBlocksWithoutMarkers) {
  push_to_all_branches({{"logo.png", png + "old"}});
  maintainer.push(release, {{"logo.png", png + "ours"}});

  const auto backport = open_backport({{"logo.png", png + "theirs"}});
  maintainer.push(release, create_file_change("cache"));
  bot.run_until_idle();

  EXPECT_TRUE(get_pull(backport).is_open());
  EXPECT_TRUE(get_pull(backport).draft);
  EXPECT_EQ(get_check_conclusion(backport), "failure");
  EXPECT_THAT(get_service_output(backport), HasSubstr("logo.png"));

  alice.push_to(backport, {{"logo.png", png + "both"}});
  bot.run_until_idle();
  EXPECT_FALSE(get_pull(backport).draft);
}

TEST_F(FileTest, SubmoduleConflictNamesBothCommits) {
  push_to_all_branches({{"library", File::submodule(library_v1)}});
  maintainer.push(release, {{"library", File::submodule(library_v2)}});

  const auto backport = open_backport({{"library", File::submodule(library_v3)}});

  EXPECT_EQ(get_check_conclusion(backport), "failure");
  EXPECT_THAT(get_service_output(backport), contains_all_ignore_case({"library", library_v2, library_v3}));
}

}  // namespace
}  // namespace integration
