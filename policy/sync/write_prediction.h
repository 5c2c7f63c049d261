// Predicts from the store how many writes a work item will make, so that it can wait for the write budget before it
// makes any request. The prediction is zero for every item that may have to revoke a gate.
#pragma once

#include "policy/model/records.h"

namespace policy {

/// For the item of an own pull request.
size_t predict_write_count(const std::optional<GateRecord>& gate);
/// For the item of a source whose last event was its merge.
size_t predict_write_count(const std::vector<BackportRecord>& records);

}  // namespace policy
