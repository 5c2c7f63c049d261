// Identifiers of repositories, branches and sources.
#pragma once

#include <variant>

#include "github/model/values.h"

namespace policy {

using github::Duration;
using github::PullNumber;
using github::Time;
using RepositoryId = std::int64_t;
/// 0 is the description of a pull request or issue.
using CommentId = std::int64_t;
using BranchName = std::string;

/// The number of a pull request, or the short id of a bare commit. A default-constructed id is empty.
class SourceId {
 public:
  SourceId() = default;
  SourceId(PullNumber number) : value_(number) {}
  explicit SourceId(git::CommitId commit) : value_(commit.to_short_hex()) {}
  /// The inverse of `to_string`. Returns an empty id if `text` is neither a number nor a short commit id.
  static SourceId parse(std::string_view text);

  /// Returns 0 for a bare commit.
  PullNumber get_pull_number() const;
  bool is_commit() const { return std::holds_alternative<std::string>(value_); }
  /// The stored form, which branch names and hidden markers also use.
  std::string to_string() const;
  /// The form that GitHub links: `#12`, or the short commit id.
  std::string to_reference() const { return is_commit() ? to_string() : "#" + to_string(); }

  explicit operator bool() const { return *this != SourceId{}; }
  auto operator<=>(const SourceId&) const = default;

 private:
  std::variant<PullNumber, std::string> value_;
};

}  // namespace policy
