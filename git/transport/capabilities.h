// The capabilities that a git server advertises.
#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "git/model/values.h"

namespace git {

using Sink = std::function<void(std::string_view)>;
/// Posts `body` to the `service` `git-upload-pack` or `git-receive-pack`, and passes the response to `sink` in chunks.
/// Without `body`, it requests the service's advertisement.
using Transport = std::function<void(const std::string& service, std::optional<std::string> body, const Sink& sink)>;

inline const std::string fetch_service = "git-upload-pack", push_service = "git-receive-pack";

/// The server lacks a required capability, or the repository does not use SHA-1.
struct UnsupportedServer : Error {
  using Error::Error;
};

struct Capabilities {
  /// By name. The value of a command, such as `fetch`, lists its features.
  std::map<std::string, std::string> values;

  bool has(const std::string& name) const { return values.contains(name); }
  bool has_fetch_feature(std::string_view feature) const;
};

/// Requests each service's advertisement once. Thread-safe.
class CapabilityCache {
 public:
  /// Throws UnsupportedServer if a mirror cannot use `service`.
  Capabilities load(const Transport& transport, const std::string& service);
  void clear();

 private:
  std::mutex mutex_;
  std::map<std::string, Capabilities> by_service_;
};

}  // namespace git
