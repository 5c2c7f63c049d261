#include <cstdlib>

#include "policy/command/command_parser.h"
#include "policy/model/gate_state.h"
#include "policy/model/notes.h"
#include "policy/round/member_list.h"
#include "policy/settings/branch_names.h"
#include "policy/source/backport_references.h"
#include "policy/text/commit_message.h"
#include "policy/text/conflict_markers.h"
#include "policy/text/markdown.h"
#include "policy/text/terminal.h"

namespace {

template <class... Values>
void decode_notes(std::string_view text) {
  (policy::encode_note(policy::decode_note<Values>(text)), ...);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  const std::string text(data, size);
  policy::parse_commands(policy::extract_command_lines(text));
  policy::escape_mentions_and_commands(text);
  policy::find_backport_reference({}, {.body = text});
  policy::parse_marker(text).list("pulls");
  policy::find_markers(text, {}, true);
  policy::close_open_block(text);
  policy::escape_markdown_text(text);
  policy::parse_round_members({.body = text});
  policy::parse_own_branch(text);
  policy::parse_reverted_commits(text);
  policy::parse_reverted_pulls(text, "acme/widget");
  policy::parse_title_only_revert(text);
  decode_notes<policy::Time, std::vector<git::CommitId>, policy::StoredSettings, policy::CommitRequest,
               policy::PrerequisiteList, policy::CommandEdit, policy::ButtonPress, policy::BranchRenames,
               policy::PullRead, policy::Heartbeat>(text);
  const auto gate_state = policy::GateState::parse(text);
  if (policy::GateState::parse(gate_state.to_string()) != gate_state) std::abort();
  if (policy::parse_cherry_pick_trailers(policy::format_backport_message(text, git::CommitId{})).empty()) std::abort();
  return 0;
}
