// Formats the message of a backport's commit, and parses trailers and revert references.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "git/model/values.h"

namespace policy {

/// Returns `original` with its CI skip directives escaped, and a `cherry picked from` trailer. `sign_off` is "Name
/// <email>", or empty for none.
std::string format_backport_message(std::string_view original, git::CommitId picked_from,
                                    std::string_view sign_off = {});

/// Returns the message of a commit that squashes `commits`, and keeps their first author.
std::string format_backport_message(const std::vector<git::Commit>& commits, std::string_view sign_off);

/// Returns the first message of a backport's `commits`, with the others' `cherry picked from` trailers and co-authors.
/// An author with `service_email` is not credited.
std::string format_squash_message(const std::vector<git::Commit>& commits, std::string_view service_email);

/// Appends a trailer, unless `message` already has it.
std::string append_trailer(std::string_view message, std::string_view trailer);

/// Returns the commits that the `cherry picked from` trailers name, oldest first.
std::vector<git::CommitId> parse_cherry_pick_trailers(std::string_view message);

/// Returns the full or abbreviated ids of the reverted commits.
std::vector<std::string> parse_reverted_commits(std::string_view message);
/// Returns the reverted pull requests of `repository`, in the format of GitHub's Revert button.
std::vector<std::int64_t> parse_reverted_pulls(std::string_view message, std::string_view repository);
/// Returns the pull request number of a squashed revert whose message is only its title, so that only its description
/// names what it reverts. Returns 0 for any other message.
std::int64_t parse_title_only_revert(std::string_view message);

std::string_view get_subject(std::string_view message);

}  // namespace policy
