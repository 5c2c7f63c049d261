// A bare repository, accessed through the git program so that it shares no code with the service under test.
#pragma once

#include <map>

#include "github/model/clock.h"
#include "tests/support/subprocess.h"

namespace fake_github {

using Sha = std::string;

/// A tree entry. A string converts to a regular file.
struct File {
  File(std::string bytes, std::string file_mode = "100644") : content(std::move(bytes)), mode(std::move(file_mode)) {}
  File(const char* text) : File(std::string(text)) {}
  static File removed() { return {"", ""}; }
  static File executable(std::string bytes) { return {std::move(bytes), "100755"}; }
  static File symlink(std::string target) { return {std::move(target), "120000"}; }
  static File submodule(Sha commit) { return {std::move(commit), "160000"}; }

  std::string content;
  std::string mode;
};
using Files = std::map<std::string, File>;

struct Commit {
  Sha sha;
  Sha tree;
  std::vector<Sha> parents;
  /// `Name <email>`.
  std::string author;
  std::string committer;
  std::string message;
  /// Paths by git's letter: A, M or D.
  std::multimap<char, std::string> changes;
};

/// The `Name <email>` that a login commits under.
std::string get_identity(const std::string& login);

class Git {
 public:
  Git(std::filesystem::path path, const github::Clock& clock);

  const std::filesystem::path& path() const { return path_; }
  /// The output, less its closing newline.
  std::string operator()(std::vector<std::string> arguments) const;
  ProcessResult attempt(std::vector<std::string> arguments, std::string input = {}) const;

  /// A commit on `parent`, or a root where that is empty. No ref moves.
  Sha edit(const Sha& parent, const Files& files, const std::string& message, const std::string& login) const;
  /// As GitHub commits when it merges.
  Sha commit(const Sha& tree, const std::vector<Sha>& parents, const std::string& message,
             const std::string& author) const;
  /// These two give a tree, or nullopt for a conflict.
  std::optional<Sha> merge(const Sha& ours, const Sha& theirs) const;
  std::optional<Sha> pick(const Sha& source, const Sha& onto) const;

  std::optional<Sha> resolve(const std::string& revision) const;
  std::optional<std::string> read(const std::string& revision, const std::string& path) const;
  Commit show(const std::string& revision) const;
  /// Oldest first.
  std::vector<Commit> log(std::vector<std::string> revisions) const;
  bool is_ancestor(const Sha& older, const Sha& newer) const;
  std::map<std::string, Sha> branches() const;

 private:
  std::string now() const;

  std::filesystem::path path_;
  const github::Clock& clock_;
};

}  // namespace fake_github
