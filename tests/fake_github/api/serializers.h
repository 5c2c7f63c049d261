// The model as GitHub's JSON, for responses and webhooks alike.
#pragma once

#include <nlohmann/json.hpp>

#include "tests/fake_github/model.h"

namespace fake_github {

using Json = nlohmann::json;

/// Bytes that are not UTF-8 are replaced.
std::string serialize(const Json& json);

namespace serializers {

Json time(std::optional<Time> when);
Sha sha_or_zeros(const Sha& sha);
Json user(const std::string& login);
Json identity(const std::string& name_and_email);
Json app(const std::string& slug);
Json label(const std::string& name);
Json labels(const std::vector<std::string>& names);
Json milestone(const std::string& title);
Json repository(const State& repo);
Json commit(const State& repo, const Commit& commit);
Json issue(const State& repo, const Thread& thread);
/// As lists have it, without `merged`, `commits` and `mergeable`.
Json pull(const State& repo, const Thread& thread);
Json detailed_pull(const State& repo, const Thread& thread, std::optional<bool> mergeable = std::nullopt);
Json comment(const State& repo, const Comment& comment);
Json reaction(const Reaction& reaction);
Json event(const Event& event);
Json review(const Review& review);
Json check(const State& repo, const Check& check);
Json status(const State& repo, const Status& status);
Json run(const State& repo, const Run& run);

}  // namespace serializers
}  // namespace fake_github
