#include "bot/cli/pick.h"

#include <CLI/CLI.hpp>
#include <iostream>

#include "bot/cli/commands.h"
#include "bot/cli/service_flags.h"

namespace bot {

void add_pick_command(CLI::App& app) {
  auto* command = app.add_subcommand("pick", "Pick commits in a local clone, leaving its work tree alone");
  command->footer("Exits with 0 when picked, 1 on a conflict, and 2 on an error.");
  const auto options = std::make_shared<PickOptions>();
  command->add_option("COMMIT", options->commits, "Revisions or ranges A..B, picked in this order");
  command->add_option("-C,--directory", options->directory, "The clone, or a directory in it")->type_name("DIR");
  command->add_option("--onto", options->onto, "The revision to pick onto")->type_name("REF");
  command->add_option("--branch", options->branch, "The branch to make, in place of cherry-pick/COMMIT/REF")
      ->type_name("NAME");
  command->add_flag("--dry-run", options->dry_run, "Make no branch");
  command->add_flag("--json", options->json, "Print a JSON line for each commit");
  command->add_flag("--propose", options->propose, "Propose resolutions of conflicts");
  command->add_flag("--accept", options->accept, "Apply the proposals");
  const auto reads_lines = std::make_shared<bool>();
  command->add_flag("--stdin", *reads_lines, "Read lines of SOURCE ONTO, and print a JSON line for each");
  for (auto* option : command->get_options()) {
    if (option->nonpositional() && option != command->get_help_ptr())
      option->envname(get_variable_name(option->get_lnames().front()));
  }

  command->callback([options, reads_lines] {
    if (const char* named = std::getenv("GIT_DIR"); named != nullptr && options->directory == ".")
      options->directory = named;
    if (*reads_lines) {
      if (!options->commits.empty() || !options->onto.empty() || !options->branch.empty() || options->accept)
        throw std::invalid_argument("--stdin takes no COMMIT, --onto, --branch or --accept: each line is SOURCE ONTO");
      // std::cin reports pending input only if it has its own buffer.
      std::ios::sync_with_stdio(false);
      pick_lines(*options, std::cin, std::cout);
    } else if (options->onto.empty() || options->commits.empty()) {
      throw std::invalid_argument("pick needs --onto REF and a COMMIT, or --stdin");
    } else if (!pick_to_branch(*options, std::cout)) {
      throw CLI::RuntimeError(1);
    }
  });
}

}  // namespace bot
