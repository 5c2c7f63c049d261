#include "bot/reconcile/load/read_cache.h"

#include <spdlog/spdlog.h>

#include <ranges>

#include "github/api/app.h"
#include "github/model/errors.h"

namespace bot {

using github::Reader;

ReadCache::ReadCache(ReadContext context)
    : ReadContext(std::move(context)),
      reader_(client, {repository.installation, &quota_call_count}, repository.full_name) {}

std::shared_future<git::Branches> ReadCache::prefetch_branches() {
  return start_once("branches", [this] { return mirror.list_remote_branches(); });
}

const git::Branches& ReadCache::get_branches() {
  const auto future = prefetch_branches();
  return future.get();
}

/// Under a former name, a search by head finds nothing, and the backport would be duplicated.
void ReadCache::check_repository(const github::Repository& current) const {
  if (current.id != repository.id)
    throw RepositoryChanged(std::nullopt,
                            fmt::format("{} is now the name of another repository", repository.full_name));
  if (current.full_name != repository.full_name)
    throw RepositoryChanged(policy::to_repository_record(current, repository.installation),
                            "the repository's new name");
}

const std::optional<github::PullRequest>& ReadCache::find_pull(PullNumber number) {
  const auto& pull = read<&Reader::find_thread>(number);
  if (pull && !pull->is_issue) check_repository(pull->repository);
  if (auto& reads = thread_reads_[number]; !reads.pull) reads.pull = pull;
  return pull;
}

std::optional<policy::Thread> ReadCache::find_thread(PullNumber number) {
  prefetch<&Reader::list_comments>(number);
  const auto& pull = find_pull(number);
  if (!pull) return std::nullopt;
  const auto& comments = read<&Reader::list_comments>(number);
  thread_reads_[number].comments =
      comments | std::views::transform(&github::Comment::id) | std::ranges::to<std::vector>();
  return policy::Thread{*pull, comments};
}

const std::vector<github::Review>& ReadCache::list_reviews(PullNumber pull) {
  const auto& reviews = read<&Reader::list_reviews>(pull);
  thread_reads_[pull].reviews = reviews;
  return reviews;
}

bool ReadCache::has_write_permission(const std::string& login) {
  return read<&Reader::get_permission>(login) != github::Permission::none;
}

/// Returns an empty string if there is no file. A 404 does not prove that, and the defaults would lift a freeze.
std::string ReadCache::load_settings_text(git::CommitId tip) {
  const std::string path(policy::settings_path);
  if (mirror.exists() && get_git().has(tip) && !mirror.has_path(tip, path)) return "";
  if (auto text = reader_.find_file(path, tip, policy::max_settings_size + 1)) return std::move(*text);

  // A repository with a target needs a mirror in any case.
  const auto is_default_target = [](const auto& branch) { return policy::Settings{}.is_target(branch.first); };
  try {
    if (std::ranges::any_of(get_branches(), is_default_target)) mirror.fetch({tip});
  } catch (const github::Error&) {
    if (store.find_cached_note(policy::notes::settings)) throw;
    // The report has to show a new repository's requests while git is unavailable.
    git_error_ = std::current_exception();
    return "";
  }
  if (mirror.has_path(tip, path))
    throw std::runtime_error(fmt::format("GitHub answered 404 for {}, which exists at {}", path, tip));
  return "";
}

std::shared_ptr<const ParsedSettings> ReadCache::load_settings() {
  const auto tip = get_tip(repository.default_branch);
  // After a rename of the default branch, the former name would give the default settings.
  if (!tip && !get_branches().empty()) {
    const auto current = github::get_repository(client, repository.installation, repository.full_name);
    check_repository(current);
    if (current.default_branch != repository.default_branch)
      throw RepositoryChanged(policy::to_repository_record(current, repository.installation), "the new default branch");
  }
  const auto stored = store.find_cached_note(policy::notes::settings);
  if (stored && tip && stored->commit == tip) return settings_cache.parse(repository.id, stored->text);

  const policy::StoredSettings current{tip, tip ? load_settings_text(tip) : ""};
  auto parsed = settings_cache.parse(repository.id, current.text);
  if (git_error_) return parsed;
  if (parsed->error.empty())
    cache_updates.emplace_back(policy::put_note(policy::notes::last_valid_settings, current.text));
  else
    spdlog::warn("{}: {}", policy::settings_path, parsed->error);
  // A slow reconcile must not overwrite the settings that a later one has stored.
  cache_updates.emplace_back(policy::compare_and_swap_note(policy::notes::settings, stored.value_or(current), current));
  if (stored && stored->text != current.text) cache_updates.emplace_back(policy::RequestFullSync{});
  return parsed;
}

const policy::RepositoryFacts& ReadCache::get_repository_facts() {
  if (repository_facts_) return *repository_facts_;
  const auto parsed = load_settings();
  policy::RepositoryFacts facts{repository,    self,           parsed->settings,
                                parsed->error, get_branches(), store.get_watch_start(now)};
  facts.settings.renamed_targets = store.find_note(policy::notes::branch_renames).value_or(policy::BranchRenames{});
  // A former name that has been reused is a target of its own.
  std::erase_if(facts.settings.renamed_targets,
                [&](const auto& rename) { return facts.branches.contains(rename.first); });
  return repository_facts_.emplace(std::move(facts));
}

}  // namespace bot
