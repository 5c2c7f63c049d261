#include "bot/reconcile/load/backport_builder.h"

#include "git/merge/cherry_pick.h"
#include "git/resolve/changelog.h"
#include "policy/source/own_pulls.h"
#include "policy/source/resolutions.h"
#include "policy/text/commit_message.h"

namespace bot {
namespace {

using git::CommitId;
using git::PickStatus;

/// Returns the conflict hunks of the file at `conflict.path` in `tree`, with their markers.
std::string read_hunks(git::Repository& git, git::TreeId tree, const git::Conflict& conflict) {
  const auto entry = git.entry(tree, conflict.path);
  const auto text = read_text(git, entry);
  const auto lines = policy::split_lines(text);
  std::string hunks;
  for (const auto& span : find_new_markers(git, entry, conflict))
    hunks += fmt::format("{}\n", fmt::join(std::span(lines).subspan(span.first - 1, span.last - span.first + 1), "\n"));
  return hunks;
}

/// Whether `resolved` differs from the file in `conflicted_tree` only in the hunks, and has no markers.
bool replaces_only_hunks(git::Repository& git, git::TreeId conflicted_tree, const git::Conflict& conflict,
                         const std::optional<git::TreeEntry>& resolved) {
  const auto conflicted = git.entry(conflicted_tree, conflict.path);
  return conflict.has_markers && find_new_markers(git, resolved, conflict).empty() &&
         policy::replaces_only(find_new_markers(git, conflicted, conflict), read_text(git, conflicted),
                               read_text(git, resolved));
}

/// Applies `resolution`, of `conflicted_tree`, to `tree`. The files may differ outside the conflict hunks.
std::optional<git::TreeEdit> transfer_resolution(git::Repository& git, const policy::RecordedResolution& resolution,
                                                 git::TreeId conflicted_tree, git::TreeId tree,
                                                 const git::Conflict& conflict) {
  git::TreeEdit edit{conflict.path, resolution.entry};
  if (resolution.conflict.target == conflict.target) return edit;
  if (!conflict.has_markers || read_hunks(git, conflicted_tree, resolution.conflict) != read_hunks(git, tree, conflict))
    return std::nullopt;
  const auto pick = git::cherry_pick(git, {conflicted_tree, git.edit_tree(conflicted_tree, std::array{edit})}, tree);
  if (pick.outcome != PickStatus::clean) return std::nullopt;
  return git::TreeEdit{conflict.path, git.entry(pick.tree, conflict.path)};
}

/// Returns the file versions that the commits of `change` write, and that a later one of them replaces.
std::vector<git::DiffEntry> list_intermediate_versions(git::Repository& git, const policy::MergedChange& change) {
  std::vector<git::DiffEntry> files;
  for (const auto& commit : change.commits) {
    for (auto& file : git.diff_trees(git.get_change(commit))) {
      if (file.after != git.entry(change.commits.back().tree, file.path)) files.push_back(std::move(file));
    }
  }
  return files;
}

/// Fetches, in one request, the intermediate versions and each version of the files that `onto` has changed too.
void prefetch_series(git::Repository& git, const policy::MergedChange& change, git::TreeId onto) {
  const auto start = git.get_change(change.commits.front()).before;
  std::vector<git::BlobId> blobs;
  const auto add_blob = [&](const std::optional<git::TreeEntry>& entry) {
    if (entry && entry->mode != git::Mode::submodule) blobs.push_back(entry->id);
  };
  for (const auto& file : list_intermediate_versions(git, change)) add_blob(file.after);
  for (const auto& commit : change.commits) {
    for (const auto& file : git.diff_trees(git.get_change(commit))) {
      const auto target = git.entry(onto, file.path);
      if (target != git.entry(start, file.path))
        std::ranges::for_each(std::array{file.before, file.after, target}, add_blob);
    }
  }
  git.prefetch(blobs);
}

bool has_intermediate_markers(git::Repository& git, const policy::MergedChange& change) {
  return std::ranges::any_of(list_intermediate_versions(git, change), [&](const git::DiffEntry& file) {
    return is_oversized(git, file.after) ||
           !find_new_markers(git, file.after, {.base = file.before, .source = git.entry(change.last.tree, file.path)},
                             false)
                .empty();
  });
}

}  // namespace

bool is_oversized(git::Repository& git, const std::optional<git::TreeEntry>& entry) {
  return entry && entry->mode != git::Mode::submodule && !git.read_blob(entry->id);
}

std::string read_text(git::Repository& git, const std::optional<git::TreeEntry>& entry) {
  return entry && entry->mode != git::Mode::submodule ? git.read_blob(entry->id).value_or("") : "";
}

std::vector<policy::LineSpan> find_new_markers(git::Repository& git, const std::optional<git::TreeEntry>& entry,
                                               const git::Conflict& conflict, bool was_conflicted) {
  const auto text = read_text(git, entry);
  if (policy::find_markers(text, {}, was_conflicted).empty()) return {};
  return policy::find_markers(
      text, {read_text(git, conflict.base), read_text(git, conflict.target), read_text(git, conflict.source)},
      was_conflicted);
}

git::Change get_branch_change(git::Repository& git, CommitId tip, CommitId head) {
  const auto base = git.find_merge_base(tip, head);
  return {base ? git.commit(*base).tree : git::TreeId{}, git.commit(head).tree};
}

git::Pick merge_branch(git::Repository& git, CommitId tip, CommitId head) {
  return git::cherry_pick(git, get_branch_change(git, tip, head), git.commit(tip).tree);
}

BackportBuilder::BackportBuilder(ReadCache& cache, BranchName target, std::vector<PullNumber> merged_backports)
    : cache_(cache),
      git_(cache.get_git()),
      target_(std::move(target)),
      settings_(cache.get_settings().get_target_settings(target_)),
      merged_backports_(std::move(merged_backports)) {}

std::optional<git::TreeEdit> BackportBuilder::resolve_by_rule(const git::Conflict& conflict) {
  using enum policy::ConflictRule::Resolve;
  const auto* rule = policy::find_conflict_rule(settings_, conflict.path);
  if (rule == nullptr) return std::nullopt;
  if (rule->resolve != changelog)
    return git::TreeEdit{conflict.path, rule->resolve == target ? conflict.target : conflict.source};
  if (conflict.kind != git::ConflictKind::content) return std::nullopt;
  const auto merged = git::merge_changelog(read_text(git_, conflict.base), read_text(git_, conflict.target),
                                           read_text(git_, conflict.source));
  if (!merged) return std::nullopt;
  return git::TreeEdit{conflict.path, git::TreeEntry{git_.write_blob(*merged), conflict.target->mode}};
}

BackportBuilder::PartialResolution BackportBuilder::apply_rules(const git::Pick& pick) {
  PartialResolution partial{pick.tree};
  std::vector<git::TreeEdit> edits;
  for (const auto& conflict : pick.conflicts) {
    if (auto edit = resolve_by_rule(conflict)) {
      edits.push_back(std::move(*edit));
      partial.auto_resolutions.push_back({conflict.path});
    } else {
      partial.conflicts.push_back(conflict);
    }
  }
  if (!edits.empty()) partial.tree = git_.edit_tree(pick.tree, edits);
  return partial;
}

void BackportBuilder::reuse_resolutions(const policy::MergedChange& change, const github::PullRequest& backport,
                                        PartialResolution& partial) {
  cache_.mirror.fetch({backport.head_sha, backport.base_sha});
  const auto backport_change = get_branch_change(git_, backport.base_sha, backport.head_sha);
  const auto conflicted = git::cherry_pick(git_, change.get_net_change(), backport_change.before);
  const auto find_conflict = [&](const std::string& path) {
    return policy::find_element(conflicted.conflicts, [&](const auto& conflict) { return conflict.path == path; });
  };
  const bool has_other_changes =
      std::ranges::any_of(git_.diff_trees({conflicted.tree, backport_change.after}),
                          [&](const auto& entry) { return find_conflict(entry.path) == nullptr; });
  const auto backport_settings = cache_.get_settings().get_target_settings(backport.base);
  std::erase_if(partial.conflicts, [&](const git::Conflict& conflict) {
    const auto* recorded = find_conflict(conflict.path);
    if (recorded == nullptr) return false;
    const auto entry = git_.entry(backport_change.after, conflict.path);
    const policy::RecordedResolution resolution{
        .conflict = *recorded,
        .entry = entry,
        .has_other_changes = has_other_changes,
        .replaces_only_hunks = replaces_only_hunks(git_, conflicted.tree, *recorded, entry),
        .is_by_foreign_rule = policy::find_conflict_rule(backport_settings, conflict.path) != nullptr &&
                              policy::find_conflict_rule(settings_, conflict.path) == nullptr};
    const auto edit = policy::can_reuse_resolution(resolution, conflict)
                          ? transfer_resolution(git_, resolution, conflicted.tree, partial.tree, conflict)
                          : std::nullopt;
    if (!edit) return false;
    partial.tree = git_.edit_tree(partial.tree, std::array{*edit});
    partial.auto_resolutions.push_back({conflict.path, backport.number});
    return true;
  });
}

/// Returns nullopt if the commits of `change` conflict, contain conflict markers, or do not add up to it.
std::optional<TreePickResult> BackportBuilder::pick_series(const policy::MergedChange& change, CommitId onto) {
  if (change.last.parents.size() > 1) {
    // A merge commit can change more than its merged commits do, or less if the base already had part of their change.
    const git::Change series{git_.get_change(change.commits.front()).before, change.commits.back().tree};
    const auto produces_tree = [&](git::Change applied, git::TreeId start, git::TreeId expected) {
      const auto pick = git::cherry_pick(git_, applied, start);
      return pick.outcome != PickStatus::conflict && pick.tree == expected;
    };
    if (!produces_tree(series, change.before.tree, change.last.tree) ||
        !produces_tree(change.get_net_change(), series.before, series.after))
      return std::nullopt;
  }
  prefetch_series(git_, change, git_.commit(onto).tree);

  if (has_intermediate_markers(git_, change)) return std::nullopt;
  TreePickResult pick{.result = {.onto = onto}, .tree = git_.commit(onto).tree};
  for (const auto& commit : change.commits) {
    const auto partial = apply_rules(git::cherry_pick(git_, git_.get_change(commit), pick.tree));
    if (!partial.conflicts.empty()) return std::nullopt;
    for (const auto& resolution : partial.auto_resolutions) {
      if (!std::ranges::contains(pick.result.auto_resolutions, resolution.path, &policy::AutoResolution::path))
        pick.result.auto_resolutions.push_back(resolution);
    }
    if (std::exchange(pick.tree, partial.tree) != partial.tree) pick.steps.push_back({{commit}, partial.tree});
  }
  return pick;
}

TreePickResult BackportBuilder::pick_trees(const policy::MergedChange& change, CommitId onto) {
  const auto start = git_.commit(onto).tree;
  const bool is_series = change.commits.size() > 1 || change.commits.front().id != change.last.id;
  auto pick = is_series ? pick_series(change, onto) : std::nullopt;
  if (!pick) {
    const auto unresolved = git::cherry_pick(git_, change.get_net_change(), start);
    auto partial = apply_rules(unresolved);
    for (const auto number : merged_backports_) {
      if (partial.conflicts.empty()) break;
      if (const auto& backport = cache_.find_pull(number); backport && backport->merged_at)
        reuse_resolutions(change, *backport, partial);
    }
    const bool is_merge = change.last.parents.size() > 1;
    pick = {{.onto = onto, .conflicts = partial.conflicts, .auto_resolutions = partial.auto_resolutions},
            partial.tree,
            unresolved,
            {{is_merge ? std::vector{change.last} : change.commits, partial.tree}}};
  }
  pick->result.outcome = !pick->result.conflicts.empty() ? PickStatus::conflict
                         : pick->tree == start           ? PickStatus::empty
                                                         : PickStatus::clean;
  return std::move(*pick);
}

git::Signature BackportBuilder::get_committer() const {
  const auto now = std::chrono::floor<std::chrono::seconds>(cache_.now);
  const auto& committer = settings_.commits.committer;
  if (committer.empty()) return {cache_.self.login.empty() ? "cherrybot" : cache_.self.login, cache_.self.email, now};
  const auto name_size = committer.find(" <");
  return {committer.substr(0, name_size), committer.substr(name_size + 2, committer.size() - name_size - 3), now};
}

std::string BackportBuilder::get_sign_off() const {
  return settings_.commits.sign_off ? fmt::format("{} <{}>", get_committer().name, get_committer().email) : "";
}

policy::PickResult BackportBuilder::write_commits(const TreePickResult& pick) {
  auto result = pick.result;
  if (result.outcome == PickStatus::empty) return result;
  result.head = result.onto;
  for (const auto& [originals, tree] : pick.steps) {
    result.head = rewrite_commit({.tree = tree,
                                  .parents = {result.head},
                                  .author = originals.front().author,
                                  .message = policy::format_backport_message(originals, get_sign_off()),
                                  .encoding = originals.front().encoding});
  }
  return result;
}

CommitId BackportBuilder::rewrite_commit(git::Commit commit) {
  const auto earliest = commit.committer.when + std::chrono::seconds{1};
  commit.committer = get_committer();
  commit.committer.when = policy::get_commit_time(cache_.get_settings(), cache_.get_branches(), target_,
                                                  std::max(commit.committer.when, earliest));
  return git_.write_commit(commit, cache_.signer);
}

CommitId BackportBuilder::write_service_commit(git::TreeId tree, std::vector<CommitId> parents,
                                               const std::string& message) {
  const auto full_message =
      settings_.commits.sign_off ? policy::append_trailer(message, "Signed-off-by: " + get_sign_off()) : message + "\n";
  return rewrite_commit(
      {.tree = tree, .parents = std::move(parents), .author = get_committer(), .message = full_message});
}

}  // namespace bot
