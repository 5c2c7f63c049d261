// One HTTP request and its handlers, independent of the HTTP library.
#pragma once

#include "tests/fake_github/fake_github.h"

namespace fake_github {

struct HttpRequest {
  std::string method;
  /// Decoded, and without Enterprise Server's prefix.
  std::string path;
  /// The raw path and query.
  std::string target;
  std::multimap<std::string, std::string> query;
  std::function<std::string(const std::string&)> header;
  const std::string& body;

  std::string raw_query() const {
    const auto mark = target.find('?');
    return mark == std::string::npos ? "" : target.substr(mark + 1);
  }
};

ServerResponse create_error_response(const ApiError& refusal);
ServerResponse handle_api_request(FakeGitHub& github, const HttpRequest& http);
/// Returns nullopt if the path is not one of git's.
std::optional<ServerResponse> handle_git_request(FakeGitHub& github, const HttpRequest& http);

}  // namespace fake_github
