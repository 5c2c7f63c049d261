// A real repository in a temporary directory, which both the engine and the git program work on.
#pragma once

#include <gmock/gmock.h>
#include <sys/wait.h>

#include <cstdio>
#include <fstream>

#include "git/merge/cherry_pick.h"

namespace git::test {

struct File {
  File(std::string bytes, Mode kind = Mode::file) : text(std::move(bytes)), mode(kind) {}
  File(const char* bytes) : text(bytes) {}
  bool operator==(const File&) const = default;
  friend void PrintTo(const File& file, std::ostream* out) {
    *out << fmt::format("{:o} ", static_cast<unsigned>(file.mode)) << testing::PrintToString(file.text);
  }

  /// Of a submodule, its commit's id.
  std::string text;
  Mode mode = Mode::file;
};
using Files = std::map<std::string, File>;

/// Twenty lines that no other name has, with some of them replaced, by number from 1.
inline std::string generate_file_content(std::string_view name, const std::map<int, std::string>& edits = {}) {
  std::string text;
  for (int line = 1; line <= 20; ++line)
    text += edits.contains(line) ? edits.at(line) + "\n" : fmt::format("{} line {}\n", name, line);
  return text;
}

struct ProcessResult {
  int status;
  std::string output;
};

class RepositoryTest : public testing::Test {
 protected:
  ~RepositoryTest() override {
    std::error_code ignored;
    std::filesystem::remove_all(directory, ignored);
  }

  /// A shell command in the clone, with none of the machine's git settings. Its output includes its errors.
  ProcessResult run(const std::string& command) const {
    const auto script = fmt::format(
        "cd '{}' && unset GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE GIT_COMMITTER_NAME GIT_COMMITTER_EMAIL XDG_CONFIG_HOME"
        " && export HOME=\"$PWD\" GIT_CONFIG_NOSYSTEM=1 && {{ {}\n}} 2>&1",
        directory.string(), command);
    std::FILE* pipe = popen(script.c_str(), "r");
    std::string output;
    for (int byte = 0; (byte = std::fgetc(pipe)) != EOF;) output += static_cast<char>(byte);
    const int status = pclose(pipe);
    return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, output};
  }

  /// The output of a command that must succeed, without its last line end.
  std::string shell(const std::string& command) const {
    auto [status, output] = run(command);
    if (status != 0) throw std::runtime_error(command + ": " + output);
    if (output.ends_with('\n')) output.pop_back();
    return output;
  }

  TreeId tree(const Files& files) {
    std::vector<TreeEdit> edits;
    for (const auto& [path, file] : files) {
      const auto id = file.mode == Mode::submodule ? *BlobId::parse(file.text) : repository.write_blob(file.text);
      edits.push_back({path, TreeEntry{id, file.mode}});
    }
    return repository.edit_tree({}, edits);
  }

  Files get_files(TreeId id) {
    Files files;
    for (const auto& [path, before, entry] : repository.diff_trees({.after = id}))
      files.emplace(
          path, File{entry->mode == Mode::submodule ? entry->id.hex() : *repository.read_blob(entry->id), entry->mode});
    return files;
  }

  CommitId commit(const Files& files, std::vector<CommitId> parents = {}, const std::string& message = "Change\n") {
    alice.when += std::chrono::minutes{1};
    return repository.write_commit(
        {.tree = tree(files), .parents = std::move(parents), .author = alice, .committer = alice, .message = message});
  }

  Pick pick_files(const Files& base, const Files& target, const Files& source) {
    return cherry_pick(repository, {tree(base), tree(source)}, tree(target));
  }

  Signature alice{"Alice", "alice@example.com", std::chrono::sys_seconds{std::chrono::seconds{1'700'000'000}},
                  std::chrono::minutes{-210}};
  const std::filesystem::path directory = temporary_directory();
  Repository repository{initialized()};

 private:
  static std::filesystem::path temporary_directory() {
    auto name = (std::filesystem::temp_directory_path() / "cherrybot-git-XXXXXX").string();
    if (mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot make a temporary directory");
    return name;
  }

  std::filesystem::path initialized() const {
    shell(
        "git init -q -b main --template= && git config user.name Bob && git config user.email bob@example.com"
        " && git config maintenance.auto false");
    return directory;
  }
};

/// As "path: kind".
inline std::vector<std::string> list_conflicts(const Pick& picked) {
  std::vector<std::string> descriptions;
  descriptions.reserve(picked.conflicts.size());
  for (const auto& conflict : picked.conflicts)
    descriptions.push_back(fmt::format("{}: {}", conflict.path, to_string(conflict.kind)));
  return descriptions;
}

template <class Row>
std::string get_case_name(const testing::TestParamInfo<Row>& row) {
  return row.param.name;
}

}  // namespace git::test
