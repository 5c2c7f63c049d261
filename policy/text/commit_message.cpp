#include "policy/text/commit_message.h"

#include <re2/re2.h>

#include <algorithm>
#include <ranges>
#include <unordered_set>
#include <utility>

#include "policy/text/strings.h"

namespace policy {
namespace {

// Messages are bytes in any encoding.
const RE2 skip_ci{R"((?i)\[(skip|no|ci|actions) (ci|skip|actions)\])", RE2::Latin1};
const RE2 skip_checks{R"((?im)^skip-checks: ?true)", RE2::Latin1};
const RE2 trailer_line{R"([\w-]+[ \t]*:[ \t].*|\(cherry picked from commit \w+\)\s*|[ \t].*)", RE2::Latin1};
const RE2 origin_note{R"(cherry[ -]picked from commit ([0-9a-f]{40}))", RE2::Latin1};
const RE2 revert_note{R"(This reverts commit\s+([0-9a-f]{7,40})\b)", RE2::Latin1};
const RE2 revert_button{R"((?m)^Reverts ([\w./-]*)#(\d{1,9})\b)", RE2::Latin1};

bool has_trailer_block(std::string_view message) {
  const auto lines = split_lines(message);
  const auto blank_line = std::find_if(lines.rbegin(), lines.rend(), [](auto line) { return trim(line).empty(); });
  return blank_line != lines.rend() && trim(*blank_line.base()).data() == blank_line.base()->data() &&
         std::all_of(lines.rbegin(), blank_line, [](auto line) { return RE2::FullMatch(line, trailer_line); });
}

/// Appends those of `trailers` that `message` lacks, in time linear in both.
std::string append_trailers(std::string_view message, const std::vector<std::string>& trailers) {
  message = message.substr(0, message.find_last_not_of(" \t\r\n") + 1);
  auto lines = split_lines(message) | std::ranges::to<std::unordered_set>();
  std::string text(message);
  bool has_block = has_trailer_block(message);
  for (const auto& trailer : trailers) {
    if (lines.insert(trailer).second) text.append(std::exchange(has_block, true) ? "\n" : "\n\n").append(trailer);
  }
  return text + '\n';
}

std::string format_origin_trailer(git::CommitId origin) {
  return fmt::format("(cherry picked from commit {})", origin);
}

/// Returns a trailer for each author other than the first, and other than `excluded_email`.
std::vector<std::string> list_co_author_trailers(const std::vector<git::Commit>& commits,
                                                 std::string_view excluded_email = {}) {
  std::vector<std::string> trailers;
  for (const auto& commit : commits) {
    const auto& author = commit.author;
    if (author.email != commits.front().author.email && author.email != excluded_email)
      trailers.push_back(fmt::format("Co-authored-by: {} <{}>", author.name, author.email));
  }
  return trailers;
}

std::string escape_ci_directives(std::string message) {
  RE2::GlobalReplace(&message, skip_ci, R"((\1-\2))");
  RE2::GlobalReplace(&message, skip_checks, "Source-skipped-checks: yes");
  return message;
}

std::string append_origins(std::string message, const std::vector<git::CommitId>& origins, std::string_view sign_off) {
  auto trailers = origins | std::views::transform(format_origin_trailer) | std::ranges::to<std::vector>();
  if (!sign_off.empty()) trailers.push_back(fmt::format("Signed-off-by: {}", sign_off));
  return append_trailers(escape_ci_directives(std::move(message)), trailers);
}

}  // namespace

std::string append_trailer(std::string_view message, std::string_view trailer) {
  return append_trailers(message, {std::string(trailer)});
}

std::string format_backport_message(std::string_view original, git::CommitId picked_from, std::string_view sign_off) {
  return append_origins(std::string(original), {picked_from}, sign_off);
}

std::string format_backport_message(const std::vector<git::Commit>& commits, std::string_view sign_off) {
  std::string message;
  for (const auto& commit : commits)
    message += fmt::format("{}{}\n", message.empty() ? "" : "\n", trim(commit.message));
  return append_origins(append_trailers(message, list_co_author_trailers(commits)),
                        commits | std::views::transform(&git::Commit::id) | std::ranges::to<std::vector>(), sign_off);
}

std::string format_squash_message(const std::vector<git::Commit>& commits, std::string_view service_email) {
  std::vector<git::CommitId> origins;
  for (const auto& commit : commits) origins.append_range(parse_cherry_pick_trailers(commit.message));
  return append_origins(append_trailers(commits.front().message, list_co_author_trailers(commits, service_email)),
                        origins, "");
}

std::vector<git::CommitId> parse_cherry_pick_trailers(std::string_view message) {
  std::vector<git::CommitId> ids;
  re2::StringPiece rest(message);
  for (std::string hex; RE2::FindAndConsume(&rest, origin_note, &hex);) ids.push_back(*git::CommitId::parse(hex));
  return ids;
}

std::vector<std::string> parse_reverted_commits(std::string_view message) {
  std::vector<std::string> ids;
  re2::StringPiece rest(message);
  for (std::string hex; RE2::FindAndConsume(&rest, revert_note, &hex);) ids.push_back(hex);
  return ids;
}

std::vector<std::int64_t> parse_reverted_pulls(std::string_view message, std::string_view repository) {
  std::vector<std::int64_t> numbers;
  re2::StringPiece rest(message);
  std::string owner;
  for (std::int64_t number = 0; RE2::FindAndConsume(&rest, revert_button, &owner, &number);) {
    if (owner.empty() || equals_ignore_case(owner, repository)) numbers.push_back(number);
  }
  return numbers;
}

std::int64_t parse_title_only_revert(std::string_view message) {
  static const RE2 squashed{R"re(Revert ".*" \(#(\d{1,9})\))re", RE2::Latin1};
  std::int64_t number = 0;
  const bool is_title_only = RE2::FullMatch(get_subject(message), squashed, &number) &&
                             !RE2::PartialMatch(message, revert_note) && !RE2::PartialMatch(message, revert_button);
  return is_title_only ? number : 0;
}

std::string_view get_subject(std::string_view message) { return trim(message.substr(0, message.find('\n'))); }

}  // namespace policy
