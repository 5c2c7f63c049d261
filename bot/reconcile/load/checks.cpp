#include "bot/reconcile/load/checks.h"

#include "policy/text/managed_content.h"

namespace bot {

using github::Reader;

void prefetch_ci(ReadCache& cache, git::CommitId commit) {
  cache.prefetch<&Reader::list_check_runs>(commit);
  cache.prefetch<&Reader::list_statuses>(commit);
  cache.prefetch<&Reader::list_runs>(commit);
}

policy::CiFacts load_ci(ReadCache& cache, git::CommitId commit) {
  prefetch_ci(cache, commit);
  return {list_checks(cache, commit), cache.read<&Reader::list_runs>(commit)};
}

std::vector<github::Check> list_checks(ReadCache& cache, git::CommitId commit) {
  cache.prefetch<&Reader::list_statuses>(commit);
  auto checks = cache.read<&Reader::list_check_runs>(commit);
  checks.append_range(cache.read<&Reader::list_statuses>(commit));
  return checks;
}

std::optional<github::Check> load_own_check(ReadCache& cache, git::CommitId commit, std::string_view name) {
  return policy::find_own_check(
      cache.app_id != 0 ? cache.read<&Reader::list_check_runs>(commit) : list_checks(cache, commit), name,
      cache.app_id);
}

}  // namespace bot
