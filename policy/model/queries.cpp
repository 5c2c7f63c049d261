#include "policy/model/queries.h"

namespace policy {

QueryResults::QueryResults() = default;
QueryResults::QueryResults(const QueryResults&) = default;
QueryResults& QueryResults::operator=(const QueryResults&) = default;
QueryResults::~QueryResults() = default;

}  // namespace policy
