#include "git/odb/repository_pool.h"

#include <sched.h>

#include <atomic>
#include <future>

#include "git/odb/object_store.h"

namespace git {
namespace {

/// std::thread::hardware_concurrency counts the cores that this process may not use, too.
size_t count_usable_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

}  // namespace

RepositoryPool::RepositoryPool(std::filesystem::path directory) : directory_(std::move(directory)) {
  repositories_.emplace_back(directory_);
}

void RepositoryPool::run(size_t count, const std::function<void(Repository&, size_t)>& job) {
  // Adjacent picks often read the same trees, so each thread claims a batch.
  constexpr size_t batch_size = 8;
  constexpr size_t max_threads = 8;
  const size_t threads = std::min({count_usable_cores(), max_threads, count / batch_size + 1});
  while (repositories_.size() < threads) repositories_.emplace_back(directory_);

  std::atomic<size_t> taken = 0;
  const auto work = [&](Repository& repository) {
    ObjectTransaction transaction{repository.objects()};
    for (size_t first = 0; (first = taken.fetch_add(batch_size)) < count;)
      for (size_t number = first; number < std::min(first + batch_size, count); ++number) job(repository, number);
    transaction.commit();
  };
  std::vector<std::future<void>> workers;
  for (size_t i = 1; i < threads; ++i)
    workers.push_back(std::async(std::launch::async, work, std::ref(repositories_[i])));
  work(repositories_[0]);
  for (auto& worker : workers) worker.get();
}

}  // namespace git
