// Reads of the App, its installations and its identity.
#pragma once

#include "github/http/client.h"
#include "github/model/values.h"

namespace github {

struct App {
  std::string slug;
  AppPermissions grants;
};

struct Installation {
  std::int64_t id = 0;
  std::string account;
  bool suspended = false;
  AppPermissions grants;
};

App get_app(Client& client);
/// Returns the App's last 100 webhook deliveries, newest first.
std::vector<HookDelivery> list_recent_deliveries(Client& client);
std::vector<Installation> list_installations(Client& client);
std::vector<Repository> list_repositories(Client& client, std::int64_t installation);
Repository get_repository(Client& client, std::int64_t installation, const std::string& full_name);
/// Returns the login of a fixed token, or an empty string if GitHub does not report it.
std::string get_token_login(Client& client);
/// Returns the e-mail address by which GitHub links a commit to the account.
std::string get_noreply_address(Client& client, std::int64_t installation, const std::string& login);

}  // namespace github
