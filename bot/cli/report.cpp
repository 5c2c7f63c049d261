#include <ranges>
#include <thread>

#include "bot/cli/commands.h"
#include "bot/cli/service_flags.h"
#include "bot/report_json.h"
#include "bot/store/queue.h"
#include "bot/store/report_reader.h"
#include "policy/report/report_check.h"
#include "policy/report/report_text.h"
#include "policy/settings/settings.h"
#include "policy/text/strings.h"
#include "policy/text/terminal.h"

namespace bot {
namespace {

struct ReportOptions {
  std::string repository;
  std::string target;
  std::string format = "table";
  bool check = false;
  std::filesystem::path data_dir = get_default_data_dir();
  std::string database;
};

std::string get_database_location(const ReportOptions& options) {
  if (!options.database.empty()) return options.database;
  const auto file = options.data_dir / database_file_name;
  if (!exists(file))
    throw std::invalid_argument(
        fmt::format("there is no {}: give the service's --data-dir, or its --database", file.string()));
  return file;
}

policy::RepositoryRecord select_repository(Database& database, const std::string& name) {
  if (const auto named = find_repository_by_name(database, name)) return *named;
  const auto known = list_repositories(database);
  if (name.empty() && known.size() == 1) return known.front();
  if (known.empty()) throw std::invalid_argument("the store knows no repository yet");
  const auto names = known | std::views::transform(&policy::RepositoryRecord::full_name);
  throw std::invalid_argument(fmt::format("give --repo with one of: {}", fmt::join(names, ", ")));
}

/// Loads all facts but `outstanding_count`. A running service gets a few seconds to finish its work items.
policy::ReportCheckFacts load_check_facts(Database& database, policy::RepositoryId repository,
                                          const std::string& target) {
  using namespace std::chrono_literals;
  policy::ReportCheckFacts facts{target};
  for (const auto deadline = std::chrono::steady_clock::now() + 3s;; std::this_thread::sleep_for(50ms)) {
    facts.heartbeat = StoreReader(database, 0).find_note(policy::notes::heartbeat);
    facts.now = github::SystemClock().now();
    if (facts.heartbeat) {
      const auto corrected_time = facts.now + facts.heartbeat->clock_offset;
      // Only SQLite implies that this process has the service's clock. A later time errs towards stale data.
      facts.now =
          database.is_shared() ? std::max({facts.now, corrected_time, facts.heartbeat->written_at}) : corrected_time;
    }
    // A sync stores these together with the items that it has found, so they are read before the queue.
    const StoreReader store(database, repository);
    facts.sync_cursor = store.find_note(policy::notes::sync_cursor);
    facts.history_start = store.find_history_start();

    if (const auto stored = store.find_note(policy::notes::settings))
      facts.settings_error = policy::parse_settings(stored->text).error_or("");
    facts.branch_point = ReportReader(database, repository).find_branch_point(target);
    facts.unfinished_item_count = Queue(database).count_unfinished_items(repository, facts.now);
    if (facts.unfinished_item_count == 0 || !policy::is_service_running(facts.heartbeat, facts.now) ||
        std::chrono::steady_clock::now() > deadline)
      return facts;
  }
}

void print_verdict(const policy::ReportCheckFacts& facts, std::int64_t partial_count) {
  const auto check = policy::evaluate_report_check(facts);
  for (const auto& lines : {check.pending_work, check.data_errors}) {
    for (const auto& line : lines) fmt::print(stderr, "cherrybot: {}\n", policy::escape_terminal_text(line));
  }
  if (!check.pending_work.empty()) throw CLI::RuntimeError(1);
  if (!check.data_errors.empty()) throw CLI::RuntimeError(2);
  fmt::print(stderr, "cherrybot: all has landed{}; the last sync was {} ago\n",
             partial_count == 0 ? "" : fmt::format(", {} of the backports only in part", partial_count),
             policy::format_duration(facts.now - *facts.sync_cursor));
}

void print_report(const ReportOptions& options) {
  Database database(get_database_location(options), Database::Schema::expect);
  const policy::RepositoryRecord repository = select_repository(database, options.repository);
  ReportReader reader(database, repository.id);
  // A mistyped branch must not let a release job pass.
  if (const auto targets = reader.targets(); !std::ranges::contains(targets, options.target))
    throw std::invalid_argument(fmt::format("{} has no target {} that the service knows of; it knows: {}",
                                            repository.full_name, options.target,
                                            targets.empty() ? "none" : fmt::to_string(fmt::join(targets, ", "))));

  // The queue is read first, since a work item stores its records when it leaves the queue.
  auto check_facts =
      options.check ? load_check_facts(database, repository.id, options.target) : policy::ReportCheckFacts{};
  const policy::BranchReport report = reader.report(options.target);
  fmt::print("{}", options.format == "json"       ? format_report_json(repository.full_name, report)
                   : options.format == "markdown" ? policy::format_release_notes(report)
                                                  : policy::format_report_table(report, github::SystemClock().now()));

  if (!options.check) return;
  check_facts.outstanding_count = report.outstanding();
  print_verdict(check_facts, std::ranges::count_if(
                                 report.lines, [](const auto& line) { return !line.record.omitted_paths.empty(); }));
}

}  // namespace

void add_report_command(CLI::App& app) {
  auto* command = app.add_subcommand("report", "List a branch's backports, and what it lacks that an older one has");
  command->footer(
      "Exits with 0, with 1 where --check finds unfinished work, and with 2 on an error, or on incomplete or stale "
      "data.");
  const auto options = std::make_shared<ReportOptions>();
  command->add_option("BRANCH,--target", options->target, "The release branch")
      ->required()
      ->envname(get_variable_name("target"));
  add_flag(*command, "repo", options->repository, "OWNER/NAME", "Needed where the service has several repositories");
  add_flag(*command, "format", options->format, "FORMAT", "markdown gives release notes")
      ->check(CLI::IsMember({"table", "json", "markdown"}))
      ->capture_default_str();
  command->add_flag("--check", options->check, "Fail while a request has not landed")
      ->envname(get_variable_name("check"));
  add_flag(*command, "data-dir", options->data_dir, "DIR", "The service's data directory");
  add_database_flag(*command, options->database, "The service's PostgreSQL, in place of its data directory");
  command->callback([options] { print_report(*options); });
}

}  // namespace bot
