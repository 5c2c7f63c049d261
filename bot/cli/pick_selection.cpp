// Resolves the revision arguments of `git cherry-pick` to a list of commits.
#include <re2/re2.h>

#include "bot/cli/pick.h"

namespace bot {
namespace {

/// Whether picking the merged commits reproduces the whole change of the merge.
bool is_trivial_merge(git::Repository& repository, const git::Commit& merge) {
  const auto base = repository.find_merge_base(merge.parents[0], merge.parents[1]);
  if (!base) return false;
  const auto get_tree = [&](git::CommitId id) { return repository.commit(id).tree; };
  const auto plain =
      git::cherry_pick(repository, {get_tree(*base), get_tree(merge.parents[1])}, get_tree(merge.parents[0]));
  return plain.tree == merge.tree;
}

std::vector<git::Commit> list_range_commits(git::Repository& repository, std::span<const git::CommitId> hidden,
                                            git::CommitId head, const std::string& name) {
  auto range = repository.list_commits(hidden, head);
  std::erase_if(range, [&](const git::Commit& commit) {
    if (commit.parents.size() < 2) return false;
    if (is_trivial_merge(repository, commit)) return true;
    throw git::Error(fmt::format(
        "the merge {} in '{}' has changes of its own; name it alone for its net change, or name the commits to pick",
        commit.id.to_short_hex(), name));
  });
  if (range.empty()) throw git::Error(fmt::format("the range '{}' contains no commit", name));
  return range;
}

std::vector<git::Commit> list_named_commits(git::Repository& repository, const std::string& name,
                                            std::vector<git::CommitId> hidden) {
  const auto end = [&](const std::string& revision) {
    return repository.resolve(revision.empty() ? "HEAD" : revision);
  };
  std::string revision = name, suffix;
  // `:/` and `^{/` are followed by a search pattern.
  const size_t dots =
      name.starts_with(":/") || name.find("^{/") < name.find("..") ? std::string::npos : name.find("..");
  if (dots != std::string::npos) {
    if (name.find("...") == dots) throw git::Error(fmt::format("'{}' has no order to pick in; use A..B", name));
    hidden.push_back(end(name.substr(0, dots)));
    revision = name.substr(dots + 2);
  } else if (RE2::FullMatch(name, R"((.+)\^(!|@|-\d*))", &revision, &suffix) && suffix.starts_with('-')) {
    hidden.push_back(end(revision + "^" + suffix.substr(1)));
  }

  const auto head = end(revision);
  std::vector<git::Commit> commits;
  for (const auto& id : suffix == "@" ? repository.commit(head).parents : std::vector{head}) {
    const bool is_alone = hidden.empty() || suffix == "!";
    std::ranges::move(is_alone ? std::vector{repository.commit(id)} : list_range_commits(repository, hidden, id, name),
                      std::back_inserter(commits));
  }
  if (commits.empty()) throw git::Error(fmt::format("'{}' names no commit", name));
  return commits;
}

}  // namespace

std::vector<git::Commit> select_commits(git::Repository& repository, std::vector<std::string> names) {
  std::vector<git::CommitId> hidden;
  std::erase_if(names, [&](const std::string& name) {
    if (name.starts_with('^')) hidden.push_back(repository.resolve(name.substr(1)));
    return name.starts_with('^');
  });
  if (names.empty()) throw git::Error("the arguments only exclude commits");
  std::vector<git::Commit> commits;
  for (const auto& name : names)
    std::ranges::move(list_named_commits(repository, name, hidden), std::back_inserter(commits));
  return commits;
}

}  // namespace bot
