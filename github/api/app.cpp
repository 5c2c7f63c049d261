#include "github/api/app.h"

#include "github/api/pagination.h"

namespace github {
namespace {

AppPermissions read_grants(Json json) {
  AppPermissions grants;
  for (const auto& [name, level] : json["permissions"].list_members()) grants.permissions[name] = level.get_string();
  grants.events = json["events"].list_strings();
  return grants;
}

}  // namespace

App get_app(Client& client) {
  const JsonDocument json(client.get(as_app, "/app").body);
  return {json["slug"].get_string(), read_grants(json)};
}

std::vector<HookDelivery> list_recent_deliveries(Client& client) {
  const JsonDocument json(client.get(as_app, "/app/hook/deliveries?per_page=100").body);
  std::vector<HookDelivery> deliveries;
  for (const auto& item : json.list_items()) {
    deliveries.push_back({find_time(item["delivered_at"]).value_or(Time{}), item["event"].get_string(),
                          item["repository_id"].get_number(), item["status_code"].get_number(),
                          item["status"].get_string()});
  }
  return deliveries;
}

std::vector<Installation> list_installations(Client& client) {
  return list_all_items(client, as_app, {"/app/installations"}, [](Json item) {
    return Installation{item["id"].get_number(), get_login(item["account"]), !item["suspended_at"].is_null(),
                        read_grants(item)};
  });
}

std::vector<Repository> list_repositories(Client& client, std::int64_t installation) {
  return list_all_items(client, installation, {"/installation/repositories", "repositories"}, read_repository);
}

Repository get_repository(Client& client, std::int64_t installation, const std::string& full_name) {
  return read_repository(JsonDocument(client.get(installation, "/repos/" + full_name).body));
}

std::string get_token_login(Client& client) {
  // The REST endpoint /user rejects a workflow's token.
  const auto response = client.graphql(token_installation, R"({"query":"query { viewer { login } }"})");
  return get_login(JsonDocument(response.body)["data"]["viewer"]);
}

std::string get_noreply_address(Client& client, std::int64_t installation, const std::string& login) {
  const JsonDocument user(client.get(installation, "/users/" + percent_encode(login)).body);
  return fmt::format("{}+{}@users.noreply.{}", user["id"].get_number(), login, client.get_web_host());
}

}  // namespace github
