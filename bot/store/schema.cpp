#include "bot/store/schema.h"

#include "bot/store/sql.h"

namespace bot {
namespace {

// Times are milliseconds since 1970. SQLite runs only the first statement of a string, hence the lists.
const std::vector<std::vector<std::string>>& list_migrations() {
  static const std::vector<std::vector<std::string>> all{
      {
          // `added_for` is the earliest due time with which the item was enqueued since its last claim.
          R"(CREATE TABLE queue (
           repository BIGINT NOT NULL, kind BIGINT NOT NULL, subject TEXT NOT NULL, backport BIGINT NOT NULL,
           due BIGINT NOT NULL, added_for BIGINT NOT NULL, delivery TEXT NOT NULL, hint TEXT NOT NULL,
           failures BIGINT NOT NULL,
           PRIMARY KEY (repository, kind, subject, backport)))",
          "CREATE INDEX queue_by_due ON queue (due)",
          "CREATE INDEX queue_by_repository ON queue (repository, due)",
          "CREATE INDEX queue_failing ON queue (failures) WHERE failures > 0",
          R"(CREATE TABLE leases (
           repository BIGINT NOT NULL, kind BIGINT NOT NULL, subject TEXT NOT NULL,
           token BIGINT NOT NULL, expires BIGINT NOT NULL,
           PRIMARY KEY (repository, kind, subject)))",

          R"(CREATE TABLE repositories (
           repository BIGINT PRIMARY KEY, installation BIGINT NOT NULL, full_name TEXT NOT NULL,
           default_branch TEXT NOT NULL, clone_url TEXT NOT NULL, html_url TEXT NOT NULL))",
          "CREATE INDEX repositories_by_name ON repositories (lower(full_name))",

          R"(CREATE TABLE records (
           repository BIGINT NOT NULL, source TEXT NOT NULL, target TEXT NOT NULL, state TEXT NOT NULL,
           pull BIGINT NOT NULL, title TEXT NOT NULL, author TEXT NOT NULL, requester TEXT NOT NULL,
           reason TEXT NOT NULL, commit_id TEXT NOT NULL, reverted_since BIGINT NOT NULL, seat BIGINT NOT NULL,
           asked_at BIGINT NOT NULL, source_merged_at BIGINT NOT NULL, landed_at BIGINT NOT NULL,
           since BIGINT NOT NULL, source_branch TEXT NOT NULL, outstanding BIGINT NOT NULL,
           PRIMARY KEY (repository, source, target)))",
          "CREATE INDEX records_by_target ON records (repository, target, source_merged_at, source)",
          "CREATE INDEX records_outstanding ON records (repository, outstanding, target)",
          "CREATE INDEX records_by_pull ON records (repository, pull)",
          "CREATE INDEX records_by_commit ON records (repository, commit_id)",
          "CREATE INDEX records_given_up ON records (since) WHERE state IN ('closed', 'refused')",
          R"(CREATE TABLE forks (
           repository BIGINT NOT NULL, target TEXT NOT NULL, commit_id TEXT NOT NULL, committed_at BIGINT NOT NULL,
           PRIMARY KEY (repository, target)))",

          R"(CREATE TABLE judged (
           repository BIGINT NOT NULL, pull BIGINT NOT NULL, target TEXT NOT NULL, head TEXT NOT NULL,
           key_repository BIGINT NOT NULL, key_kind BIGINT NOT NULL, key_subject TEXT NOT NULL,
           key_backport BIGINT NOT NULL, source TEXT NOT NULL, is_tracked BIGINT NOT NULL,
           state TEXT NOT NULL, obstacle TEXT NOT NULL,
           reason TEXT NOT NULL, waiting_on TEXT NOT NULL, hunks TEXT NOT NULL, proposal TEXT NOT NULL,
           since BIGINT NOT NULL, ended BIGINT NOT NULL,
           PRIMARY KEY (repository, pull)))",
          "CREATE INDEX judged_by_source ON judged (repository, source)",
          "CREATE INDEX judged_by_target ON judged (repository, ended, target)",
          "CREATE INDEX judged_by_head ON judged (repository, ended, head)",
          "CREATE INDEX judged_ended ON judged (since) WHERE ended = 1",
          R"(CREATE TABLE awaited (
           repository BIGINT NOT NULL, pull BIGINT NOT NULL, name TEXT NOT NULL,
           PRIMARY KEY (repository, pull, name)))",

          R"(CREATE TABLE orders (
           repository BIGINT NOT NULL, thread BIGINT NOT NULL, comment BIGINT NOT NULL, author TEXT NOT NULL,
           given_at BIGINT NOT NULL, words TEXT NOT NULL, accepted BIGINT NOT NULL,
           PRIMARY KEY (repository, thread, comment)))",
          "CREATE INDEX orders_by_age ON orders (given_at)",

          R"(CREATE TABLE notes (
           repository BIGINT NOT NULL, name TEXT NOT NULL, value TEXT NOT NULL, expires BIGINT NOT NULL,
           PRIMARY KEY (repository, name)))",
          "CREATE INDEX notes_by_expiry ON notes (expires)",
      },
      {
          R"(CREATE TABLE observations (
           repository BIGINT NOT NULL, thread BIGINT NOT NULL, kind BIGINT NOT NULL, name TEXT NOT NULL,
           value TEXT NOT NULL, event_time BIGINT NOT NULL, observed_at BIGINT NOT NULL,
           PRIMARY KEY (repository, thread, kind, name)))",
          "ALTER TABLE queue ADD COLUMN wait_reason BIGINT NOT NULL DEFAULT 0",
          "ALTER TABLE queue ADD COLUMN wait_count BIGINT NOT NULL DEFAULT 0",
          "ALTER TABLE orders ADD COLUMN acknowledged BIGINT NOT NULL DEFAULT 1",
          "ALTER TABLE records ADD COLUMN blocking_source TEXT NOT NULL DEFAULT ''",
          // Version 1 had the blocking source only in `reason`. A reconcile of these sources sets the new column.
          R"(INSERT INTO queue (repository, kind, subject, backport, due, added_for, delivery, hint, failures)
         SELECT DISTINCT repository, 2, source, 0, 0, 0, '', '', 0 FROM records
         WHERE state = 'waiting' AND reason LIKE 'It undoes part of %' ON CONFLICT DO NOTHING)",
      },
      {
          "ALTER TABLE queue ADD COLUMN is_background BIGINT NOT NULL DEFAULT 0",
          // The earliest due time since the item was last completed. A failure or a wait does not change it.
          "ALTER TABLE queue ADD COLUMN waiting_since BIGINT NOT NULL DEFAULT 0",
          "UPDATE queue SET waiting_since = due",
          "DROP INDEX queue_by_due",
          "CREATE INDEX queue_by_due ON queue (is_background, due)",
          "DROP INDEX queue_by_repository",
          "CREATE INDEX queue_by_repository ON queue (repository, is_background, due)",
          "ALTER TABLE records ADD COLUMN omitted_paths TEXT NOT NULL DEFAULT ''",
          "ALTER TABLE judged ADD COLUMN omitted_paths TEXT NOT NULL DEFAULT ''",
          "ALTER TABLE judged ADD COLUMN awaits_ci BIGINT NOT NULL DEFAULT 1",
          // Earlier versions took any close of a backport as the withdrawal of its request.
          R"(INSERT INTO queue (repository, kind, subject, backport, due, added_for, delivery, hint, failures, is_background)
              SELECT DISTINCT repository, 2, source, 0, 0, 0, '', '', 0, 1 FROM records
              WHERE state = 'closed' AND pull <> 0
              ON CONFLICT DO NOTHING)",
      }};
  return all;
}

/// Throws for a version that this program does not know.
size_t get_schema_version(Sql& sql) {
  if (!sql.has_table("migrations")) return 0;
  const size_t version = *sql.select_first<size_t>("SELECT COALESCE(max(version), 0) FROM migrations");
  if (version > list_migrations().size())
    throw DatabaseError(
        fmt::format("the database has schema version {}, from a newer cherrybot; this one knows versions up to {}. "
                    "Upgrade cherrybot, or give it an empty database",
                    version, list_migrations().size()));
  return version;
}

}  // namespace

void migrate_schema(Sql& sql) {
  sql.acquire_lock(Sql::Lock::schema);
  size_t version = get_schema_version(sql);
  if (version == 0) sql.run_once("CREATE TABLE IF NOT EXISTS migrations (version BIGINT PRIMARY KEY)");
  while (version < list_migrations().size()) {
    for (const std::string& statement : list_migrations()[version]) sql.run_once(statement);
    sql.run("INSERT INTO migrations (version) VALUES (:1)", ++version);
  }
}

void expect_current_schema(Sql& sql) {
  if (const size_t version = get_schema_version(sql); version < list_migrations().size())
    throw DatabaseError(
        fmt::format("the database has schema version {}, and {} is needed. Start `cherrybot serve` or `cherrybot sync` "
                    "on it once",
                    version, list_migrations().size()));
}

}  // namespace bot
