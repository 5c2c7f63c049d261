// What applies to PostgreSQL alone.
#include "tests/bot/support/postgres.h"

#include <gmock/gmock.h>

#include "bot/store/store_reader.h"
#include "tests/bot/store_helpers.h"

namespace bot {
namespace {

class PostgresCatalogTest : public testing::Test {
 protected:
  /// Returns the URL of a new database.
  std::string create_database(const std::string& encoding) const {
    fake_github::run_for_output(
        {{"psql", server.url(), "-c", "CREATE DATABASE postgres2 TEMPLATE template0 ENCODING " + encoding}});
    return server.url() + "2";
  }

  support::Postgres server;
};

TEST_F(PostgresCatalogTest, DumpOfOpenDatabaseIsRestoredAsInManual) {
  Database database(server.url());
  Store store(database);
  apply_update(store, policy::PutBackportRecords{7, {{.source = 7, .target = "v1", .title = "修复"}}});
  const auto restored_url = create_database("UTF8");

  const auto dump = fake_github::run_for_output({{"pg_dump", "--no-owner", "--no-privileges", server.url()}});
  fake_github::run_for_output({{"psql", "--file", "-", restored_url}, dump});

  Database restored(restored_url);
  EXPECT_EQ(StoreReader(restored, 1).list_records({.source = 7}).at(0).title, "修复");
}

TEST_F(PostgresCatalogTest, EncodingThatCannotStoreEveryTitleIsRejected) {
  EXPECT_THAT([&] { const Database database(create_database("LATIN1")); },
              testing::ThrowsMessage<DatabaseError>(testing::HasSubstr("LATIN1, but UTF8 is required")));
}

}  // namespace
}  // namespace bot
