#include <fmt/format.h>
#include <gmock/gmock.h>

#include <future>

#include "bot/http/http.h"
#include "github/http/http.h"
#include "tests/bot/support/browser.h"
#include "tests/bot/support/socket.h"
#include "tests/fake_github/service_process.h"

namespace bot {
namespace {

using fake_github::read_file;
using nlohmann::json;
using testing::HasSubstr;

/// Implements GitHub's side of the manifest flow.
class SetupTest : public testing::Test {
 protected:
  fake_github::Command setup(std::vector<std::string> arguments = {}) {
    arguments.insert(arguments.begin(),
                     {CHERRYBOT_BINARY, "setup", "--api-url", site + "/api/v3", "--organization", "acme"});
    return {.arguments = arguments, .directory = directory.path()};
  }

  /// Starts `cherrybot setup`, and returns the URL that it prints.
  std::string start(const std::vector<std::string>& arguments = {}) {
    process.emplace(setup(arguments), directory.path() / "output");
    EXPECT_TRUE(fake_github::wait_until([&] { return output().contains("?state="); })) << output();
    const std::string rest = output().substr(output().find("http://"));
    return rest.substr(0, rest.find('\n'));
  }
  int exit_status() {
    fake_github::wait_until([&] { return !process->running(); });
    return process->stop(SIGKILL);
  }
  std::string output() { return read_file(directory.path() / "output"); }

  HttpResponse simulate_github(const HttpRequest& request) {
    if (request.path == form_path) {
      const json sent = json::parse(github::get_form_field(request.body, "manifest"));
      manifest.set_value(sent);
      return {200,
              fmt::format(R"(<a id="create" href="{}?code=good&state={}">Create</a>)",
                          sent.at("redirect_url").get<std::string>(), request.parameter("state")),
              "text/html"};
    }
    if (request.method == "POST" && request.path == "/api/v3/app-manifests/good/conversions")
      return {
          201,
          json{{"id", 42}, {"pem", "the key\n"}, {"webhook_secret", "the secret"}, {"html_url", site + "/app"}}.dump()};
    return {404, R"({"message": "Not Found"})"};
  }

  const std::string form_path = "/organizations/acme/settings/apps/new";
  fake_github::TempDirectory directory;
  std::filesystem::path stored = directory.path() / "cherrybot-app";
  std::promise<json> manifest;
  HttpServer github{"127.0.0.1:0", [this](const HttpRequest& request) { return simulate_github(request); }, form_path};
  std::string site = fmt::format("http://127.0.0.1:{}", github.port());
  std::optional<fake_github::Process> process;
};

TEST_F(SetupTest, CreatesAppAndStoresSecretsPrivately) {
  const std::string name = "Bot \"<&>\"";
  support::Browser browser;
  browser.open(start({"--name", name, "--webhook-url", "https://bot.example/webhook"}));
  browser.value("document.querySelector('button').click()");
  ASSERT_TRUE(browser.wait_until("!!document.getElementById('create')"));
  browser.value("document.getElementById('create').click()");
  EXPECT_TRUE(browser.wait_until("location.pathname === '/app/installations/new'"));
  EXPECT_EQ(exit_status(), 0);

  const json sent = manifest.get_future().get();
  EXPECT_EQ(sent.at("name"), name);
  EXPECT_EQ(sent.at("hook_attributes"), json({{"url", "https://bot.example/webhook"}, {"active", true}}));
  EXPECT_EQ(sent.at("default_permissions").at("contents"), "write");
  EXPECT_EQ(read_file(stored / "private-key.pem"), "the key\n");
  EXPECT_EQ(read_file(stored / "webhook-secret"), "the secret\n");
  EXPECT_THAT(read_file(stored / "cherrybot.env"), HasSubstr("CHERRYBOT_APP_ID=42\n"));
  for (const auto& file : std::filesystem::directory_iterator(stored))
    EXPECT_EQ(file.status().permissions(), std::filesystem::perms{0600}) << file;
  EXPECT_THAT(output(), testing::Not(testing::ContainsRegex("the (key|secret)")));

  EXPECT_THAT(fake_github::run(setup()).errors, HasSubstr("private-key.pem is there already"));
}

TEST_F(SetupTest, RejectsCodeWithoutStateAndReportsApiError) {
  const auto page = github::Url::parse(start());
  const int port = std::stoi(page.origin.substr(page.origin.rfind(':') + 1));
  EXPECT_EQ(support::get(port, "/").status, 403);
  EXPECT_EQ(support::get(port, "/created?code=good&state=guess").status, 403);

  EXPECT_EQ(support::get(port, "/created" + page.path.substr(1) + "&code=expired").status, 502);
  EXPECT_EQ(exit_status(), 2);
  EXPECT_THAT(output(), HasSubstr("404 Not Found"));
  EXPECT_TRUE(is_empty(stored));
}

TEST_F(SetupTest, RejectsWebhookUrlThatServiceDoesNotServe) {
  EXPECT_THAT(fake_github::run(setup({"--webhook-url", "https://bot.example/"})).errors,
              HasSubstr("must end in /webhook"));
}

}  // namespace
}  // namespace bot
