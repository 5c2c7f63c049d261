// The two modes of `cherrybot pick`, and their output for one commit.
#pragma once

#include <iosfwd>

#include "git/merge/cherry_pick.h"

namespace bot {

struct PickOptions {
  std::string directory = ".";
  std::string onto;
  std::vector<std::string> commits;
  /// If empty, the name is `cherry-pick/<short id>/<onto>`.
  std::string branch;
  bool dry_run = false;
  bool json = false;
  bool propose = false;
  bool accept = false;
};

struct PickOutput {
  std::string source;
  std::string onto;
  git::Pick pick;
  /// One for each conflict.
  std::vector<std::optional<git::TreeEdit>> proposals;
  /// The commit that was created; zero if there is none.
  git::CommitId commit;
  std::string branch;
  /// If it is not empty, `pick` is invalid.
  std::string error;
};

/// Sets the pick and the proposals of `output`, whose `onto` and `source` label the conflict markers.
void run_pick(git::Repository& repository, const git::Commit& source, git::TreeId onto, bool propose,
              PickOutput& output);

/// Returns one JSON object, without a line terminator.
std::string format_json_line(const PickOutput& output);

/// Prints the result for each `SOURCE ONTO` line as soon as no further input is pending.
void pick_lines(const PickOptions& options, std::istream& in, std::ostream& out);

/// Returns the commits in pick order. Merges in a range are skipped; throws if that would lose a change.
std::vector<git::Commit> select_commits(git::Repository& repository, std::vector<std::string> names);

/// Picks the commits in order, and creates a branch at the result. Returns false on a conflict.
bool pick_to_branch(const PickOptions& options, std::ostream& out);

}  // namespace bot
