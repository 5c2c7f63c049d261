#include "tests/load/history.h"

namespace load {

void store_history(bot::Store store, std::int64_t repository, int count, github::Time now, bool some_open) {
  using namespace std::chrono_literals;
  using policy::BackportState;
  for (int i = 0; i < count; ++i) {
    const std::int64_t number = 1'000'000 + std::int64_t{4} * i;
    const github::Time merged = now - (count - i) * 10min - 3h;
    const bool is_open = some_open && i % 100 == 1;
    const policy::BackportRecord record{
        .source = number,
        .target = history_target,
        .state = is_open ? BackportState::open : BackportState::merged,
        .pull = number + 1,
        .title = fmt::format("Fix the exit error when worker {} of the data loader dies", i),
        .author = fmt::format("author{}", i % 37),
        .requester = "maintainer",
        .commit = *git::CommitId::parse(fmt::format("{:040x}", number)),
        .requested_at = merged,
        .source_merged_at = merged,
        .landed_at = is_open ? github::Time{} : merged + 2h,
        .since = merged + 2h};
    policy::BackportRecord older = record;
    older.target = "release/3.2";
    older.pull = number + 2;
    const bool is_on_both = i % 10 == 0 && i % 100 != 0;
    std::vector<policy::StoreUpdate> updates{
        policy::PutBackportRecords{record.source, is_on_both ? std::vector{record, older} : std::vector{record}}};
    if (i % 100 == 0) updates.emplace_back(policy::PutBackportRecords{number + 3, {older}});
    if (is_open)
      updates.emplace_back(policy::PutGateRecord{
          {.pull = record.pull,
           .target = history_target,
           .subject = policy::GateItem{record.source, record.pull},
           .result = {BackportState::open, policy::Obstacle::approval, "One approval is missing.", {"ann"}}}});
    store.apply_updates(repository, updates, now);
  }
}

}  // namespace load
