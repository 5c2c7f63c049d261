// `cherrybot backup`: a consistent copy of the SQLite database, also while the service runs.
#include <fmt/format.h>
#include <sys/stat.h>

#include "bot/cli/commands.h"
#include "bot/cli/service_flags.h"
#include "bot/store/sql.h"

namespace bot {
namespace {

struct BackupOptions {
  std::filesystem::path output_file;
  std::filesystem::path data_dir = get_default_data_dir();
  std::string database;
};

void write_backup(const BackupOptions& options) {
  if (!options.database.empty()) throw std::invalid_argument("--database names PostgreSQL; back it up with pg_dump");
  const auto source = options.data_dir / database_file_name;
  if (!exists(source))
    throw std::invalid_argument(fmt::format("{} does not exist; pass the service's --data-dir", source.string()));
  if (exists(options.output_file))
    throw std::invalid_argument(fmt::format("{} exists, and is not overwritten", options.output_file.string()));
  umask(S_IRWXG | S_IRWXO);
  // An interrupted copy must not look like a backup. The schema is not checked, so that any version can be copied.
  const auto partial_file = absolute(options.output_file).string() + ".partial";
  std::filesystem::remove(partial_file);
  Sql(source).run("VACUUM INTO :1", partial_file);
  std::filesystem::rename(partial_file, options.output_file);
}

}  // namespace

void add_backup_command(CLI::App& app) {
  auto* command = app.add_subcommand("backup", "Copy the SQLite database, also while the service runs");
  const auto options = std::make_shared<BackupOptions>();
  command->add_option("FILE", options->output_file, "The file to create")->required();
  add_flag(*command, "data-dir", options->data_dir, "DIR", "The service's data directory");
  add_database_flag(*command, options->database, "Rejected: use pg_dump for PostgreSQL");
  command->callback([options] { write_backup(*options); });
}

}  // namespace bot
