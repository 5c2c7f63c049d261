#include "tests/fake_github/git.h"

#include <fmt/format.h>

#include <fstream>

namespace fake_github {
namespace {

constexpr std::string_view git_settings = R"(
[core]
fsync = none
quotePath = false
[gc]
auto = 0
[uploadpack]
allowFilter = true
allowAnySHA1InWant = true
[receive]
autogc = false
fsckObjects = true
hideRefs = refs/pull
[pack]
threads = 1
[http]
receivepack = true
)";

std::string first_line(const std::string& text) { return text.substr(0, text.find('\n')); }

Command git_in(const std::filesystem::path& path, std::vector<std::string> arguments, std::string input = {}) {
  arguments.insert(arguments.begin(), "git");
  return {std::move(arguments), std::move(input), {"GIT_CONFIG_NOSYSTEM=1", "GIT_DIR=" + path.string()}};
}

/// Reads one record of the format that `Git::log` asks for.
Commit parse_commit(const std::string& record) {
  const auto end_of_message = record.find('\x02');
  const auto start_of_message = record.find('\x03');
  const auto fields = split(record.substr(0, start_of_message));
  const auto ids = split(fields.at(0), ' ');
  Commit commit{.sha = ids.at(0),
                .tree = ids.at(1),
                .parents = {ids.begin() + 2, ids.end()},
                .author = fields.at(1),
                .committer = fields.at(2),
                .message = record.substr(start_of_message + 1, end_of_message - start_of_message - 1)};
  for (const auto& line : split(record.substr(end_of_message + 1))) commit.changes.emplace(line[0], line.substr(2));
  return commit;
}

}  // namespace

std::string get_identity(const std::string& login) { return fmt::format("{0} <{0}@example.com>", login); }

Git::Git(std::filesystem::path path, const github::Clock& clock) : path_(std::move(path)), clock_(clock) {
  (*this)({"init", "--bare", "--template=", "--initial-branch=develop"});
  std::ofstream(path_ / "config", std::ios::app) << git_settings;
}

std::string Git::operator()(std::vector<std::string> arguments) const {
  auto output = run_for_output(git_in(path_, std::move(arguments)));
  if (output.ends_with('\n')) output.pop_back();
  return output;
}

ProcessResult Git::attempt(std::vector<std::string> arguments, std::string input) const {
  return run(git_in(path_, std::move(arguments), std::move(input)));
}

std::string Git::now() const { return fmt::format("{} +0000", std::chrono::system_clock::to_time_t(clock_.now())); }

Sha Git::edit(const Sha& parent, const Files& files, const std::string& message, const std::string& login) const {
  const auto data = [](const std::string& bytes) { return fmt::format("data {}\n{}\n", bytes.size(), bytes); };
  auto script = fmt::format("commit refs/scratch\nmark :1\ncommitter {} {}\n{}", get_identity(login), now(),
                            data(message + '\n'));
  if (!parent.empty()) script += fmt::format("from {}\n", parent);
  for (const auto& [name, file] : files) {
    if (file.mode.empty())
      script += fmt::format("D {}\n", name);
    else if (file.mode == "160000")
      script += fmt::format("M 160000 {} {}\n", file.content, name);
    else
      script += fmt::format("M {} inline {}\n{}", file.mode, name, data(file.content));
  }
  // A branch that is reset to nothing is never written.
  script += "\nget-mark :1\nreset refs/scratch\n";
  return first_line(run_for_output(git_in(path_, {"fast-import", "--quiet"}, script)));
}

Sha Git::commit(const Sha& tree, const std::vector<Sha>& parents, const std::string& message,
                const std::string& author) const {
  auto object = fmt::format("tree {}\n", tree);
  for (const auto& parent : parents) object += fmt::format("parent {}\n", parent);
  object += fmt::format("author {0} {1}\ncommitter GitHub <noreply@example.com> {1}\n\n{2}", author, now(), message);
  return first_line(run_for_output(git_in(path_, {"hash-object", "-t", "commit", "-w", "--stdin"}, object)));
}

std::optional<Sha> Git::merge(const Sha& ours, const Sha& theirs) const {
  const auto merged = attempt({"merge-tree", "--write-tree", ours, theirs});
  return merged.status == 0 ? std::optional(first_line(merged.output)) : std::nullopt;
}

std::optional<Sha> Git::pick(const Sha& source, const Sha& onto) const {
  // git 2.39 has no option for the merge base, so `onto` is recreated as a child of the source's parent.
  return merge(commit(show(onto).tree, {show(source).parents.at(0)}, "graft", get_identity("graft")), source);
}

std::optional<Sha> Git::resolve(const std::string& revision) const {
  const auto found = attempt({"rev-parse", "--verify", "--quiet", "--end-of-options", revision + "^{commit}"});
  return found.status == 0 ? std::optional(first_line(found.output)) : std::nullopt;
}

std::optional<std::string> Git::read(const std::string& revision, const std::string& path) const {
  auto found = attempt({"cat-file", "blob", revision + ':' + path});
  return found.status == 0 ? std::optional(std::move(found.output)) : std::nullopt;
}

Commit Git::show(const std::string& revision) const { return log({"-1", revision}).at(0); }

std::vector<Commit> Git::log(std::vector<std::string> revisions) const {
  revisions.insert(revisions.begin(),
                   {"log", "--reverse", "--topo-order", "--name-status", "--no-renames", "--diff-merges=first-parent",
                    "--format=%x01%H %T %P%n%an <%ae>%n%cn <%ce>%x03%B%x02"});
  revisions.emplace_back("--");
  std::vector<Commit> commits;
  for (const auto& record : split((*this)(std::move(revisions)), '\x01')) commits.push_back(parse_commit(record));
  return commits;
}

bool Git::is_ancestor(const Sha& older, const Sha& newer) const {
  return attempt({"merge-base", "--is-ancestor", older, newer}).status == 0;
}

std::map<std::string, Sha> Git::branches() const {
  std::map<std::string, Sha> tips;
  for (const auto& line : split((*this)({"for-each-ref", "--format=%(objectname) %(refname:lstrip=2)", "refs/heads"})))
    tips[line.substr(41)] = line.substr(0, 40);
  return tips;
}

}  // namespace fake_github
