#include <nlohmann/json.hpp>

#include "policy/report/report_text.h"
#include "tests/bot/release_fixture.h"

namespace policy {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr Time midnight{std::chrono::days{20'000}};

TEST(VersionOrderTest, ComparesNumericallyWithinOneSeries) {
  const std::vector<std::tuple<const char*, const char*, bool>> rows{{"release/3.9", "release/3.10", true},
                                                                     {"release/3.10", "release/3.9", false},
                                                                     {"release/3.3", "release/3.3.1", true},
                                                                     {"release/3.3", "release/3.3", false},
                                                                     {"rel-1.09.0", "rel-1.10.0", true},
                                                                     {"8.4.x", "9.0.x", true},
                                                                     {"v9", "v99999999999999999999999999", true},
                                                                     {"release/2.0", "release/online/3.0", false},
                                                                     {"beta", "stable", false}};
  for (const auto& [one, other, is_older] : rows)
    EXPECT_EQ(is_older_release(one, other), is_older) << one << ' ' << other;
}

TEST(GapTest, ListsChangesOnOlderBranchThatAreNotRequested) {
  const auto cut = *git::CommitId::parse(std::string(40, 'c'));
  enum SourceNumber : PullNumber {
    closed = 1,
    omitted,
    requested,
    newer,
    not_landed,
    reverted,
    before_the_cut,
    at_the_cut,
    from_here
  };
  const auto landed = [](SourceNumber source, const char* target = "v2") {
    return BackportRecord{
        .source = source, .target = target, .state = BackportState::merged, .source_merged_at = midnight + 1s};
  };
  std::vector elsewhere{landed(omitted), landed(omitted, "v1"), landed(closed), landed(requested), landed(newer, "v4")};
  elsewhere.emplace_back(landed(not_landed)).state = BackportState::open;
  elsewhere.emplace_back(landed(reverted)).is_source_reverted = true;
  elsewhere.emplace_back(landed(before_the_cut)).source_merged_at = midnight - 1s;
  elsewhere.emplace_back(landed(at_the_cut)).commit = cut;
  elsewhere.emplace_back(landed(from_here)).source_branch = "v3";
  const std::vector<ReportLine> here{{{.source = closed, .state = BackportState::closed}}, {{.source = requested}}};

  const auto missing_backports = find_missing_backports("v3", here, elsewhere, BranchPoint{cut, midnight});

  ASSERT_EQ(missing_backports.size(), 2);
  EXPECT_EQ(missing_backports[0].record.source, SourceId(closed));
  EXPECT_THAT(missing_backports[1].landed_on, ElementsAre("v1", "v2"));
}

TEST(TrendTest, CountsBacklogPerDayAndMeasuresFromMerge) {
  const std::vector<ReportLine> lines{
      {{.state = BackportState::open, .requested_at = midnight - 900h}},
      {{.state = BackportState::closed, .requested_at = midnight - 47h, .since = midnight - 1h}},
      {{.state = BackportState::merged,
        .requested_at = midnight - 9h,
        .source_merged_at = midnight - 2h,
        .landed_at = midnight + 1h}},
      {{.state = BackportState::merged, .requested_at = midnight - 900h, .landed_at = midnight - 800h}}};
  const Trend trend = compute_trend(lines, midnight + 2h, 3);
  const auto day = [](int backlog, std::optional<Duration> time) {
    return testing::FieldsAre(testing::_, backlog, time);
  };
  EXPECT_THAT(trend.days, ElementsAre(day(2, {}), day(2, {}), day(1, 3h)));
  EXPECT_EQ(trend.time_to_land, 3h);
}

BranchReport report_with_hostile_titles() {
  const auto gate_result = std::make_shared<GateResult>(
      GateResult{BackportState::open, Obstacle::red, "CI failed.", {"bob"}, "", "", midnight});
  return {"v2",
          {{{7, "v2", BackportState::merged, 8, "<b>*Fix*</b> [a](http://b) for @all", "ann"}},
           to_report_line({9, "v2", BackportState::ready, 10, "Clear\x1b[2J\xC2\x9B\n# it"}, gate_result),
           {{.source = policy::SourceId::parse("0123456789"),
             .state = BackportState::merged,
             .title = "Oops",
             .is_source_reverted = true}}},
          {{{.source = 5, .title = "Forgotten"}, {"v1"}}}};
}

TEST(ReportTextTest, TableListsActionableRowsFirst) {
  EXPECT_EQ(format_report_table(report_with_hostile_titles(), midnight + 3h), R"(v2: 2 landed, 1 outstanding

SOURCE      STATE       BACKPORT  FOR      WAITING ON  TITLE
#9          open (red)  #10       3 h      bob         Clear [2J  # it  (CI failed.)
#7          merged      #8        20000 d  -           <b>*Fix*</b> [a](http://b) for @all
0123456789  merged      -         20000 d  -           Oops  (reverted on its source branch since it landed)

On an older branch, and missing here:
SOURCE  LANDED ON  TITLE
#5      v1         Forgotten
)");
}

TEST(ReportTextTest, ReleaseNotesEscapeTitles) {
  EXPECT_EQ(format_release_notes(report_with_hostile_titles()), R"(## Backports to v2

- #7: \<b\>\*Fix\*\</b\> \[a\](http:&#8288;//b) for @&#8288;all, by ann (#8)

### Landed, and since reverted on the source branch

- 0123456789: Oops

### Not landed yet

- #9: Clear \[2J  \# it (open)

### On an older branch, and missing here

- #5: Forgotten (on v1)
)");
}

class ReportCommandTest : public bot::ReleaseFixture {
 protected:
  ReportCommandTest() {
    store_sync_cursor(clock.now());
    bot::apply_update(store, put_note(notes::history_start, Time{}));
    for (const char* target : {"v1", "v2"})
      bot::apply_update(store, PutBranchPoint{target, BranchPoint{git::CommitId{{1}}, Time{}}});
  }

  void store_sync_cursor(Time time) { bot::apply_update(store, put_note(notes::sync_cursor, time)); }

  fake_github::ProcessResult report(std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), {CHERRYBOT_BINARY, "report"});
    return fake_github::run({.arguments = arguments, .environment = {"STATE_DIRECTORY=" + directory.path().string()}});
  }
};

TEST_F(ReportCommandTest, CheckFailsWhileRequestIsOutstanding) {
  add({.source = 7, .target = "v1", .state = BackportState::merged});
  add({.source = 9, .target = "v2", .state = BackportState::conflict});
  EXPECT_EQ(report({"v1", "--check"}).status, 0);
  EXPECT_THAT(report({"v2", "--format", "markdown"}).output, HasSubstr("### Not landed yet"));

  const auto checked = report({"--repo", "acme/widget", "--target", "v2", "--format", "json", "--check"});
  EXPECT_EQ(checked.status, 1);
  const auto json = nlohmann::json::parse(checked.output);
  EXPECT_EQ(json["outstanding"], 1);
  EXPECT_EQ(json["backports"][0]["state"], "conflict");
  EXPECT_EQ(json["missing"][0]["source"], 7);
}

TEST_F(ReportCommandTest, CheckFailsWhileWorkItemIsFailingOrRateLimited) {
  add({.source = 7, .target = "v1", .state = BackportState::merged});
  bot::Queue queue(database);
  queue.enqueue(std::vector<bot::QueueEntry>{{{1, SourceItem{9}}}});
  for (const auto& [retry, expected_status] :
       {std::pair{bot::Retry{Time{}, 1}, 1}, {{Time{}, 0, {WaitReason::rate_limit}}, 1}, {{clock.now() + 1h}, 0}}) {
    queue.release(queue.claim(clock.now(), 1).value(), retry);
    EXPECT_EQ(report({"v1", "--check"}).status, expected_status);
  }
}

TEST_F(ReportCommandTest, BackupOfOpenDatabaseIsCompleteAndPrivate) {
  add({.source = 7, .target = "v1", .state = BackportState::merged, .title = "Fix the leak"});
  const fake_github::TempDirectory restored;
  const auto file = restored.path() / bot::database_file_name;
  const fake_github::Command backup{{CHERRYBOT_BINARY, "backup", file, "--data-dir", directory.path()}};

  EXPECT_EQ(fake_github::run(backup).status, 0);

  EXPECT_THAT(report({"v1", "--format", "markdown", "--data-dir", restored.path()}).output, HasSubstr("Fix the leak"));
  EXPECT_EQ(status(file).permissions(), std::filesystem::perms::owner_read | std::filesystem::perms::owner_write);
  EXPECT_THAT(fake_github::run(backup), testing::FieldsAre(2, testing::_, HasSubstr("is not overwritten")));
}

TEST_F(ReportCommandTest, PartialBackportIsMarkedInEachFormat) {
  add({.source = 7, .target = "v1", .state = BackportState::merged, .omitted_paths = {"src/pool.cc"}});

  for (const char* format : {"table", "markdown"})
    EXPECT_THAT(report({"v1", "--format", format}).output, HasSubstr("partial: omits src/pool.cc"));
  const auto row = nlohmann::json::parse(report({"v1", "--format", "json"}).output)["backports"][0];
  EXPECT_EQ(row["partial"], true);
  EXPECT_EQ(row["omitted_paths"], nlohmann::json::array({"src/pool.cc"}));
}

TEST_F(ReportCommandTest, CheckFailsOnStaleStore) {
  add({.source = 7, .target = "v1", .state = BackportState::merged});

  store_sync_cursor(clock.now() - std::chrono::days{3});

  EXPECT_THAT(report({"v1", "--check"}), testing::FieldsAre(2, testing::_, HasSubstr("the last sync was 3 d ago")));
  EXPECT_EQ(report({"v1"}).status, 0);
}

TEST_F(ReportCommandTest, InvalidArgumentsFailInsteadOfEmptyReport) {
  add({.source = 7, .target = "v11", .state = BackportState::refused});
  add({.source = 7, .target = "v1"});
  const std::map<std::vector<std::string>, std::string> errors{
      {{"v11", "--check"}, "it knows: v2, v1"},
      {{"v1", "--database", "typo.db"}, "postgresql://"},
      {{"v1", "--repo", "acme/gadget"}, "one of: acme/widget"},
      {{"v1", "--data-dir", directory.path() / "none"}, "there is no"}};
  for (const auto& [arguments, remedy] : errors)
    EXPECT_THAT(report(arguments), testing::FieldsAre(2, "", HasSubstr(remedy)));
}

}  // namespace
}  // namespace policy
