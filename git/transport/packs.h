// Builds the pack of a push, and merges packs.
#pragma once

#include "git/model/branches.h"
#include "git/odb/repository.h"

namespace git {

/// Packs the objects that the commits of `updates` add to their parents. The server has any blob that the mirror lacks.
std::string build_push_pack(Repository& repository, std::span<const BranchUpdate> updates);

/// Replaces `packs` with one that contains all their objects.
void join_packs(const std::filesystem::path& repository, std::span<const std::filesystem::path> packs);

}  // namespace git
