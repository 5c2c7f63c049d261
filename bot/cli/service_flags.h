// The flags that `serve`, `sync` and `doctor` share. Each is also a CHERRYBOT_* variable.
#pragma once

#include <CLI/CLI.hpp>

#include "bot/options.h"

namespace bot {

std::string get_variable_name(const std::string& flag);

/// Adds the flag `--name` and its environment variable.
template <class Value>
CLI::Option* add_flag(CLI::App& command, const std::string& name, Value& value, const std::string& kind,
                      const std::string& help) {
  return command.add_option("--" + name, value, help)->type_name(kind)->envname(get_variable_name(name));
}

void add_database_flag(CLI::App& command, std::string& url, const std::string& help);

/// Returns the file's content without a byte order mark or trailing newline. Returns an empty string for an empty
/// `path`.
std::string read_secret_file(const std::string& path, const std::string& flag);

class ServiceFlags {
 public:
  Options options{.api_url = "https://api.github.com"};

  void add_connection(CLI::App& command);
  void add_token(CLI::App& command);
  void add_signing(CLI::App& command);
  void add_work(CLI::App& command);
  /// Starts logging, reads the files that the flags name, and validates the credentials.
  void load();

 private:
  std::string private_key_file_, token_file_, signing_key_file_, data_dir_, log_format_ = "json";
};

}  // namespace bot
