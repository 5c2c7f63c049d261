// Formats a branch's report for a terminal, and as release notes. Both escape user text.
#pragma once

#include "policy/report/report.h"

namespace policy {

/// In its largest whole unit: `40 s`, `5 min`, `3 h`, `12 d`.
std::string format_duration(Duration time);

/// Returns `text`, followed by the paths that a partial backport omits. `escape` applies to the paths.
std::string add_partial_notice(const BackportRecord& record, std::string_view text,
                               std::string (*escape)(std::string_view) = nullptr);

/// The lanes that need a user's action come first.
std::string format_report_table(const BranchReport& report, Time now);
std::string format_release_notes(const BranchReport& report);

}  // namespace policy
