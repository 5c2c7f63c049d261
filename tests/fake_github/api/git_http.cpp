// Git's smart HTTP protocol, handed to `git http-backend`.
#include <re2/re2.h>

#include "tests/fake_github/api/exchange.h"

namespace fake_github {
namespace {

ServerResponse run_backend(const Repo& repo, const std::string& service, const HttpRequest& http) {
  const auto output = run({.arguments = {"git", "http-backend"},
                           .input = http.body,
                           .environment = {"GIT_CONFIG_NOSYSTEM=1", "GIT_HTTP_EXPORT_ALL=1",
                                           "GIT_PROJECT_ROOT=" + repo.git().path().string(), "PATH_INFO=/" + service,
                                           "REQUEST_METHOD=" + http.method, "QUERY_STRING=" + http.raw_query(),
                                           "CONTENT_TYPE=" + http.header("Content-Type"),
                                           "GIT_PROTOCOL=" + http.header("Git-Protocol")}})
                          .output;
  const auto head_size = output.find("\r\n\r\n");
  if (head_size == std::string::npos) throw std::runtime_error("git http-backend gave no reply");
  ServerResponse reply{.body = output.substr(head_size + 4)};
  static const RE2 header(R"(([\w-]+): ([^\r]*)\s*)");
  re2::StringPiece head(output.data(), head_size);
  for (std::string name, value; RE2::Consume(&head, header, &name, &value);) {
    if (name == "Status") reply.status = std::stoi(value);
    if (name == "Content-Type") reply.headers[name] = value;
  }
  return reply;
}

}  // namespace

std::optional<ServerResponse> handle_git_request(FakeGitHub& github, const HttpRequest& http) {
  static const RE2 git_path(R"(/([^/]+/[^/]+?)(?:\.git)?/(info/refs|git-upload-pack|git-receive-pack))");
  std::string name;
  std::string service;
  if (!RE2::FullMatch(http.path, git_path, &name, &service)) return std::nullopt;

  const auto caller = github.credentials.get_caller(parse_authorization(http.header("Authorization")));
  if (!caller)
    return ServerResponse{401, {{"WWW-Authenticate", "Basic realm=\"GitHub\""}}, "Invalid username or token."};
  Repo* repo = github.find(name);
  if (repo == nullptr || !caller->can_access(*repo->state())) return ServerResponse{404, {}, "Repository not found."};
  if (service != "git-receive-pack") return run_backend(*repo, service, http);

  const auto held = repo->state();
  if (has(held->setup.denied_permissions, "contents=write"))
    return ServerResponse{403, {}, "Write access to repository not granted."};
  auto reply = run_backend(*repo, service, http);
  repo->detect_pushes(caller->login);
  return reply;
}

}  // namespace fake_github
