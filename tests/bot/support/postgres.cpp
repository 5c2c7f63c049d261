#include "tests/bot/support/postgres.h"

#include <fmt/format.h>
#include <unistd.h>

#include "tests/fake_github/service_process.h"

namespace support {
namespace {

/// Debian keeps the server's programs off the PATH, and they refuse to run as root.
fake_github::Command create_postgres_command(std::vector<std::string> arguments,
                                             const std::filesystem::path& directory) {
  std::error_code missing;
  for (const auto& version : std::filesystem::directory_iterator("/usr/lib/postgresql", missing))
    if (exists(version.path() / "bin/initdb")) arguments.front() = version.path() / "bin" / arguments.front();
  if (geteuid() == 0)
    arguments.insert(arguments.begin(), {"setpriv", "--reuid=nobody", "--regid=nogroup", "--clear-groups"});
  return {.arguments = arguments, .directory = directory};
}

}  // namespace

Postgres::Postgres() : port_(fake_github::find_free_port()) {
  fake_github::write_file(directory_.path() / "password", password);
  if (geteuid() == 0) fake_github::run_for_output({{"chown", "-R", "nobody", directory_.path()}});
  fake_github::run_for_output(
      create_postgres_command({"initdb", "--no-sync", "--no-locale", "--encoding=UTF8", "--auth=password",
                               "--username=cherrybot", "--pwfile=password", "data"},
                              directory_.path()));
  start();
}

Postgres::~Postgres() { stop(SIGQUIT); }

std::string Postgres::url(const std::string& offered_password) const {
  return fmt::format("postgresql://cherrybot:{}@127.0.0.1:{}/postgres", offered_password, port_);
}

void Postgres::stop(int signal) { server_->stop(signal); }

void Postgres::start() {
  const auto log = directory_.path() / "log";
  fake_github::write_file(log, "");
  server_.emplace(
      create_postgres_command({"postgres", "-D", "data", "-h", "127.0.0.1", "-p", std::to_string(port_), "-k", ""},
                              directory_.path()),
      log);
  const auto is_up = [&] { return fake_github::read_file(log).contains("ready to accept connections"); };
  fake_github::wait_until([&] { return is_up() || !server_->running(); });
  if (!is_up()) throw std::runtime_error("PostgreSQL did not start: " + fake_github::read_file(log));
}

}  // namespace support
