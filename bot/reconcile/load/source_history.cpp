#include "bot/reconcile/load/source_history.h"

#include <ranges>
#include <set>

#include "git/merge/cherry_pick.h"
#include "policy/text/commit_message.h"

namespace bot {
namespace {

using git::Commit;
using git::CommitId;
using github::Reader;
using policy::MergedChange;

bool is_linear(const std::vector<Commit>& commits) {
  return !commits.empty() &&
         std::ranges::all_of(commits, [](const Commit& commit) { return commit.parents.size() == 1; });
}

Commit get_first_parent(git::Repository& git, const Commit& commit) {
  return commit.parents.empty() ? Commit{} : git.commit(commit.parents[0]);
}

MergedChange analyze_rebase_or_squash(git::Repository& git, const github::PullRequest& pull, const Commit& last) {
  const auto original = git.list_commits(std::array{last.id}, pull.head_sha);
  std::vector<Commit> landed{last};
  // In a stack, `original` also has the commits of the lower layers.
  const size_t max_count = std::min<size_t>(original.size(), pull.commits);
  while (landed.size() < max_count && landed.back().parents.size() == 1) {
    const auto parent = landed.back().parents[0];
    // Neither the pull request's start point nor its base can be part of it.
    const auto is_child = [&](const Commit& commit) { return std::ranges::contains(commit.parents, parent); };
    if (parent == pull.base_sha || std::ranges::any_of(original, is_child)) break;
    landed.push_back(git.commit(parent));
  }
  policy::PathsByCommit changed_paths;
  for (const auto& commit : policy::list_rebase_candidates(landed, original)) {
    changed_paths[commit.id] = git.diff_trees(git.get_change(commit)) | std::views::transform(&git::DiffEntry::path) |
                               std::ranges::to<std::vector>();
  }
  const auto series = policy::match_rebase(landed, original, changed_paths);
  return {series, get_first_parent(git, series.front()), last};
}

/// GitHub does not report a pull request's merge method, so this derives it from the history.
MergedChange analyze_merge(git::Repository& git, const github::PullRequest& pull, const Commit& last) {
  MergedChange single_commit{{last}, get_first_parent(git, last), last};
  if (pull.number == 0 || last.parents.empty()) return single_commit;
  if (last.parents.size() == 2 && last.parents[1] == pull.head_sha) {
    auto series = git.list_commits(std::array{last.parents[0]}, pull.head_sha);
    return is_linear(series) ? MergedChange{std::move(series), single_commit.before, last} : single_commit;
  }
  if (last.id == pull.head_sha || (last.parents.size() > 1 && git.is_ancestor(pull.head_sha, last.id))) {
    // The head reached the base by a push, or as part of another merge.
    const auto start = git.find_merge_base(pull.base_sha, pull.head_sha);
    if (!start || *start == pull.head_sha) return single_commit;
    const auto series = git.list_commits(std::array{*start}, pull.head_sha);
    if (!is_linear(series))
      throw std::runtime_error(
          "the pull request reached its base by a push that holds merges; ask for its commits by id");
    return {series, git.commit(*start), git.commit(pull.head_sha)};
  }
  return pull.commits <= 1 ? single_commit : analyze_rebase_or_squash(git, pull, last);
}

std::optional<MergedChange> find_cached_change(ReadCache& cache, const SourceId& source, CommitId commit) {
  const auto ids = cache.find_cached_note(policy::notes::merged_change(source, commit));
  if (!ids || ids->size() < 3) return std::nullopt;
  cache.mirror.fetch({commit});
  std::vector<Commit> commits;
  for (const auto& id : *ids) commits.push_back(id ? cache.get_git().commit(id) : Commit{});
  return MergedChange{{commits.begin() + 2, commits.end()}, commits[0], commits[1]};
}

std::optional<policy::CommitRequest> find_commit_request(ReadCache& cache, const SourceId& id) {
  auto request = cache.store.find_note(policy::notes::commit_request(id));
  return request || !cache.discovered_commits.contains(id) ? request : cache.discovered_commits.at(id);
}

policy::Source load_bare_commit(ReadCache& cache, CommitId id) {
  const auto branch = find_source_branch(cache, id);
  cache.mirror.fetch({id});
  const auto commit = cache.get_git().commit(id);
  const auto body = commit.message.substr(std::min(commit.message.find('\n'), commit.message.size()));
  return {SourceId(id),
          {.url = fmt::format("{}/commit/{}", cache.repository.html_url, id),
           .title = std::string(policy::get_subject(commit.message)),
           .body = std::string(policy::trim(body)),
           .open = false,
           .merged_at = commit.committer.when,
           .base = branch},
          id};
}

/// Whether `tip` has the content of `source`, as after a rebase that gave it another id.
bool is_change_present(ReadCache& cache, const policy::Source& source, CommitId tip) {
  if (!cache.mirror.fetch_if_available(source.commit)) return false;
  auto& git = cache.get_git();
  return git::cherry_pick(git, load_merged_change(cache, source).get_net_change(), git.commit(tip).tree).outcome ==
         git::PickStatus::empty;
}

}  // namespace

void prefetch_source(ReadCache& cache, const SourceId& id) {
  cache.prefetch_branches();
  for (const auto number : list_request_threads(cache, id)) {
    cache.prefetch<&Reader::find_thread>(number);
    cache.prefetch<&Reader::list_comments>(number);
  }
  if (!id.is_commit()) cache.prefetch<&Reader::list_events>(id.get_pull_number());
}

std::optional<policy::Source> load_source(ReadCache& cache, const SourceId& id) {
  if (id.is_commit()) {
    const auto request = find_commit_request(cache, id);
    return request ? std::optional{load_bare_commit(cache, request->commit)} : std::nullopt;
  }
  const auto number = id.get_pull_number();
  cache.prefetch<&Reader::list_events>(number);
  const auto& pull = cache.find_pull(number);
  if (!pull || pull->is_issue) return std::nullopt;
  policy::Source source{id, *pull};
  if (!pull->merged_at) return source;
  for (const auto& event : cache.read<&Reader::list_events>(number)) {
    if (event.kind == "merged") source.commit = event.commit;
  }
  if (!source.commit) throw std::runtime_error(fmt::format("stale events of #{}: there is no `merged` event", number));
  return source;
}

policy::Source require_source(ReadCache& cache, const SourceId& id) {
  if (auto source = load_source(cache, id)) return std::move(*source);
  throw std::runtime_error(fmt::format("the source {} cannot be found", id.to_reference()));
}

void add_commit_request(ReadCache& cache, CommitId commit, PullNumber thread) {
  auto& request = cache.discovered_commits.try_emplace(SourceId(commit), commit).first->second;
  if (thread != 0) policy::append_unique(request.threads, thread);
  cache.cache_updates.emplace_back(policy::AddCommitRequest{commit, thread});
}

std::vector<PullNumber> list_request_threads(ReadCache& cache, const SourceId& id) {
  if (!id.is_commit()) return {id.get_pull_number()};
  return find_commit_request(cache, id).value_or(policy::CommitRequest{}).threads;
}

SourceId load_source_id(ReadCache& cache, CommitId commit) {
  const auto* pull = policy::find_element(cache.read<&Reader::list_commit_pulls>(commit), [&](const auto& candidate) {
    return candidate.merged_at && (cache.is_source_branch(candidate.base) || candidate.merge_commit == commit) &&
           (cache.is_source_branch(candidate.base) || !cache.get_tip(candidate.base));
  });
  return pull != nullptr ? SourceId(pull->number) : SourceId(commit);
}

BranchName find_source_branch(ReadCache& cache, CommitId commit) {
  std::vector candidates{cache.repository.default_branch};
  candidates.append_range(cache.get_branches() | std::views::keys);
  for (const auto& branch : candidates) {
    const auto tip = cache.get_tip(branch);
    if (!tip || !cache.is_source_branch(branch)) continue;
    cache.mirror.fetch({tip});
    if (cache.get_git().has(commit) && cache.get_git().is_ancestor(commit, tip)) return branch;
  }
  return {};
}

std::vector<CommitId> list_source_commits(ReadCache& cache, const policy::Source& source) {
  return {source.commit, cache.get_tip(source.pull.base), source.pull.commits > 1 ? source.pull.head_sha : CommitId{}};
}

MergedChange load_merged_change(ReadCache& cache, const policy::Source& source) {
  if (auto cached = find_cached_change(cache, source.id, source.commit)) return std::move(*cached);
  cache.mirror.fetch(list_source_commits(cache, source));
  const auto last = cache.get_git().commit(source.commit);
  if (last.id == source.pull.head_sha || last.parents.size() > 1)
    cache.mirror.fetch({source.pull.head_sha, source.pull.base_sha});
  auto change = analyze_merge(cache.get_git(), source.pull, last);
  std::vector ids{change.before.id, change.last.id};
  ids.append_range(change.commits | std::views::transform(&Commit::id));
  cache.set_cached_note(policy::notes::merged_change(source.id, source.commit), ids);
  return change;
}

MergedChange load_merged_change(ReadCache& cache, const policy::BackportRecord& record) {
  if (auto cached = find_cached_change(cache, record.source, record.commit)) return std::move(*cached);
  return load_merged_change(cache, require_source(cache, record.source));
}

policy::SourceHistory load_source_history(ReadCache& cache, const policy::Source& source) {
  policy::SourceHistory history{source.pull.base};
  if (!source.commit) return history;
  // A merged pull request keeps the name that its base had then.
  if (!cache.get_tip(history.branch)) {
    const auto branch = find_source_branch(cache, source.commit);
    if (branch.empty()) return {.branch = history.branch, .is_unreachable = source.is_bare_commit()};
    // A commit that a merge brought in was merged into a feature branch, and not into a renamed source branch.
    if (!source.is_bare_commit() &&
        cache.get_git().find_fork_point(cache.get_tip(branch), source.commit) != source.commit)
      return history;
    history.branch = branch;
  }
  const auto tip = cache.get_tip(history.branch);
  if (tip == source.commit) return history;
  cache.mirror.fetch({tip});
  auto& git = cache.get_git();
  if (!git.has(source.commit) || !git.is_ancestor(source.commit, tip)) {
    history.is_unreachable = cache.is_source_branch(history.branch) && !is_change_present(cache, source, tip);
    if (history.is_unreachable && cache.get_tip(source.pull.lower_layer))
      throw std::runtime_error(fmt::format("#{} is merged into {}, which has been neither merged into {} nor deleted",
                                           source.pull.number, source.pull.lower_layer, history.branch));
    return history;
  }
  auto later = git.list_commits(std::array{source.commit}, tip);
  append_revert_descriptions(cache, later, source.pull.title);
  history.revert_commit =
      policy::find_revert({policy::list_commit_ids(load_merged_change(cache, source)), {source.pull.number}},
                          cache.repository.full_name, later);
  return history;
}

void append_revert_descriptions(ReadCache& cache, std::vector<Commit>& commits, std::string_view title) {
  for (auto& commit : commits) {
    const auto number = policy::parse_title_only_revert(commit.message);
    if (number == 0 || !commit.message.contains(title)) continue;
    if (const auto& pull = cache.find_pull(number); pull && pull->merged_at) commit.message += "\n\n" + pull->body;
  }
}

bool contains_merged_change(git::Repository& git, const MergedChange& change, CommitId tip) {
  // A pick is newer than its source, so the walk stops there. The margin covers wrong clocks.
  const auto cutoff = change.last.committer.when - std::chrono::days{1};
  std::vector<Commit> recent;
  std::set<CommitId> visited{tip};
  for (std::vector<CommitId> pending{tip}; !pending.empty();) {
    auto commit = git.commit(pending.back());
    pending.pop_back();
    if (commit.id == change.last.id) return true;
    if (commit.committer.when < cutoff || commit.id == change.before.id) continue;
    std::ranges::copy_if(commit.parents, std::back_inserter(pending),
                         [&](CommitId id) { return visited.insert(id).second; });
    recent.push_back(std::move(commit));
  }
  std::ranges::reverse(recent);
  return policy::contains_cherry_pick(change, recent);
}

}  // namespace bot
