// A store with one repository, and the admin listener on it.
#pragma once

#include <gmock/gmock.h>

#include "bot/store/report_reader.h"
#include "bot/web/listeners.h"
#include "tests/bot/store_helpers.h"
#include "tests/support/subprocess.h"

namespace bot {

class ReleaseFixture : public testing::Test {
 protected:
  using BackportState = policy::BackportState;

  ReleaseFixture() {
    apply_update(store, policy::UpsertRepository{
                            {.id = 1, .full_name = "acme/widget", .html_url = "https://hub.example/acme/widget"}});
  }

  /// Adds to the source's records. Each is merged after the one before.
  void add(policy::BackportRecord record) {
    record.requested_at = record.since = clock.now();
    record.source_merged_at = Time{std::chrono::days{++added_}};
    auto records = StoreReader(database, 1).list_records({.source = record.source});
    records.push_back(record);
    apply_update(store, policy::PutBackportRecords{record.source, records});
  }

  fake_github::TempDirectory directory;
  Database database{directory.path() / database_file_name};
  Store store{database};
  github::SystemClock clock;
  Metrics metrics;
  AdminListener admin{"127.0.0.1:0", "", database, clock, metrics};
  std::string origin = fmt::format("http://127.0.0.1:{}", admin.port());

 private:
  int added_ = 0;
};

}  // namespace bot
