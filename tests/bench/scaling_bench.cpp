// The CPU time of inputs that users control, at a usual size and at ten times that. A conflicting series needs the
// service, so it is in service_bench.cpp.
#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include "git/merge/cherry_pick.h"
#include "git/odb/object_store.h"
#include "git/resolve/proposal.h"
#include "github/webhook/webhook.h"
#include "policy/gate/codeowners.h"
#include "tests/fake_github/webhooks.h"
#include "tests/support/temp_directory.h"

namespace {

using benchmark::State;

/// The argument is the number of rules, and of changed paths.
void match_codeowners(State& state) {
  std::string codeowners = "* @acme/all\n";
  std::vector<std::string> paths;
  for (int index = 0; index < state.range(); ++index) {
    const std::array patterns{fmt::format("/src/module{}/", index), fmt::format("*.type{}", index),
                              fmt::format("**/tests{}/*.cc", index)};
    codeowners += fmt::format("{} @acme/team{}\n", patterns.at(index % patterns.size()), index);
    paths.push_back(fmt::format("src/module{}/detail/file{}.cc", index, index));
  }
  while (state.KeepRunning()) {
    if (std::ssize(policy::list_owner_groups(codeowners, paths, {}).value()) < state.range() / 3)
      state.SkipWithError("owners are missing");
  }
}

/// The argument is the number of words in the line. Both sides change one word of it.
void propose_for_long_line(State& state) {
  const fake_github::TempDirectory directory;
  auto repository = git::Repository::create_bare(directory.path());
  const git::ObjectTransaction transaction{repository.objects()};
  const auto write_tree = [&](std::int64_t changed_index) {
    std::string line;
    for (int index = 0; index < state.range(); ++index)
      line += index == changed_index ? "changed " : fmt::format("word{} ", index);
    return repository.edit_tree(
        {}, std::array{git::TreeEdit{"file.txt", git::TreeEntry{repository.write_blob(line + "\n")}}});
  };
  const auto pick = git::cherry_pick(repository, {write_tree(-1), write_tree(1)}, write_tree(state.range() - 2));
  while (state.KeepRunning()) benchmark::DoNotOptimize(git::propose_resolutions(repository, pick.conflicts.at(0)));
}

/// The argument is the number of commits in a push, each with 20 paths.
void parse_delivery(State& state) {
  std::string body = R"({"ref": "refs/heads/develop", "commits": [{})";
  for (int commit = 1; commit < state.range(); ++commit) {
    body += fmt::format(R"(, {{"id": "{:040x}", "message": "Fix the leak", "modified": ["README")", commit);
    for (int path = 1; path < 20; ++path) body += fmt::format(R"(, "src/module{}/detail/file{}.cc")", commit, path);
    body += "]}";
  }
  body += "]}";
  const auto signature = fake_github::sign_delivery(body);
  while (state.KeepRunning()) {
    if (!github::is_signed(body, signature, std::array{fake_github::webhook_secret}))
      state.SkipWithError("the signature is wrong");
    benchmark::DoNotOptimize(github::parse_webhook("push", "", body));
  }
  state.counters["bytes"] = static_cast<double>(body.size());
}

BENCHMARK(match_codeowners)->Arg(300)->Arg(3000)->Unit(benchmark::kMillisecond);
// The last two sizes are past the limit of the merge by words.
BENCHMARK(propose_for_long_line)->Arg(200)->Arg(2000)->Arg(20'000)->Arg(200'000)->Unit(benchmark::kMillisecond);
BENCHMARK(parse_delivery)->Arg(200)->Arg(2000)->Unit(benchmark::kMillisecond);

}  // namespace
