// Rounds: the requests for one target, collected in one pull request in the order in which their sources were merged.
#pragma once

#include "policy/model/plan_builder.h"

namespace policy {

/// Opens, rebuilds or closes the round of `target`. An approval seals a round: it then gets no push.
void plan_round(PlanBuilder& plan, const BranchName& target);

}  // namespace policy
