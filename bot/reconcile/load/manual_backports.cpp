#include "bot/reconcile/load/manual_backports.h"

#include <ranges>
#include <set>

#include "bot/reconcile/load/backport_pulls.h"
#include "bot/reconcile/load/markers.h"
#include "bot/reconcile/load/pick_difference.h"
#include "bot/reconcile/load/source_history.h"
#include "policy/settings/branch_names.h"
#include "policy/source/backport_references.h"
#include "policy/text/commit_message.h"

namespace bot {
namespace {

using github::Reader;

/// A pull request with more picks is a user's own round, and not the backport of one source.
constexpr size_t max_traced_pick_count = 20;

/// Returns the base branch's tip if `pull` is open and not stacked, else `pull.base_sha`: after the merge, the tip
/// contains the head.
git::CommitId get_base_commit(ReadCache& cache, const github::PullRequest& pull) {
  return pull.open && !pull.is_stacked ? cache.get_tip(pull.base) : pull.base_sha;
}

/// Returns the commits of a merged source, both as they landed and as they were proposed.
std::vector<git::CommitId> list_all_commit_ids(ReadCache& cache, const policy::Source& source) {
  auto ids = policy::list_commit_ids(load_merged_change(cache, source));
  ids.push_back(source.pull.head_sha);
  if (source.pull.commits <= 1) return ids;
  cache.mirror.fetch(list_source_commits(cache, source));
  for (const auto& commit : cache.get_git().list_commits(std::array{source.commit}, source.pull.head_sha))
    ids.push_back(commit.id);
  return ids;
}

bool has_trailer(const git::Commit& commit) { return !policy::parse_cherry_pick_trailers(commit.message).empty(); }

bool refers_to_source(ReadCache& cache, const github::PullRequest& pull, const std::vector<git::Commit>& commits,
                      const policy::Source& source) {
  const auto reference = policy::find_backport_reference(cache.get_settings(), pull);
  if (reference && reference->source == source.id) return true;
  if (std::ranges::none_of(commits, has_trailer)) return false;
  const auto ids = list_all_commit_ids(cache, source);
  return std::ranges::any_of(commits, [&](const git::Commit& commit) { return policy::is_picked_from(commit, ids); });
}

/// Returns the stored source of `backport` if `origin` is one of its commits. After a squash, GitHub may no longer
/// associate the two.
const github::PullRequest* find_stored_source(ReadCache& cache, const github::PullRequest& backport,
                                              git::CommitId origin) {
  const auto gate = cache.store.find_gate(backport.number);
  if (!gate || gate->source.get_pull_number() == 0) return nullptr;
  const auto& source = cache.find_pull(gate->source.get_pull_number());
  if (!source) return nullptr;
  cache.mirror.fetch({source->base_sha, source->head_sha});
  const auto commits = cache.get_git().list_commits(std::array{source->base_sha}, source->head_sha);
  return std::ranges::contains(commits, origin, &git::Commit::id) ? &*source : nullptr;
}

/// Returns the source that the trailers of `commits` name, if they name exactly one.
std::optional<policy::Source> trace_source(ReadCache& cache, const github::PullRequest& backport,
                                           const std::vector<git::Commit>& commits) {
  std::vector<git::CommitId> origins;
  for (const auto& commit : commits) {
    if (const auto trailers = policy::parse_cherry_pick_trailers(commit.message); !trailers.empty())
      origins.push_back(trailers.front());
  }
  if (origins.empty() || origins.size() > max_traced_pick_count) return std::nullopt;
  std::vector<git::CommitId> tips;
  for (const auto& [branch, tip] : cache.get_branches()) {
    if (cache.is_source_branch(branch)) tips.push_back(tip);
  }
  cache.mirror.fetch(tips);

  std::vector<SourceId> ids;
  for (const auto& origin : origins) {
    // Anyone can write a trailer, so only a writer's causes an API call for a commit that the mirror lacks.
    const bool is_in_mirror = cache.get_git().has(origin);
    if (!is_in_mirror &&
        !(cache.has_write_permission(backport.author) && cache.read<&Reader::resolve_commit>(origin.hex())))
      return std::nullopt;
    const auto& pulls = cache.read<&Reader::list_commit_pulls>(origin);
    const auto* pull =
        policy::find_element(pulls, [](const auto& candidate) { return candidate.merged_at.has_value(); });
    if (pull == nullptr && !pulls.empty()) pull = &pulls.front();
    if (pull == nullptr) pull = find_stored_source(cache, backport, origin);
    if (pull == nullptr && !is_in_mirror) return std::nullopt;
    policy::append_unique(ids, pull != nullptr ? SourceId(pull->number) : SourceId(origin));
  }
  if (ids.size() != 1) return std::nullopt;
  if (ids.front().is_commit()) add_commit_request(cache, origins.front(), 0);
  return load_source(cache, ids.front());
}

void compare_with_own_pick(ReadCache& cache, const github::PullRequest& pull, policy::ManualBackport& backport) {
  auto& git = cache.get_git();
  const auto merge_base = git.find_merge_base(get_base_commit(cache, pull), pull.head_sha);
  if (!merge_base || !backport.source.commit) return;
  const auto change = load_merged_change(cache, backport.source);
  const auto pick = BackportBuilder(cache, pull.base).pick_trees(change, *merge_base);
  const auto head_tree = git.commit(pull.head_sha).tree;
  backport.is_same_patch = pick.tree == head_tree && pick.result.conflicts.empty();
  backport.difference = compare_with_pick(git, pick, head_tree);
  backport.markers = scan_backport(git, change, pick, pull.head_sha);
}

/// Returns the pull requests into `target` in `state` that were updated from `since`, and the rest of the first page.
std::vector<github::PullRequest> list_target_pulls(ReadCache& cache, const BranchName& target,
                                                   github::PullFilter::State state, Time since) {
  const github::PullFilter filter{.base = target, .state = state};
  const auto& pulls = cache.read<&Reader::list_recent_pulls>(filter);
  return pulls.size() < github::recent_page_size || pulls.back().updated_at < since
             ? pulls
             : cache.read<&Reader::list_pulls_updated_since>(filter, since);
}

}  // namespace

std::vector<git::CommitId> list_long_lived_tips(ReadCache& cache, const github::PullRequest& pull) {
  std::vector<git::CommitId> tips;
  for (const auto& [branch, tip] : cache.get_branches()) {
    const bool is_long_lived = cache.get_settings().is_target(branch) || cache.is_source_branch(branch);
    if (is_long_lived && (pull.from_fork || branch != pull.head)) tips.push_back(tip);
  }
  return tips;
}

void prefetch_manual_backport_search(ReadCache& cache, const BranchName& target) {
  for (const auto state : {github::PullFilter::State::open, github::PullFilter::State::closed})
    cache.prefetch<&Reader::list_recent_pulls>(github::PullFilter{.base = target, .state = state});
}

std::optional<policy::ManualBackport> load_manual_backport(ReadCache& cache, const github::PullRequest& pull) {
  const auto& settings = cache.get_settings();
  const auto reference = policy::find_backport_reference(settings, pull);
  const auto named_target =
      reference ? policy::resolve_referenced_target(settings, cache.get_branches(), cache.self, *reference, pull) : "";
  const auto base = get_base_commit(cache, pull);
  if (!base || (named_target.empty() && !settings.is_target(pull.base))) return std::nullopt;
  cache.mirror.fetch({base, pull.head_sha});
  auto& git = cache.get_git();
  const auto commits = git.list_commits(std::array{base}, pull.head_sha);
  if (named_target.empty() && std::ranges::none_of(commits, has_trailer)) return std::nullopt;

  auto hidden = pull.merged_at ? std::vector<git::CommitId>{} : list_long_lived_tips(cache, pull);
  hidden.push_back(base);
  cache.mirror.fetch(hidden);
  const auto own_commits = git.list_commits(hidden, pull.head_sha);
  const auto source =
      named_target.empty() ? trace_source(cache, pull, own_commits) : load_source(cache, reference->source);
  if (!source || source->pull.number == pull.number) return std::nullopt;

  auto expected_ids = own_commits | std::views::transform(&git::Commit::id) | std::ranges::to<std::set>();
  // A fix that starts before the branch point can be proposed to both branches unchanged.
  if (source->commit && own_commits.size() < commits.size())
    expected_ids.insert_range(list_all_commit_ids(cache, *source));
  policy::ManualBackport backport{*source};
  backport.unrelated_commit_count =
      std::ranges::count_if(commits, [&](const git::Commit& commit) { return !expected_ids.contains(commit.id); });
  if (named_target != settings.get_current_name(pull.base)) backport.other_target = named_target;
  if (backport.unrelated_commit_count == 0 && backport.other_target.empty())
    compare_with_own_pick(cache, pull, backport);
  return backport;
}

std::vector<policy::ManualBackportCandidate> search_manual_backports(ReadCache& cache, const policy::Source& source,
                                                                     const BranchName& target,
                                                                     std::vector<PullNumber> listed_pulls) {
  const auto merged_at = source.pull.merged_at.value();
  auto pulls = list_target_pulls(cache, target, github::PullFilter::State::open,
                                 source.is_bare_commit() ? merged_at : source.pull.created_at);
  for (auto& pull : list_target_pulls(cache, target, github::PullFilter::State::closed, merged_at)) {
    if (!pull.merged_at && pull.closed_at >= merged_at && policy::is_app_login(pull.author))
      pulls.push_back(std::move(pull));
  }
  if (const auto number = cache.store.find_note(policy::notes::merged_manual_backport(source.id, target)))
    policy::append_unique(listed_pulls, *number);
  for (const auto number : listed_pulls) {
    if (const auto& pull = cache.find_pull(number); pull && pull->merged_at && pull->base == target)
      pulls.push_back(*pull);
  }
  std::erase_if(pulls, [&](const auto& pull) { return policy::find_own_branch(pull, cache.self).has_value(); });
  std::vector<git::CommitId> heads;
  for (const auto& pull : pulls) heads.insert(heads.end(), {pull.head_sha, get_base_commit(cache, pull)});
  cache.mirror.fetch(heads);

  std::vector<policy::ManualBackportCandidate> candidates;
  for (const auto& pull : pulls) {
    const auto commits = cache.get_git().list_commits(std::array{get_base_commit(cache, pull)}, pull.head_sha);
    if (!refers_to_source(cache, pull, commits, source)) continue;
    auto manual_backport = load_manual_backport(cache, pull);
    if (manual_backport && manual_backport->source.id != source.id) manual_backport.reset();
    candidates.push_back({load_backport_pull(cache, pull, policy::BackportPullRequest::Kind::manual, source, target),
                          std::move(manual_backport),
                          policy::contains_cherry_pick(load_merged_change(cache, source), commits)});
  }
  return candidates;
}

}  // namespace bot
