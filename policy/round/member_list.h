// The member list in a round's description: a visible line for each member, and a hidden marker with their ids.
#pragma once

#include "policy/model/effects.h"
#include "policy/model/identity.h"
#include "policy/model/records.h"

namespace policy {

std::vector<SourceId> parse_round_members(const github::PullRequest& round);

/// Whether a user has removed the hidden marker from an open or merged round.
bool is_member_list_missing(const github::PullRequest& round);

/// Returns `body` with the list of `members`, whose `reason` is shown with each. Users' text around the list is kept.
std::string replace_member_list(const std::string& body, const std::vector<BackportRecord>& members);

/// Appends `added` to the member list. If the marker is missing, restores only the marker.
EditPull plan_member_list_repair(const github::PullRequest& round, const std::vector<BackportRecord>& added);

/// Returns the service's rounds among `pulls`, in the same order.
std::vector<github::PullRequest> filter_rounds(std::vector<github::PullRequest> pulls, const Identity& self);

}  // namespace policy
