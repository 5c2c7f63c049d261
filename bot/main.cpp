#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <iostream>

#include "bot/cli/commands.h"
#include "policy/text/terminal.h"

int main(int argc, char** argv) try {
  CLI::App app{"Carries merged changes to release branches, and stays until they have landed.", "cherrybot"};
  app.set_version_flag("--version", "cherrybot " CHERRYBOT_VERSION);
  app.require_subcommand(1);
  bot::add_serve_command(app);
  bot::add_sync_command(app);
  bot::add_doctor_command(app);
  bot::add_report_command(app);
  bot::add_backup_command(app);
  bot::add_setup_command(app);
  bot::add_pick_command(app);
  int status = 0;
  try {
    app.parse(argc, argv);
  } catch (const CLI::RuntimeError& ended) {
    status = ended.get_exit_code();
  } catch (const CLI::ParseError& error) {
    status = app.exit(error) == 0 ? 0 : 2;
    if (status != 0 && app.get_subcommands().empty()) std::cerr << '\n' << app.help();
  }
  if (!std::cout.flush() || std::fflush(stdout) != 0 || std::ferror(stdout) != 0)
    throw std::runtime_error("writing the output failed");
  return status;
} catch (const std::exception& failure) {
  std::fprintf(stderr, "cherrybot: %s\n", policy::escape_terminal_text(failure.what(), U"\n").c_str());
  return 2;
}
