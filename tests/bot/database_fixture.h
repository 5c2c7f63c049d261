// A suite that derives from DatabaseBackendTest runs on an empty SQLite file and on an empty PostgreSQL server.
#pragma once

#include <gmock/gmock.h>

#include "tests/bot/store_helpers.h"
#include "tests/bot/support/postgres.h"

namespace bot {

class DatabaseBackendTest : public testing::TestWithParam<std::string> {
 protected:
  static constexpr Time noon{std::chrono::days{20'000}};

  fake_github::TempDirectory directory;
  std::unique_ptr<support::Postgres> server = GetParam() == "SQLite" ? nullptr : std::make_unique<support::Postgres>();
  std::string location = server ? server->url() : (directory.path() / "a name with spaces.db").string();
  Database database{location};
  Store store{database};
  StoreReader reader{database, 1};
  Queue queue{database};
};

#define RUN_ON_BOTH_DATABASES(suite)                                           \
  INSTANTIATE_TEST_SUITE_P(On, suite, testing::Values("SQLite", "PostgreSQL"), \
                           [](const auto& row) { return row.param; })

}  // namespace bot
