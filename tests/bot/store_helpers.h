#pragma once

#include "bot/store/store.h"

namespace bot {

inline void apply_update(Store& store, const policy::StoreUpdate& update, policy::RepositoryId repository = 1,
                         Time now = {}) {
  store.apply_updates(repository, {&update, 1}, now);
}

}  // namespace bot
