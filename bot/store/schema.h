// The tables, as a list of migrations. A released migration is never edited: a change is a new one at the end.
#pragma once

namespace bot {

class Sql;

/// Applies the missing migrations in the caller's transaction. A lock serializes concurrent replicas.
void migrate_schema(Sql& sql);
void expect_current_schema(Sql& sql);

}  // namespace bot
