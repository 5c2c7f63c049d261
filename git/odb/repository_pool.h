// Runs jobs on one repository in parallel.
#pragma once

#include "git/odb/repository.h"

namespace git {

class RepositoryPool {
 public:
  explicit RepositoryPool(std::filesystem::path directory);

  /// Calls `job` for each index below `count`, on several threads. The jobs' objects are on disk when this returns.
  void run(size_t count, const std::function<void(Repository&, size_t)>& job);

 private:
  std::filesystem::path directory_;
  std::vector<Repository> repositories_;
};

}  // namespace git
