// GET /api/backports. Pagination uses a cursor, not an offset, so concurrent changes skip no record.
#pragma once

#include "bot/http/http.h"
#include "bot/store/database.h"

namespace bot {

HttpResponse handle_backports_request(Database& database, const HttpRequest& request);

}  // namespace bot
