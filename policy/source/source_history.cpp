#include "policy/source/source_history.h"

#include <re2/re2.h>

#include <algorithm>
#include <ranges>

#include "policy/text/commit_message.h"
#include "policy/text/strings.h"

namespace policy {
namespace {

bool reverts_commit(const git::Commit& commit, git::CommitId id) {
  return std::ranges::any_of(parse_reverted_commits(commit.message),
                             [&](const auto& prefix) { return id.hex().starts_with(prefix); });
}

struct RevertChain {
  const git::Commit* last = nullptr;
  /// Whether the chain has an odd number of reverts.
  bool is_reverted = false;
};

/// Follows the revert of `first` in `later`, the revert of that revert, and so on.
RevertChain follow_reverts(const git::Commit& first, std::string_view repository,
                           const std::vector<git::Commit>& later) {
  RevertChain chain{&first};
  for (const auto& commit : later) {
    const auto is_pull_of_last = [&](PullNumber number) {
      return get_subject(chain.last->message).ends_with(fmt::format("(#{})", number));
    };
    if (reverts_commit(commit, chain.last->id) ||
        std::ranges::any_of(parse_reverted_pulls(commit.message, repository), is_pull_of_last))
      chain = {&commit, !chain.is_reverted};
  }
  return chain;
}

bool has_same_message(const git::Commit& original, const git::Commit& landed) {
  return original.parents.size() == 1 && trim(original.message) == trim(landed.message);
}

}  // namespace

std::vector<git::Commit> list_rebase_candidates(const std::vector<git::Commit>& landed,
                                                const std::vector<git::Commit>& original) {
  std::map<git::CommitId, git::Commit> candidates;
  for (const auto& commit : landed) {
    for (const auto& other : original) {
      if (has_same_message(other, commit) && other.author != commit.author)
        candidates.insert({{commit.id, commit}, {other.id, other}});
    }
  }
  return candidates | std::views::values | std::ranges::to<std::vector>();
}

std::vector<git::Commit> match_rebase(const std::vector<git::Commit>& landed, const std::vector<git::Commit>& original,
                                      const PathsByCommit& changed_paths) {
  std::vector<git::Commit> series;
  std::vector unmatched(original.rbegin(), original.rend());
  for (const auto& commit : landed) {
    // A rebase drops merges and commits that have become empty, and may order merged branches either way.
    const auto match = std::ranges::find_if(unmatched, [&](const git::Commit& other) {
      return has_same_message(other, commit) &&
             (other.author == commit.author || changed_paths.at(other.id) == changed_paths.at(commit.id));
    });
    if (match == unmatched.end()) break;
    unmatched.erase(match);
    series.insert(series.begin(), commit);
  }
  return series.empty() ? std::vector{landed.front()} : series;
}

std::vector<git::CommitId> list_commit_ids(const MergedChange& change) {
  auto ids = change.commits | std::views::transform(&git::Commit::id) | std::ranges::to<std::vector>();
  append_unique(ids, change.last.id);
  return ids;
}

bool is_picked_from(const git::Commit& commit, std::span<const git::CommitId> origins) {
  return std::ranges::any_of(parse_cherry_pick_trailers(commit.message),
                             [&](git::CommitId origin) { return std::ranges::contains(origins, origin); });
}

git::CommitId find_revert(const RevertSubject& subject, std::string_view repository,
                          const std::vector<git::Commit>& later) {
  git::CommitId revert;
  for (const auto& commit : later) {
    const auto is_reverted_commit = [&](git::CommitId id) { return reverts_commit(commit, id); };
    const auto is_subject_pull = [&](PullNumber number) { return std::ranges::contains(subject.pulls, number); };
    if (std::ranges::none_of(subject.commits, is_reverted_commit) &&
        std::ranges::none_of(parse_reverted_pulls(commit.message, repository), is_subject_pull))
      continue;
    if (const auto chain = follow_reverts(commit, repository, later); !chain.is_reverted) revert = chain.last->id;
  }
  return revert;
}

bool contains_cherry_pick(const MergedChange& change, const std::vector<git::Commit>& commits) {
  const auto is_picked = [&](const git::Commit& original) {
    return std::ranges::any_of(commits, [&](const git::Commit& commit) {
      return is_picked_from(commit, {&original.id, 1}) && !follow_reverts(commit, "", commits).is_reverted;
    });
  };
  return std::ranges::all_of(change.commits, is_picked) || (change.last.parents.size() > 1 && is_picked(change.last));
}

bool may_revert(const std::vector<std::string>& messages) {
  return std::ranges::any_of(messages, [](const auto& message) { return to_lower(message).contains("revert"); });
}

bool may_reapply(std::string_view message) {
  static const RE2 pattern{"(?i)re-?apply|re-?land|revert.*revert", RE2::Latin1};
  return RE2::PartialMatch(get_subject(message), pattern);
}

}  // namespace policy
