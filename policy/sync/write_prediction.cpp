#include "policy/sync/write_prediction.h"

#include <algorithm>

namespace policy {

size_t predict_write_count(const std::optional<GateRecord>& gate) {
  // Only the record of a pull request that has no check yet lacks a reason.
  return gate && gate->result.reason.empty() && !has_ended(gate->result.state) ? 1 : 0;
}

size_t predict_write_count(const std::vector<BackportRecord>& records) {
  const auto is_new = [](const BackportRecord& record) {
    return record.state == BackportState::waiting && record.pull == 0;
  };
  // One pull request for each target, and the status comment.
  return std::ranges::all_of(records, is_new) ? std::max<size_t>(records.size(), 1) + 1 : 0;
}

}  // namespace policy
