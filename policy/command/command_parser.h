// Parses slash commands.
#pragma once

#include "policy/model/commands.h"
#include "policy/model/records.h"

namespace policy {

/// The limit of commands in one comment, and of arguments in one command.
inline constexpr size_t max_commands = 50;
/// GitHub's limit on a ref name, in bytes.
inline constexpr size_t max_argument_size = 255;

/// Returns the lines of `markdown` that are commands or misspelled commands, each with a newline.
std::string extract_command_lines(std::string_view markdown);
/// `lines` is the result of `extract_command_lines`.
std::vector<Command> parse_commands(std::string_view lines);

/// Returns the commands of the accepted `comments` of `thread`, oldest first.
std::vector<AcceptedCommand> list_accepted_commands(const std::vector<CommandComment>& comments, PullNumber thread);

/// Returns the `hold` that is in effect after `commands`, which are oldest first, or null.
const AcceptedCommand* find_active_hold(const std::vector<AcceptedCommand>& commands);

}  // namespace policy
