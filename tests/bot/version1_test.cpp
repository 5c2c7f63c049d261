// Data that the released format version 1 wrote is read completely, and causes no write to GitHub.
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>
#include <ranges>

#include "bot/store/store.h"
#include "git/mirror/mirror.h"
#include "policy/model/gate_state.h"
#include "policy/round/member_list.h"
#include "policy/source/status.h"
#include "tests/bot/support/postgres.h"

namespace bot {
namespace {

using namespace policy;
using testing::UnorderedElementsAre;

const std::filesystem::path fixture_directory = SOURCE_DIR "/tests/bot/version1";
constexpr RepositoryId repository_id = 5'000'000'000;

/// Returns the path of a copy of the SQLite fixture in `directory`.
std::string copy_sqlite_fixture(const fake_github::TempDirectory& directory) {
  const auto path = directory.path() / database_file_name;
  std::filesystem::copy_file(fixture_directory / database_file_name, path);
  return path;
}

class Version1DatabaseTest : public testing::TestWithParam<std::string> {
 protected:
  std::string restore_fixture() {
    if (GetParam() == "SQLite") return copy_sqlite_fixture(directory_);
    server_.emplace();
    fake_github::run_for_output(
        {{"psql", "--set=ON_ERROR_STOP=1", "--file", fixture_directory / "postgresql.sql", server_->url()}});
    return server_->url();
  }

  fake_github::TempDirectory directory_;
  std::optional<support::Postgres> server_;
  Database database_{restore_fixture()};
  StoreReader reader_{database_, repository_id};
};
INSTANTIATE_TEST_SUITE_P(On, Version1DatabaseTest, testing::Values("SQLite", "PostgreSQL"),
                         [](const auto& row) { return row.param; });

TEST_P(Version1DatabaseTest, MigrationKeepsRowsAndQueuedItems) {
  std::map<std::string, std::string_view> states;
  for (const auto& record : reader_.list_records({})) states[record.title] = to_string(record.state);
  EXPECT_EQ(states, (decltype(states){{"Add open", "open"},
                                      {"Add held", "open"},
                                      {"Add retried", "open"},
                                      {"Add closed", "open"},
                                      {"Add landed", "merged"},
                                      {"Add same", "already"},
                                      {"Fix the exit error", "conflict"},
                                      {"Add one", "open"},
                                      {"Add two", "open"},
                                      {"Remove open", "waiting"},
                                      {"Add bare", "open"}}));
  EXPECT_EQ(reader_.list_records({.has_round_membership = true}).size(), 2);
  EXPECT_EQ(reader_.list_gates({}).size(), 9);
  const auto held_pull = reader_.list_records({.source = 2}).at(0).pull;
  const auto held_gate = reader_.find_gate(held_pull).value();
  EXPECT_EQ(held_gate.result.obstacle, Obstacle::hold);
  EXPECT_EQ(held_gate.subject, WorkSubject(GateItem{2, held_pull}));
  const auto hold = reader_.list_commands(held_pull).at(0);
  EXPECT_EQ(std::tie(hold.text, hold.accepted, hold.is_acknowledged), std::tuple("/cherry-pick hold\n", true, true));
  EXPECT_THAT(reader_.find_note(notes::settings).value().text, testing::StartsWith("merge: {auto: true}"));
  EXPECT_TRUE(reader_.find_note(notes::branch_tip("release/3.3")).value());
  EXPECT_GT(reader_.find_note(notes::sync_cursor).value(), Time{});

  const auto open_pull = reader_.list_records({.source = 1}).at(0).pull;
  const auto round_pull = reader_.list_records({.source = 14}).at(0).pull;
  Queue queue(database_);
  std::vector<WorkSubject> subjects;
  while (const auto lease = queue.claim(Time{std::chrono::years{100}}, 1)) {
    subjects.push_back(lease->entry.item.subject);
    queue.release(*lease, {});
  }
  // The migration adds source 16, whose blocking source version 1 stored only as text.
  EXPECT_THAT(subjects,
              UnorderedElementsAre(WorkSubject(GateItem{1, open_pull}),
                                   WorkSubject(GateItem{BranchName("release/3.2"), round_pull}),
                                   WorkSubject(SourceItem{20}), WorkSubject(BranchItem{"release/3.2"}),
                                   WorkSubject(PermissionItem{"external-user", 1}), WorkSubject(SourceItem{16})));
}

class Version1Test : public testing::Test {
 protected:
  fake_github::TempDirectory directory_;
  Database database_{copy_sqlite_fixture(directory_)};
  StoreReader reader_{database_, repository_id};
  const nlohmann::json pulls_ = nlohmann::json::parse(fake_github::read_file(fixture_directory / "github.json"));
};

TEST_F(Version1Test, MirrorOpensWithoutFetch) {
  const auto path = directory_.path() / "mirror";
  std::filesystem::create_directory(path);
  fake_github::run_for_output({{"tar", "-xzf", fixture_directory / "mirror.tar.gz", "--no-same-owner", "-C", path}});
  git::Mirror mirror(path);
  git::MirrorSession session(mirror, [](auto&&...) { throw std::logic_error("unexpected git request"); });
  auto& repository = session.get_repository();

  for (const auto& record : reader_.list_records({})) {
    session.fetch({record.commit});
    const auto commit = repository.commit(record.commit);
    EXPECT_THAT(commit.message, testing::StartsWith(record.title));
    EXPECT_EQ(repository.diff_trees(repository.get_change(commit)).size(), 1);
  }
}

TEST_F(Version1Test, ExternalIdRoundTripsAndCheckIsNotRewritten) {
  using enum github::CheckConclusion;
  const std::map<std::string, github::CheckConclusion> conclusions{
      {"", pending}, {"success", success}, {"failure", failure}};
  int check_count = 0;
  for (const auto& pull : pulls_) {
    if (!pull.contains("check")) continue;
    ++check_count;
    const auto& json = pull["check"];
    const github::Check check{.result = conclusions.at(json["conclusion"]), .external_id = json["external_id"]};

    const auto effects = plan_check_update({.result = check.result,
                                            .title = json["title"],
                                            .summary = json["summary"],
                                            .external_id = GateState::parse(check.external_id).to_string()},
                                           check);

    EXPECT_TRUE(effects.empty()) << check.external_id;
  }
  EXPECT_EQ(check_count, 9);
}

TEST_F(Version1Test, MarkersAreParsedAndStatusCommentsAreNotEdited) {
  const Identity self{"cherrybot[bot]"};
  const auto load_thread = [&](PullNumber number) {
    const auto& json = pulls_.at(number - 1);
    Thread thread{{.number = number, .body = json["body"], .author = "author", .merged_at = Time{}}};
    for (const auto& body : json["comments"]) thread.comments.push_back({.author = self.login, .body = body});
    return thread;
  };
  for (const auto& record : reader_.list_records({})) {
    if (record.source.is_commit()) continue;
    SCOPED_TRACE(record.title);
    const auto thread = load_thread(record.source.get_pull_number());
    const Source source{record.source, thread.pull, record.commit};

    EXPECT_TRUE(plan_status_update(thread, self, {source, {record}}).empty());
    EXPECT_EQ(parse_listed_pulls(thread, self, record.source),
              record.pull != 0 ? std::vector{record.pull} : std::vector<PullNumber>{});
    EXPECT_EQ(find_present_time(thread, self, record.source, record.target).has_value(),
              record.state == BackportState::already);
  }

  const auto round = load_thread(18).pull;
  EXPECT_EQ(parse_round_members(round), (std::vector<SourceId>{14, 15}));
  EXPECT_THAT(replace_member_list(round.body, reader_.list_records({.source = 14})),
              testing::AllOf(testing::HasSubstr("Add one"), testing::Not(testing::HasSubstr("Add two"))));
}

}  // namespace
}  // namespace bot
