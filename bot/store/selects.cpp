#include "bot/store/selects.h"

#include "bot/store/text.h"
#include "policy/report/report.h"

namespace bot {
namespace {

/// A conjunction of conditions, with its parameters. :1 is the repository.
class WhereClause {
 public:
  explicit WhereClause(policy::RepositoryId repository) : parameters(to_sql_values(repository)) {}

  /// Adds `condition` if `value` is set. `{}` in it stands for the value.
  template <class Value>
  void add(std::string_view condition, const std::optional<Value>& value) {
    if (!value) return;
    parameters.push_back(to_sql_value(*value));
    text += " AND " + fmt::format(fmt::runtime(condition), fmt::format(":{}", parameters.size()));
  }
  void add(std::string_view condition, bool is_set) {
    if (is_set) text += fmt::format(" AND {}", condition);
  }

  std::string text = "1 = 1";
  SqlValues parameters;
};

}  // namespace

// Rows are sorted here. With ORDER BY, SQLite prefers the index that gives the order to the one that selects few rows.

std::vector<policy::BackportRecord> select_backport_records(Sql& sql, policy::RepositoryId repository,
                                                            const policy::RecordFilter& filter) {
  WhereClause where(repository);
  where.add("source = {}", filter.source);
  where.add("target = {}", filter.target);
  where.add("source_branch = {}", filter.source_branch);
  where.add("pull = {}", filter.pull);
  where.add("commit_id = {}", filter.commit);
  where.add("state = {}", filter.state);
  where.add("blocking_source = {}", filter.blocking_source);
  where.add("source_merged_at >= {}", filter.source_merged_since);
  where.add("asked_at >= {}", filter.requested_since);
  where.add("state = 'merged' AND landed_at >= {}", filter.landed_since);
  where.add("outstanding = 1", filter.is_outstanding);
  where.add("seat <> 0", filter.has_round_membership);
  where.add("reverted_since = 1", filter.is_source_reverted);
  auto records = sql.select_all<policy::BackportRecord>(select_records(where.text), where.parameters);
  std::ranges::sort(records, policy::is_merged_before);
  return records;
}

std::vector<policy::GateRecord> select_gate_records(Sql& sql, policy::RepositoryId repository,
                                                    const policy::GateFilter& filter) {
  WhereClause where(repository);
  where.add("pull = {}", filter.pull);
  where.add("pull <> {}", filter.excluded_pull);
  where.add("source = {}", filter.source);
  where.add("pull IN (SELECT pull FROM records WHERE repository = :1 AND source = {} AND outstanding + 0 = 1)",
            filter.delivered_source);
  where.add("target = {}", filter.target);
  where.add("head = {}", filter.head);
  where.add("state = {}", filter.state);
  where.add("obstacle = {}", filter.obstacle);
  where.add("is_tracked = 1", filter.is_tracked);
  // The addition keeps SQLite from scanning all open gates when the filter names a few.
  where.add(filter.source || filter.delivered_source ? "ended + 0 = 0" : "ended = 0", filter.is_open);
  where.add("key_backport = 0", filter.is_external);
  where.add(fmt::format("key_kind = {}", std::to_underlying(WorkItemRow::Kind::branch)), filter.is_round);
  std::vector<policy::GateRecord> records;
  for (auto& row : sql.select_all<GateRow>(fmt::format("SELECT pull, {} FROM judged WHERE repository = :1 AND {}",
                                                       Columns<GateRow>::values, where.text),
                                           where.parameters)) {
    row.record.subject = decode_work_item(row.item).subject;
    records.push_back(std::move(row.record));
  }
  std::ranges::sort(records, {}, &policy::GateRecord::pull);
  return records;
}

std::optional<std::string> select_note(Sql& sql, policy::RepositoryId repository, const std::string& name) {
  return sql
      .select_first<std::string>("SELECT value FROM notes WHERE repository = :1 AND name = :2", repository,
                                 encode_bytes(name))
      .transform(decode_bytes);
}

}  // namespace bot
