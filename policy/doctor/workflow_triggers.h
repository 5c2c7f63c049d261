// Whether a GitHub Actions workflow starts on a backport.
#pragma once

#include <string>

namespace policy {

/// In GitHub's filter syntax, `*` stays within a path segment, `**` crosses segments, `[0-9]` is a class, and `?` and
/// `+` quantify the character before them.
bool matches_branch_filter(std::string_view pattern, std::string_view branch);

enum class WorkflowTrigger { never, some_paths, always };

/// A workflow has to start both when a backport into `target` is opened, and when it is pushed to.
WorkflowTrigger evaluate_backport_trigger(const std::string& workflow, const std::string& target);

}  // namespace policy
