#include "policy/model/notes.h"

#include <charconv>
#include <ranges>

namespace policy {
namespace {

/// Removes the text up to and including `separator` from `text`, and returns it without the separator.
std::string_view consume_field(std::string_view& text, char separator) {
  const auto field = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(field.size() + 1, text.size()));
  return field;
}

std::string encode(Flag) { return ""; }
void decode(std::string_view, Flag&) {}

std::string encode(const std::string& value) { return value; }
void decode(std::string_view text, std::string& value) { value = text; }

std::string encode(bool value) { return value ? "1" : ""; }
void decode(std::string_view text, bool& value) { value = !text.empty(); }

std::string encode(std::int64_t value) { return std::to_string(value); }
void decode(std::string_view text, std::int64_t& value) { std::from_chars(text.begin(), text.end(), value); }

std::string encode(Time value) { return github::format_time(value); }
void decode(std::string_view text, Time& value) { value = github::parse_time(text).value_or(Time{}); }

std::string encode(git::CommitId value) { return value.hex(); }
void decode(std::string_view text, git::CommitId& value) {
  value = git::CommitId::parse(text).value_or(git::CommitId{});
}

std::string encode(const SourceId& value) { return value.to_string(); }
void decode(std::string_view text, SourceId& value) { value = SourceId::parse(text); }

/// Appends each of `values` to `text`, after `separator`.
template <class Value>
std::string encode_list(std::string text, char separator, const std::vector<Value>& values) {
  for (const auto& value : values) text += (text.empty() ? "" : std::string(1, separator)) + encode(value);
  return text;
}

template <class Value>
void decode_list(std::string_view text, char separator, std::vector<Value>& values) {
  while (!text.empty()) decode(consume_field(text, separator), values.emplace_back());
}

std::string encode(const std::vector<git::CommitId>& value) { return encode_list("", ' ', value); }
void decode(std::string_view text, std::vector<git::CommitId>& value) { decode_list(text, ' ', value); }

std::string encode(const StoredSettings& value) { return value.commit.hex() + value.text; }
void decode(std::string_view text, StoredSettings& value) {
  decode(text.substr(0, git::CommitId::hex_size), value.commit);
  value.text = text.substr(std::min(git::CommitId::hex_size, text.size()));
}

std::string encode(const CommitRequest& value) { return encode_list(value.commit.hex(), ' ', value.threads); }
void decode(std::string_view text, CommitRequest& value) {
  decode(consume_field(text, ' '), value.commit);
  decode_list(text, ' ', value.threads);
}

std::string encode(const PrerequisiteList& value) { return encode_list(value.tip.hex(), '\n', value.sources); }
void decode(std::string_view text, PrerequisiteList& value) {
  decode(consume_field(text, '\n'), value.tip);
  decode_list(text, '\n', value.sources);
}

std::string encode(const CommandEdit& value) { return value.editor + "\n" + value.text; }
void decode(std::string_view text, CommandEdit& value) {
  value.editor = consume_field(text, '\n');
  value.text = text;
}

std::string encode(const ButtonPress& value) {
  return fmt::format("{}\n{}\n{}", value.pressed_at.time_since_epoch().count(), value.login, value.text);
}
void decode(std::string_view text, ButtonPress& value) {
  value.pressed_at = Time{Duration{decode_note<std::int64_t>(consume_field(text, '\n'))}};
  value.login = consume_field(text, '\n');
  value.text = text;
}

std::string encode(const PullRead& value) { return encode(value.read_at) + " " + value.digest; }
void decode(std::string_view text, PullRead& value) {
  decode(consume_field(text, ' '), value.read_at);
  value.digest = text;
}

std::string encode(const Heartbeat& value) {
  return fmt::format("{} {} {}", encode(value.written_at), value.clock_offset.count(), value.sync_interval.count());
}
void decode(std::string_view text, Heartbeat& value) {
  decode(consume_field(text, ' '), value.written_at);
  value.clock_offset = Duration{decode_note<std::int64_t>(consume_field(text, ' '))};
  value.sync_interval = Duration{decode_note<std::int64_t>(text)};
}

std::string encode(const BranchRenames& value) {
  std::string text;
  for (const auto& [former_name, name] : value) text += fmt::format("{} {}\n", former_name, name);
  return text;
}
void decode(std::string_view text, BranchRenames& value) {
  while (!text.empty()) {
    const auto former_name = consume_field(text, ' ');
    value.emplace(former_name, consume_field(text, '\n'));
  }
}

}  // namespace

template <class Value>
std::string encode_note(const Value& value) {
  return encode(value);
}

template <class Value>
Value decode_note(std::string_view text) {
  Value value{};
  decode(text, value);
  return value;
}

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type.
#define INSTANTIATE_NOTE_CODEC(Value)             \
  template std::string encode_note(const Value&); \
  template Value decode_note<Value>(std::string_view)
// NOLINTEND(bugprone-macro-parentheses)

INSTANTIATE_NOTE_CODEC(Flag);
INSTANTIATE_NOTE_CODEC(std::string);
INSTANTIATE_NOTE_CODEC(bool);
INSTANTIATE_NOTE_CODEC(std::int64_t);
INSTANTIATE_NOTE_CODEC(Time);
INSTANTIATE_NOTE_CODEC(git::CommitId);
INSTANTIATE_NOTE_CODEC(std::vector<git::CommitId>);
INSTANTIATE_NOTE_CODEC(StoredSettings);
INSTANTIATE_NOTE_CODEC(CommitRequest);
INSTANTIATE_NOTE_CODEC(PrerequisiteList);
INSTANTIATE_NOTE_CODEC(CommandEdit);
INSTANTIATE_NOTE_CODEC(ButtonPress);
INSTANTIATE_NOTE_CODEC(BranchRenames);
INSTANTIATE_NOTE_CODEC(PullRead);
INSTANTIATE_NOTE_CODEC(Heartbeat);

}  // namespace policy
