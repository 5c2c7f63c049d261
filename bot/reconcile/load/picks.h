// Resolves the queries that pick sources in the mirror.
#pragma once

#include "bot/reconcile/load/read_cache.h"

namespace bot {

policy::SourcePick resolve(ReadCache& cache, const policy::PickQuery& query);
policy::PickResult resolve(ReadCache& cache, const policy::PreviewQuery& query);
policy::RoundPick resolve(ReadCache& cache, const policy::RoundPickQuery& query);
policy::RoundHead resolve(ReadCache& cache, const policy::RoundHeadQuery& query);

}  // namespace bot
