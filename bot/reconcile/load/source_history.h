// Loads a source, what its merge added, and what has happened to that since.
#pragma once

#include "bot/reconcile/load/read_cache.h"
#include "policy/source/source_history.h"

namespace bot {

/// Starts the reads of `load_source`, and those of the source's threads.
void prefetch_source(ReadCache& cache, const SourceId& id);
/// Returns nullopt if `id` is neither a pull request nor a requested commit.
std::optional<policy::Source> load_source(ReadCache& cache, const SourceId& id);
/// Throws instead of returning nullopt.
policy::Source require_source(ReadCache& cache, const SourceId& id);

/// Makes `commit` a source for this snapshot and later ones. `thread` requests it, or is 0.
void add_commit_request(ReadCache& cache, git::CommitId commit, PullNumber thread);
/// Returns the source's own thread or, for a bare commit, the threads that request it.
std::vector<PullNumber> list_request_threads(ReadCache& cache, const SourceId& id);
/// Returns the pull request that merged `commit` into a source branch, or else the commit itself.
SourceId load_source_id(ReadCache& cache, git::CommitId commit);
/// Returns the source branch that contains `commit`, or an empty name.
BranchName find_source_branch(ReadCache& cache, git::CommitId commit);

/// Returns the commits that the following functions need, for one fetch.
std::vector<git::CommitId> list_source_commits(ReadCache& cache, const policy::Source& source);
policy::MergedChange load_merged_change(ReadCache& cache, const policy::Source& source);
/// Makes no API call if the change is cached.
policy::MergedChange load_merged_change(ReadCache& cache, const policy::BackportRecord& record);
policy::SourceHistory load_source_history(ReadCache& cache, const policy::Source& source);

/// If a revert was squashed with only its title, which contains `title`, appends its pull request's description to its
/// message.
void append_revert_descriptions(ReadCache& cache, std::vector<git::Commit>& commits, std::string_view title = {});

/// Whether the history of `tip` contains `change`, or a pick of it.
bool contains_merged_change(git::Repository& git, const policy::MergedChange& change, git::CommitId tip);

}  // namespace bot
