#include "git/odb/commit_format.h"

namespace git {
namespace {

/// Removes and returns the text up to `separator`, or all of the text if there is none.
std::string_view consume_until(std::string_view& text, char separator) {
  const auto taken = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(taken.size() + 1, text.size()));
  return taken;
}

std::int64_t parse_integer(std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  std::int64_t number = 0;
  std::from_chars(text.begin(), text.end(), number);
  return number;
}

/// `Name <address> seconds +hhmm`
Signature parse_signature(std::string_view text) {
  auto name = consume_until(text, '<');
  while (name.ends_with(' ')) name.remove_suffix(1);
  const auto email = consume_until(text, '>');
  consume_until(text, ' ');
  const std::chrono::seconds when{parse_integer(consume_until(text, ' '))};
  const auto zone = parse_integer(text);
  return {std::string{name}, std::string{email}, std::chrono::sys_seconds{when},
          std::chrono::minutes{zone / 100 * 60 + zone % 100}};
}

std::string format_signature(const Signature& signature_value) {
  const auto plain = [](std::string text) {
    std::erase_if(text, [](char letter) { return letter == '<' || letter == '>' || letter == '\n' || letter == '\0'; });
    return text;
  };
  const auto zone = std::abs(signature_value.zone.count());
  return fmt::format("{} <{}> {} {}{:02}{:02}", plain(signature_value.name), plain(signature_value.email),
                     signature_value.when.time_since_epoch().count(), signature_value.zone.count() < 0 ? '-' : '+',
                     zone / 60, zone % 60);
}

}  // namespace

Commit parse_commit(CommitId id, std::string_view bytes) {
  Commit commit{.id = id};
  for (std::string_view value; !(value = consume_until(bytes, '\n')).empty();) {
    const auto name = consume_until(value, ' ');
    if (name == "tree" && !commit.tree) commit.tree = TreeId::parse(value).value_or(TreeId{});
    if (name == "parent")
      if (const auto parent = CommitId::parse(value)) commit.parents.push_back(*parent);
    if (name == "author") commit.author = parse_signature(value);
    if (name == "committer") commit.committer = parse_signature(value);
    if (name == "encoding") commit.encoding = value;
  }
  if (!commit.tree) throw CorruptionError(fmt::format("the commit {} names no tree", id));
  commit.message = bytes;
  return commit;
}

std::string format_commit(const Commit& commit, std::string_view signature) {
  auto bytes = fmt::format("tree {}\n", commit.tree);
  for (const auto& parent : commit.parents) bytes += fmt::format("parent {}\n", parent);
  bytes +=
      fmt::format("author {}\ncommitter {}\n", format_signature(commit.author), format_signature(commit.committer));
  if (!commit.encoding.empty()) bytes += fmt::format("encoding {}\n", commit.encoding);
  if (!signature.empty()) bytes += "gpgsig";
  while (!signature.empty()) bytes += fmt::format(" {}\n", consume_until(signature, '\n'));
  return bytes + '\n' + commit.message;
}

}  // namespace git
