// The fake server's listener, on a free port of 127.0.0.1.
#pragma once

#include <memory>
#include <string>
#include <thread>

namespace httplib {
class Server;
}

namespace fake_github {

class FakeGitHub;

class Server {
 public:
  Server(FakeGitHub& github, bool tls);
  ~Server();

  const std::string& url() const { return url_; }

 private:
  std::shared_ptr<httplib::Server> http_;
  std::string url_;
  std::jthread listener_;
};

}  // namespace fake_github
