#include <thread>

#include "bot/store/sql.h"
#include "tests/bot/database_fixture.h"

namespace bot {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using testing::ThrowsMessage;

using DatabaseTest = DatabaseBackendTest;
RUN_ON_BOTH_DATABASES(DatabaseTest);

TEST_P(DatabaseTest, NewerSchemaIsRejected) {
  EXPECT_EQ(database.is_shared(), server != nullptr);
  database.write(Durability::lazy, [](Sql& sql) { sql.run("INSERT INTO migrations (version) VALUES (99)"); });
  EXPECT_THAT([&] { Database{location}; }, ThrowsMessage<DatabaseError>(HasSubstr("version 99, from a newer")));
}

TEST_P(DatabaseTest, ReadDoesNotBlockOnWriterAndFailedWriteRollsBack) {
  apply_update(store, policy::PutNote{"name", "before"});
  const auto fail_midway = [&](Sql& sql) {
    sql.run("UPDATE notes SET value = 'after'");
    std::jthread([&] { EXPECT_EQ(reader.find_encoded_note("name"), "before"); }).join();
    sql.run("INSERT INTO notes (repository, name, value, expires) VALUES (1, 'name', :1, 0)", std::string("private"));
  };
  EXPECT_THAT([&] { database.write(Durability::lazy, fail_midway); },
              ThrowsMessage<DatabaseError>(Not(HasSubstr("private"))));
  EXPECT_EQ(reader.find_encoded_note("name"), "before");
}

TEST(PostgresTest, ReplicasCanMigrateConcurrently) {
  const support::Postgres server;
  EXPECT_THAT([&] { Database(server.url(), Database::Schema::expect); },
              ThrowsMessage<DatabaseError>(HasSubstr("schema version 0")));
  std::array<std::jthread, 4> replicas;
  for (auto& replica : replicas) replica = std::jthread([&] { EXPECT_TRUE(Database(server.url()).is_healthy()); });
}

TEST(PostgresTest, EnqueuedItemsSurviveCrashAndConnectionsReopen) {
  support::Postgres server;
  Database database(server.url() + "?sslmode=disable");
  Queue queue(database);
  const std::vector<QueueEntry> entries(1);
  queue.enqueue(entries);
  EXPECT_TRUE(database.is_healthy());

  server.stop(SIGQUIT);
  server.start();
  EXPECT_EQ(queue.get_stats(Time{}).due, 1);
  EXPECT_TRUE(queue.claim(Time{}, 1));

  server.stop();
  EXPECT_FALSE(database.is_healthy());
  EXPECT_THAT([&] { queue.enqueue(entries); }, ThrowsMessage<DatabaseError>(HasSubstr("Connection refused")));
  server.start();
  EXPECT_NO_THROW(queue.enqueue(entries));
}

TEST(PostgresSessionTest, OverridesUnsafeServerDefaults) {
  const support::Postgres server;
  for (const char* setting : {"synchronous_commit = off", "default_transaction_isolation = serializable"})
    Sql(server.url()).run_once(fmt::format("ALTER DATABASE postgres SET {}", setting));

  Database(server.url()).write(Durability::durable, [](Sql& sql) {
    EXPECT_EQ(sql.select_first<std::string>("SELECT current_setting('synchronous_commit')"), "on");
    EXPECT_EQ(sql.select_first<std::string>("SELECT current_setting('transaction_isolation')"), "read committed");
  });
}

TEST(PostgresTest, ErrorsOmitPassword) {
  const support::Postgres server;
  const auto fails_with = [](const char* cause) {
    return ThrowsMessage<DatabaseError>(AllOf(HasSubstr(cause), Not(HasSubstr("hunter"))));
  };
  EXPECT_THAT([&] { Database(server.url("hunter2")); }, fails_with("password authentication failed"));
  for (const char* password : {"hunter%zz", "a@hunter", "hunter/2", "a hunter"})
    EXPECT_THAT([&] { Database(server.url(password)); }, fails_with("malformed")) << password;
  EXPECT_THAT([] { Database("mysql://me:hunter@127.0.0.1/x"); }, fails_with("must start with postgresql://"));
}

TEST(SqliteTest, CorruptTableFailsHealthCheck) {
  const fake_github::TempDirectory directory;
  const auto path = directory.path() / "store.db";
  std::int64_t offset = 0;
  {
    Database database(path);
    offset = *read_first<std::int64_t>(
        database, "SELECT (rootpage - 1) * page_size FROM sqlite_master, pragma_page_size WHERE name = 'queue'");
  }
  fake_github::write_file(path, fake_github::read_file(path).replace(offset, 100, 100, '\0'));
  Database database(path);
  ASSERT_TRUE(database.is_healthy());

  EXPECT_THROW(Queue(database).enqueue(std::vector<QueueEntry>(1)), DatabaseCorruptionError);

  EXPECT_FALSE(database.is_healthy());
}

TEST(SqliteTest, NonDatabaseFileIsNamedInError) {
  const fake_github::TempDirectory directory;
  fake_github::write_file(directory.path() / "notes.txt", std::string(4096, 'x'));
  EXPECT_THAT([&] { Database(directory.path() / "notes.txt"); },
              ThrowsMessage<DatabaseError>(AllOf(HasSubstr("notes.txt"), HasSubstr("not a database"))));
}

}  // namespace
}  // namespace bot
