// Records as JSON, the same in `/api/backports` and in `cherrybot report`.
#pragma once

#include "policy/report/report.h"

namespace bot {

/// Each is an array with one object to a line.
std::string format_lines_json(std::span<const policy::ReportLine> lines);
std::string format_missing_backports_json(const std::string& target,
                                          std::span<const policy::MissingBackport> missing_backports);

std::string format_report_json(const std::string& repository, const policy::BranchReport& report);

}  // namespace bot
