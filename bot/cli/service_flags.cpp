#include "bot/cli/service_flags.h"

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include "bot/log.h"
#include "bot/store/database.h"
#include "policy/text/strings.h"

namespace bot {

std::string get_variable_name(const std::string& flag) {
  auto variable = "CHERRYBOT_" + flag;
  for (char& letter : variable) letter = letter == '-' ? '_' : static_cast<char>(std::toupper(letter));
  return variable;
}

void add_database_flag(CLI::App& command, std::string& url, const std::string& help) {
  add_flag(command, "database", url, "URL", help)->check([](const std::string& given) {
    return given.empty() || given.starts_with("postgres") ? "" : "must be a postgresql:// URL";
  });
}

std::string read_secret_file(const std::string& path, const std::string& flag) {
  if (path.empty()) return {};
  std::ifstream file(path, std::ios::binary);
  if (!file) throw std::system_error(errno, std::generic_category(), fmt::format("{} {}", flag, path));
  std::string text(size_t{64} << 10, '\0');
  text.resize(file.read(text.data(), std::ssize(text)).gcount());
  if (text.starts_with("\uFEFF")) text.erase(0, 3);
  text.erase(text.find_last_not_of("\r\n") + 1);
  if (text.contains('\0'))
    throw std::invalid_argument(fmt::format("{} {} contains a NUL byte; save it as UTF-8, not UTF-16", flag, path));
  if (text.empty()) throw std::invalid_argument(fmt::format("{} {} is empty", flag, path));
  return text;
}

void ServiceFlags::add_connection(CLI::App& command) {
  add_flag(command, "app-id", options.app_id, "ID", "The GitHub App's id");
  add_flag(command, "private-key-file", private_key_file_, "FILE", "The App's private key, in PEM form");
  add_flag(command, "api-url", options.api_url, "URL", "For Enterprise Server, https://HOST/api/v3")
      ->capture_default_str();
  add_flag(command, "ca-file", options.ca_file, "FILE", "Certificates to trust in place of the system's")
      ->check(CLI::ExistingFile.description(""));
  add_flag(command, "proxy", options.proxy, "URL",
           "http://[USER:PASSWORD@]HOST:PORT; by default https_proxy, as in curl");
}

void ServiceFlags::add_token(CLI::App& command) {
  add_flag(command, "token-file", token_file_, "FILE", "A token, in place of the App's credentials");
  add_flag(command, "repo", options.repositories, "OWNER/NAME", "Only these repositories; a token needs them named")
      ->delimiter(',');
}

void ServiceFlags::add_signing(CLI::App& command) {
  add_flag(command, "signing-key-file", signing_key_file_, "FILE", "An SSH private key to sign commits with");
}

void ServiceFlags::add_work(CLI::App& command) {
  data_dir_ = get_default_data_dir();
  log_format_ = isatty(STDERR_FILENO) != 0 ? "text" : "json";
  add_flag(command, "data-dir", data_dir_, "DIR", "For the mirrors and the SQLite file")->capture_default_str();
  add_database_flag(command, options.database, "postgresql://..., in place of SQLite");
  add_flag(command, "writes-per-minute", options.writes_per_minute, "N", "For each installation; 0 lifts the pacing")
      ->check(CLI::Range(0, 100'000).description(""))
      ->capture_default_str();
  add_signing(command);
  add_flag(command, "log-format", log_format_, "FORMAT", "By default text on a terminal, and else json")
      ->check(CLI::IsMember({"text", "json"}));
  command.add_flag("--dry-run", options.dry_run, "Write nothing to GitHub, and log what would be done")
      ->envname(get_variable_name("dry-run"));
}

void ServiceFlags::load() {
  start_logging(log_format_ == "json");
  options.data_dir = data_dir_;
  umask(S_IRWXG | S_IRWXO);
  options.private_key = read_secret_file(private_key_file_, "--private-key-file");
  options.token = policy::trim(read_secret_file(token_file_, "--token-file"));
  if (options.token.find_first_of(" \t\r\n") != std::string::npos)
    throw std::invalid_argument(fmt::format("--token-file {} must contain only the token, on one line", token_file_));
  options.signing_key = read_secret_file(signing_key_file_, "--signing-key-file");
  if (!options.token.empty() && options.repositories.empty())
    throw std::invalid_argument("--token-file needs --repo OWNER/NAME");
  if (options.token.empty() && (options.app_id <= 0 || options.private_key.empty())) {
    throw std::invalid_argument(
        "--app-id and --private-key-file are needed; `cherrybot setup` makes an App and stores both");
  }
  // OpenSSL would ask for the passphrase on the terminal, at each signature.
  if (options.private_key.contains("ENCRYPTED"))
    throw std::invalid_argument("--private-key-file has a passphrase; use the unencrypted key that GitHub generated");
}

}  // namespace bot
