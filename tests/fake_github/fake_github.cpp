#include "tests/fake_github/fake_github.h"

#include <strings.h>

#include "tests/fake_github/api/server.h"

namespace fake_github {

FakeGitHub::FakeGitHub(const github::Clock& clock, const ServerOptions& server_options)
    : clock_(clock),
      credentials(clock, server_options.limits),
      server_(std::make_unique<Server>(*this, server_options.tls)),
      url_(server_->url()) {}

FakeGitHub::~FakeGitHub() {
  interceptor.clear_faults();
  server_.reset();
}

std::filesystem::path FakeGitHub::ca_file() { return CERTIFICATE_FILE; }

bool FakeGitHub::CaseInsensitiveLess::operator()(const std::string& left, const std::string& right) const {
  return strcasecmp(left.c_str(), right.c_str()) < 0;
}

Repo& FakeGitHub::add_repo(const std::string& full_name, Setup setup) {
  const Id id = next_id();
  auto made = std::make_unique<Repo>(State{.id = id, .site = url_, .setup = std::move(setup)},
                                     directory_.path() / std::to_string(id), clock_, webhooks);
  Repo& repo = *made;
  const auto held = repo.state();
  register_name(repo, full_name);
  repo.get_emitter().installed("added");
  const std::scoped_lock lock(mutex_);
  names_[std::to_string(id)] = &repo;
  repos_.push_back(std::move(made));
  return repo;
}

void FakeGitHub::register_name(Repo& repo, const std::string& full_name) {
  const auto state = repo.state();
  state->full_name = full_name;
  const std::scoped_lock lock(mutex_);
  names_[full_name] = &repo;
  state->installation = installations_.try_emplace(state->owner(), next_id()).first->second;
}

void FakeGitHub::rename(Repo& repo, const std::string& full_name) {
  const auto state = repo.state();
  const auto old_owner = state->owner();
  register_name(repo, full_name);
  repo.get_emitter().repository(state->owner() == old_owner ? "renamed" : "transferred");
}

void FakeGitHub::uninstall(Repo& repo) {
  const auto state = repo.state();
  repo.get_emitter().installed("removed");
  state->installation = 0;
}

Repo* FakeGitHub::find(const std::string& name_or_id) const {
  const std::scoped_lock lock(mutex_);
  const auto found = names_.find(name_or_id);
  return found == names_.end() ? nullptr : found->second;
}

std::vector<Repo*> FakeGitHub::repos() const {
  const std::scoped_lock lock(mutex_);
  std::vector<Repo*> all;
  all.reserve(repos_.size());
  for (const auto& repo : repos_) all.push_back(repo.get());
  return all;
}

std::map<std::string, Id> FakeGitHub::installations() const {
  const std::scoped_lock lock(mutex_);
  return installations_;
}

}  // namespace fake_github
