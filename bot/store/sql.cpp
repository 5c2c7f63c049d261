#include "bot/store/sql.h"

#include <poll.h>
#include <soci/postgresql/soci-postgresql.h>
#include <soci/soci.h>
#include <soci/sqlite3/soci-sqlite3.h>

#include <unordered_map>

#include "bot/store/text.h"

namespace bot {
namespace {

/// Returns `url` with default timeouts. Errors never quote it, since it may contain a password.
std::string add_timeouts(std::string url) {
  const size_t authority = url.find("//") + 2;
  const size_t credentials_end = url.find_first_of("@/", authority);
  const size_t host =
      credentials_end != std::string::npos && url[credentials_end] == '@' ? credentials_end + 1 : authority;
  const std::unique_ptr<PQconninfoOption, decltype(&PQconninfoFree)> parsed(PQconninfoParse(url.c_str(), nullptr),
                                                                            PQconninfoFree);
  // If a password has an unescaped @ or /, libpq parses part of it as the host, and quotes that in errors.
  if (!parsed || url.find_first_of("@ \t\r\n", host) != std::string::npos || url.contains(' '))
    throw DatabaseError(
        "the database URL is malformed: write postgresql://USER:PASSWORD@HOST/NAME, and percent-encode any @, /, % or "
        "space in its parts");
  // libpq takes the last of two values.
  const size_t query = url.find('?', host);
  const std::string defaults = "connect_timeout=5&tcp_user_timeout=15000&keepalives_idle=10&application_name=cherrybot";
  return query == std::string::npos ? url + "?" + defaults : url.insert(query + 1, defaults + "&");
}

/// SOCI's own message quotes the statement's values, which can be secrets or users' text.
auto translate_errors(std::string_view operation, const auto& work) {
  try {
    return work();
  } catch (const soci::soci_error& failure) {
    const std::string message = failure.get_error_message();
    const auto text = fmt::format("{}: {}", operation, message.substr(0, message.find('\n')));
    // SOCI does not export the exception types that have the error codes. These are SQLite's and PostgreSQL's texts.
    for (const char* symptom : {"disk image is malformed", "file is not a database", "invalid page in block",
                                "could not read block", "contains unexpected zero page", "contains corrupted page"}) {
      if (text.contains(symptom)) throw DatabaseCorruptionError(text);
    }
    throw DatabaseError(text);
  }
}

/// SOCI binds by address, so a prepared statement owns its bound values.
struct PreparedStatement {
  PreparedStatement(soci::session& session, const std::string& text, SqlValues first_parameters, SqlValues shape)
      : parameters(std::move(first_parameters)), row(std::move(shape)), statement(session) {
    for (SqlValue& sql_value : row) std::visit([&](auto& value) { statement.exchange(soci::into(value)); }, sql_value);
    for (size_t i = 0; i < parameters.size(); ++i)
      std::visit([&](auto& value) { statement.exchange(soci::use(value, std::to_string(i + 1))); }, parameters[i]);
    statement.alloc();
    statement.prepare(text);
    statement.define_and_bind();
  }

  SqlValues parameters;
  SqlValues row;
  soci::statement statement;
};

}  // namespace

bool is_postgresql_url(const std::string& location) {
  return location.starts_with("postgresql://") || location.starts_with("postgres://");
}

struct Sql::Session {
  soci::session soci;
  /// Null on SQLite.
  PGconn* postgresql = nullptr;
  std::optional<Durability> commit_mode;
  std::unordered_map<std::string, PreparedStatement> prepared;
};

Sql::Sql(const std::string& location) : session_(std::make_unique<Session>()) {
  soci::session& soci = session_->soci;
  if (is_postgresql_url(location)) {
    translate_errors("connecting to PostgreSQL", [&] {
      try {
        soci.open(*soci::factory_postgresql(), add_timeouts(location));
      } catch (const soci::soci_error& failure) {
        // The first line is generic, and the cause follows it.
        const std::string message = failure.get_error_message();
        throw soci::soci_error(message.substr(message.find('\n') + 1));
      }
    });
    session_->postgresql = static_cast<soci::postgresql_session_backend*>(soci.get_backend())->conn_;
    PQsetNoticeProcessor(session_->postgresql, [](void*, const char*) {}, nullptr);
    // Any other encoding rejects the titles that it cannot represent.
    if (const std::string_view encoding = PQparameterStatus(session_->postgresql, "server_encoding");
        encoding != "UTF8" && encoding != "SQL_ASCII")
      throw DatabaseError(
          fmt::format("the database's encoding is {}, but UTF8 is required: create one with `createdb --encoding UTF8 "
                      "--template template0`, and copy any data with pg_dump",
                      encoding));
    // A replica that freezes inside a transaction must not keep its locks.
    run_once(
        "SET client_encoding = 'UTF8'; SET jit = off; SET statement_timeout = '60s';"
        "SET idle_in_transaction_session_timeout = '15s'");
    // The advisory locks require each statement to see earlier commits, and an acknowledged delivery must be on disk.
    run_once("SET default_transaction_isolation = 'read committed'");
    run_once(
        "SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'");
    return;
  }
  if (location.contains("://")) throw DatabaseError("a database URL must start with postgresql://");
  translate_errors(fmt::format("opening {}", location), [&] {
    soci.open(*soci::factory_sqlite3(), fmt::format("db=\"{}\" timeout=10", location));
    std::string journal_mode;
    soci << "PRAGMA journal_mode = WAL", soci::into(journal_mode);
    if (journal_mode != "wal")
      throw soci::soci_error(
          fmt::format("journal_mode is {}, since the file system does not support WAL", journal_mode));
    soci << "PRAGMA journal_size_limit = 16777216";
  });
}

Sql::~Sql() = default;

bool Sql::is_alive() const {
  if (session_->postgresql == nullptr) return true;
  // An idle connection is readable only if the server has closed it.
  pollfd socket{.fd = PQsocket(session_->postgresql), .events = POLLIN};
  return socket.fd >= 0 && poll(&socket, 1, 0) == 0;
}

void Sql::begin(Durability commit) {
  const bool durable = commit == Durability::durable;
  if (session_->postgresql != nullptr) {
    run_once(durable ? "BEGIN" : "BEGIN; SET LOCAL synchronous_commit = off");
    return;
  }
  if (session_->commit_mode != commit) run_once(durable ? "PRAGMA synchronous = FULL" : "PRAGMA synchronous = NORMAL");
  session_->commit_mode = commit;
  run("BEGIN IMMEDIATE");
}

void Sql::commit() { run("COMMIT"); }

void Sql::acquire_lock(Lock lock) {
  constexpr int cherrybot_locks = 0x63686572;
  if (session_->postgresql != nullptr) run("SELECT pg_advisory_xact_lock(:1, :2)", cherrybot_locks, lock);
}

void Sql::run_once(const std::string& statement) {
  translate_errors("using the database", [&] { session_->soci << statement; });
}

bool Sql::has_table(const std::string& name) {
  return select_first<std::int64_t>(
             session_->postgresql != nullptr
                 ? "SELECT 1 FROM pg_tables WHERE tablename = :1 AND schemaname = current_schema()"
                 : "SELECT 1 FROM sqlite_master WHERE name = :1",
             name)
      .has_value();
}

std::int64_t Sql::execute(const std::string& statement, SqlValues parameters, SqlValues shape,
                          const std::function<void(const SqlValues&)>& on_row) {
  for (SqlValue& sql_value : parameters)
    if (auto* text = std::get_if<std::string>(&sql_value)) *text = sanitize_text(*text);
  return translate_errors("using the database", [&]() -> std::int64_t {
    PreparedStatement& prepared =
        session_->prepared.try_emplace(statement, session_->soci, statement, parameters, std::move(shape))
            .first->second;
    std::ranges::move(parameters, prepared.parameters.begin());
    bool has_row = prepared.statement.execute(true);
    if (!on_row) return prepared.statement.get_affected_rows();
    for (; has_row; has_row = prepared.statement.fetch()) on_row(prepared.row);
    return 0;
  });
}

std::string format_upsert_statement(std::string_view table, std::string_view keys, std::string_view values) {
  const auto count = [](std::string_view names) { return std::ranges::count(names, ',') + 1; };
  const auto parameters = [](std::int64_t from, std::int64_t to) {
    std::string list = fmt::format(":{}", from);
    while (++from <= to) list += fmt::format(", :{}", from);
    return list;
  };
  const auto last = count(keys) + count(values);
  return fmt::format("INSERT INTO {0} ({1}, {2}) VALUES ({3}) ON CONFLICT ({1}) DO UPDATE SET ({2}) = ({4})", table,
                     keys, values, parameters(1, last), parameters(count(keys) + 1, last));
}

}  // namespace bot
