// One connection, which hides SOCI and the differences between SQLite and PostgreSQL. Statements use the parameters :1,
// :2 and so on, and are prepared once.
#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "bot/store/database.h"
#include "bot/store/sql_values.h"

namespace bot {

bool is_postgresql_url(const std::string& location);

class Sql {
 public:
  explicit Sql(const std::string& location);
  ~Sql();

  /// Returns false if the server has closed this idle connection.
  bool is_alive() const;

  /// Begins a write transaction. Closing the connection rolls it back.
  void begin(Durability commit);
  void commit();
  /// An advisory lock, held until the transaction ends. SQLite needs none, since it has a single writer.
  enum class Lock { schema = 1, leases = 2 };
  void acquire_lock(Lock lock);

  /// Runs `statement` without caching it.
  void run_once(const std::string& statement);
  bool has_table(const std::string& name);

  /// Returns the number of affected rows.
  std::int64_t run(const std::string& statement, const auto&... parameters) {
    return execute(statement, to_sql_values(parameters...), {}, {});
  }

  /// `on_row` must not use this connection.
  template <class Row>
  void select_each(const auto& on_row, const std::string& statement, const auto&... parameters) {
    execute(statement, to_sql_values(parameters...), to_sql_values(Row{}),
            [&](const SqlValues& sql_values) { on_row(from_sql_values<Row>(sql_values)); });
  }

  template <class Row>
  std::vector<Row> select_all(const std::string& statement, const auto&... parameters) {
    std::vector<Row> rows;
    select_each<Row>([&](Row&& row) { rows.push_back(std::move(row)); }, statement, parameters...);
    return rows;
  }

  template <class Row>
  std::optional<Row> select_first(const std::string& statement, const auto&... parameters) {
    auto rows = select_all<Row>(statement, parameters...);
    if (rows.empty()) return std::nullopt;
    return std::move(rows.front());
  }

 private:
  /// `shape` has the types of the result columns.
  std::int64_t execute(const std::string& statement, SqlValues parameters, SqlValues shape,
                       const std::function<void(const SqlValues&)>& on_row);

  struct Session;
  std::unique_ptr<Session> session_;
};

template <class Row>
std::vector<Row> read_all(Database& database, const std::string& statement, const auto&... parameters) {
  std::vector<Row> rows;
  database.read([&](Sql& sql) { rows = sql.select_all<Row>(statement, parameters...); });
  return rows;
}

template <class Row>
std::optional<Row> read_first(Database& database, const std::string& statement, const auto&... parameters) {
  std::optional<Row> row;
  database.read([&](Sql& sql) { row = sql.select_first<Row>(statement, parameters...); });
  return row;
}

/// Inserts a row of `keys` and then `values`, both lists of column names, or updates the one with these keys.
std::string format_upsert_statement(std::string_view table, std::string_view keys, std::string_view values);

}  // namespace bot
