// The members of Repository that read and write commits.
#include <algorithm>
#include <ranges>
#include <set>

#include "git/odb/commit_format.h"
#include "git/odb/libgit2.h"
#include "git/odb/object_store.h"
#include "git/odb/repository.h"

namespace git {
namespace {

std::optional<Object> find_commit_object(ObjectStore& objects, CommitId id) {
  const auto size = id ? objects.find_size(id_cast<ObjectId>(id)) : std::nullopt;
  auto object = size && *size <= max_blob_size ? objects.find(id_cast<ObjectId>(id)) : std::nullopt;
  return object && object->type == ObjectType::commit ? object : std::nullopt;
}

Object require_commit(ObjectStore& objects, CommitId id) {
  if (auto object = find_commit_object(objects, id)) return *object;
  throw Error(fmt::format("the repository has no commit {}", id));
}

/// Checked before a revision walk, in which libgit2's error for an unknown id would be classified as corruption.
git_oid require_commit_oid(ObjectStore& objects, CommitId id) {
  require_commit(objects, id);
  return to_oid(id);
}

/// libgit2 1.5 cannot walk a shallow clone. Such a history is short, so this reads all of it, parents first.
std::vector<Commit> list_shallow_commits(Repository& repository, std::span<const CommitId> hidden, CommitId head) {
  std::set<CommitId> seen;
  std::vector<Commit> commits;
  const auto walk = [&](CommitId start) {
    commits.clear();
    std::vector<Commit> path;
    if (seen.insert(start).second) path.push_back(repository.commit(start));
    while (!path.empty()) {
      const auto& parents = path.back().parents;
      const auto next =
          std::ranges::find_if(parents, [&](CommitId id) { return seen.insert(id).second && repository.has(id); });
      if (next != parents.end()) {
        path.push_back(repository.commit(*next));
      } else {
        commits.push_back(std::move(path.back()));
        path.pop_back();
      }
    }
  };
  std::ranges::for_each(hidden, walk);
  walk(head);
  return commits;
}

}  // namespace

CommitId Repository::resolve(const std::string& revision) {
  if (const auto id = CommitId::parse(revision); id && has(*id)) return *id;
  // libgit2 1.5 does not parse a leading @ as HEAD.
  const bool is_head = revision == "@" || revision.starts_with("@^") || revision.starts_with("@~");
  const auto normalized = is_head ? "HEAD" + revision.substr(1) : revision;
  git_object* named = nullptr;
  // It also misparses `^@`, which means all parents, as the first parent.
  const bool is_single = !revision.contains('\0') && !revision.ends_with("^@");
  const int code = is_single ? git_revparse_single(&named, handle(), normalized.c_str()) : GIT_EINVALIDSPEC;
  const Owned<git_object, git_object_free> object{named};
  if (code == GIT_EAMBIGUOUS) throw Error(fmt::format("the revision '{}' is ambiguous; give more digits", revision));
  if (code == GIT_ENOTFOUND || code == GIT_EINVALIDSPEC || code == GIT_EUNBORNBRANCH || code == GIT_EPEEL) {
    const auto remote = "refs/remotes/origin/" + revision;
    git_oid found;
    const bool is_remote = is_single && git_reference_name_to_id(&found, handle(), remote.c_str()) == 0;
    throw Error(
        fmt::format("unknown revision '{}'{}", revision, is_remote ? "; did you mean origin/" + revision + "?" : ""));
  }
  check(code, fmt::format("looking up '{}'", revision));
  git_object* peeled = nullptr;
  if (git_object_peel(&peeled, named, GIT_OBJECT_COMMIT) < 0)
    throw Error(fmt::format("'{}' is not a commit", revision));
  const Owned<git_object, git_object_free> commit{peeled};
  return from_oid<CommitId>(*git_object_id(peeled));
}

bool Repository::has(CommitId id) { return find_commit_object(objects(), id).has_value(); }

Commit Repository::commit(CommitId id) { return parse_commit(id, require_commit(objects(), id).bytes); }

Change Repository::get_change(const Commit& commit) {
  if (commit.parents.empty()) return {.after = commit.tree};
  if (!has(commit.parents[0]))
    throw CorruptionError(fmt::format("the repository lacks the parent of {}; is it a shallow clone?", commit.id));
  return {.before = this->commit(commit.parents[0]).tree, .after = commit.tree};
}

CommitId Repository::write_commit(const Commit& commit, const std::function<std::string(std::string_view)>& sign) {
  auto bytes = format_commit(commit);
  if (sign) bytes = format_commit(commit, sign(bytes));
  ObjectTransaction transaction{objects()};
  const auto id = objects().write(ObjectType::commit, std::move(bytes));
  transaction.commit();
  return id_cast<CommitId>(id);
}

Signature Repository::user() {
  constexpr std::string_view operation = "reading git's settings";
  const auto files = acquire<git_config_free>(operation, git_repository_config, handle());
  if (const char* global = std::getenv("GIT_CONFIG_GLOBAL"))
    check(git_config_add_file_ondisk(files.get(), global, GIT_CONFIG_LEVEL_GLOBAL, handle(), 1), operation);
  const auto config = acquire<git_config_free>(operation, git_config_snapshot, files.get());
  const auto get_setting = [&](const char* variable, const std::string& key) {
    const char* value = std::getenv(variable);
    for (const auto& setting : {"committer." + key, "user." + key}) {
      if (value != nullptr || git_config_get_string(&value, config.get(), setting.c_str()) == 0) return value;
    }
    throw Error(fmt::format("git does not know who you are; run: git config --global user.{} VALUE", key));
  };
  const char* name = get_setting("GIT_COMMITTER_NAME", "name");
  const char* email = get_setting("GIT_COMMITTER_EMAIL", "email");
  const auto now = acquire<git_signature_free>("naming the committer", git_signature_now, name, email)->when;
  return {name, email, std::chrono::sys_seconds{std::chrono::seconds{now.time}}, std::chrono::minutes{now.offset}};
}

std::optional<CommitId> Repository::find_merge_base(CommitId one, CommitId other) {
  const std::array tips{require_commit_oid(objects(), one), require_commit_oid(objects(), other)};
  git_oid base;
  const int code = git_merge_base(&base, handle(), &tips.front(), &tips.back());
  if (code == GIT_ENOTFOUND && git_error_last()->klass == GIT_ERROR_MERGE) return std::nullopt;
  check(code, "looking for a merge base");
  return from_oid<CommitId>(base);
}

std::optional<CommitId> Repository::find_fork_point(CommitId trunk, CommitId branch) {
  for (const auto& commit : list_commits(std::array{branch}, trunk) | std::views::reverse) {
    if (commit.id != trunk) continue;
    if (commit.parents.empty()) return std::nullopt;
    trunk = commit.parents.front();
  }
  return trunk;
}

bool Repository::is_ancestor(CommitId ancestor, CommitId descendant) {
  const git_oid older = require_commit_oid(objects(), ancestor);
  const git_oid newer = require_commit_oid(objects(), descendant);
  if (ancestor == descendant) return true;
  const int found = git_graph_descendant_of(handle(), &newer, &older);
  check(found, "walking the history");
  return found == 1;
}

std::vector<Commit> Repository::list_commits(std::span<const CommitId> hidden, CommitId head) {
  if (git_repository_is_shallow(handle()) == 1) return list_shallow_commits(*this, hidden, head);
  constexpr std::string_view operation = "walking the history";
  const auto walk = acquire<git_revwalk_free>(operation, git_revwalk_new, handle());
  check(git_revwalk_sorting(walk.get(), GIT_SORT_TOPOLOGICAL | GIT_SORT_TIME | GIT_SORT_REVERSE), operation);
  git_oid oid = require_commit_oid(objects(), head);
  check(git_revwalk_push(walk.get(), &oid), operation);
  for (const auto& id : hidden) {
    oid = require_commit_oid(objects(), id);
    check(git_revwalk_hide(walk.get(), &oid), operation);
  }
  std::vector<Commit> commits;
  for (int code = 0; (code = git_revwalk_next(&oid, walk.get())) != GIT_ITEROVER;) {
    check(code, operation);
    commits.push_back(commit(from_oid<CommitId>(oid)));
  }
  return commits;
}

}  // namespace git
