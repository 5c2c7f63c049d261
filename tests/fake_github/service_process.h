// A real `cherrybot serve` process against the fake server. It keeps its ports and data directory across restarts.
#pragma once

#include "tests/fake_github/fake_github.h"

namespace fake_github {

class ServiceProcess {
 public:
  /// `flags` override or extend the default flags; the value of a switch is empty. The caller calls `start`, and sends
  /// the webhooks to `port`.
  ServiceProcess(std::filesystem::path binary, const FakeGitHub& github,
                 const std::map<std::string, std::string>& flags = {});

  /// Returns once `/readyz` answers. Throws, with the log, if the service ends first.
  void start();
  /// Returns the exit status, or 128 and the signal.
  int stop(int signal);
  bool running() { return process_ && process_->running(); }
  pid_t id() const { return process_->id(); }

  double get_cpu_seconds() const;
  int port() const { return port_; }
  int admin_port() const { return admin_port_; }
  std::filesystem::path get_data_directory() const { return flags_.at("--data-dir"); }
  /// Of all its runs.
  std::string log() const { return read_file(directory_.path() / "log"); }
  /// The body of a page on the admin listener; nullopt without a 200.
  std::optional<std::string> get_admin_page(const std::string& path) const;

 private:
  TempDirectory directory_;
  std::filesystem::path binary_;
  int port_;
  int admin_port_;
  std::map<std::string, std::string> flags_;
  std::optional<Process> process_;
};

/// Returns a port below the ephemeral range, so that no client takes it while its server is down.
int find_free_port();

/// Polls in real time until the predicate is true. Returns false after `timeout`.
bool wait_until(const std::function<bool()>& holds, Duration timeout = std::chrono::seconds{60});

/// The body of a page on 127.0.0.1; nullopt without a 200.
std::optional<std::string> get_page(int port, const std::string& path);

}  // namespace fake_github
