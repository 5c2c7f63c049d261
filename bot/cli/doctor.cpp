// `cherrybot doctor`: diagnostics of an installation. Only --smoke-test writes.
#include <nlohmann/json.hpp>

#include "bot/cli/commands.h"
#include "bot/cli/service_flags.h"
#include "bot/cli/smoke_check.h"
#include "bot/log.h"
#include "bot/service_context.h"
#include "bot/web/page.h"
#include "github/api/app.h"
#include "github/api/reader.h"
#include "github/model/errors.h"
#include "policy/doctor/diagnostics.h"
#include "policy/report/report.h"
#include "policy/text/terminal.h"

namespace bot {
namespace {

using policy::Diagnostic;
using Level = Diagnostic::Level;

/// Each target costs one request per workflow, and older branches are rarely active.
constexpr size_t max_checked_targets = 3;
constexpr size_t max_workflow_size = size_t{1} << 20;

struct DoctorFlags : ServiceFlags {
  std::string file;
  bool runs_smoke_test = false;
  SmokeTestOptions smoke_test;
};

class Doctor {
 public:
  void print_diagnostic(const Diagnostic& diagnostic) {
    constexpr std::array words{"ok", "warning", "FAULT"};
    fmt::print("{:8}{}\n", words.at(static_cast<size_t>(diagnostic.level)),
               policy::escape_terminal_text(redact(diagnostic.what)));
    if (!diagnostic.remedy.empty()) fmt::print("{:8}{}\n", "", diagnostic.remedy);
    has_error |= diagnostic.level == Level::error;
  }

  void print_diagnostic(const policy::Diagnostics& diagnostics) {
    for (const auto& diagnostic : diagnostics) print_diagnostic(diagnostic);
  }

  void check_settings_file(const std::string& path) {
    std::ifstream file(path, std::ios::binary);
    std::string text(policy::max_settings_size + 1, '\0');
    text.resize(file.read(text.data(), std::ssize(text)).gcount());
    if (!file.is_open() || file.bad()) throw std::system_error(errno, std::generic_category(), path);
    const auto settings = policy::parse_settings(text);
    print_diagnostic(policy::diagnose_settings(path, settings));
    if (settings) fmt::print("\n{}", policy::describe_settings(*settings));
  }

  void check_service(const Options& options) try {
    github::Client client(get_client_options(options), clock_);
    const auto repositories = options.token.empty() ? check_app(client) : std::vector<InstalledRepository>{};
    if (smoke_test && (options.repositories.empty() ? repositories.size() : options.repositories.size()) > 1)
      throw std::invalid_argument("--smoke-test is for one repository; name it with --repo");
    for (const auto& name : options.repositories) {
      if (!options.token.empty()) {
        check_token(client, options, name);
      } else if (std::ranges::none_of(repositories, [&](const InstalledRepository& repository) {
                   return policy::equals_ignore_case(repository.repository.full_name, name);
                 })) {
        print_diagnostic({Level::error, fmt::format("the App is not installed on {}", name),
                          "Add the repository on the App's installation page."});
      }
    }
    for (const auto& location : repositories) {
      if (options.repositories.empty() || policy::contains_name(options.repositories, location.repository.full_name))
        check_repository(client, options, location);
    }
  } catch (const github::Error& error) {
    print_diagnostic({Level::error, error.what(),
                      error.status == 403   ? "Grant that permission; the installation's owner has to accept it."
                      : error.status == 401 ? "Take the id and a new key from the App's settings page."
                                            : "Check --api-url, --proxy and --ca-file."});
  }

  /// Set for --smoke-test.
  std::optional<SmokeTestOptions> smoke_test;
  bool has_error = false;

 private:
  struct InstalledRepository {
    std::int64_t installation;
    github::Repository repository;
  };

  std::vector<InstalledRepository> check_app(github::Client& client) {
    const auto manifest = nlohmann::json::parse(asset("app-manifest.json"));
    const github::AppPermissions needed{manifest.at("default_permissions"), manifest.at("default_events")};
    const auto app = github::get_app(client);
    print_diagnostic({Level::ok, fmt::format("the key is that of the App {}", app.slug)});
    print_diagnostic(policy::diagnose_clock(client.get_clock().get_offset()));
    print_diagnostic(policy::diagnose_permissions("the App", app.grants, needed,
                                                  "Add them under Permissions & events in the App's settings."));

    std::vector<InstalledRepository> installed_repositories;
    for (const auto& installation : github::list_installations(client)) {
      const auto who = "the installation on " + installation.account;
      if (installation.suspended) {
        print_diagnostic({Level::error, who + " is suspended", "Its owner can unsuspend it."});
        continue;
      }
      print_diagnostic(policy::diagnose_permissions(
          who, installation.grants, needed, "Once the App asks for them, the installation's owner has to accept."));
      for (const auto& repository : github::list_repositories(client, installation.id))
        installed_repositories.push_back({installation.id, repository});
    }
    if (installed_repositories.empty())
      print_diagnostic(
          {Level::error, "the App is installed on no repository", "Install it from the App's settings page."});
    return installed_repositories;
  }

  void check_token(github::Client& client, const Options& options, const std::string& name) try {
    check_repository(client, options,
                     {github::token_installation, github::get_repository(client, github::token_installation, name)});
  } catch (const github::Error& error) {
    if (!error.is_client_error()) throw;
    print_diagnostic(
        {Level::error, error.what(), fmt::format("Check the name {}, and that the token is for it.", name)});
  }

  void check_ci_access(const github::Reader& reader, git::CommitId commit) try {
    reader.list_check_runs(commit);
    reader.list_statuses(commit);
  } catch (const github::Error& error) {
    if (!error.is_client_error()) throw;
    print_diagnostic(
        {Level::error, fmt::format("the gate cannot read checks and statuses: {}", error.what()),
         "Grant both permissions. A fine-grained token cannot read checks: use an App or a classic token."});
  }

  void check_repository(github::Client& client, const Options& options, const InstalledRepository& location) {
    const auto& repository = location.repository;
    const github::Reader reader(client, location.installation, repository.full_name);
    const git::Remote remote([&](const std::string& service, std::optional<std::string> body, const git::Sink& sink) {
      client.git(location.installation, repository.clone_url, service, std::move(body), sink);
    });
    fmt::print("\n{}\n", repository.full_name);
    if (!repository.is_active)
      return print_diagnostic(
          {smoke_test ? Level::error : Level::ok, "it is archived, or has no pull requests, so the service skips it"});
    try {
      remote.check_capabilities();
    } catch (const git::UnsupportedServer& error) {
      return print_diagnostic(
          {Level::error, error.what(), "cherrybot needs a SHA-1 repository, protocol version 2 and partial clone."});
    }
    const auto branches = remote.branches();
    const auto tip = git::get_tip(branches, repository.default_branch);
    const auto text =
        tip ? reader.find_file(std::string(policy::settings_path), tip, policy::max_settings_size + 1) : std::nullopt;
    const auto settings = policy::parse_settings(text.value_or(""));
    print_diagnostic(text ? policy::diagnose_settings(policy::settings_path, settings)
                          : Diagnostic{Level::ok, "there is no settings file, so the defaults hold"});
    if (!settings) return;

    std::vector<std::string> targets;
    for (const auto& [branch, id] : branches) {
      if (settings->is_target(branch) && !settings->get_target_settings(branch).ended) targets.push_back(branch);
    }
    if (targets.empty())
      return print_diagnostic({smoke_test ? Level::error : Level::warning, "no branch matches `targets`",
                               "Cut a release branch, or set `targets`."});
    std::sort(targets.rbegin(), targets.rend(), policy::is_version_before);
    targets.resize(std::min(targets.size(), max_checked_targets));
    check_ci_access(reader, branches.at(targets.front()));
    const auto workflows = reader.list_workflows();
    std::optional<policy::TargetConfiguration> newest_target;
    for (const auto& target : targets) {
      policy::TargetConfiguration facts{
          target,
          settings->get_target_settings(target),
          reader.get_branch_rules(target),
          {},
          !options.signing_key.empty(),
          !options.token.empty() && github::get_token_login(client).starts_with("github-actions")};
      facts.branch_rules.checks.append_range(reader.list_protected_checks(target));
      for (const auto& path : workflows)
        facts.workflows[path] = reader.find_file(path, branches.at(target), max_workflow_size).value_or("");
      print_diagnostic(policy::diagnose_target(facts));
      if (!newest_target) newest_target = std::move(facts);
    }
    if (smoke_test)
      has_error |= !run_smoke_test({client, location.installation, repository, remote, *newest_target}, *smoke_test);
  }

  const github::SystemClock clock_;
};

}  // namespace

void add_doctor_command(CLI::App& app) {
  auto& command =
      *app.add_subcommand("doctor", "Check the credentials, permissions, settings, branch rules and CI triggers");
  command.footer("Exits with 0, with 1 where it finds a fault, and with 2 on a mistake in the flags.");
  const auto flags = std::make_shared<DoctorFlags>();
  command.add_option("FILE", flags->file, "Check only this settings file, offline, and show how it is read");
  command
      .add_flag("--smoke-test", flags->runs_smoke_test,
                "Also push a branch, open a draft and wait for its CI, and then remove both")
      ->excludes("FILE");
  command.add_flag("--yes", flags->smoke_test.is_confirmed, "Run the smoke test without asking");
  command
      .add_option("--ci-timeout", flags->smoke_test.ci_timeout_seconds, "How long the smoke test waits for CI to start")
      ->type_name("SECONDS")
      ->check(CLI::Range(1, 3600).description(""))
      ->capture_default_str();
  flags->add_connection(command);
  flags->add_token(command);
  flags->add_signing(command);
  command.callback([flags] {
    Doctor doctor;
    if (flags->runs_smoke_test) doctor.smoke_test = flags->smoke_test;
    if (flags->file.empty()) {
      flags->load();
      if (!flags->options.signing_key.empty()) git::create_ssh_signer(flags->options.signing_key);
      doctor.check_service(flags->options);
    } else {
      doctor.check_settings_file(flags->file);
    }
    if (doctor.has_error) throw CLI::RuntimeError(1);
  });
}

}  // namespace bot
