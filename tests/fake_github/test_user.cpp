#include "tests/fake_github/test_user.h"

#include <fmt/format.h>

namespace fake_github {

Repo& TestUser::advance_clock() const {
  if (clock_ != nullptr) clock_->advance(std::chrono::seconds{1});
  return repo_;
}

Number TestUser::open_pull(const std::string& title, const Files& files, const PullOptions& proposal) const {
  const auto state = advance_clock().state();
  NewPullRequest opening{.title = title,
                         .body = proposal.body,
                         .base = proposal.base.empty() ? state->setup.default_branch : proposal.base,
                         .head = proposal.branch,
                         .draft = proposal.draft};
  const Sha head = repo_.git().edit(proposal.start.empty() ? repo_.tip(opening.base) : proposal.start, files,
                                    proposal.message.empty() ? title : proposal.message, login_);
  if (proposal.branch.empty()) {
    opening.head = fmt::format("topic-{}", state->threads.size() + 1);
    opening.fork_sha = head;
  } else {
    repo_.set_branch(proposal.branch, head, login_);
  }
  return repo_.open_pull(opening, login_);
}

Sha TestUser::push_to(Number pull, const Files& files, const std::string& message) const {
  const auto held = advance_clock().state();
  auto sha = repo_.git().edit(repo_.get_mutable_thread(pull).head_sha, files, message, login_);
  repo_.set_head(pull, sha, login_);
  return sha;
}

Number TestUser::merge_pull(const std::string& title, const Files& files, const PullOptions& proposal) const {
  const Number pull = open_pull(title, files, proposal);
  merge(pull);
  return pull;
}

Number TestUser::revert(Number pull) const {
  const auto merged = repo_.thread(pull);
  const auto landed = repo_.git().show(merged.landed.back());
  Files files;
  for (const auto& [letter, path] : landed.changes) {
    const auto before = repo_.git().read(landed.parents.at(0), path);
    files.emplace(path, before ? File(*before) : File::removed());
  }
  const auto title = fmt::format("Revert \"{}\"", merged.title);
  return merge_pull(title, files,
                    {.base = merged.base,
                     .body = fmt::format("Reverts {}#{}", repo_.state()->full_name, pull),
                     .message = fmt::format("{}\n\nThis reverts commit {}.", title, landed.sha)});
}

}  // namespace fake_github
