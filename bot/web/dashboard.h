// The pages of the admin listener: / for the repositories, /OWNER/NAME for the grid, /OWNER/NAME/BRANCH for a branch.
#pragma once

#include "bot/http/http.h"
#include "bot/store/database.h"
#include "github/model/clock.h"

namespace bot {

HttpResponse dashboard(Database& database, const HttpRequest& request, github::Time now);

}  // namespace bot
