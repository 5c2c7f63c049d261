// Format version 1 kept these two facts only in visible text, which still exists on GitHub. The patterns are frozen, so
// the current messages can be reworded.
#pragma once

#include "policy/model/ids.h"

namespace policy::version1 {

/// Whether the status comment `body` reports `target` as `already`, with no pull request.
bool has_already_row(std::string_view body, std::string_view target);

/// Returns the source that a line of a round's member list names, or an empty id for any other line.
SourceId parse_round_item(std::string_view line);

}  // namespace policy::version1
