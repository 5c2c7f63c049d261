#include "bot/store/report_reader.h"

#include "tests/bot/database_fixture.h"

namespace bot {
namespace {

using policy::BackportRecord;
using policy::BackportState;
using testing::ElementsAre;

using ReportReaderTest = DatabaseBackendTest;
RUN_ON_BOTH_DATABASES(ReportReaderTest);

TEST_P(ReportReaderTest, ReadsBranchMissingBackportsAndGrid) {
  const auto put = [&](policy::SourceId source, const std::string& title, int day,
                       const std::map<std::string, BackportState>& states) {
    std::vector<BackportRecord> records;
    const Time time = noon + std::chrono::days{day};
    records.reserve(states.size());
    for (const auto& [target, state] : states)
      records.push_back(
          {.target = target, .state = state, .title = title, .requested_at = time, .source_merged_at = time});
    apply_update(store, policy::PutBackportRecords{std::move(source), records});
  };
  put(1, "Before the cut", -1, {{"v3.9", BackportState::merged}});
  put(2, "Still OPEN", 1, {{"v3.9", BackportState::merged}, {"v3.10", BackportState::open}});
  put(3, "Forgotten 100%", 2, {{"v3.9", BackportState::merged}});
  put(4, "Everywhere", 3, {{"v3.9", BackportState::merged}, {"v3.10", BackportState::already}});
  ReportReader report_reader(database, 1);
  for (const char* target : {"v3.10", "v4"})
    apply_update(store, policy::PutBranchPoint{target, {*git::CommitId::parse(std::string(40, 'f')), noon}});

  EXPECT_THAT(report_reader.targets(), ElementsAre("v4", "v3.10", "v3.9"));
  EXPECT_EQ(report_reader.count_landed("v3.10"), 1);
  const auto report = report_reader.report("v3.10");
  EXPECT_EQ(report.lines.size(), 2);
  ASSERT_EQ(report.missing_backports.size(), 1);
  EXPECT_EQ(report.missing_backports[0].record.source, policy::SourceId(3));

  const auto second = report_reader.page("v3.9", {}, 2).at(1).record;
  EXPECT_EQ(report_reader.page("v3.9", get_cursor(second), 9).at(0).record.source, policy::SourceId(3));
  EXPECT_EQ(report_reader.page("", {}, 9).size(), 6);

  const auto found = [&](const std::string& search, int skip = 0) {
    std::string sources;
    for (const auto& change : report_reader.changes(search, skip, 9))
      sources += change.front().record.source.to_string();
    return sources;
  };
  EXPECT_EQ(found(""), "2431");
  EXPECT_EQ(found("", 3), "1");
  EXPECT_EQ(found("Open"), "2");
  EXPECT_EQ(found("%"), "3");
  EXPECT_EQ(found("#4"), "4");
}

}  // namespace
}  // namespace bot
