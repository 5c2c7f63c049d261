#include "policy/model/ids.h"

#include "policy/text/strings.h"

namespace policy {

SourceId SourceId::parse(std::string_view text) {
  if (const auto number = parse_number(text)) return *number;
  const auto commit = git::CommitId::parse(fmt::format("{:0<{}}", text, git::CommitId::hex_size));
  return commit && commit->to_short_hex() == text ? SourceId(*commit) : SourceId{};
}

PullNumber SourceId::get_pull_number() const { return is_commit() ? 0 : std::get<PullNumber>(value_); }

std::string SourceId::to_string() const {
  if (is_commit()) return std::get<std::string>(value_);
  return *this ? std::to_string(get_pull_number()) : "";
}

}  // namespace policy
