// A fake GitHub server on loopback: the REST API, part of GraphQL, git over HTTP, webhooks and Actions, with real bare
// repositories. An endpoint that it does not implement returns 501. Thread-safe.
#pragma once

#include <atomic>
#include "tests/fake_github/credentials.h"
#include "tests/fake_github/repo.h"
#include "tests/fake_github/request_interceptor.h"

namespace fake_github {

struct ServerOptions {
  /// Clients then need `FakeGitHub::ca_file`.
  bool tls = false;
  Limits limits;
};

class Server;

class FakeGitHub {
  // Declared first, since the other members depend on them.
  const github::Clock& clock_;
  TempDirectory directory_;

 public:
  explicit FakeGitHub(const github::Clock& clock, const ServerOptions& server_options = {});
  /// Waits up to five seconds for clients that keep a connection open, so end them first.
  ~FakeGitHub();

  /// The API is here, and under `/api/v3` as on Enterprise Server.
  const std::string& url() const { return url_; }
  static std::filesystem::path ca_file();
  const github::Clock& clock() const { return clock_; }

  /// An empty repository with the App installed. Each owner has one installation.
  Repo& add_repo(const std::string& full_name, Setup setup = {});
  /// With another owner it is a transfer. The old name redirects.
  void rename(Repo& repo, const std::string& full_name);
  void uninstall(Repo& repo);

  /// By id, or by a present or former name in any letter case.
  Repo* find(const std::string& name_or_id) const;
  std::vector<Repo*> repos() const;
  /// By owner.
  std::map<std::string, Id> installations() const;

  Credentials credentials;
  RequestInterceptor interceptor;
  Webhooks webhooks;
  /// API version 2022-11-28 gets 410.
  std::atomic<bool> is_old_version_retired = false;

 private:
  void register_name(Repo& repo, const std::string& full_name);

  struct CaseInsensitiveLess {
    bool operator()(const std::string& left, const std::string& right) const;
  };
  /// Never held while a repository is locked from here, since requests acquire the two locks in the opposite order.
  mutable std::mutex mutex_;
  std::vector<std::unique_ptr<Repo>> repos_;
  std::map<std::string, Repo*, CaseInsensitiveLess> names_;
  std::map<std::string, Id> installations_;
  std::unique_ptr<Server> server_;
  std::string url_;
};

}  // namespace fake_github
