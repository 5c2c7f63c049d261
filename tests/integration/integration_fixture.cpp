#include "tests/integration/integration_fixture.h"

#include <nlohmann/json.hpp>

namespace integration {
namespace {

std::string to_lower_case(std::string text) {
  for (char& letter : text) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return text;
}

MATCHER_P(contains_each, words, "") {
  const auto text = to_lower_case(arg);
  return std::ranges::all_of(words, [&](const auto& word) { return count_occurrences(text, to_lower_case(word)) > 0; });
}

Setup create_default_setup(const std::string& default_branch) {
  return {.default_branch = default_branch,
          .roles = {{"alice", "write"}, {"bob", "write"}, {"carol", "write"}, {"mia", "maintain"}, {"tom", "triage"}},
          .teams = {{"release", {"mia", "carol"}}},
          .workflows = {create_ci_build_workflow()}};
}

}  // namespace

std::string generate_file_content(const std::string& name, const std::map<int, std::string>& edits) {
  std::string text;
  for (int line = 1; line <= 30; ++line)
    text += (edits.contains(line) ? edits.at(line) : fmt::format("{}_step({});", name, line)) + '\n';
  return text;
}

Files create_file_change(const std::string& name, const std::string& line) {
  return {{fmt::format("src/{}.cc", name), generate_file_content(name, {{10, line}})}};
}

std::ptrdiff_t count_occurrences(const std::string& text, const std::string& part) {
  std::ptrdiff_t count = 0;
  for (auto at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

testing::Matcher<const std::string&> contains_all_ignore_case(const std::vector<std::string>& words) {
  return contains_each(words);
}

IntegrationTest::IntegrationTest(const std::string& default_branch_name, const ServerOptions& server_options)
    : default_branch(default_branch_name),
      github(clock, server_options),
      repo(github.add_repo("acme/engine", create_default_setup(default_branch))) {
  const auto cut = maintainer.push(default_branch,
                                   {{"src/pool.cc", generate_file_content("pool")},
                                    {"src/cache.cc", generate_file_content("cache")},
                                    {"src/queue.cc", generate_file_content("queue")}},
                                   "Begin");
  for (const auto& branch : {release, older})
    maintainer.set_branch(branch, git.edit(cut, {{"VERSION", branch + '\n'}}, "Name the version", "mia"));
  maintainer.push(default_branch, {{"src/novelty.cc", generate_file_content("novelty")}}, "Add what no release has");
  if (server_options.tls) bot.options.ca_file = FakeGitHub::ca_file();
  bot.start();
}

void IntegrationTest::TearDown() {
  expect_valid_api_usage();
  if (!bot.is_running() || HasFailure()) return;
  bot.run_until_idle();
  EXPECT_EQ(bot.count_failing_items(), 0);
  github.interceptor.clear_requests();
  bot.sync();
  EXPECT_THAT(list_write_requests(), IsEmpty())
      << "A sync found work that the events should have brought, or did some twice.";
}

void IntegrationTest::expect_valid_api_usage() const {
  for (const auto& call : github.interceptor.calls())
    EXPECT_TRUE(call.status != 500 && call.status != 501) << "The fake server could not answer " << call.request;
  EXPECT_EQ(github.webhooks.counts().failed, 0) << "The service refused a delivery.";
  const auto state = repo.state();
  for (const auto& push : state->activity)
    EXPECT_TRUE(push.actor != app_login || push.branch.starts_with("cherry-pick") ||
                has({"pr_merge", "branch_creation"}, push.kind))
        << "The service pushed to " << push.branch;
  for (const auto& [number, thread] : state->threads) EXPECT_THAT(get_service_output(number), Not(HasSubstr("ghs_")));
}

void IntegrationTest::configure(const std::string& settings) {
  maintainer.push(default_branch, {{".github/cherrybot.yml", settings}}, "Set the bot up");
  bot.run_until_idle();
}

void IntegrationTest::push_to_all_branches(const Files& files) {
  for (const auto& branch : {default_branch, release, older}) maintainer.push(branch, files);
}

void IntegrationTest::label_and_merge(Number source, const std::vector<std::string>& targets, Method method) {
  for (const auto& target : targets) alice.add_label(source, format_request_label(target));
  alice.merge(source, method);
  bot.run_until_idle();
}

Number IntegrationTest::label_and_merge(const Files& files, const std::vector<std::string>& targets,
                                        const PullOptions& proposal) {
  const auto source = alice.open_pull("Fix the leak", files, proposal);
  label_and_merge(source, targets);
  return source;
}

Number IntegrationTest::open_backport(const Files& files) { return get_backport(label_and_merge(files)); }

Number IntegrationTest::open_conflict() {
  maintainer.push(release, create_file_change("pool", "only_here();"));
  return open_backport();
}

void IntegrationTest::finish_ci(Number number, const std::vector<std::string>& failing) {
  clock.advance(1s);
  EXPECT_GT(repo.finish_runs(get_pull(number).head_sha, failing), 0)
      << "No CI was running on " << format_source_reference(number);
  bot.run_until_idle();
}

void IntegrationTest::approve_and_pass_ci(Number number) {
  bob.approve(number);
  finish_ci(number);
}

std::string IntegrationTest::run_in_fresh_clone(const TestUser& user, const std::string& script) {
  clock.advance(1s);
  const TempDirectory home;
  write_file(
      home.path() / ".gitconfig",
      fmt::format("[user]\nname = {0}\nemail = {0}@example.com\n[http]\nextraHeader = Authorization: Bearer {1}\n",
                  user.login(), github.credentials.issue({user.login()})));
  // A single-branch clone with another remote name, so that the commands can assume neither.
  const auto clone = fmt::format("git clone -q --single-branch -o upstream {} clone\ncd clone\n", repo.clone_url());
  return run_for_output({.arguments = {"sh", "-c", clone + script},
                         .environment = {"HOME=" + home.path().string(), "GIT_CONFIG_NOSYSTEM=1", "GIT_EDITOR=true"},
                         .directory = home.path()});
}

std::vector<Number> IntegrationTest::list_backports(const std::string& target) const {
  std::vector<Number> numbers;
  for (const auto& element : repo.list_pulls_into(target))
    if (element.author == app_login) numbers.push_back(element.number);
  return numbers;
}

Number IntegrationTest::get_backport(Number source, const std::string& target) const {
  const auto pulls = repo.list_pulls_into(target);
  const auto head = fmt::format("cherry-pick/{}/{}", source, target);
  const auto found = std::ranges::find(pulls.rbegin(), pulls.rend(), head, &Thread::head);
  if (found == pulls.rend())
    throw std::runtime_error("no pull request from " + head + "; it said: " + get_service_output(source));
  return found->number;
}

std::vector<Commit> IntegrationTest::list_pull_commits(Number number) const {
  return git.log({get_pull(number).base + ".." + get_pull(number).head_sha});
}

std::vector<std::string> IntegrationTest::list_changed_paths(Number number) const {
  return split(git({"diff", "--name-only", get_pull(number).base + "..." + get_pull(number).head_sha}));
}

std::string IntegrationTest::read_pull_file(Number number, const std::string& path) const {
  return git.read(get_pull(number).head_sha, path).value_or("");
}

std::string IntegrationTest::get_check_conclusion(Number number, const std::string& name) const {
  const auto check = repo.check(get_pull(number).head_sha, name);
  return !check ? "absent" : check->completed ? check->conclusion : "pending";
}

std::vector<std::string> IntegrationTest::list_service_comments(Number number) const {
  std::vector<std::string> bodies;
  for (const auto& comment : get_pull(number).comments)
    if (comment.author == app_login) bodies.push_back(comment.body);
  return bodies;
}

std::string IntegrationTest::get_service_output(Number number) const {
  const auto thread = get_pull(number);
  auto texts = list_service_comments(number);
  if (thread.author == app_login) texts.push_back(thread.body.value_or(""));
  for (const auto& check : repo.list_checks_for_commit(thread.head_sha))
    if (check.app == app_slug) texts.insert(texts.end(), {check.title, check.summary, check.text});
  return fmt::format("{}", fmt::join(texts, "\n"));
}

std::string IntegrationTest::get_printed_commands(Number number, const std::string& edit) const {
  const auto text = get_service_output(number);
  const auto start = text.find("```sh\n");
  if (start == std::string::npos) throw std::runtime_error("no commands in: " + text);
  std::string script;
  for (const auto& line : split(text.substr(start + 6, text.find("\n```", start) - start - 6)))
    script += (line.starts_with('#') ? edit : line) + '\n';
  return script;
}

std::string IntegrationTest::get_backport_state(Number source, const std::string& target) const {
  const auto page =
      bot.get_admin_page(fmt::format("/api/backports?repo={}&target={}", repo.state()->full_name, target));
  for (const auto& row : nlohmann::json::parse(page))
    if (row.at("source") == source) return row.at("state");
  return {};
}

std::vector<std::string> IntegrationTest::list_write_requests() const {
  std::vector<std::string> requests;
  for (const auto& call : github.interceptor.calls("^(POST|PUT|PATCH|DELETE) "))
    if (!call.request.ends_with("/git-upload-pack") && !call.request.ends_with("/access_tokens"))
      requests.push_back(call.request);
  return requests;
}

}  // namespace integration
