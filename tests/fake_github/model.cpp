#include "tests/fake_github/model.h"

#include <fmt/format.h>
#include <fnmatch.h>
#include <strings.h>

#include <atomic>

namespace fake_github {

bool matches_any_glob(const std::vector<std::string>& globs, const std::string& name) {
  return std::ranges::any_of(globs, [&](const auto& glob) { return fnmatch(glob.c_str(), name.c_str(), 0) == 0; });
}

void check_length(const std::string& field, std::string_view text, std::ptrdiff_t limit) {
  const auto starts_character = [](unsigned char byte) { return (byte & 0xC0) != 0x80; };
  if (std::ranges::count_if(text, starts_character) > limit)
    throw ApiError::invalid(fmt::format("{} is too long (maximum is {} characters)", field, limit));
}

std::vector<std::string>::const_iterator find_label(const std::vector<std::string>& labels, const std::string& name) {
  return std::ranges::find_if(labels, [&](const auto& label) { return strcasecmp(label.c_str(), name.c_str()) == 0; });
}

Workflow create_ci_build_workflow() {
  return {.name = "CI-Build",
          .file = "CI-Build.yml",
          .triggers = {"opened", "synchronize"},
          .branches = {"develop", "release/*"},
          .jobs = {{"Clone"}, {"Build", {"Clone"}}, {"Test", {"Clone"}}},
          .cancels_in_progress = true};
}

std::string State::get_role(const std::string& login) const {
  if (const auto found = setup.roles.find(login); found != setup.roles.end()) return found->second;
  return login.ends_with("[bot]") ? "none" : "read";
}

bool State::can_write(const std::string& login) const { return has({"admin", "maintain", "write"}, get_role(login)); }

std::vector<Ruleset> State::get_rulesets(const std::string& branch) const {
  auto found = setup.rulesets;
  std::erase_if(found, [&](const Ruleset& rules) { return !matches_any_glob(rules.branches, branch); });
  return found;
}

ApiError ApiError::invalid(std::string detail, std::string field, std::string code) {
  ApiError refusal(422, "Validation Failed");
  refusal.detail = std::move(detail);
  refusal.field = std::move(field);
  refusal.code = std::move(code);
  return refusal;
}

Id next_id() {
  static std::atomic<Id> last = 9'000'000'000;
  return ++last;
}

}  // namespace fake_github
