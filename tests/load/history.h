// A long history of backports, for the checks that must not slow down with it.
#pragma once

#include "bot/store/store.h"

namespace load {

inline const std::string history_target = "release/3.3";

/// Stores `count` backports to one branch, with `some_open` one in a hundred still open, and a tenth as many to an
/// older branch, of which one in ten is missing from the newer. Their numbers start at a million.
void store_history(bot::Store store, std::int64_t repository, int count, github::Time now, bool some_open);

}  // namespace load
