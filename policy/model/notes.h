// Notes: small stored values, such as cursors and caches. Their names and encodings are a stored format.
#pragma once

#include <map>

#include "policy/model/ids.h"

namespace policy {

template <class Value>
struct NoteKey {
  std::string name;
  /// Without one, the note never expires.
  std::optional<Duration> lifetime;
};

/// The settings file as it was last read.
struct StoredSettings {
  /// Zero if a push may have changed the file since.
  git::CommitId commit;
  std::string text;
};

/// A bare commit, and the threads whose commands request it.
struct CommitRequest {
  git::CommitId commit;
  std::vector<PullNumber> threads;
};

/// The last edit of a comment that changed its command lines.
struct CommandEdit {
  std::string editor;
  std::string text;
};

struct ButtonPress {
  Time pressed_at;
  std::string login;
  std::string text;
};

struct PrerequisiteList {
  /// The target's tip at the time of the search.
  git::CommitId tip;
  std::vector<SourceId> sources;
};

/// What the last reconcile of a pull request has read of it.
struct PullRead {
  Time read_at;
  /// See `compute_pull_digest`.
  std::string digest;
};

/// Written by `serve` every few seconds, and by `sync` when it ends.
struct Heartbeat {
  Time written_at;
  /// GitHub's time minus the local time.
  Duration clock_offset{};
  /// Zero for `sync`.
  Duration sync_interval{};
};

/// The current name of each renamed target, by its former name.
using BranchRenames = std::map<BranchName, BranchName>;

/// The value of a note that only exists or does not.
using Flag = std::monostate;

/// Both are defined for each `Value` of the keys below.
template <class Value>
std::string encode_note(const Value& value);
template <class Value>
Value decode_note(std::string_view text);

namespace notes {

inline constexpr std::chrono::days cache_lifetime{60}, event_lifetime{30};

/// When the last scheduled sync was enqueued. Stored under repository 0.
inline const NoteKey<Time> scheduled_sync{"sync.started"};
/// Stored under repository 0.
inline const NoteKey<Heartbeat> heartbeat{"heartbeat"};
/// The earliest start of a sync's window. Stores from before schema version 3 lack it.
inline const NoteKey<Time> history_start{"sync.covered"};
/// When the repository's last complete sync began, and when its first did.
inline const NoteKey<Time> sync_cursor{"sync.cursor"}, first_sync{"sync.first"};
/// Non-empty while a full sync is due. Each request has its own token, so one made during a sync is not lost.
inline const NoteKey<std::string> full_sync_token{"sync.everything"};
inline const NoteKey<StoredSettings> settings{"settings"};
inline const NoteKey<std::string> last_valid_settings{"settings.good"};
/// The day on which GitHub last rejected a draft.
inline const NoteKey<Time> draft_rejection_day{"no-drafts"};
inline const NoteKey<BranchRenames> branch_renames{"renames"};

/// Since when the App's installations have not listed `repository`. Stored under repository 0.
inline NoteKey<Time> missing_since(RepositoryId repository) {
  return {fmt::format("missing/{}", repository), cache_lifetime};
}
/// The tip at the branch's last reconcile; zero if it was deleted.
inline NoteKey<git::CommitId> branch_tip(std::string_view branch) { return {fmt::format("tip/{}", branch)}; }
/// When the last force push to a target was detected.
inline NoteKey<Time> force_push_time(std::string_view target) {
  return {fmt::format("forced/{}", target), cache_lifetime};
}
/// The last tip of a deleted target, which identifies the target if it reappears under another name.
inline NoteKey<git::CommitId> deleted_tip(std::string_view branch) {
  return {fmt::format("deleted/{}", branch), std::chrono::days{1}};
}
inline NoteKey<CommitRequest> commit_request(const SourceId& source) { return {"commit/" + source.to_string()}; }
/// The number of accepted commands at the last reconcile of a bare commit.
inline NoteKey<std::int64_t> command_count(const SourceId& source) {
  return {"orders/" + source.to_string(), cache_lifetime};
}
/// The commit before a merged change, its last commit, and then its commits.
inline NoteKey<std::vector<git::CommitId>> merged_change(const SourceId& source, git::CommitId commit) {
  return {fmt::format("landing/{}/{}", source.to_string(), commit), cache_lifetime};
}
inline NoteKey<PrerequisiteList> prerequisites(git::CommitId commit, std::string_view target) {
  return {fmt::format("prerequisites/{}/{}", commit, target), cache_lifetime};
}
/// A conflict on `target` names `source` as a prerequisite.
inline NoteKey<Flag> prerequisite_use(const SourceId& source, std::string_view target) {
  return {fmt::format("needed/{}/{}", source.to_string(), target), cache_lifetime};
}
/// True while `source` conflicts with the round of `target`.
inline NoteKey<bool> round_conflict(const SourceId& source, std::string_view target) {
  return {fmt::format("alone/{}/{}", source.to_string(), target), cache_lifetime};
}
/// The backport whose commits a round takes for `source`; 0 for the source's own.
inline NoteKey<PullNumber> intermediate_backport(const SourceId& source, std::string_view target) {
  return {fmt::format("via/{}/{}", source.to_string(), target)};
}
/// A member of `round` that has no record has been enqueued once.
inline NoteKey<Flag> member_reload(PullNumber round, const SourceId& source) {
  return {fmt::format("asked/{}/{}", round, source.to_string()), cache_lifetime};
}
/// A merged pull request that refers to `source`. Sync stores it, since the source's reconcile may precede its own.
inline NoteKey<PullNumber> merged_manual_backport(const SourceId& source, std::string_view target) {
  return {fmt::format("claimed/{}/{}", source.to_string(), target), cache_lifetime};
}
inline NoteKey<std::string> ci_digest(PullNumber pull) { return {fmt::format("ci/{}", pull), cache_lifetime}; }
inline NoteKey<std::string> review_digest(PullNumber pull) { return {fmt::format("reviews/{}", pull), cache_lifetime}; }
inline NoteKey<PullRead> pull_read(PullNumber pull) { return {fmt::format("read/{}", pull), cache_lifetime}; }
/// The labels, assignees and reviewers of `backport` are set, although no status comment lists it.
inline NoteKey<Flag> applied_metadata(PullNumber backport) { return {fmt::format("metadata/{}", backport)}; }
inline NoteKey<CommandEdit> command_edit(PullNumber thread, CommentId comment) {
  return {fmt::format("editor/{}/{}", thread, comment), event_lifetime};
}
inline NoteKey<ButtonPress> button_press(PullNumber pull) { return {fmt::format("button/{}", pull), event_lifetime}; }
/// How many comments of `login` were refused on the day of `now`.
inline NoteKey<std::int64_t> refusal_count(std::string_view login, Time now) {
  const auto time = github::format_time(now);
  return {fmt::format("refusals/{}/{}", time.substr(0, time.find('T')), login), std::chrono::days{1}};
}
/// The commands of `login` in `thread` are refused up to this comment.
inline NoteKey<CommentId> last_refused_comment(PullNumber thread, std::string_view login) {
  return {fmt::format("refused/{}/{}", thread, login), cache_lifetime};
}

}  // namespace notes
}  // namespace policy
