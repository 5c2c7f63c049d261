// Random histories, picked by the engine and by `git cherry-pick`. PICK_CASES sets how many for each seed.
#include <random>
#include <set>

#include "git/odb/line_diff.h"
#include "tests/git/repository_fixture.h"

namespace git::test {
namespace {

/// Few names and few distinct lines, so that the two sides' changes often meet.
class RandomChanges {
 public:
  explicit RandomChanges(unsigned seed) : random_(seed) {}

  Files generate_files() {
    Files files;
    for (size_t count = 3 + generate_index(8); count > 0; --count)
      put(files, generate_path(), generate_lines(generate_index(30)));
    if (generate_index(8) == 0)
      files.emplace(".gitattributes", generate_index(2) == 0 ? "a merge=union\n" : "x/** -merge\n");
    return files;
  }

  Files changed(Files files) {
    for (size_t count = 1 + generate_index(5); count > 0; --count) change_once(files);
    return files;
  }

 private:
  size_t generate_index(size_t limit) { return random_() % limit; }

  std::string generate_directory() {
    return std::array{"", "x/", "y/", "x/z/", "y/z/", "w/", "a/"}.at(generate_index(7));
  }
  std::string generate_path() {
    const auto directory = generate_directory();
    return directory + std::array{"a", "b", "c", "d", "e", "z"}.at(generate_index(6));
  }

  std::string generate_lines(size_t count) {
    std::string text;
    while (count-- > 0)
      text +=
          generate_index(3) == 0 ? std::array{"\n", "}\n"}.at(generate_index(2)) : fmt::format("line {}\n", random_());
    return text;
  }

  /// Removes the entries that conflict with the file's path.
  static void put(Files& files, const std::string& path, const File& file) {
    std::erase_if(files, [&](const auto& other) {
      return (other.first + '/').starts_with(path + '/') || path.starts_with(other.first + '/');
    });
    files.emplace(path, file);
  }

  void edit(File& file) {
    const auto lines = split_lines(file.text);
    const size_t begin = generate_index(lines.size() + 1);
    const size_t end = std::min(begin + generate_index(3), lines.size());
    file.text = fmt::format("{}{}{}", fmt::join(std::span{lines}.first(begin), ""), generate_lines(generate_index(3)),
                            fmt::join(std::span{lines}.subspan(end), ""));
  }

  void move_directory(Files& files, const std::string& from) {
    const auto to = generate_directory();
    for (const auto& [path, file] : Files{files}) {
      if (from.empty() || !path.starts_with(from)) continue;
      files.erase(path);
      put(files, to + path.substr(from.size()), file);
    }
  }

  void change_once(Files& files) {
    const size_t kind = generate_index(16);
    if (files.empty() || kind < 3) {
      const auto path = generate_path();
      return put(files, path, generate_lines(generate_index(20)));
    }
    auto [path, file] =
        std::pair<std::string, File>{*std::next(files.begin(), static_cast<int>(generate_index(files.size())))};
    if (path == ".gitattributes") return;
    if (kind < 5) return move_directory(files, path.substr(0, path.rfind('/') + 1));
    files.erase(path);
    if (kind == 5) return;
    if (kind < 9) path = generate_path();
    if (kind == 9)
      file = generate_index(3) == 0 ? File{fmt::format("elsewhere{}", generate_index(3)), Mode::link}
                                    : File{file.text, Mode::executable};
    else if (kind > 6 && file.mode != Mode::link)
      edit(file);
    put(files, path, file);
  }

  std::mt19937 random_;
};

/// The outcome, with the tree or the unmerged paths. The label in a path that was moved aside is left out.
std::string get_engine_outcome(const Pick& picked) {
  if (picked.outcome != PickStatus::conflict) return picked.tree.hex();
  std::set<std::string> paths;
  for (const auto& conflict : picked.conflicts)
    if (!conflict.has_no_destination) paths.insert("\n" + conflict.path.substr(0, conflict.path.find('~')));
  return fmt::format("conflict{}", fmt::join(paths, ""));
}

class RandomHistories : public RepositoryTest, public testing::WithParamInterface<unsigned> {
 protected:
  std::string get_git_outcome(CommitId source, CommitId onto) const {
    return shell(fmt::format(
        "git reset -q --hard {}; git clean -qfdx; git cherry-pick -n {} >/dev/null 2>&1; case $? in 0) git write-tree;;"
        " 1) echo conflict; git ls-files -u | cut -f2 | cut -d'~' -f1 | LC_ALL=C sort -u;;"
        " *) rm -f .git/index.lock; echo crash;; esac",
        onto, source));
  }
};

TEST_P(RandomHistories, PickEqualsGitCherryPick) {
  const char* asked = std::getenv("PICK_CASES");
  const int cases = asked != nullptr ? std::stoi(asked) : 60;
  RandomChanges random{GetParam()};
  std::set<PickStatus> seen;
  for (int number = 0; number < cases; ++number) {
    const Files base = random.generate_files();
    const CommitId parent = commit(base);
    const CommitId onto = commit(random.changed(base), {parent});
    const CommitId source = commit(random.changed(base), {parent});

    const Pick picked =
        cherry_pick(repository, repository.get_change(repository.commit(source)), repository.commit(onto).tree);

    // git fails its own assertions on some combinations of renames.
    const auto expected = get_git_outcome(source, onto);
    if (expected.ends_with("crash")) continue;
    seen.insert(picked.outcome);
    EXPECT_EQ(get_engine_outcome(picked), expected)
        << "case " << number << "\n"
        << shell(fmt::format("git ls-tree -r --abbrev {0}; git show --raw -M --format=format:target {1};"
                             " git show --raw -M --format=format:source {2}",
                             parent, onto, source));
  }
  EXPECT_THAT(seen, testing::IsSupersetOf({PickStatus::clean, PickStatus::conflict}));
}

INSTANTIATE_TEST_SUITE_P(Seeds, RandomHistories, testing::Range(1U, 7U));

}  // namespace
}  // namespace git::test
