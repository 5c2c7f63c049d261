#include <utility>

#include "tests/load/stress.h"

namespace load {
namespace {

constexpr std::array load_targets{"release/3.3", "release/3.2"};

/// Infinite where it is missing.
double parse_gauge(const std::string& metrics, std::string_view name) {
  const std::string start = fmt::format("\ncherrybot_{} ", name);
  const size_t at = metrics.find(start);
  return at == std::string::npos ? std::numeric_limits<double>::infinity()
                                 : std::stod(metrics.substr(at + start.size()));
}

}  // namespace

bool is_queue_empty(const ServiceProcess& service) {
  const auto metrics = service.get_admin_page("/metrics").value_or("");
  return parse_gauge(metrics, "queue_depth") + parse_gauge(metrics, "queue_leased") +
             parse_gauge(metrics, "queue_failing") ==
         0;
}

LoadFixture::LoadFixture(int repository_count, fake_github::Limits limits) : github(clock, {.limits = limits}) {
  for (int i = 0; i < repository_count; ++i) {
    fake_github::Repo& repository =
        github.add_repo(fmt::format("acme/widget{}", i),
                        {.roles = {{"alice", "write"}}, .workflows = {fake_github::create_ci_build_workflow()}});
    const fake_github::TestUser alice(repository, "alice");
    const fake_github::Sha start = alice.push("develop", {{"README", fmt::format("Widget {}\n", i)}});
    for (const char* target : load_targets) alice.set_branch(target, start);
    repositories.push_back(&repository);
  }
  github.webhooks.drop_pending();
}

void LoadFixture::merge_and_request(size_t repository) {
  const fake_github::TestUser alice(*repositories.at(repository), "alice");
  const std::string file = fmt::format("fix{}.cc", fixes_.size());
  const fake_github::Number number = alice.open_pull("Add " + file, {{file, file}});
  alice.add_label(number, fmt::format("cherry-pick: {}", load_targets[0]));
  alice.merge(number);
  alice.comment(number, fmt::format("/cherry-pick {}", load_targets[1]));
  fixes_.push_back({repositories[repository], number, file});
}

size_t LoadFixture::opened() const {
  size_t count = 0;
  for (const fake_github::Repo* repository : repositories) {
    const auto state = repository->state();
    count += std::ranges::count_if(state->threads,
                                   [](const auto& thread) { return thread.second.author == fake_github::app_login; });
  }
  return count;
}

void LoadFixture::wait_for_backports(const ServiceProcess& service, std::chrono::seconds timeout) const {
  size_t writes = 0;
  auto last_write = Stopwatch::now();
  auto last_count = last_write;
  const auto is_done = [&] {
    if (opened() < requested() || !github.webhooks.idle()) return false;
    const std::string metrics = service.get_admin_page("/metrics").value_or("");
    if (parse_gauge(metrics, "queue_failing") > 0) return false;
    if (parse_gauge(metrics, "queue_depth") + parse_gauge(metrics, "queue_leased") == 0) return true;
    // Open backports are polled repeatedly, so on a slow machine the queue may never be empty. It then suffices that
    // every item that was queued at the last write has been reconciled without a further write.
    if (get_seconds_since(last_count) < 2) return false;
    last_count = Stopwatch::now();
    const size_t count =
        github.interceptor.calls("^(POST|PATCH|PUT) .*/(pulls|comments|check-runs|git-receive-pack)").size();
    if (std::exchange(writes, count) != count) last_write = last_count;
    return get_seconds_since(last_write) > parse_gauge(metrics, "queue_age_seconds") + 5;
  };
  const bool ended = fake_github::wait_until(is_done, timeout);
  expect_at_least("the service came to rest", ended ? 1 : 0, 1);
  if (const std::string log = service.log(); !ended)
    fmt::print("The end of the service's log:\n{}\n", log.substr(log.size() - std::min<size_t>(log.size(), 4000)));
}

void LoadFixture::expect_each_done_once() const {
  int lost = 0;
  int duplicated = 0;
  int wrong = 0;
  int without_one_comment = 0;
  for (const Fix& fix : fixes_) {
    for (const char* target : load_targets) {
      auto pulls = fix.repository->list_pulls_into(target);
      std::erase_if(
          pulls, [&](const auto& pull) { return pull.head != fmt::format("cherry-pick/{}/{}", fix.number, target); });
      lost += pulls.empty() ? 1 : 0;
      duplicated += pulls.size() > 1 ? 1 : 0;
      for (const fake_github::Thread& pull : pulls)
        if (!pull.is_open() || pull.commits.size() != 1 ||
            fix.repository->git().read(pull.head_sha, fix.file) != fix.file)
          ++wrong;
    }
    const auto comments = fix.repository->thread(fix.number).comments;
    if (std::ranges::count(comments, fake_github::app_login, &fake_github::Comment::author) != 1) ++without_one_comment;
  }
  print_measurement("requests", static_cast<double>(requested()));
  expect_at_most("lost", lost, 0);
  expect_at_most("doubled", duplicated, 0);
  expect_at_most("with the wrong content", wrong, 0);
  expect_at_most("sources without exactly one status comment", without_one_comment, 0);
}

}  // namespace load
