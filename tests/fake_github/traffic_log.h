// Records the fake server's traffic for the contract test, as JSON lines in a file under $TRAFFIC_DIRECTORY. Without
// that variable it does nothing. Of entries that differ only in ids and times, a process records the first.
#pragma once

#include "tests/fake_github/api/exchange.h"

namespace fake_github {

/// `response` is null for an injected fault. Git's protocol is not recorded.
void record_exchange(const HttpRequest& request, const ServerResponse* response);
void record_webhook(const std::string& event, const std::string& body);

}  // namespace fake_github
