// A user's actions on a repository. Each advances a fake clock by one second, which keeps timestamps in order.
#pragma once

#include "tests/fake_github/fake_clock.h"
#include "tests/fake_github/repo.h"

namespace fake_github {

/// The optional attributes of a pull request.
struct PullOptions {
  /// Empty for the default branch.
  std::string base;
  std::optional<std::string> body;
  /// Of its commit; empty for the title.
  std::string message;
  /// Where its commit starts; empty for the base's tip.
  Sha start;
  /// A branch of the repository itself; empty for one in the author's fork.
  std::string branch;
  bool draft = false;
};

class TestUser {
 public:
  TestUser(Repo& repo, std::string login, FakeClock* clock = nullptr)
      : repo_(repo), login_(std::move(login)), clock_(clock) {}

  const std::string& login() const { return login_; }

  Sha push(const std::string& branch, const Files& files, const std::string& message = "Change some files") const {
    return advance_clock().push(branch, files, message, login_);
  }
  /// An empty `sha` deletes the branch.
  void set_branch(const std::string& branch, const Sha& sha) const { advance_clock().set_branch(branch, sha, login_); }

  /// With one commit.
  Number open_pull(const std::string& title, const Files& files, const PullOptions& proposal = {}) const;
  Sha push_to(Number pull, const Files& files, const std::string& message = "Change some more") const;
  Sha merge(Number pull, Method method = Method::squash) const { return advance_clock().merge({pull}, method, login_); }
  /// Opens it and squashes it.
  Number merge_pull(const std::string& title, const Files& files, const PullOptions& proposal = {}) const;
  /// Reverts a merged pull request with another, in the format of GitHub's Revert button.
  Number revert(Number pull) const;

  Number open_issue(const std::string& title) const { return advance_clock().open_issue(title, std::nullopt, login_); }
  void edit_body(Number thread, const std::string& body) const {
    advance_clock().edit(thread, repo_.thread(thread).title, body, login_);
  }
  void close(Number thread) const { advance_clock().close(thread, login_); }
  void reopen(Number thread) const { advance_clock().reopen(thread, login_); }
  void set_draft(Number pull, bool draft) const { advance_clock().set_draft(pull, draft, login_); }
  void add_label(Number thread, const std::string& label) const { advance_clock().add_label(thread, label, login_); }
  void remove_label(Number thread, const std::string& label) const {
    advance_clock().remove_label(thread, label, login_);
  }
  void set_milestone(Number thread, const std::string& title) const {
    advance_clock().set_milestone(thread, title, login_);
  }
  Id comment(Number thread, const std::string& body) const { return advance_clock().comment(thread, body, login_); }
  void edit_comment(Id comment, const std::string& body) const { advance_clock().edit_comment(comment, body, login_); }
  Id approve(Number pull) const { return advance_clock().review(pull, "APPROVED", login_); }
  Id request_changes(Number pull) const { return advance_clock().review(pull, "CHANGES_REQUESTED", login_); }
  void dismiss(Number pull, Id review) const { advance_clock().dismiss_review(pull, review, login_); }
  void press(const Check& check, const std::string& button) const {
    advance_clock().press_button(check.id, button, login_);
  }

 private:
  Repo& advance_clock() const;

  Repo& repo_;
  std::string login_;
  FakeClock* clock_;
};

}  // namespace fake_github
