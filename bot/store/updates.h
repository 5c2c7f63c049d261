// Applies a policy::StoreUpdate within the caller's transaction.
#pragma once

#include "bot/store/sql.h"
#include "policy/model/store_updates.h"

namespace bot {

void apply_update(Sql& sql, policy::RepositoryId repository, const policy::StoreUpdate& update, github::Time now);

}  // namespace bot
