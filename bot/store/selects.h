// The SELECT statements that both StoreReader and a transaction run.
#pragma once

#include "bot/store/rows.h"
#include "bot/store/sql.h"

namespace bot {

/// In the order in which the sources were merged.
std::vector<policy::BackportRecord> select_backport_records(Sql& sql, policy::RepositoryId repository,
                                                            const policy::RecordFilter& filter);
/// By pull request number.
std::vector<policy::GateRecord> select_gate_records(Sql& sql, policy::RepositoryId repository,
                                                    const policy::GateFilter& filter);
std::optional<std::string> select_note(Sql& sql, policy::RepositoryId repository, const std::string& name);

}  // namespace bot
