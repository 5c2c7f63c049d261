// Converts exceptions to the error values that planners get.
#pragma once

#include <exception>
#include <expected>

#include "policy/model/error.h"

namespace bot {

/// Redacts the message of `exception`.
policy::Error to_error(const std::exception& exception, github::Time now);

}  // namespace bot
