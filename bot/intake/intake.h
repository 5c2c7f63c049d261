// Turns a webhook delivery into observations and work items on disk. It makes no request to GitHub.
#pragma once

#include "bot/service_context.h"
#include "bot/web/listeners.h"

namespace bot {

DeliveryResponse handle_delivery(ServiceContext& service, const Delivery& delivery);

}  // namespace bot
