// Resolves a planner's queries.
#pragma once

#include "bot/reconcile/load/read_cache.h"

namespace bot {

/// Resolves `queries` concurrently, with one fetch. An I/O error becomes the result of its query. An error that makes
/// the whole snapshot unusable is thrown: DatabaseError, git::CorruptionError or RepositoryChanged.
void resolve_queries(ReadCache& cache, std::span<const policy::Query> queries, policy::QueryResults& results);

/// Fetches `commit`, and ignores an error that a later fetch will report.
void prefetch_merge_commit(ReadCache& cache, git::CommitId commit);

}  // namespace bot
