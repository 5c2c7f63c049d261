// The subcommands. Each registers itself with the parser, and throws CLI::RuntimeError for a non-zero exit status.
// `main` prints any other exception, and exits with status 2.
#pragma once

namespace CLI {
class App;
}

namespace bot {

void add_serve_command(CLI::App& app);
void add_sync_command(CLI::App& app);
void add_doctor_command(CLI::App& app);
void add_pick_command(CLI::App& app);
void add_report_command(CLI::App& app);
void add_backup_command(CLI::App& app);
void add_setup_command(CLI::App& app);

}  // namespace bot
