#include "bot/cli/setup.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <openssl/crypto.h>
#include <openssl/rand.h>
#include <unistd.h>

#include <future>
#include <nlohmann/json.hpp>

#include "bot/web/page.h"
#include "github/http/http.h"

namespace bot {
namespace {

constexpr const char* key_file_name = "private-key.pem";
constexpr const char* secret_file_name = "webhook-secret";
constexpr const char* environment_file_name = "cherrybot.env";

std::string generate_secret() {
  std::array<unsigned char, 24> bytes{};
  if (RAND_bytes(bytes.data(), bytes.size()) != 1) throw std::runtime_error("the random number generator failed");
  return fmt::format("{:02x}", fmt::join(bytes, ""));
}

/// GitHub returns the private key only once, so the directory is validated before the App is created.
void prepare_output_dir(const std::filesystem::path& directory) {
  if (create_directories(directory)) permissions(directory, std::filesystem::perms::owner_all);
  if (access(directory.c_str(), W_OK) != 0)
    throw std::system_error(errno, std::generic_category(), "writing to " + directory.string());
  for (const char* name : {key_file_name, secret_file_name, environment_file_name})
    if (exists(symlink_status(directory / name)))
      throw std::invalid_argument(
          fmt::format("{} is there already: move it away, or give another --output-dir", (directory / name).string()));
}

void write_secret_file(const std::filesystem::path& path, const std::string& content) {
  const int file = open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
  const bool written =
      file >= 0 && write(file, content.data(), content.size()) == std::ssize(content) && fsync(file) == 0;
  const int cause = errno;
  if (file >= 0) close(file);
  if (!written) throw std::system_error(cause, std::generic_category(), "writing " + path.string());
}

/// Returns the web URL: github.com for api.github.com, and otherwise the Enterprise Server's host.
std::string get_site_url(const std::string& api_url) {
  std::string origin = github::Url::parse(api_url).origin;
  constexpr std::string_view api_host = "://api.";
  if (const size_t at = origin.find(api_host); at != std::string::npos && !api_url.contains("/api/v3"))
    origin.replace(at, api_host.size(), "://");
  return origin;
}

class ManifestFlow {
 public:
  explicit ManifestFlow(const SetupOptions& options)
      : options_(options),
        api_url_(options.api_url.substr(0, options.api_url.find_last_not_of('/') + 1)),
        site_(get_site_url(api_url_)),
        http_(options.ca_file, options.proxy),
        server_(options.listen, [this](const HttpRequest& request) { return output(request); }) {}

  std::string start_url() const { return fmt::format("{}/?state={}", get_own_origin(), state_); }

  struct Created {
    std::int64_t id = 0;
    std::string install_url;
  };

  Created wait() {
    auto outcome = outcome_.get_future();
    if (outcome.wait_for(std::chrono::hours{1}) == std::future_status::timeout)
      throw std::runtime_error("no App was created within an hour; run setup again");
    return outcome.get();
  }

 private:
  std::string get_own_origin() const {
    return fmt::format("http://{}:{}", options_.listen.substr(0, options_.listen.rfind(':')), server_.port());
  }

  HttpResponse output(const HttpRequest& request) {
    if (auto file = find_static_file(request.path)) return *file;
    // `state` rejects other local users, and pages that would substitute another App.
    const std::string state = request.parameter("state");
    if (state.size() != state_.size() || CRYPTO_memcmp(state.data(), state_.data(), state.size()) != 0)
      return {403, "Open the whole address that cherrybot setup printed.\n"};
    if (request.path != "/created") return start_page();
    if (has_code_.exchange(true)) return {409, "The App has been created already.\n"};
    try {
      const Created app = store_app(request.parameter("code"));
      outcome_.set_value(app);
      // The server stops after this response, so the page cannot request further resources.
      return {303, "", "text/plain", {{"Location", app.install_url}}};
    } catch (const std::exception& failure) {
      outcome_.set_exception(std::current_exception());
      return {502, fmt::format("Setup failed: {}\n", failure.what())};
    }
  }

  HttpResponse start_page() const {
    auto manifest = nlohmann::json::parse(asset("app-manifest.json"));
    const std::string organization = github::percent_encode(options_.organization);
    manifest["name"] = options_.name;
    manifest["url"] = site_ + "/" + organization;
    manifest["redirect_url"] = get_own_origin() + "/created";
    if (!options_.webhook_url.empty()) manifest["hook_attributes"] = {{"url", options_.webhook_url}, {"active", true}};

    Views permissions;
    for (const auto& [name, level] : manifest.at("default_permissions").items())
      permissions.push_back({{"name", name}, {"level", level.get<std::string>()}});
    const std::string owner = organization.empty() ? "" : "/organizations/" + organization;
    // The content security policy also covers redirects, and signing in can redirect to any host.
    return render_page("setup",
                       {{"page_title", "Setup"},
                        {"action", fmt::format("{}{}/settings/apps/new?state={}", site_, owner, state_)},
                        {"manifest", manifest.dump()},
                        {"permissions", std::move(permissions)}},
                       "*");
  }

  Created store_app(const std::string& code) {
    const github::HttpResponse reply =
        http_.send({.method = "POST",
                    .url = github::Url::parse(
                        fmt::format("{}/app-manifests/{}/conversions", api_url_, github::percent_encode(code))),
                    .headers = {{"Accept", "application/vnd.github+json"}}});
    const auto app = nlohmann::json::parse(reply.body, nullptr, false);
    const auto text = [&](const char* field) {
      return app.contains(field) && app.at(field).is_string() ? app.at(field).get<std::string>() : "";
    };
    if (reply.status != 201 || text("pem").empty() || !app.contains("id"))
      throw std::runtime_error(
          fmt::format("GitHub gave no key for the new App ({} {}). Delete the App in its settings, and run setup again",
                      reply.status, text("message")));

    const auto id = app.at("id").get<std::int64_t>();
    write_secret_file(options_.output_dir / key_file_name, text("pem"));
    // GitHub returns no secret for an App without a webhook, so one is generated for later use.
    const std::string secret = text("webhook_secret");
    write_secret_file(options_.output_dir / secret_file_name, (secret.empty() ? generate_secret() : secret) + "\n");
    write_secret_file(options_.output_dir / environment_file_name,
                      fmt::format("CHERRYBOT_APP_ID={}\nCHERRYBOT_API_URL={}\n", id, api_url_));
    return {id, text("html_url") + "/installations/new"};
  }

  const SetupOptions& options_;
  const std::string api_url_;
  const std::string site_;
  const std::string state_ = generate_secret();
  github::HttpClient http_;
  std::atomic<bool> has_code_ = false;
  std::promise<Created> outcome_;
  HttpServer server_;
};

}  // namespace

void set_up_app(const SetupOptions& options, std::ostream& out) {
  if (!is_loopback(HttpAddress::parse(options.listen).host))
    throw std::invalid_argument("--page-listen takes a loopback address; from another machine, forward it with ssh -L");
  if (!options.webhook_url.empty() && !github::Url::parse(options.webhook_url).path.ends_with("/webhook"))
    throw std::invalid_argument("--webhook-url must end in /webhook, which is where the service listens");
  prepare_output_dir(options.output_dir);

  ManifestFlow flow(options);
  out << "Open this in a browser that is signed in to GitHub:\n\n  " << flow.start_url() << "\n\n" << std::flush;
  const auto app = flow.wait();
  const auto path = [&](const char* name) { return (options.output_dir / name).string(); };
  out << fmt::format(
      "Created App {0}. Its secrets are in {1}, which only you can read.\n"
      "Install it on your repositories at {2}\nThen start the service:\n\n"
      "  cherrybot serve --app-id {0} --api-url {3} \\\n    --private-key-file {4}{5}\n",
      app.id, options.output_dir.string(), app.install_url, options.api_url, path(key_file_name),
      options.webhook_url.empty() ? "" : " --webhook-secret-file " + path(secret_file_name));
}

}  // namespace bot
