// Turns a change in a repository into its webhook. Nothing is sent where the App is not installed.
#pragma once

#include "tests/fake_github/model.h"
#include "tests/fake_github/webhooks.h"

namespace fake_github {

class WebhookEmitter {
 public:
  WebhookEmitter(const State& state, Webhooks& webhooks) : state_(state), webhooks_(webhooks) {}

  void push(const Activity& activity, const std::vector<Commit>& commits) const;
  /// `subject` is the label, the milestone, the edited field or the former head.
  void thread(const Thread& thread, const std::string& action, const std::string& actor,
              const std::string& subject) const;
  void comment(const Comment& comment, const std::string& action, const std::string& actor) const;
  void review(const Thread& pull, const Review& review, const std::string& action, const std::string& actor) const;
  void check(const Check& check, const std::string& action) const;
  void button(const Check& check, const std::string& identifier, const std::string& actor) const;
  void status(const Status& status) const;
  void run(const Run& run, const std::string& action) const;
  /// `renamed` or `transferred`.
  void repository(const std::string& action) const;
  /// `added` or `removed`.
  void installed(const std::string& action) const;

 private:
  struct Payload;
  void send(const std::string& event, const std::string& actor, Payload payload) const;

  const State& state_;
  Webhooks& webhooks_;
};

}  // namespace fake_github
