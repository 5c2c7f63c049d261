#include "bot/store/store_reader.h"

#include "bot/store/selects.h"
#include "policy/sync/sync_planner.h"

namespace bot {
namespace {

std::string select_repositories(std::string_view clauses) {
  return fmt::format(
      "SELECT repository, installation, full_name, default_branch, clone_url, html_url FROM repositories {}", clauses);
}

}  // namespace

template <class Select>
auto StoreReader::read(Select select) const {
  std::invoke_result_t<Select, Sql&> rows;
  database_.read([&](Sql& sql) { rows = select(sql); });
  if (read_set_ != nullptr) read_set_->emplace_back([select, rows](Sql& sql) { return select(sql) == rows; });
  return rows;
}

std::vector<policy::BackportRecord> StoreReader::list_records(const policy::RecordFilter& filter) const {
  return read([id = repository_, filter](Sql& sql) { return select_backport_records(sql, id, filter); });
}

std::vector<policy::GateRecord> StoreReader::list_gates(const policy::GateFilter& filter) const {
  return read([id = repository_, filter](Sql& sql) { return select_gate_records(sql, id, filter); });
}

std::optional<policy::GateRecord> StoreReader::find_gate(policy::PullNumber pull) const {
  auto gates = list_gates({.pull = pull});
  return gates.empty() ? std::nullopt : std::optional{std::move(gates.front())};
}

std::vector<policy::CommandComment> StoreReader::list_commands(policy::PullNumber thread) const {
  return read([id = repository_, thread](Sql& sql) {
    return sql.select_all<policy::CommandComment>(
        "SELECT comment, author, given_at, words, accepted, acknowledged FROM orders "
        "WHERE repository = :1 AND thread = :2 ORDER BY given_at, comment",
        id, thread);
  });
}

std::optional<std::string> StoreReader::find_encoded_note(const std::string& name) const {
  return read([id = repository_, name](Sql& sql) { return select_note(sql, id, name); });
}

std::vector<policy::ObservationRecord> StoreReader::list_observations(policy::PullNumber thread, Time now) const {
  std::vector<policy::ObservationRecord> records;
  for (const auto& [row, event_time, observed_at] : read_all<std::tuple<ObservationRow, Time, Time>>(
           database_,
           "SELECT thread, kind, name, value, event_time, observed_at FROM observations "
           "WHERE repository = :1 AND thread = :2 AND observed_at + 0 > :3",
           repository_, thread, Time{now - policy::observation_lifetime}))
    records.push_back({decode_observation(row), event_time, observed_at});
  return records;
}

std::map<policy::BranchName, policy::BranchPoint> StoreReader::list_branch_points() const {
  const auto rows = read_all<std::pair<std::string, policy::BranchPoint>>(
      database_, "SELECT target, commit_id, committed_at FROM forks WHERE repository = :1", repository_);
  return {rows.begin(), rows.end()};
}

std::optional<Time> StoreReader::find_history_start() const {
  return find_cached_note(policy::notes::history_start).or_else([&] {
    return find_cached_note(policy::notes::first_sync).transform([](Time time) {
      return time - policy::full_sync_window;
    });
  });
}

Time StoreReader::get_watch_start(Time now) const {
  return find_cached_note(policy::notes::first_sync).value_or(now) - policy::full_sync_window;
}

std::vector<policy::BranchName> StoreReader::list_targets_with_records() const {
  // Skips from one target to the next in the index. DISTINCT would read every record.
  const std::string statement = R"(
    WITH RECURSIVE found (name) AS (
      SELECT min(target) FROM records WHERE repository = :1
      UNION ALL
      SELECT (SELECT min(target) FROM records WHERE repository = :1 AND target > name) FROM found WHERE name IS NOT NULL)
    SELECT name FROM found WHERE name IS NOT NULL)";
  return read_all<std::string>(database_, statement, repository_);
}

bool StoreReader::is_pull_known(policy::PullNumber pull) const {
  const auto item = encode_work_item({repository_, policy::SourceItem{pull}});
  const std::string statement = R"(
    SELECT 1 WHERE EXISTS (SELECT 1 FROM leases WHERE repository = :1 AND kind = :2 AND subject = :3)
                OR EXISTS (SELECT 1 FROM records WHERE repository = :1 AND source = :3)
                OR EXISTS (SELECT 1 FROM judged WHERE repository = :1 AND source = :3)
                OR EXISTS (SELECT 1 FROM judged WHERE repository = :1 AND pull = :4))";
  return read_first<int>(database_, statement, repository_, item.kind, item.subject, pull).has_value();
}

bool StoreReader::is_leased(const policy::WorkSubject& subject) const {
  const auto item = encode_work_item({repository_, subject});
  return read_first<int>(database_, "SELECT 1 FROM leases WHERE repository = :1 AND kind = :2 AND subject = :3",
                         item.repository, item.kind, item.subject)
      .has_value();
}

SourceItemCounts StoreReader::count_source_items(Time now) const {
  const std::string statement = R"(
    SELECT (SELECT count(*) FROM queue
            WHERE repository = :1 AND kind = :2 AND backport = 0 AND failures = 0 AND is_background + 0 = 0
              AND due + 0 <= :3),
           (SELECT count(*) FROM leases WHERE repository = :1 AND kind = :2 AND expires > :3))";
  const auto [due, leased] = *read_first<std::pair<std::int64_t, std::int64_t>>(database_, statement, repository_,
                                                                                WorkItemRow::Kind::source, now);
  return {due, leased};
}

std::optional<policy::RepositoryRecord> find_repository(Database& database, policy::RepositoryId id) {
  return read_first<policy::RepositoryRecord>(database, select_repositories("WHERE repository = :1"), id);
}

std::optional<policy::RepositoryRecord> find_repository_by_name(Database& database, const std::string& full_name) {
  return read_first<policy::RepositoryRecord>(
      database, select_repositories("WHERE lower(full_name) = lower(:1) ORDER BY repository DESC"), full_name);
}

std::vector<policy::RepositoryRecord> list_repositories(Database& database) {
  return read_all<policy::RepositoryRecord>(database, select_repositories("ORDER BY lower(full_name)"));
}

}  // namespace bot
