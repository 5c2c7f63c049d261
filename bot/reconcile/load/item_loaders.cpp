#include "bot/reconcile/load/item_loaders.h"

#include "bot/reconcile/errors.h"
#include "bot/reconcile/load/backport_pulls.h"
#include "bot/reconcile/load/gate_loader.h"
#include "bot/reconcile/load/query_resolver.h"
#include "bot/reconcile/load/source_history.h"
#include "github/api/app.h"
#include "policy/settings/branch_names.h"
#include "policy/sync/event_filter.h"
#include "policy/text/markdown.h"

namespace bot {

using github::Reader;

policy::SourceFacts load_source_facts(ReadCache& cache, const SourceId& id, git::CommitId merge_commit) {
  policy::SourceFacts facts{.id = id,
                            .records = cache.store.list_records({.source = id}),
                            .backport_gates = cache.store.list_gates({.source = id})};
  prefetch_source(cache, id);
  for (const auto& record : facts.records) {
    if (record.state != policy::BackportState::refused) prefetch_target(cache, id, record.target);
    if (record.state == policy::BackportState::waiting && !record.requester.empty())
      cache.prefetch<&Reader::get_permission>(record.requester);
  }
  if (merge_commit && cache.mirror.exists()) prefetch_merge_commit(cache, merge_commit);
  for (const auto number : list_request_threads(cache, id)) {
    if (auto thread = cache.find_thread(number)) facts.threads.push_back(std::move(*thread));
  }
  return facts;
}

policy::GateItemFacts load_gate_item_facts(ReadCache& cache, const policy::GateItem& item) {
  const auto* source = std::get_if<SourceId>(&item.lease_key);
  cache.prefetch_branches();
  cache.prefetch<&Reader::find_thread>(item.pull);
  cache.prefetch<&Reader::list_comments>(item.pull);
  if (source != nullptr) prefetch_source(cache, *source);
  if (const auto gate = cache.store.find_gate(item.pull); gate && policy::is_outstanding(gate->result.state)) {
    prefetch_gate(cache, item.pull, gate->target, gate->head);
    if (source != nullptr) cache.prefetch<&Reader::list_pushes>(policy::format_backport_branch(*source, gate->target));
  }
  auto thread = cache.find_thread(item.pull);
  if (thread && source != nullptr && cache.self.is(thread->pull.author)) {
    // The marker of a bare commit's backport outlives the store.
    const auto marker = policy::parse_marker(thread->pull.body);
    if (const auto commit = git::CommitId::parse(marker.field("commit")); commit && SourceId(*commit) == *source)
      add_commit_request(cache, *commit, policy::parse_number(marker.field("thread")).value_or(0));
  }
  return {item, std::move(thread)};
}

policy::BranchFacts load_branch_facts(ReadCache& cache, const BranchName& branch, git::CommitId delivered_tip,
                                      Time due) {
  // The counts are read after the round trip for the branches, during which a burst of events arrives.
  cache.get_branches();
  const auto counts = cache.store.count_source_items(cache.now);
  return {branch, cache.store.find_note(policy::notes::branch_tip(branch)), delivered_tip,
          policy::get_round_delay(counts.due, counts.leased, due >= cache.now)};
}

policy::SyncFacts load_sync_facts(ReadCache& cache, std::optional<Time> requested_start,
                                  std::optional<Time> min_history_start) {
  using github::PullFilter;
  const auto& store = cache.store;
  const auto history_start = store.find_history_start();
  if (!requested_start && min_history_start < history_start.value_or(Time::max())) requested_start = min_history_start;
  policy::SyncFacts facts{{store.find_note(policy::notes::sync_cursor),
                           store.find_note(policy::notes::full_sync_token).value_or(""), requested_start,
                           history_start}};
  const auto since = facts.window.get_start(cache.now);
  const auto& settings = cache.get_settings();

  cache.expect_confirmed_settings();
  cache.prefetch<&Reader::list_issues_updated_since>(since);
  cache.prefetch<&Reader::list_comments_updated_since>(since);
  // In this order, a pull request that is closed between the two reads is in both lists.
  if (facts.window.is_full())
    facts.pulls = cache.read<&Reader::list_pulls_updated_since>(PullFilter{.state = PullFilter::State::open}, Time{});
  facts.pulls.append_range(cache.read<&Reader::list_pulls_updated_since>(
      PullFilter{.state = facts.window.is_full() ? PullFilter::State::closed : PullFilter::State::all}, since));
  facts.pulls.append_range(cache.read<&Reader::list_issues_updated_since>(since));
  std::ranges::stable_sort(facts.pulls, std::greater{}, &github::PullRequest::updated_at);
  facts.comments = cache.read<&Reader::list_comments_updated_since>(since);
  for (const auto& pull : facts.pulls) {
    if (!policy::is_backport_related(settings, pull) && store.is_pull_known(pull.number))
      facts.known_pulls.insert(pull.number);
  }
  facts.open_gates = store.list_gates({.is_open = true});
  facts.branch_points = store.list_branch_points();

  return facts;
}

policy::AppSyncFacts load_app_sync_facts(ReadCache& cache, std::vector<policy::RepositoryRecord> stored_repositories,
                                         const std::vector<std::string>& selected_names) {
  policy::AppSyncFacts facts{.stored_repositories = std::move(stored_repositories), .selected_names = selected_names};
  const auto add_repository = [&](const github::Repository& repository, std::int64_t installation) {
    facts.listed_repositories.push_back({policy::to_repository_record(repository, installation), repository.is_active});
  };
  // One unreadable repository or installation must not block the others.
  const auto try_read = [&](const auto& read) {
    try {
      read();
      return true;
    } catch (const std::runtime_error& exception) {
      facts.error = to_error(exception, cache.now);
      return false;
    }
  };
  if (cache.app_id == 0) {
    for (const auto& name : selected_names) {
      try_read([&] {
        add_repository(github::get_repository(cache.client, github::token_installation, name),
                       github::token_installation);
      });
    }
    return facts;
  }
  for (const auto& installation : github::list_installations(cache.client)) {
    const auto list_repositories = [&] {
      for (const auto& repository : github::list_repositories(cache.client, installation.id)) {
        if (selected_names.empty() || policy::contains_name(selected_names, repository.full_name))
          add_repository(repository, installation.id);
      }
    };
    if (installation.suspended || !try_read(list_repositories))
      facts.unreadable_installations.push_back(installation.id);
  }
  return facts;
}

}  // namespace bot
