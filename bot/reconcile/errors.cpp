#include "bot/reconcile/errors.h"

#include "bot/log.h"
#include "git/model/values.h"
#include "github/model/errors.h"

namespace bot {

policy::Error to_error(const std::exception& exception, github::Time now) {
  using enum policy::Error::Type;
  auto message = redact(exception.what());
  if (const auto* retry = dynamic_cast<const github::RetryAfter*>(&exception))
    return policy::create_wait_error(std::move(message), retry->until, {policy::WaitReason::rate_limit});
  if (dynamic_cast<const git::FetchInProgress*>(&exception) != nullptr)
    return policy::create_wait_error(std::move(message), now + std::chrono::seconds{1}, {policy::WaitReason::fetch});
  if (dynamic_cast<const git::CorruptionError*>(&exception) != nullptr) return {corrupt_mirror, std::move(message)};
  const auto* api_error = dynamic_cast<const github::Error*>(&exception);
  const bool is_rejected = (api_error != nullptr && api_error->is_client_error()) ||
                           dynamic_cast<const git::PushRejected*>(&exception) != nullptr;
  return {is_rejected ? rejection : failure, std::move(message)};
}

}  // namespace bot
