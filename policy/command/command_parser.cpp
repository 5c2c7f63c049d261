#include "policy/command/command_parser.h"

#include <re2/re2.h>

#include <ranges>

#include "policy/text/markdown.h"
#include "policy/text/messages.h"

namespace policy {
namespace {

const std::vector<std::string> pick_command_names{"/cherry-pick", "/cherrypick", "/backport"};
const std::map<std::string, CommandType> subcommand_types{
    {"retry", CommandType::retry},   {"cancel", CommandType::cancel},     {"hold", CommandType::hold},
    {"unhold", CommandType::unhold}, {"status", CommandType::status},     {"help", CommandType::help},
    {"accept", CommandType::accept}, {"resolved", CommandType::resolved}, {"squash", CommandType::squash}};

/// Strips quotes, commas and a trailing period from the arguments.
std::vector<std::string> split_arguments(std::string_view line) {
  static const RE2 word{R"([^\s\x{A0}\x{3000}\x{200B}\x{FF0C},;`"'“”‘’]+)"}, comment{"<!--.*?(?:-->|$)"};
  std::string text(line);
  RE2::GlobalReplace(&text, comment, " ");
  std::vector<std::string> arguments;
  re2::StringPiece match;
  for (size_t from = 0;
       arguments.size() <= max_commands && word.Match(text, from, text.size(), RE2::UNANCHORED, &match, 1);) {
    from = match.data() + match.size() - text.data();
    const std::string_view input(match.data(), match.size());
    if (const auto bare = input.substr(0, input.find_last_not_of(".!:") + 1); !bare.empty())
      arguments.emplace_back(bare);
  }
  return arguments;
}

bool is_filler(const std::string& word) { return contains_name({"to", "onto", "into", "and", "please", "&"}, word); }

Command create_invalid_command(std::string error_message) { return {.error_message = std::move(error_message)}; }

Command parse_pick(std::vector<std::string> arguments) {
  if (arguments.empty()) return {CommandType::help};

  if (const auto subcommand = subcommand_types.find(to_lower(arguments[0])); subcommand != subcommand_types.end()) {
    arguments.erase(arguments.begin());
    std::erase_if(arguments, is_filler);
    return {subcommand->second, arguments};
  }
  const auto subcommand_names = subcommand_types | std::views::keys | std::ranges::to<std::vector<std::string>>();
  if (const auto closest = find_closest_match(arguments[0], subcommand_names, 2);
      !closest.empty() && RE2::FullMatch(arguments[0], "[A-Za-z]+")) {
    return create_invalid_command(format_suggestion_message("/cherry-pick " + closest));
  }

  static const RE2 commit_id{R"((?:https?://\S+/commits?/)?([0-9a-fA-F]{7,40}))"};
  if (std::ranges::any_of(arguments, [](const auto& argument) { return argument.size() > max_argument_size; }))
    return create_invalid_command(format_long_argument_message(max_argument_size));
  Command command{CommandType::request};
  const auto to = std::ranges::find_if(
      arguments, [](const auto& argument) { return contains_name({"to", "onto", "into"}, argument); });
  for (auto word = arguments.begin(); word != arguments.end(); ++word) {
    std::string id;
    // Without `to`, digits alone can be a branch that is named after a date.
    const bool may_be_commit =
        to != arguments.end() ? word < to : word->find_first_not_of("0123456789") != std::string::npos;
    if (may_be_commit && RE2::FullMatch(*word, commit_id, &id)) {
      command.type = CommandType::pick_commits;
      append_unique(command.commits, to_lower(id));
    } else if (word->starts_with('#') && word < to && to != arguments.end()) {
      return create_invalid_command(format_wrong_thread_message());
    } else if (!is_filler(*word)) {
      append_unique(command.branches, *word);
    }
  }
  return command.branches.empty() ? create_invalid_command(format_missing_branch_message()) : command;
}

std::optional<Command> parse_release(const std::vector<std::string>& arguments) {
  // Other bots have a /release of their own.
  const auto closest = arguments.empty() ? "" : find_closest_match(arguments[0], {"cut", "allow"}, 1);
  if (closest.empty()) return std::nullopt;
  if (!equals_ignore_case(closest, arguments[0]))
    return create_invalid_command(format_suggestion_message("/release " + closest));
  if (closest == "allow") return Command{CommandType::allow};
  if (arguments.size() == 2) return Command{CommandType::cut, {arguments[1]}};
  if (arguments.size() == 4 && equals_ignore_case(arguments[2], "from"))
    return Command{CommandType::cut, {arguments[1]}, {arguments[3]}};
  return create_invalid_command(format_suggestion_message("/release cut VERSION [from REF]"));
}

std::optional<Command> parse_line(std::string_view line) {
  if (!line.starts_with('/')) return std::nullopt;
  auto arguments = split_arguments(line);
  const auto name = to_lower(arguments.front());
  arguments.erase(arguments.begin());
  if (std::ranges::contains(pick_command_names, name))
    return arguments.size() < max_commands ? parse_pick(arguments)
                                           : create_invalid_command(format_too_many_commands_message(max_commands));
  if (name == "/release") return parse_release(arguments);
  if (name == "/retest") return Command{CommandType::retest};
  if ((name == "/re-run" || name == "/rerun") && !arguments.empty() && equals_ignore_case(arguments[0], "all-failed"))
    return Command{CommandType::retest};
  if (const auto closest = find_closest_match(name, pick_command_names, 2); !closest.empty())
    return create_invalid_command(format_suggestion_message(closest));
  if (name == "/cherry" && !arguments.empty() && equals_ignore_case(arguments[0], "pick"))
    return create_invalid_command(format_suggestion_message(pick_command_names[0]));
  // `/test` and `/reset` are other bots' commands, not typos.
  if (name.size() >= 7 && !find_closest_match(name, {"/retest"}, 2).empty() && name != "/restart")
    return create_invalid_command(format_suggestion_message("/retest"));
  return std::nullopt;
}

}  // namespace

std::string extract_command_lines(std::string_view markdown) {
  // A fast path: most comments contain no command.
  static const RE2 likely{R"((?m)(?:^|\r)[ \t\x{FEFF}]*/[A-Za-z])"};
  const auto truncated = truncate_characters(markdown, max_body);
  markdown = truncated;
  if (!RE2::PartialMatch(markdown, likely)) return {};
  std::string lines;
  for (const auto line : list_prose_lines(markdown)) {
    if (parse_line(line)) lines.append(line).append("\n");
  }
  return lines;
}

std::vector<Command> parse_commands(std::string_view lines) {
  std::vector<Command> commands;
  for (const auto line : split_lines(lines)) {
    if (const auto command = parse_line(line)) append_unique(commands, *command);
    if (commands.size() > max_commands) return {create_invalid_command(format_too_many_commands_message(max_commands))};
  }
  return commands;
}

const AcceptedCommand* find_active_hold(const std::vector<AcceptedCommand>& commands) {
  const AcceptedCommand* hold = nullptr;
  for (const auto& accepted : commands) {
    if (accepted.command.type == CommandType::hold) hold = &accepted;
    if (accepted.command.type == CommandType::unhold) hold = nullptr;
  }
  return hold;
}

std::vector<AcceptedCommand> list_accepted_commands(const std::vector<CommandComment>& comments, PullNumber thread) {
  std::vector<AcceptedCommand> commands;
  for (const auto& comment : comments) {
    if (!comment.accepted) continue;
    for (auto& command : parse_commands(comment.text))
      commands.push_back({std::move(command), comment.author, comment.created_at, thread, comment.comment});
  }
  std::ranges::stable_sort(commands, {}, &AcceptedCommand::get_sequence_number);
  return commands;
}

}  // namespace policy
