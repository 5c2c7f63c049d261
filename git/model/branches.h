// A server's branches, and a change to one, as plain values.
#pragma once

#include <map>

#include "git/model/ids.h"

namespace git {

using Branches = std::map<std::string, CommitId>;

/// Zero if there is no such branch.
inline CommitId get_tip(const Branches& branches, const std::string& name) {
  const auto found = branches.find(name);
  return found == branches.end() ? CommitId{} : found->second;
}

struct BranchUpdate {
  std::string branch;
  /// The lease: the server applies the update only if the branch is at this commit. Zero means that it must not exist.
  CommitId from;
  /// Zero deletes the branch.
  CommitId to;
  /// A commit that the server has. Its ancestors are not sent.
  CommitId base;
  bool operator==(const BranchUpdate&) const = default;
};

}  // namespace git
