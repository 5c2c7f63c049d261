#include "tests/git/repository_fixture.h"

namespace git::test {
namespace {

using namespace std::string_literals;
using testing::ElementsAre;
using testing::IsEmpty;

File create_submodule(char digit) { return {std::string(40, digit), Mode::submodule}; }
File create_symlink(const char* path) { return {path, Mode::link}; }
File script(const std::string& text) { return {text, Mode::executable}; }

std::string top_edit() { return generate_file_content("a", {{2, "target"}}); }
std::string bottom_edit() { return generate_file_content("a", {{18, "source"}}); }
std::string both_edits() { return generate_file_content("a", {{2, "target"}, {18, "source"}}); }

struct PickCase {
  const char* name;
  Files base;
  Files target;
  Files source;
  Files picked;
  std::vector<std::string> conflicts;
};

class PickTest : public RepositoryTest, public testing::WithParamInterface<PickCase> {};

TEST_P(PickTest, ProducesExpectedFilesAndConflicts) {
  const auto& row = GetParam();
  const Pick picked = pick_files(row.base, row.target, row.source);

  EXPECT_EQ(get_files(picked.tree), row.picked);
  EXPECT_EQ(list_conflicts(picked), row.conflicts);
  const auto unless_in_conflict = row.picked == row.target ? PickStatus::empty : PickStatus::clean;
  EXPECT_EQ(picked.outcome, row.conflicts.empty() ? unless_in_conflict : PickStatus::conflict);
}

/// A case in which only the file `a` exists.
PickCase create_single_file_case(const char* name, const File& base, const File& target, const File& source,
                                 const File& picked, const std::string& conflict = "") {
  PickCase row{name, {{"a", base}}, {{"a", target}}, {{"a", source}}, {{"a", picked}}};
  if (!conflict.empty()) row.conflicts = {"a: " + conflict};
  return row;
}

std::vector<PickCase> list_content_cases() {
  const auto lfs = [](char digit) {
    return "version https://git-lfs.github.com/spec/v1\noid sha256:" + std::string(64, digit);
  };
  return {
      create_single_file_case("EditsApartAreBothKept", generate_file_content("a"), top_edit(), bottom_edit(),
                              both_edits()),
      create_single_file_case("AChangeThatIsThereAlreadyIsEmpty", generate_file_content("a"), both_edits(),
                              bottom_edit(), both_edits()),
      create_single_file_case("EditsOfOneLineGetMarkers", "1\n2\n", "1\nt\n", "1\ns\n",
                              "1\n<<<<<<< target\nt\n=======\ns\n>>>>>>> source\n", "content"),
      create_single_file_case("MarkersEndAsTheFilesLinesDo", "1\r\n2", "1\r\nt", "1\r\ns",
                              "1\r\n<<<<<<< target\r\nt\r\n=======\r\ns\r\n>>>>>>> source\r\n", "content"),
      create_single_file_case("Latin1AndCrlfKeepTheirBytes", "\xE9\r\n2\r\n3\r\n", "\xE8\r\n2\r\n3\r\n",
                              "\xE9\r\n2\r\n\xFC\r\n", "\xE8\r\n2\r\n\xFC\r\n"),
      create_single_file_case("APngChangedByTheSourceArrives", "\x89PNG\0a"s, "\x89PNG\0a"s, "\x89PNG\0b"s,
                              "\x89PNG\0b"s),
      create_single_file_case("ABinaryFileChangedByBothConflicts", "\0a"s, "\0t"s, "\0s"s, "\0t"s, "binary"),
      create_single_file_case("AModeJoinsAnEdit", generate_file_content("a"), top_edit(),
                              script(generate_file_content("a")), script(top_edit())),
      create_single_file_case("AnLfsPointerArrivesAsItIs", lfs('1'), lfs('1'), lfs('2'), lfs('2')),
      create_single_file_case("ASubmoduleMoves", create_submodule('1'), create_submodule('1'), create_submodule('2'),
                              create_submodule('2')),
      create_single_file_case("ASubmoduleMovedByBothConflicts", create_submodule('1'), create_submodule('3'),
                              create_submodule('2'), create_submodule('3'), "submodule"),
      create_single_file_case("ALinkChangedByBothConflicts", create_symlink("b"), create_symlink("t"),
                              create_symlink("s"), create_symlink("t"), "link"),
  };
}
INSTANTIATE_TEST_SUITE_P(Content, PickTest, testing::ValuesIn(list_content_cases()), get_case_name<PickCase>);

std::vector<PickCase> list_path_cases() {
  const Files directory{{"old/a", generate_file_content("a")}, {"old/b", generate_file_content("b")}};
  const Files moved{{"new/a", generate_file_content("a")}, {"new/b", generate_file_content("b")}};
  const auto with = [](Files files, const std::string& path) {
    files.emplace(path, "added\n");
    return files;
  };
  return {
      {"ALinkIsAddedAndNotFollowed",
       {},
       {{"b", "b"}},
       {{"a", create_symlink("../outside")}},
       {{"a", create_symlink("../outside")}, {"b", "b"}}},
      {"APathNeedNotBeUtf8",
       {{"\xFF/\xE9", generate_file_content("a")}},
       {{"\xFF/\xE9", top_edit()}},
       {{"\xFF/\xE9", bottom_edit()}},
       {{"\xFF/\xE9", both_edits()}}},
      {"AnEditFollowsTheTargetsRename",
       {{"x/a", generate_file_content("a")}},
       {{"y/z/b", top_edit()}},
       {{"x/a", bottom_edit()}},
       {{"y/z/b", both_edits()}}},
      {"TheSourcesRenameTakesTheTargetsEdit",
       {{"a", generate_file_content("a")}},
       {{"a", top_edit()}},
       {{"d/b", bottom_edit()}},
       {{"d/b", both_edits()}}},
      {"AnEditOfAFileTheTargetLacks", {{"a", "1"}}, {}, {{"a", "2"}}, {{"a", "2"}}, {"a: missing_on_target"}},
      {"ADeletionOfAFileTheTargetChanged", {{"a", "1"}}, {{"a", "2"}}, {}, {{"a", "2"}}, {"a: deleted_by_source"}},
      {"ARenameOfAFileThatTheTargetMadeALink",
       {{"a", generate_file_content("a")}},
       {{"a", create_symlink("c")}},
       {{"b", generate_file_content("a")}},
       {{"a", create_symlink("c")}, {"b", generate_file_content("a")}},
       {"b: missing_on_target"}},
      {"TwoFilesOfOneName",
       {},
       {{"a", "t\n"}},
       {{"a", "s\n"}},
       {{"a", "<<<<<<< target\nt\n=======\ns\n>>>>>>> source\n"}},
       {"a: add_add"}},
      {"OneFileAddedWithTwoModes", {}, {{"a", "1"}}, {{"a", script("1")}}, {{"a", "1"}}, {"a: mode"}},
      {"TwoRenamesOfOneFile",
       {{"a", generate_file_content("a")}},
       {{"t", top_edit()}},
       {{"s", bottom_edit()}},
       {{"s", both_edits()}, {"t", both_edits()}},
       {"a: rename", "s: rename", "t: rename"}},
      {"ANewFileFollowsTheTargetsFolder",
       directory,
       moved,
       with(directory, "old/c"),
       with(moved, "new/c"),
       {"new/c: directory_rename"}},
      {"TheTargetsNewFileFollowsTheSourcesFolder",
       directory,
       with(directory, "old/c"),
       moved,
       with(moved, "new/c"),
       {"new/c: directory_rename"}},
      {"ANewFileInAFolderThatWasSplit",
       directory,
       {{"x/a", generate_file_content("a")}, {"y/b", generate_file_content("b")}},
       with(directory, "old/c"),
       with({{"x/a", generate_file_content("a")}, {"y/b", generate_file_content("b")}}, "old/c"),
       {"old/c: directory_rename"}},
      {"AFileWhereTheTargetHasAFolder",
       {},
       {{"a/b", "t"}},
       {{"a", "s"}},
       {{"a/b", "t"}, {"a~source", "s"}},
       {"a~source: file_folder"}},
      {"AFolderWhereTheTargetHasAFile",
       {},
       {{"a", "t"}},
       {{"a/b", "s"}},
       {{"a/b", "s"}, {"a~target", "t"}},
       {"a~target: file_folder"}},
      {"AFolderBecomesAFile", {{"a/b", "1"}}, {{"a/b", "1"}, {"c", "t"}}, {{"a", "s"}}, {{"a", "s"}, {"c", "t"}}},
      {"AnEditedFileBecomesALink",
       {{"a", "1"}},
       {{"a", "2"}},
       {{"a", create_symlink("b")}},
       {{"a", create_symlink("b")}, {"a~target", "2"}},
       {"a: mode", "a~target: mode"}},
  };
}
INSTANTIATE_TEST_SUITE_P(Paths, PickTest, testing::ValuesIn(list_path_cases()), get_case_name<PickCase>);

struct AttributesCase {
  const char* name;
  Files attributes;
  /// How docs/old/news.txt starts, once both sides have added a first line.
  std::string start;
  std::vector<std::string> conflicts;
};

class PickAttributesTest : public RepositoryTest, public testing::WithParamInterface<AttributesCase> {};

TEST_P(PickAttributesTest, UsesAttributesOfTarget) {
  const std::string path = "docs/old/news.txt";
  Files target = GetParam().attributes;
  target.emplace(path, "t\n");
  const Pick picked = pick_files({{path, ""}}, target, {{path, "s\n"}});

  EXPECT_THAT(get_files(picked.tree).at(path).text, testing::StartsWith(GetParam().start));
  EXPECT_EQ(list_conflicts(picked), GetParam().conflicts);
}

std::vector<AttributesCase> list_attribute_cases() {
  const std::vector<std::string> content{"docs/old/news.txt: content"};
  const std::vector<std::string> binary{"docs/old/news.txt: binary"};
  const auto root = [](const char* text) { return Files{{".gitattributes", text}}; };
  return {
      {"Union", root("*.txt merge=union\r\n"), "t\ns\n"},
      {"NoMerge", root("news.* -merge\n"), "t\n", binary},
      {"Binary", root("/docs/** binary\n"), "t\n", binary},
      {"AnyDepth", root("**/old/*.txt merge=union\n"), "t\ns\n"},
      {"AStarStopsAtASlash", root("docs/*.txt merge=union\n"), "<<<<<<< ", content},
      {"AQuotedPattern", root("\"n\\145ws.txt\" merge=union\n"), "t\ns\n"},
      {"AMacro", root("[attr]log merge=union\n*.txt log\n"), "t\ns\n"},
      {"TheLastLineWins", root("* binary\n*.txt !merge\n"), "<<<<<<< ", content},
      {"TheDeeperFileWins",
       {{".gitattributes", "* binary\n"}, {"docs/.gitattributes", "old/* merge=union\n"}},
       "t\ns\n"},
      {"ADriverOfItsOwnIsNotRun", root("* merge=theirs\n"), "<<<<<<< ", content},
      {"InvalidNameDiscardsLine", root("*.txt merge=union # why\n"), "<<<<<<< ", content},
      {"MarkerSize", root("* conflict-marker-size=9\n"), "<<<<<<<<< ", content},
  };
}
INSTANTIATE_TEST_SUITE_P(TargetSettings, PickAttributesTest, testing::ValuesIn(list_attribute_cases()),
                         get_case_name<AttributesCase>);

using PickScenarioTest = RepositoryTest;

TEST_F(PickScenarioTest, SubmoduleConflictNamesBothCommitsWithoutMarkers) {
  const auto conflict =
      pick_files({{"a", create_submodule('1')}}, {{"a", create_submodule('2')}}, {{"a", create_submodule('3')}})
          .conflicts.at(0);

  EXPECT_EQ(conflict.target->id.hex(), std::string(40, '2'));
  EXPECT_EQ(conflict.source->id.hex(), std::string(40, '3'));
  EXPECT_FALSE(conflict.has_markers);
}

TEST_F(PickScenarioTest, RenameIsDetectedAmongThousandsOfChanges) {
  const TreeEntry filler{repository.write_blob("filler\n")};
  const TreeEntry other{repository.write_blob("something else\n")};
  std::vector<TreeEdit> old_files;
  std::vector<TreeEdit> new_files;
  for (int number = 0; number < 1500; ++number) {
    old_files.push_back({fmt::format("gone/{}", number), filler});
    new_files.push_back({fmt::format("come/{}", number), other});
  }
  const Change change{repository.edit_tree(tree({{"a", generate_file_content("a")}}), old_files),
                      repository.edit_tree(tree({{"a", bottom_edit()}}), old_files)};

  const Pick picked = cherry_pick(repository, change, repository.edit_tree(tree({{"b", top_edit()}}), new_files));

  EXPECT_THAT(picked.conflicts, IsEmpty());
  EXPECT_EQ(repository.read_blob(repository.entry(picked.tree, "b")->id), both_edits());
}

TEST_F(PickScenarioTest, OversizedFileIsPickedButNotMerged) {
  const std::string huge(max_blob_size + 1, '\n');

  EXPECT_THAT(pick_files({{"a", "1\n"}}, {{"a", "1\n"}}, {{"a", huge}}).conflicts, IsEmpty());
  EXPECT_THAT(list_conflicts(pick_files({{"a", "1\n"}}, {{"a", "2\n"}}, {{"a", huge}})), ElementsAre("a: binary"));
}

}  // namespace
}  // namespace git::test
