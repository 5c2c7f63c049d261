#include "tests/demo/demo.h"

#include <fmt/format.h>

using namespace fake_github;

namespace {

const std::string current = "release/3.3";
const std::string previous = "release/3.2";
const std::string long_term = "release/2.9";
const std::string gate = "cherrybot/backport";

constexpr const char* settings = R"(merge: {auto: true}
branches:
  release/2.9: {mode: round}
)";

Files function(const std::string& name, const std::string& statement) {
  return {{fmt::format("src/{}.cc", name), fmt::format("void {}() {{\n  {}\n}}\n", name, statement)}};
}

void print_step_heading(const std::string& title) { fmt::print("\n{}\n", title); }
void print_line(const std::string& who, const std::string& what) { fmt::print("  {:<10} {}\n", who, what); }

}  // namespace

Demo::Demo(std::filesystem::path binary)
    : binary_(std::move(binary)),
      repo_(github_.add_repo("acme/engine", {.roles = {{"alice", "write"}, {"bob", "write"}},
                                             .workflows = {create_ci_build_workflow()}})) {
  for (const char* name : {"pool", "cache", "parser", "timer"}) bob_.push("develop", function(name, "start();"));
  const auto cut = bob_.push("develop", {{".github/cherrybot.yml", settings}});
  for (const auto& branch : {current, previous, long_term}) bob_.set_branch(branch, cut);
  github_.webhooks.drop_pending();
  service_.start();
  github_.webhooks.set_target_ports({service_.port()});
  github_.webhooks.deliver_in_background();
}

void Demo::run_steps() {
  fmt::print("cherrybot is serving acme/engine, on a fake GitHub server at {}.\n", github_.url());
  retry_and_merge(label_and_merge());
  resolve_conflict_by_prerequisite();
  build_round();
  report();
}

Number Demo::label_and_merge() {
  print_step_heading("A label becomes backports");
  const auto fix = alice_.open_pull("Close idle connections", function("pool", "close_idle();"));
  for (const auto& target : {current, previous}) alice_.add_label(fix, "cherry-pick: " + target);
  print_line("alice", fmt::format("opens {}, labelled for {} and {}", headline(fix), current, previous));
  print_line("cherrybot", "previews both: " + wait_for_check(fix, "cherrybot/preview", "success", previous).title);
  bob_.merge(fix);
  print_line("bob", fmt::format("merges #{}", fix));
  const auto backport = wait_for_backport(std::to_string(fix), current);
  print_line("cherrybot", "opens " + headline(backport));
  print_line("cherrybot", "opens " + headline(wait_for_backport(std::to_string(fix), previous)));
  return backport;
}

void Demo::retry_and_merge(Number backport) {
  print_step_heading("A flaky job, an approval and the merge");
  const auto head = repo_.thread(backport).head_sha;
  repo_.finish_runs(head, {"Test"});
  print_line("CI", fmt::format("fails the job Test on #{}", backport));
  wait_for("the job to be run again", [&] { return repo_.list_runs_for_pull(backport).back().attempt == 2; });
  print_line("cherrybot", "runs that job again");
  print_line("cherrybot", "says what is missing: " + wait_for_check(backport, gate, "", "approval").title);
  approve_and_pass(backport);
}

void Demo::resolve_conflict_by_prerequisite() {
  print_step_heading("A conflict that heals");
  const auto needed = alice_.merge_pull("Give the cache a size", function("cache", "start(size);"));
  const auto fix = alice_.merge_pull("Bound the cache", function("cache", "start(min(size, limit));"));
  alice_.comment(fix, "/cherry-pick 3.3");
  print_line("alice", fmt::format("comments `/cherry-pick 3.3` on {}", headline(fix)));
  const auto draft = wait_for_backport(std::to_string(fix), current);
  const auto check = wait_for_check(draft, gate, "failure", fmt::format("#{}", needed));
  wait_for("a draft", [&] { return repo_.thread(draft).draft; });
  print_line("cherrybot", fmt::format("opens #{} as a draft: {}", draft, check.title));
  print_line("cherrybot", fmt::format("finds that it picks cleanly after {}", headline(needed)));

  alice_.add_label(needed, "cherry-pick: " + current);
  print_line("alice", fmt::format("labels #{}", needed));
  const auto first = wait_for_backport(std::to_string(needed), current);
  print_line("cherrybot", "opens " + headline(first));
  approve_and_pass(first);
  wait_for("the draft to heal", [&] {
    const auto pull = repo_.thread(draft);
    return !pull.draft &&
           repo_.git().read(pull.head_sha, "src/cache.cc") == repo_.git().read("develop", "src/cache.cc");
  });
  print_line("cherrybot", fmt::format("picks #{} again, now cleanly, and marks #{} ready", fix, draft));
  wait_for_state(fix, current, "open");
}

void Demo::build_round() {
  print_step_heading("A round");
  const auto first = alice_.merge_pull("Reject empty input", function("parser", "require_input();"));
  const auto second = alice_.merge_pull("Use a steady clock", function("timer", "start(steady);"));
  for (const auto fix : {second, first}) alice_.add_label(fix, "backport 2.9");
  print_line("alice",
             fmt::format("labels #{} and then #{} for {}, which takes its fixes in rounds", second, first, long_term));
  const auto round = wait_for_backport("round-1", long_term);
  wait_for("both members, in merge order", [&] {
    const auto commits = repo_.thread(round).commits;
    return commits.size() == 2 && commits[0].message.starts_with(repo_.thread(first).title);
  });
  print_line("cherrybot", fmt::format("opens {}, with both in the order in which they were merged", headline(round)));
  for (const auto fix : {first, second}) wait_for_state(fix, long_term, "open");
}

void Demo::report() {
  print_step_heading(fmt::format("What {} has, and what it still lacks (cherrybot report)\n", current));
  const auto table = run_for_output(
      {{binary_, "report", "--data-dir", service_.get_data_directory(), "--repo", "acme/engine", "--target", current}});
  for (const auto& line : split(table)) fmt::print("  {}\n", line);
  const auto path = "/acme/engine/" + current;
  wait_for("the dashboard", [&] { return service_.get_admin_page(path).has_value(); });
  fmt::print("\nThe dashboard is at http://127.0.0.1:{}{} while the demo runs; --keep leaves it running.\n",
             service_.admin_port(), path);
}

void Demo::wait_for_signal() {
  fmt::print("Press Ctrl-C to stop.\n");
  while (!interrupted && service_.running()) std::this_thread::sleep_for(Duration{100});
  if (!interrupted) throw std::runtime_error("the service ended. Its log:\n" + service_.log());
}

void Demo::approve_and_pass(Number backport) {
  repo_.finish_runs(repo_.thread(backport).head_sha);
  bob_.approve(backport);
  print_line("bob", fmt::format("approves #{}, and CI passes", backport));
  wait_for("the merge",
           [&] { return repo_.thread(backport).is_merged() && repo_.tip(repo_.thread(backport).head).empty(); });
  print_line("cherrybot", fmt::format("merges #{} and deletes its branch", backport));
}

void Demo::wait_for(const std::string& what, const std::function<bool()>& holds) const {
  if (!wait_until([&] { return interrupted || holds(); }))
    throw std::runtime_error(fmt::format("it waited in vain for {}. The service's log:\n{}", what, service_.log()));
  if (interrupted) throw std::runtime_error("it was interrupted.");
}

Number Demo::wait_for_backport(const std::string& source, const std::string& target) const {
  const auto head = fmt::format("cherry-pick/{}/{}", source, target);
  Number number = 0;
  wait_for("a pull request from " + head, [&] {
    for (const auto& pull : repo_.list_pulls_into(target))
      if (pull.head == head) number = pull.number;
    return number != 0;
  });
  return number;
}

Check Demo::wait_for_check(Number pull, const std::string& name, const std::string& conclusion,
                           const std::string& words) const {
  std::optional<Check> check;
  wait_for(fmt::format("{} on #{} to say `{}`", name, pull, words), [&] {
    check = repo_.check(repo_.thread(pull).head_sha, name);
    return check && check->conclusion == conclusion && check->summary.contains(words);
  });
  return *check;
}

void Demo::wait_for_state(Number source, const std::string& target, const std::string& state) const {
  const auto row = fmt::format(R"("source":{},"target":"{}","state":"{}")", source, target, state);
  wait_for(fmt::format("the report to show #{} as {}", source, state), [&] {
    return service_.get_admin_page("/api/backports?repo=acme/engine&target=" + target).value_or("").contains(row);
  });
}

std::string Demo::headline(Number pull) const { return fmt::format("#{} \"{}\"", pull, repo_.thread(pull).title); }
