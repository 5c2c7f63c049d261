#include "policy/round/member_list.h"

#include <re2/re2.h>

#include <ranges>

#include "policy/settings/branch_names.h"
#include "policy/text/markdown.h"
#include "policy/text/messages.h"
#include "policy/text/version1_text.h"

namespace policy {
namespace {

std::vector<SourceId> parse_members(std::string_view body) {
  std::vector<SourceId> members;
  for (const auto& item : parse_marker(body).list("members")) {
    if (const auto source = SourceId::parse(item)) members.push_back(source);
  }
  return members;
}

std::string append_member_marker(std::string_view text, const std::vector<SourceId>& sources) {
  const auto ids = sources | std::views::transform(&SourceId::to_string) | std::ranges::to<std::vector>();
  const HiddenMarker marker{"round", {{"members", fmt::to_string(fmt::join(ids, ","))}}};
  return truncate_text(text, max_body - marker.text().size()) + marker.text();
}

/// Each line ends with a hidden tag, which identifies it after a rewording.
std::string format_member_lines(const std::vector<BackportRecord>& members) {
  std::string lines;
  for (const auto& member : members)
    lines += fmt::format("{} <!-- member {} -->\n", format_round_item(member), member.source.to_string());
  return lines;
}

SourceId parse_member_line(std::string_view line) {
  static const RE2 tag{R"(<!-- member (\w+) -->$)"};
  std::string source;
  return RE2::PartialMatch(line, tag, &source) ? SourceId::parse(source) : version1::parse_round_item(line);
}

/// A description without its marker, split around the lines of the listed members.
struct DescriptionParts {
  std::string before;
  std::string member_lines;
  std::string after;
};

DescriptionParts split_description(const std::string& body) {
  const auto members = parse_members(body);
  const auto text = strip_marker(body);
  DescriptionParts parts;
  for (const auto line : split_lines(text)) {
    auto& part = std::ranges::contains(members, parse_member_line(line)) ? parts.member_lines
                 : parts.member_lines.empty()                            ? parts.before
                                                                         : parts.after;
    part.append(line).append("\n");
  }
  if (parts.member_lines.empty()) parts.before += "\n";
  return parts;
}

}  // namespace

std::vector<SourceId> parse_round_members(const github::PullRequest& round) { return parse_members(round.body); }

bool is_member_list_missing(const github::PullRequest& round) {
  return (round.open || round.merged_at) && parse_marker(round.body).kind != "round";
}

std::string replace_member_list(const std::string& body, const std::vector<BackportRecord>& members) {
  const auto parts = split_description(body);
  return append_member_marker(
      trim(parts.before + format_member_lines(members) + parts.after),
      members | std::views::transform(&BackportRecord::source) | std::ranges::to<std::vector>());
}

EditPull plan_member_list_repair(const github::PullRequest& round, const std::vector<BackportRecord>& added) {
  auto sources = parse_round_members(round);
  sources.append_range(added | std::views::transform(&BackportRecord::source));
  if (is_member_list_missing(round)) return {round.number, append_member_marker(round.body, sources)};
  auto members = added;
  for (auto& member : members) member.reason.clear();
  const auto parts = split_description(round.body);
  return {round.number,
          append_member_marker(trim(parts.before + parts.member_lines + format_member_lines(members) + parts.after),
                               sources)};
}

std::vector<github::PullRequest> filter_rounds(std::vector<github::PullRequest> pulls, const Identity& self) {
  std::erase_if(pulls, [&](const auto& pull) { return find_own_branch(pull, self).value_or(OwnBranch{}).round == 0; });
  return pulls;
}

}  // namespace policy
