#include "policy/model/gate_state.h"

#include <re2/re2.h>

#include <utility>

namespace policy {
namespace {

// The letters and their order are a stored format. An upper-case letter is a field of `progress_after_push`.
void for_each_progress_field(auto& progress, const auto& visit) {
  visit('m', progress.target_move_restart_count);
  visit('n', progress.retrigger_count);
  visit('o', progress.last_command_sequence);
  visit('p', progress.is_allowed);
  visit('s', progress.is_marked_resolved);
}

void for_each_field(auto& state, const auto& visit) {
  for_each_progress_field(state.progress, visit);
  visit('a', state.external_restart_time);
  visit('b', state.rerun_target_prefix);
  visit('c', state.has_cancelled_runs);
  visit('d', state.is_service_draft);
  visit('e', state.is_opened_after_end);
  visit('f', state.exempt_rerun_count);
  visit('g', state.run_list_stale_since);

  visit('h', state.are_markers_accepted);
  visit('k', state.last_restarted_check_id);
  visit('l', state.last_restarted_status_id);
  visit('q', state.merge_queue_attempt);
  visit('r', state.last_review_id);
  visit('t', state.first_seen_at);
  visit('u', state.draft_until);
  visit('x', state.external_restart_count);
}

constexpr std::int64_t encoded_max_time = 1;

std::int64_t encode_field(std::int64_t value) { return value; }
std::int64_t encode_field(Time time) {
  return time == Time::max() ? encoded_max_time
                             : std::chrono::floor<std::chrono::seconds>(time).time_since_epoch().count();
}

void decode_field(std::int64_t number, std::int64_t& value) { value = number; }
void decode_field(std::int64_t number, bool& value) { value = number != 0; }
void decode_field(std::int64_t number, Time& time) {
  constexpr std::int64_t max_seconds = std::int64_t{1} << 40;
  time = number == encoded_max_time ? Time::max() : Time{std::chrono::seconds{std::min(number, max_seconds)}};
}

}  // namespace

GateState GateState::parse(std::string_view external_id) {
  static const RE2 entry{R"(([a-zA-Z])(\d{1,18})(?:-(\d{1,4}))?)"};
  GateState state;
  std::map<char, std::int64_t> numbers;
  re2::StringPiece rest(external_id);
  char entry_letter = 0;
  std::string count;
  for (std::int64_t number = 0; RE2::Consume(&rest, entry, &entry_letter, &number, &count);) {
    if (count.empty())
      numbers[entry_letter] = number;
    else
      state.exempt_reruns_by_run[number] = std::stoi(count);
  }
  for_each_field(state, [&](char letter, auto& field) { decode_field(numbers[letter], field); });
  Progress after_push = state.progress;
  for_each_progress_field(after_push, [&](char letter, auto& field) {
    if (const auto found = numbers.find(static_cast<char>(std::toupper(letter))); found != numbers.end())
      decode_field(found->second, field);
  });
  if (after_push != state.progress) state.progress_after_push = after_push;
  return state;
}

std::string GateState::to_string() const {
  std::map<char, std::int64_t> numbers;
  for_each_field(*this, [&](char letter, const auto& field) { numbers[letter] = encode_field(field); });
  std::string text;
  for (const auto& [letter, number] : numbers) {
    if (number != 0) text += fmt::format("{}{}", letter, number);
  }
  const Progress after_push = progress_after_push.value_or(progress);
  for_each_progress_field(after_push, [&](char letter, const auto& field) {
    if (encode_field(field) != numbers[letter])
      text += fmt::format("{:c}{}", std::toupper(letter), encode_field(field));
  });
  for (const auto& [run, count] : exempt_reruns_by_run) text += fmt::format("w{}-{}", run, count);
  return text;
}

void GateState::defer_until_push(const GateState& before) {
  if (progress != before.progress) progress_after_push = std::exchange(progress, before.progress);
}

GateState GateState::get_next_head_state(bool is_pushed_by_service) const {
  const Progress user_progress{.last_command_sequence = progress.last_command_sequence,
                               .is_marked_resolved = progress.is_marked_resolved};
  // A resolved draft may be marked ready before its new head is first seen, although that head's CI was skipped.
  return {.progress = is_pushed_by_service ? progress_after_push.value_or(progress) : user_progress,
          .is_service_draft = is_service_draft,
          .is_opened_after_end = is_opened_after_end,
          .draft_until = draft_until == Time::max() && is_service_draft ? Time::max() : Time{}};
}

}  // namespace policy
