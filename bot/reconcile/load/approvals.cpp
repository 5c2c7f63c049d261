#include "bot/reconcile/load/approvals.h"

#include <ranges>

#include "bot/reconcile/load/backport_builder.h"
#include "bot/reconcile/load/source_history.h"
#include "git/merge/patch.h"
#include "policy/gate/approvals.h"
#include "policy/gate/codeowners.h"

namespace bot {
namespace {

using github::Reader;

policy::OwnerGroups load_owner_groups(ReadCache& cache, const policy::GateFacts& gate) {
  auto& git = cache.get_git();
  std::optional<git::TreeEntry> file;
  for (const auto& path : policy::codeowners_paths) {
    if (!file) file = git.entry(git.commit(gate.tip).tree, path);
  }
  auto text = read_text(git, file);
  // GitHub ignores a file of 3 MB or more.
  if (constexpr size_t max_size = size_t{3} << 20; text.size() >= max_size) text.clear();
  const auto paths = git.diff_trees(get_branch_change(git, gate.tip, gate.thread.pull.head_sha)) |
                     std::views::transform(&git::DiffEntry::path) | std::ranges::to<std::vector>();
  for (std::map<std::string, bool> is_writer;;) {
    const auto groups = policy::list_owner_groups(text, paths, is_writer);
    if (groups) return *groups;
    for (const auto& login : groups.error()) cache.prefetch<&Reader::get_permission>(login);
    for (const auto& login : groups.error()) is_writer[login] = cache.has_write_permission(login);
  }
}

std::vector<std::string> load_source_approvers(ReadCache& cache, const github::PullRequest& source) {
  cache.prefetch<&Reader::list_reviews>(source.number);
  auto pushes = source.from_fork ? std::vector<github::Push>{} : cache.read<&Reader::list_pushes>(source.head);
  // The source's branch has usually been deleted, and its name may have been reused.
  while (!pushes.empty() && pushes.back().after != source.head_sha) pushes.pop_back();
  const policy::ApprovalFacts facts{
      .reviews = cache.list_reviews(source.number),
      .review_cutoff = policy::get_review_cutoff(cache.read<&Reader::list_events>(source.number), pushes)};
  return policy::list_approvers(source, pushes, facts, cache.self);
}

/// Returns nullopt unless the author of the source `id` is among `reviewers`.
std::optional<policy::SourceReview> load_source_review(ReadCache& cache, const SourceId& id,
                                                       const std::vector<std::string>& reviewers) {
  const auto records = cache.store.list_records({.source = id});
  if (!id.is_commit() && !records.empty() && !policy::contains_name(reviewers, records.front().author))
    return std::nullopt;
  const auto source = load_source(cache, id);
  if (!source) return std::nullopt;
  const auto author =
      source->is_bare_commit() ? cache.read<&Reader::get_commit_author>(source->commit) : source->pull.author;
  if (!policy::contains_name(reviewers, author)) return std::nullopt;
  const auto reviewed = source->is_bare_commit() ? load_source_id(cache, source->commit) : id;
  if (reviewed.is_commit()) return policy::SourceReview{author};
  return policy::SourceReview{author, load_source_approvers(cache, require_source(cache, reviewed).pull)};
}

void add_patch_id(ReadCache& cache, const policy::GateFacts& gate, git::CommitId head, policy::ApprovalFacts& facts) {
  // GitHub eventually deletes a replaced head, whose patch is then unknown.
  if (facts.patches.contains(head) || !cache.mirror.fetch_if_available(head)) return;
  facts.patches[head] = git::compute_patch_id(cache.get_git(), get_branch_change(cache.get_git(), gate.tip, head));
}

}  // namespace

policy::ApprovalFacts load_approvals(ReadCache& cache, const policy::GateFacts& gate, const policy::Source* source,
                                     const std::vector<SourceId>& members) {
  const auto& pull = gate.thread.pull;
  const auto& settings = gate.rules.approvals;
  policy::ApprovalFacts facts{.reviews = cache.list_reviews(pull.number),
                              .source_author = source != nullptr ? source->pull.author : ""};
  std::vector<std::string> reviewers;
  for (const auto& review : policy::get_latest_reviews(facts.reviews)) {
    reviewers.push_back(review.author);
    cache.prefetch<&Reader::get_permission>(review.author);
    const auto reviewed_head = policy::get_reviewed_head(review, gate.pushes);
    if (gate.is_own && reviewed_head && reviewed_head != pull.head_sha &&
        review.verdict == github::Review::Verdict::approved) {
      add_patch_id(cache, gate, reviewed_head, facts);
      add_patch_id(cache, gate, pull.head_sha, facts);
    }
  }
  if (!gate.is_own && !reviewers.empty())
    facts.review_cutoff = policy::get_review_cutoff(cache.read<&Reader::list_events>(pull.number), gate.pushes);
  if (source != nullptr && policy::can_carry_over_approvals(gate, *source)) {
    add_patch_id(cache, gate, pull.head_sha, facts);
    // The source's reviewers saw its own change, and not that of an intermediate backport.
    facts.source_patch = git::compute_patch_id(cache.get_git(), load_merged_change(cache, *source).get_net_change());
  }
  if (source != nullptr && (!facts.source_patch.empty() || policy::contains_name(reviewers, facts.source_author))) {
    facts.source_approvers = load_source_approvers(cache, source->pull);
    reviewers.append_range(facts.source_approvers);
  }
  for (const auto& id : source != nullptr && source->is_bare_commit() ? std::vector{source->id} : members) {
    if (auto review = reviewers.empty() ? std::nullopt : load_source_review(cache, id, reviewers))
      facts.other_sources.push_back(std::move(*review));
  }
  for (const auto& review : facts.other_sources) reviewers.append_range(review.approvers);
  if (settings.codeowners || gate.branch_rules.codeowners) facts.owner_groups = load_owner_groups(cache, gate);
  if (reviewers.empty()) return facts;

  auto names = facts.owner_groups | std::views::join | std::ranges::to<std::vector>();
  names.append_range(settings.from);
  for (const auto& name : names) {
    if (name.contains('/')) facts.teams[name] = cache.read<&Reader::list_team_members>(name);
  }
  std::ranges::copy_if(reviewers, std::back_inserter(facts.writers),
                       [&](const auto& login) { return cache.has_write_permission(login); });
  return facts;
}

}  // namespace bot
