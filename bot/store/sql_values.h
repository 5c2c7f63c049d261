// Conversions between C++ values and column values. Every column is a BIGINT or a TEXT, and none is NULL.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <tuple>
#include <variant>
#include <vector>

#include "policy/model/records.h"

namespace bot {

using SqlValue = std::variant<std::int64_t, std::string>;
using SqlValues = std::vector<SqlValue>;

/// Specialized for a struct that is a row: `tie` returns references to its members in the order of the columns.
template <class Row>
struct Columns;

template <class T>
concept StoredAsNumber = std::integral<T> || std::is_enum_v<T>;

SqlValue to_sql_value(StoredAsNumber auto value) { return static_cast<std::int64_t>(value); }
inline SqlValue to_sql_value(const std::string& text) { return text; }
inline SqlValue to_sql_value(github::Time time) { return time.time_since_epoch().count(); }
inline SqlValue to_sql_value(git::CommitId id) { return id ? id.hex() : ""; }
inline SqlValue to_sql_value(const policy::SourceId& id) { return id.to_string(); }
inline SqlValue to_sql_value(policy::BackportState state) { return std::string(to_string(state)); }
inline SqlValue to_sql_value(policy::Obstacle obstacle) { return std::string(to_string(obstacle)); }
/// For logins, teams and paths. A path with a line break, which is only displayed, is read as two.
inline SqlValue to_sql_value(const std::vector<std::string>& names) { return fmt::to_string(fmt::join(names, "\n")); }

template <StoredAsNumber T>
void from_sql_value(const SqlValue& sql_value, T& value) {
  value = static_cast<T>(std::get<std::int64_t>(sql_value));
}
inline void from_sql_value(const SqlValue& sql_value, std::string& text) { text = std::get<std::string>(sql_value); }
inline void from_sql_value(const SqlValue& sql_value, github::Time& time) {
  time = github::Time{github::Duration{std::get<std::int64_t>(sql_value)}};
}
inline void from_sql_value(const SqlValue& sql_value, git::CommitId& id) {
  id = git::CommitId::parse(std::get<std::string>(sql_value)).value_or(git::CommitId{});
}
inline void from_sql_value(const SqlValue& sql_value, policy::SourceId& id) {
  id = policy::SourceId::parse(std::get<std::string>(sql_value));
}
template <class Enum>
Enum parse_enum(const SqlValue& sql_value, const auto& names) {
  return static_cast<Enum>(std::ranges::find(names, std::get<std::string>(sql_value)) - names.begin());
}
inline void from_sql_value(const SqlValue& sql_value, policy::BackportState& state) {
  state = parse_enum<policy::BackportState>(sql_value, policy::state_names);
}
inline void from_sql_value(const SqlValue& sql_value, policy::Obstacle& obstacle) {
  obstacle = parse_enum<policy::Obstacle>(sql_value, policy::obstacle_names);
}
inline void from_sql_value(const SqlValue& sql_value, std::vector<std::string>& names) {
  const auto& lines = std::get<std::string>(sql_value);
  for (size_t start = 0; start < lines.size(); start += names.back().size() + 1)
    names.push_back(lines.substr(start, lines.find('\n', start) - start));
}

/// Calls `visit` on each single value within `value`, which may be a row or a tuple.
template <class T>
void for_each_column(T& value, const auto& visit) {
  if constexpr (requires { to_sql_value(value); }) {
    visit(value);
  } else if constexpr (requires { std::tuple_size<std::remove_const_t<T>>::value; }) {
    std::apply([&](auto&... parts) { (for_each_column(parts, visit), ...); }, value);
  } else {
    auto members = Columns<std::remove_const_t<T>>::tie(value);
    for_each_column(members, visit);
  }
}

inline SqlValues to_sql_values(const SqlValues& values) { return values; }

SqlValues to_sql_values(const auto&... values) {
  SqlValues sql_values;
  (for_each_column(values, [&](const auto& value) { sql_values.push_back(to_sql_value(value)); }), ...);
  return sql_values;
}

template <class Row>
Row from_sql_values(const SqlValues& sql_values) {
  Row row{};
  auto next = sql_values.begin();
  for_each_column(row, [&](auto& value) { from_sql_value(*next++, value); });
  return row;
}

}  // namespace bot
