#include "bot/reconcile/load/query_resolver.h"

#include <spdlog/spdlog.h>

#include <ranges>

#include "bot/reconcile/errors.h"
#include "bot/reconcile/load/backport_commits.h"
#include "bot/reconcile/load/backport_pulls.h"
#include "bot/reconcile/load/branch_history.h"
#include "bot/reconcile/load/checks.h"
#include "bot/reconcile/load/conflicts.h"
#include "bot/reconcile/load/gate_loader.h"
#include "bot/reconcile/load/manual_backports.h"
#include "bot/reconcile/load/picks.h"
#include "bot/reconcile/load/source_history.h"

namespace bot {
namespace {

using github::Reader;
using Commits = std::vector<git::CommitId>;

/// Limits the number of threads that the prefetches start.
constexpr size_t query_batch_size = 16;

// Each `prefetch` starts the reads of a query, and appends the commits that it needs.

void prefetch(ReadCache&, const auto&, Commits&) {}
void prefetch(ReadCache& cache, const policy::ThreadQuery& query, Commits&) {
  cache.prefetch<&Reader::find_thread>(query.thread);
  cache.prefetch<&Reader::list_comments>(query.thread);
}
void prefetch(ReadCache& cache, const policy::EventsQuery& query, Commits&) {
  cache.prefetch<&Reader::list_events>(query.thread);
}
void prefetch(ReadCache& cache, const policy::ReactionsQuery& query, Commits&) {
  cache.prefetch<&Reader::list_reactions>(query.thread, query.comment);
}
void prefetch(ReadCache& cache, const policy::PermissionQuery& query, Commits&) {
  cache.prefetch<&Reader::get_permission>(query.login);
}
void prefetch(ReadCache& cache, const policy::PushesQuery& query, Commits&) {
  cache.prefetch<&Reader::list_pushes>(query.branch);
}
void prefetch(ReadCache& cache, const policy::OwnCheckQuery& query, Commits&) {
  cache.prefetch<&Reader::list_check_runs>(query.commit);
}
void prefetch(ReadCache& cache, const policy::CiQuery& query, Commits&) { prefetch_ci(cache, query.commit); }
void prefetch(ReadCache& cache, const policy::CommitQuery& query, Commits&) {
  cache.prefetch<&Reader::resolve_commit>(query.name);
}
void prefetch(ReadCache& cache, const policy::SourceHistoryQuery& query, Commits&) {
  prefetch_source(cache, query.source);
}
void prefetch(ReadCache& cache, const policy::RoundHeadQuery& query, Commits&) {
  cache.prefetch<&Reader::list_reviews>(query.round);
}

void prefetch(ReadCache& cache, const policy::ReviewsQuery& query, Commits&) {
  cache.prefetch<&Reader::list_reviews>(query.pull);
}
void prefetch(ReadCache& cache, const policy::MergeStatusQuery& query, Commits& commits) {
  commits.insert(commits.end(), {query.head, cache.get_tip(query.target)});
}
void prefetch(ReadCache& cache, const policy::BranchPointQuery& query, Commits& commits) {
  commits.insert(commits.end(), {cache.get_tip(query.base), cache.get_tip(query.target)});
}

void prefetch(ReadCache& cache, const policy::TargetQuery& query, Commits& commits) {
  prefetch_target(cache, query.source, query.target);
  const auto source = require_source(cache, query.source);
  if (!source.commit && !source.pull.open) return;
  // An open source gets a preview.
  commits.append_range(source.commit ? list_source_commits(cache, source)
                                     : Commits{source.pull.head_sha, cache.get_tip(source.pull.base)});
  commits.push_back(cache.get_tip(query.target));
}

void prefetch(ReadCache& cache, const policy::GateQuery& query, Commits& commits) {
  const auto& pull = cache.find_pull(query.pull).value();
  prefetch_gate(cache, pull.number, pull.base, pull.head_sha);
  if (!pull.from_fork) cache.prefetch<&Reader::list_pushes>(pull.head);
  commits.insert(commits.end(), {pull.head_sha, cache.get_tip(pull.base)});
}

void prefetch(ReadCache& cache, const policy::ManualBackportQuery& query, Commits& commits) {
  const auto& pull = cache.find_pull(query.pull).value();
  if (pull.open && cache.get_settings().is_target(pull.base)) prefetch(cache, policy::GateQuery{query.pull}, commits);
}

auto resolve(ReadCache& cache, const policy::NoteQuery& query) {
  // The gate of a bare commit's backport restores this note from its marker.
  for (const auto& [source, request] : cache.discovered_commits) {
    if (query.name == policy::notes::commit_request(source).name && !cache.store.find_encoded_note(query.name))
      return std::optional{policy::encode_note(request)};
  }
  return cache.store.find_encoded_note(query.name);
}
auto resolve(ReadCache& cache, const policy::RecordsQuery& query) { return cache.store.list_records(query.filter); }
auto resolve(ReadCache& cache, const policy::GatesQuery& query) { return cache.store.list_gates(query.filter); }
auto resolve(ReadCache& cache, const policy::CommandsQuery& query) { return cache.store.list_commands(query.thread); }
auto resolve(ReadCache& cache, const policy::ThreadQuery& query) { return cache.find_thread(query.thread); }
auto resolve(ReadCache& cache, const policy::EventsQuery& query) {
  return cache.read<&Reader::list_events>(query.thread);
}
auto resolve(ReadCache& cache, const policy::ReviewsQuery& query) { return cache.list_reviews(query.pull); }
auto resolve(ReadCache& cache, const policy::ReactionsQuery& query) {
  return cache.read<&Reader::list_reactions>(query.thread, query.comment);
}
auto resolve(ReadCache& cache, const policy::PermissionQuery& query) {
  return cache.read<&Reader::get_permission>(query.login);
}
auto resolve(ReadCache& cache, const policy::PushesQuery& query) {
  return cache.read<&Reader::list_pushes>(query.branch);
}
auto resolve(ReadCache& cache, const policy::OwnCheckQuery& query) {
  return load_own_check(cache, query.commit, query.name);
}
auto resolve(ReadCache& cache, const policy::CiQuery& query) { return load_ci(cache, query.commit); }
auto resolve(ReadCache& cache, const policy::MergeMethodsQuery&) { return cache.read<&Reader::list_merge_methods>(); }
auto resolve(ReadCache& cache, const policy::BranchRulesQuery& query) {
  return cache.read<&Reader::get_branch_rules>(query.branch);
}
auto resolve(ReadCache& cache, const policy::UpdatedPullsQuery& query) {
  return cache.read<&Reader::list_pulls_updated_since>(github::PullFilter{}, query.since);
}
auto resolve(ReadCache& cache, const policy::SourceQuery& query) { return load_source(cache, query.source); }
auto resolve(ReadCache& cache, const policy::GateQuery& query) { return load_gate(cache, query.pull); }
auto resolve(ReadCache& cache, const policy::RebuildQuery& query) { return build_new_head(cache, query); }
auto resolve(ReadCache& cache, const policy::RoundsQuery& query) { return list_rounds(cache, query.target); }

policy::NamedCommit resolve(ReadCache& cache, const policy::CommitQuery& query) {
  const auto id = cache.read<&Reader::resolve_commit>(query.name);
  return {id, id && query.needs_history && !find_source_branch(cache, id).empty()};
}
policy::SourceHistory resolve(ReadCache& cache, const policy::SourceHistoryQuery& query) {
  const auto source = load_source(cache, query.source);
  return source ? load_source_history(cache, *source) : policy::SourceHistory{};
}
auto resolve(ReadCache& cache, const policy::TargetQuery& query) {
  return load_target(cache, require_source(cache, query.source), query.target);
}
auto resolve(ReadCache& cache, const policy::MemberRoundsQuery& query) {
  return load_member_rounds(cache, require_source(cache, query.source), query.target, query.merged_backports);
}
auto resolve(ReadCache& cache, const policy::DuplicateQuery& query) {
  return load_duplicate_request(cache, require_source(cache, query.source), query.target);
}
auto resolve(ReadCache& cache, const policy::ManualBackportSearchQuery& query) {
  return search_manual_backports(cache, require_source(cache, query.source), query.target, query.listed_pulls);
}
auto resolve(ReadCache& cache, const policy::ManualBackportQuery& query) {
  return load_manual_backport(cache, cache.find_pull(query.pull).value());
}
auto resolve(ReadCache& cache, const policy::PrerequisiteQuery& query) {
  return load_prerequisites(
      cache, load_delivered_change(cache, require_source(cache, query.source), query.intermediate_backport),
      query.target);
}
auto resolve(ReadCache& cache, const policy::UnlistedMembersQuery& query) {
  return load_unlisted_members(cache, cache.find_pull(query.round).value());
}

/// Runs `load`, and returns its error unless that makes the whole snapshot unusable.
std::optional<policy::Error> capture_error(Time now, const std::function<void()>& load) {
  try {
    load();
    return std::nullopt;
  } catch (const DatabaseError&) {
    throw;
  } catch (const git::CorruptionError&) {
    throw;
  } catch (const RepositoryChanged&) {
    throw;
  } catch (const std::exception& exception) {
    return to_error(exception, now);
  }
}

void run_prefetch(const ReadCache& cache, const std::function<void()>& fetch) {
  if (const auto error = capture_error(cache.now, fetch)) spdlog::debug("a prefetch failed: {}", error->message);
}

}  // namespace

void prefetch_merge_commit(ReadCache& cache, git::CommitId commit) {
  run_prefetch(cache, [&] { cache.mirror.fetch_merge_commit(commit); });
}

void resolve_queries(ReadCache& cache, std::span<const policy::Query> queries, policy::QueryResults& results) {
  for (const auto batch : queries | std::views::chunk(query_batch_size)) {
    Commits commits;
    for (const auto& query : batch)
      capture_error(cache.now, [&] { std::visit([&](const auto& typed) { prefetch(cache, typed, commits); }, query); });
    run_prefetch(cache, [&] { cache.mirror.fetch(std::move(commits)); });
    for (const auto& query : batch) {
      std::visit(
          [&](const auto& typed) {
            if (results.find(typed) != nullptr) return;
            if (const auto error = capture_error(cache.now, [&] { results.set(typed, resolve(cache, typed)); }))
              results.set(typed, std::unexpected(*error));
          },
          query);
    }
  }
}

}  // namespace bot
