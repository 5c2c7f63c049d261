// `cherrybot setup`: GitHub's manifest flow. A local page sends the manifest from the user's browser, GitHub sends the
// browser back with a code, and the code is exchanged, once, for the App's secrets.
#pragma once

#include <filesystem>
#include <ostream>
#include <string>

namespace bot {

struct SetupOptions {
  std::string name = "cherrybot";
  /// Empty for the user's own account.
  std::string organization;
  /// Empty for an App that runs on sync alone.
  std::string webhook_url;
  std::filesystem::path output_dir = "cherrybot-app";
  std::string listen = "127.0.0.1:0";
  std::string api_url = "https://api.github.com";
  std::string ca_file;
  std::string proxy;
};

/// Returns once the secrets are stored.
void set_up_app(const SetupOptions& options, std::ostream& out);

}  // namespace bot
