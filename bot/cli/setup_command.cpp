#include <iostream>

#include "bot/cli/commands.h"
#include "bot/cli/service_flags.h"
#include "bot/cli/setup.h"

namespace bot {

void add_setup_command(CLI::App& app) {
  auto* command = app.add_subcommand("setup", "Create the GitHub App from its manifest, and store its secrets");
  const auto options = std::make_shared<SetupOptions>();
  const auto add = [&](const char* name, auto& value, const char* kind, const char* help) {
    add_flag(*command, name, value, kind, help)->capture_default_str();
  };
  add("name", options->name, "NAME", "The App's name, which GitHub lets you change");
  add("organization", options->organization, "LOGIN", "Its owner, in place of your account");
  add("webhook-url", options->webhook_url, "URL",
      "Where GitHub reaches the service's /webhook; without it the App runs on sync alone");
  add("output-dir", options->output_dir, "DIR", "Where the secrets go");
  add("page-listen", options->listen, "HOST:PORT", "The loopback address of the page to open");
  add("api-url", options->api_url, "URL", "For Enterprise Server, https://HOST/api/v3");
  add("ca-file", options->ca_file, "FILE", "Certificates to trust, in place of the system's");
  add("proxy", options->proxy, "URL", "An HTTP proxy for the request to GitHub");
  command->callback([options] { set_up_app(*options, std::cout); });
}

}  // namespace bot
