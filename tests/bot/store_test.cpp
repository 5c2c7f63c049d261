#include <ranges>

#include "tests/bot/database_fixture.h"

namespace bot::store_test {
namespace {

using namespace policy;
using namespace std::chrono_literals;
using namespace std::string_literals;
using testing::ElementsAre;
using testing::FieldsAre;
using testing::IsEmpty;
using testing::SizeIs;

class StoreTest : public DatabaseBackendTest {
 protected:
  void apply(const StoreUpdate& update, RepositoryId repository = 1) { apply_update(store, update, repository, noon); }
  void put_record(const BackportRecord& record) { apply(PutBackportRecords{record.source, {record}}); }
  std::vector<PullNumber> list_sources(const RecordFilter& filter) const {
    return reader.list_records(filter) |
           std::views::transform([](const auto& record) { return record.source.get_pull_number(); }) |
           std::ranges::to<std::vector>();
  }
  Lease claim_item(WorkSubject subject, Time now = noon) {
    queue.enqueue(std::vector<QueueEntry>{{{1, std::move(subject)}, now}});
    return queue.claim(now, 9).value();
  }

  const git::CommitId commit = *git::CommitId::parse(std::string(40, 'a'));
  const git::CommitId other_commit = *git::CommitId::parse(std::string(40, 'b'));
};
RUN_ON_BOTH_DATABASES(StoreTest);

TEST_P(StoreTest, RepositoryKeepsIdThroughRenameAndDeletionRemovesItsRows) {
  RepositoryRecord widget{std::int64_t{1} << 40, 9, "acme/widget", "main", "clone", "html"};
  apply(UpsertRepository{widget});
  widget.full_name = "Acme/Gadget";
  apply(UpsertRepository{widget});
  EXPECT_EQ(find_repository_by_name(database, "acme/GADGET"), widget);
  EXPECT_THAT(list_repositories(database), ElementsAre(widget));

  for (const RepositoryId id : {widget.id, RepositoryId{1}}) {
    apply(PutBackportRecords{7, {{.target = "v1"}}}, id);
    apply(RequestFullSync{}, id);
  }
  apply(DeleteRepository{widget.id});

  EXPECT_FALSE(find_repository(database, widget.id));
  EXPECT_THAT(StoreReader(database, widget.id).list_records({}), IsEmpty());
  EXPECT_FALSE(StoreReader(database, widget.id).find_note(notes::full_sync_token));
  EXPECT_TRUE(reader.find_note(notes::full_sync_token));
  EXPECT_EQ(queue.get_stats(noon).due, 1);
}

TEST_P(StoreTest, RecordKeepsSinceWhileStateIsUnchanged) {
  BackportRecord expected{7,
                          "v1",
                          BackportState::open,
                          15,
                          "It's :1; -- \"x\"",
                          "ann",
                          "bob",
                          "why",
                          commit,
                          true,
                          RoundMembership::member,
                          noon,
                          noon + 1s,
                          noon + 2s,
                          noon + 3s,
                          "main",
                          SourceId(commit)};
  apply(PutBackportRecords{7, {expected, {.target = "v2"}}});
  BackportRecord updated = expected;
  updated.since += 1h;
  updated.title = expected.title = "Renamed";
  put_record(updated);
  EXPECT_THAT(reader.list_records({.source = 7}), ElementsAre(expected));

  updated.state = BackportState::merged;
  put_record(updated);
  EXPECT_THAT(reader.list_records({.source = 7}), ElementsAre(updated));
}

TEST_P(StoreTest, RecordFilterSelectsInMergeOrder) {
  using enum BackportState;
  put_record({.source = 1, .target = "v1", .state = waiting, .requested_at = noon, .blocking_source = 2});
  put_record({.source = 2, .target = "v1", .state = open, .pull = 3, .commit = commit, .source_merged_at = noon + 1s});
  put_record({.source = 10, .target = "v1", .state = failed, .source_merged_at = noon, .source_branch = "main"});
  put_record({.source = 9, .target = "v2", .membership = RoundMembership::solo, .source_merged_at = noon});
  put_record({.source = 5,
              .target = "v1",
              .state = merged,
              .is_source_reverted = true,
              .source_merged_at = noon,
              .landed_at = noon});

  const std::vector<std::pair<RecordFilter, std::vector<PullNumber>>> cases{
      {{.is_outstanding = true}, {9, 10, 2, 1}},
      {{.target = "v1", .is_outstanding = true}, {10, 2, 1}},
      {{.source_branch = "main"}, {10}},
      {{.pull = 3}, {2}},
      {{.commit = commit}, {2}},
      {{.state = failed}, {10}},
      {{.blocking_source = 2}, {1}},
      {{.source_merged_since = noon + 1s}, {2}},
      {{.requested_since = noon}, {1}},
      {{.landed_since = Time{}}, {5}},
      {{.has_round_membership = true}, {9}},
      {{.is_source_reverted = true}, {5}}};
  for (const auto& [filter, expected] : cases) EXPECT_EQ(list_sources(filter), expected);
}

TEST_P(StoreTest, GateRecordKeepsSinceAndCountsPendingChecks) {
  const GateRecord first{
      15,
      "v1",
      commit,
      GateItem{SourceId(7), 15},
      7,
      true,
      {BackportState::open, Obstacle::ci, "CI runs.", {"ann", "acme/qa"}, "hunks\n", "proposal\n", noon}};
  apply(PutGateRecord{first, {"old"}});
  GateRecord updated = first;
  updated.result.since += 1h;
  apply(PutGateRecord{updated, {"build", "test", "test"}});
  EXPECT_THAT(reader.list_gates({.target = "v1", .head = commit, .is_open = true}), ElementsAre(first));
  EXPECT_THAT(store.remove_pending_check(1, 15, "old"), FieldsAre(false, 2));
  EXPECT_THAT(store.remove_pending_check(1, 15, "test"), FieldsAre(true, 1));

  updated.result = {.state = BackportState::merged, .since = noon + 2h};
  apply(PutGateRecord{updated});
  EXPECT_THAT(reader.list_gates({.is_open = true}), IsEmpty());
  EXPECT_THAT(reader.list_gates({.source = 7}), ElementsAre(updated));
}

TEST_P(StoreTest, NewHeadIsNotReady) {
  apply(PutGateRecord{{.pull = 15, .head = commit, .result = {BackportState::ready}}});
  apply(SetGateHead{15, commit});
  EXPECT_EQ(reader.find_gate(15)->result.state, BackportState::ready);

  apply(SetGateHead{15, other_commit});
  EXPECT_THAT(reader.list_gates({.head = other_commit, .state = BackportState::open}), SizeIs(1));
}

TEST_P(StoreTest, CommandCommentKeepsFirstTextAndDecision) {
  const CommandComment newer{3, "ann", noon + 1s, "/cherry-pick v1", true};
  CommandComment older{std::int64_t{1} << 54, "eve", noon, "/cherry-pick v2", false, false};
  apply(PutCommandComment{7, newer});
  apply(PutCommandComment{7, older});
  apply(PutCommandComment{7, {older.comment, "eve", noon, "edited", true, true}});

  older.is_acknowledged = true;
  EXPECT_THAT(reader.list_commands(7), ElementsAre(older, newer));
}

TEST_P(StoreTest, NotesStoreAnyBytesAndOtherTextIsSanitized) {
  std::string bytes;
  for (int value = 0; value < 256; ++value) bytes += static_cast<char>(value);
  const NoteKey<std::string> key{bytes};
  apply(put_note(key, bytes));
  apply(compare_and_swap_note(key, "another value", "x"));
  EXPECT_EQ(reader.find_note(key), bytes);
  apply(compare_and_swap_note(key, bytes, ""));
  EXPECT_EQ(reader.find_note(key), "");

  put_record({.source = 7, .target = "v1", .title = "修复🍒 a\0b \xFF \xED\xA0 \xE4"s});
  EXPECT_EQ(reader.list_records({}).at(0).title, "修复🍒 a\uFFFDb \uFFFD \uFFFD \uFFFD");
}

TEST_P(StoreTest, ObservationLastsUntilSupersededDeletedOrExpired) {
  const std::vector<Observation> observations{{7, CommentCreated{3}},
                                              {7, LabelAdded{"a"}},
                                              {7, ReviewChanged{4, true}},
                                              {7, HeadPushed{commit}},
                                              {7, PullStateChanged{PullState::merged}}};
  for (const auto& observation : observations) apply(PutObservation{observation, noon});
  apply(PutObservation{{7, HeadPushed{other_commit}}, noon - 1s});
  const auto list_observations = [&](Time now) {
    return reader.list_observations(7, now) | std::views::transform(&ObservationRecord::observation) |
           std::ranges::to<std::vector>();
  };
  EXPECT_THAT(list_observations(noon), testing::UnorderedElementsAreArray(observations));

  apply(PutObservation{{7, HeadPushed{other_commit}}, noon});
  apply(DeleteObservation{observations[0]});
  EXPECT_THAT(list_observations(noon),
              testing::AllOf(SizeIs(4), testing::Contains(Observation{7, HeadPushed{other_commit}})));
  EXPECT_THAT(list_observations(noon + observation_lifetime), IsEmpty());
}

TEST_P(StoreTest, RenameMovesRecordsAndFollowsEarlierRenames) {
  apply(PutBackportRecords{1, {{.target = "a", .pull = 5}, {.target = "b"}}});
  apply(PutBackportRecords{2, {{.target = "a"}, {.target = "b", .pull = 6}}});
  apply(RenameTarget{"a", "b"});
  apply(RenameTarget{"b", "c"});

  const auto is_on_c = [](PullNumber pull) {
    return testing::AllOf(testing::Field(&BackportRecord::target, "c"), testing::Field(&BackportRecord::pull, pull));
  };
  EXPECT_THAT(reader.list_records({}), ElementsAre(is_on_c(5), is_on_c(6)));
  EXPECT_EQ(reader.find_note(notes::branch_renames), (BranchRenames{{"a", "c"}, {"b", "c"}}));
}

TEST_P(StoreTest, CommitUnderExpiredLeaseChangesNothing) {
  const Lease expired = claim_item(SourceItem{7});
  const Time later = noon + Queue::lease_time;
  const Lease successor = queue.claim(later, 9).value();
  const auto create_result = [](BackportState state) {
    return ReconcileResult{.store_updates = {PutBackportRecords{7, {{.target = "v1", .state = state}}}}};
  };
  ASSERT_TRUE(store.commit_result(successor, create_result(BackportState::merged), {}, {}, later));

  auto stale_result = create_result(BackportState::open);
  stale_result.follow_ups = {RecordFilter{}};
  EXPECT_FALSE(store.commit_result(expired, stale_result, {}, {later}, later));

  EXPECT_THAT(list_sources({.state = BackportState::merged}), ElementsAre(7));
  EXPECT_FALSE(queue.find_next_due_time(later));
}

TEST_P(StoreTest, CommitRequeuesItemIfStoreReadHasChanged) {
  for (const bool is_changed : {false, true}) {
    const Lease lease = claim_item(SourceItem{7});
    ReadSet read_set;
    StoreReader(database, 1, &read_set).list_records({.target = "v1"});
    put_record({.source = 8, .target = is_changed ? "v1" : "v2"});

    store.commit_result(lease, {}, read_set, {}, noon);

    EXPECT_EQ(queue.get_stats(noon).due, is_changed ? 1 : 0);
  }
}

TEST_P(StoreTest, FollowUpFilterSelectsRowsOfSameTransaction) {
  const GateItem gate{SourceId(7), 15};
  const ReconcileResult result{.store_updates = {PutGateRecord{{.pull = 15, .subject = gate, .source = 7}}},
                               .follow_ups = {GateFilter{.source = 7, .is_open = true}}};

  store.commit_result(claim_item(SourceItem{7}), result, {}, {}, noon);

  EXPECT_EQ(queue.claim(noon, 9).value().entry.item, (WorkItem{1, gate}));
}

TEST_P(StoreTest, PruneKeepsLandedAndOpenRows) {
  const Time old = noon - std::chrono::days{366};
  put_record({.source = 1, .target = "v1", .state = BackportState::merged, .since = old});
  put_record({.source = 2, .target = "v1", .state = BackportState::closed, .since = old});
  put_record({.source = 3, .target = "v1", .state = BackportState::refused, .since = noon});
  apply(PutGateRecord{{.pull = 4, .result = {.state = BackportState::open, .since = old}}});
  apply(PutGateRecord{{.pull = 5, .result = {.state = BackportState::merged, .since = old}}});
  for (int thread = 1; thread <= 5; ++thread) apply(PutCommandComment{thread, {.created_at = old}});
  apply(PutNote{"permanent"});
  apply(PutNote{"fresh", "", 1s});
  apply(PutNote{"expired", "", -1s});

  store.prune(noon);

  for (const auto& [thread, is_kept] : std::map<int, bool>{{1, true}, {2, false}, {3, true}, {4, true}, {5, false}}) {
    EXPECT_EQ(reader.is_pull_known(thread), is_kept) << thread;
    EXPECT_EQ(!reader.list_commands(thread).empty(), is_kept) << thread;
  }
  EXPECT_TRUE(reader.find_encoded_note("permanent") && reader.find_encoded_note("fresh"));
  EXPECT_FALSE(reader.find_encoded_note("expired"));
}

}  // namespace
}  // namespace bot::store_test
