// Picks in generated repositories of 1,000, 10,000 and 100,000 files. Their time should depend only on the change.
#include <benchmark/benchmark.h>
#include <unistd.h>

#include "git/merge/cherry_pick.h"
#include "git/odb/object_store.h"

namespace {

/// Directories of 25 files, 20 to a parent, as deep as the number of files needs.
std::string get_path(int file) {
  std::string directories;
  for (int rest = file / 25; rest > 0; rest /= 20) directories += fmt::format("part{}/", rest % 20);
  return fmt::format("src/{}file{}.cc", directories, file);
}

/// 200 lines, of which one may be edited.
std::string get_text(int file, int edited_line = -1) {
  std::string text;
  for (int line = 0; line < 200; ++line)
    text += fmt::format("int value_{}_{} = {};\n", file, line, line == edited_line ? "changed()" : "0");
  return text;
}

/// A base, and a target that has edited every 50th file and moved the last.
class Generated {
 public:
  explicit Generated(int files)
      : directory(std::filesystem::temp_directory_path() / fmt::format("pick-bench-{}-{}", getpid(), files)),
        repository_(git::Repository::create_bare(directory)),
        files_(files) {
    git::ObjectTransaction transaction{repository_.objects()};
    std::vector<git::TreeEdit> all;
    std::vector<git::TreeEdit> drift{{get_path(files - 1)}, {"src/moved.cc", blob(get_text(files - 1, 10))}};
    for (int file = 0; file < files; ++file) {
      all.push_back({get_path(file), blob(get_text(file))});
      if (file % 50 == 0) drift.push_back({get_path(file), blob(get_text(file, 10))});
    }
    base_ = repository_.edit_tree({}, all);
    target = repository_.edit_tree(base_, drift);
    transaction.commit();
  }
  Generated(const Generated&) = delete;
  Generated& operator=(const Generated&) = delete;
  ~Generated() {
    std::error_code ignored;
    std::filesystem::remove_all(directory, ignored);
  }

  /// Edits `count` files, every 50th from the one that is `back` before the end.
  git::Change change(int back, int count) {
    std::vector<git::TreeEdit> edits;
    for (int file = files_ - back; std::ssize(edits) < count; file -= 50)
      edits.push_back({get_path(file), blob(get_text(file, 150))});
    return {base_, repository_.edit_tree(base_, edits)};
  }

  std::filesystem::path directory;
  git::TreeId target;

 private:
  git::TreeEntry blob(std::string_view text) { return {repository_.write_blob(text)}; }

  git::Repository repository_;
  int files_;
  git::TreeId base_;
};

/// Opens the repository for each pick, as the service does, so that no cache is warm. The result is not written, since
/// libgit2 would skip a repeated write.
void cherry_pick(benchmark::State& state, int back, int count) {
  static std::map<int, Generated> by_size;
  const auto files = static_cast<int>(state.range(0));
  Generated& generated = by_size.try_emplace(files, files).first->second;
  const auto change = generated.change(back, count);
  while (state.KeepRunning()) {
    git::Repository repository{generated.directory};
    const git::ObjectTransaction uncommitted_transaction{repository.objects()};
    if (git::cherry_pick(repository, change, generated.target).outcome != git::PickStatus::clean)
      state.SkipWithError("the pick is not clean");
  }
}

void sizes(benchmark::internal::Benchmark* benchmark) {
  benchmark->RangeMultiplier(10)->Range(1'000, 100'000)->Unit(benchmark::kMicrosecond);
}

BENCHMARK_CAPTURE(cherry_pick, one_file, 50, 1)->Apply(sizes);
BENCHMARK_CAPTURE(cherry_pick, twenty_files, 50, 20)->Apply(sizes);
BENCHMARK_CAPTURE(cherry_pick, one_file_that_the_target_moved, 1, 1)->Apply(sizes);

}  // namespace
