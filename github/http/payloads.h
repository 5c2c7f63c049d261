// Converts GitHub's JSON objects to typed values. Internal to github/.
#pragma once

#include "github/http/json.h"
#include "github/model/values.h"

namespace github {

std::optional<Time> find_time(Json value);
git::CommitId get_commit_id(Json value);
/// Returns an empty string for a deleted account. A bot's login always ends in `[bot]`, even that of a coding agent.
std::string get_login(Json user);

Repository read_repository(Json json);
/// Also accepts an issue.
PullRequest read_pull(Json json);
Comment read_comment(Json json);
Check read_check_run(Json json);
Check read_status(Json json);
WorkflowRun read_run(Json json);

}  // namespace github
