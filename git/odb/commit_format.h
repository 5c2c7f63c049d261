// The serialization of commits. libgit2 1.5 cannot parse one outside its database, and rejects the empty names and
// addresses that real commits have.
#pragma once

#include "git/model/values.h"

namespace git {

Commit parse_commit(CommitId id, std::string_view bytes);

/// A `signature` that is not empty becomes the `gpgsig` header.
std::string format_commit(const Commit& commit, std::string_view signature = {});

}  // namespace git
