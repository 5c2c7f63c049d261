#include <set>
#include <thread>

#include "bot/store/rows.h"
#include "tests/bot/database_fixture.h"

namespace bot {
namespace {

using namespace std::chrono_literals;
using policy::BranchItem;
using policy::WaitReason;
using testing::ElementsAre;

class QueueTest : public DatabaseBackendTest {
 protected:
  static QueueEntry create_entry(const std::string& branch, Time due = noon, policy::RepositoryId repository = 1) {
    return {{repository, BranchItem{branch}}, due};
  }
  static std::string get_branch(const Lease& lease) { return encode_work_item(lease.entry.item).subject; }
  void enqueue(const std::vector<QueueEntry>& entries) { queue.enqueue(entries); }
  std::vector<std::string> claim_all(Time now, int max_per_repository = 100) {
    std::vector<std::string> branches;
    while (const auto lease = queue.claim(now, max_per_repository)) branches.push_back(get_branch(*lease));
    return branches;
  }
};
RUN_ON_BOTH_DATABASES(QueueTest);

TEST_P(QueueTest, ItemKeepsEarliestDueTimeAndLatestDelivery) {
  const auto item = create_entry("v1", noon, std::int64_t{1} << 55).item;
  enqueue({{item, noon + 5s, "first", "hint"}, {item, noon + 1s, "second", ""}});
  enqueue({{item, noon + 9s, "", ""}});

  EXPECT_FALSE(queue.claim(noon, 4));
  const Lease lease = queue.claim(noon + 1s, 4).value();
  EXPECT_THAT(lease.entry, testing::FieldsAre(item, noon + 1s, "second", "hint", false));
  queue.release(lease, {});
  EXPECT_FALSE(queue.find_next_due_time(noon));
}

TEST_P(QueueTest, OldestItemIsClaimedFirstAndSubjectHasOneLease) {
  enqueue({create_entry("new"),
           create_entry("old", noon - 2s),
           {{1, policy::GateItem{"old", 15}}, noon - 1s},
           create_entry("later", noon + 1s)});
  EXPECT_THAT(queue.get_stats(noon), testing::FieldsAre(3, 0, 0, noon - 2s));

  EXPECT_THAT(claim_all(noon), ElementsAre("old", "new"));

  EXPECT_THAT(queue.get_stats(noon), testing::FieldsAre(0, 2, 0, noon - 2s));
}

TEST_P(QueueTest, BacklogOfOneRepositoryBlocksNoOther) {
  std::vector backlog{create_entry("second", noon, 2), create_entry("first", noon - 1ms, 3),
                      create_entry("later", noon + 1s, 4)};
  for (int index = 0; index < 200; ++index)
    backlog.push_back(create_entry(std::to_string(index), noon - 1h + index * 1s));
  enqueue(backlog);

  EXPECT_THAT(claim_all(noon, 2), ElementsAre("0", "1", "first", "second"));
}

TEST_P(QueueTest, ReleasedItemIsDueAtEarlierOfRetryAndEnqueue) {
  enqueue({create_entry("v1")});
  Lease lease = queue.claim(noon, 4).value();
  enqueue({create_entry("v1", noon + 20s)});
  queue.release(lease, {});
  EXPECT_EQ(queue.find_next_due_time(noon), noon + 20s);

  lease = queue.claim(noon + 20s, 4).value();
  enqueue({create_entry("v1", noon + 90s)});
  queue.release(lease, {noon + 40s, 3});
  EXPECT_THAT(queue.get_stats(noon), testing::FieldsAre(0, 0, 1, std::nullopt));
  // A failure does not reset the age of the item.
  EXPECT_EQ(queue.get_stats(noon + 30s).oldest_due, noon + 20s);
  EXPECT_EQ(queue.claim(noon + 40s, 4)->failure_count, 3);
}

TEST_P(QueueTest, BackgroundItemsRunLastUntilEnqueuedAgain) {
  std::vector entries{create_entry("background", noon - 2h), create_entry("promoted", noon - 1h)};
  for (auto& entry : entries) entry.is_background = true;
  enqueue(entries);
  enqueue({create_entry("new"), create_entry("promoted")});

  EXPECT_THAT(claim_all(noon, 4), ElementsAre("promoted", "new"));
  queue.drop_all_leases();
  EXPECT_EQ(queue.count_unfinished_items(1, noon), 3);
}

TEST_P(QueueTest, EnqueueClearsWaitCondition) {
  const Retry retry{noon + 1s, 0, {WaitReason::write_budget, 2}};
  enqueue({create_entry("v1")});
  queue.release(queue.claim(noon, 4).value(), retry);
  Lease lease = queue.claim(noon + 1s, 4).value();
  EXPECT_EQ(lease.wait, retry.wait);

  enqueue({create_entry("v1")});
  queue.release(lease, retry);
  lease = queue.claim(noon, 4).value();
  EXPECT_EQ(lease.wait.reason, WaitReason::none);

  queue.release(lease, retry);
  enqueue({create_entry("v1")});
  lease = queue.claim(noon, 4).value();
  EXPECT_EQ(lease.wait.reason, WaitReason::none);

  queue.release(lease, retry);
  auto later_entry = create_entry("v1");
  later_entry.due = noon + 5s;
  enqueue({later_entry});
  EXPECT_EQ(queue.claim(noon + 5s, 4).value().wait.reason, WaitReason::none) << "the item was overdue at the enqueue";
}

TEST_P(QueueTest, ExpiredLeaseCannotRenewOrRelease) {
  enqueue({create_entry("v1")});
  const Lease expired = queue.claim(noon, 4).value();
  EXPECT_TRUE(queue.renew(expired, noon + 10s));
  EXPECT_FALSE(queue.claim(noon + Queue::lease_time, 4));

  const Time later = noon + 10s + Queue::lease_time;
  const Lease successor = queue.claim(later, 4).value();
  EXPECT_FALSE(queue.renew(expired, later));
  queue.release(expired, {});
  EXPECT_TRUE(queue.renew(successor, later));

  queue.drop_all_leases();
  EXPECT_THAT(claim_all(later), ElementsAre("v1"));
}

TEST_P(QueueTest, ConcurrentReplicasClaimEachItemOnce) {
  constexpr int thread_count = 8, items_per_thread = 25;
  Database other_database(location);
  Queue other_queue(other_database);
  std::mutex mutex;
  std::vector<std::string> claimed;
  {
    std::vector<std::jthread> threads;
    threads.reserve(thread_count);
    for (int thread = 0; thread < thread_count; ++thread)
      threads.emplace_back([&, thread] {
        Queue& replica = thread % 2 == 0 ? queue : other_queue;
        for (int index = 0; index < items_per_thread; ++index)
          replica.enqueue(std::vector{create_entry(std::to_string(thread * items_per_thread + index))});
        while (const auto lease = replica.claim(noon, thread_count)) {
          replica.release(*lease, {});
          const std::scoped_lock lock(mutex);
          claimed.push_back(get_branch(*lease));
        }
      });
  }
  EXPECT_EQ(claimed.size(), thread_count * items_per_thread);
  EXPECT_EQ(std::set(claimed.begin(), claimed.end()).size(), claimed.size());
}

}  // namespace
}  // namespace bot
