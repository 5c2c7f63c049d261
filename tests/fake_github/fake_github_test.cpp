// The behaviors of GitHub that the integration tests rely on the fake server to reproduce.
#include <gmock/gmock.h>
#include <httplib.h>

#include <nlohmann/json.hpp>

#include "tests/fake_github/fake_github.h"
#include "tests/fake_github/test_user.h"

namespace fake_github {
namespace {

using nlohmann::json;
using namespace testing;

class FakeGitHubTest : public Test {
 protected:
  FakeGitHubTest() {
    alice.push("develop", {{"a.txt", "one\n"}});
    client.set_ca_cert_path(FakeGitHub::ca_file());
    client.set_bearer_token_auth(token);
  }

  json get(const std::string& path) { return json::parse(client.Get("/repos/acme/pool" + path)->body); }
  httplib::Result post(const std::string& path, const json& body) {
    return client.Post("/repos/acme/pool" + path, body.dump(), "application/json");
  }

  FakeClock clock;
  FakeGitHub github{clock, {.tls = true}};
  Repo& repo = github.add_repo("acme/pool", {.roles = {{"alice", "write"}}, .workflows = {create_ci_build_workflow()}});
  TestUser alice{repo, "alice", &clock};
  std::string token = github.credentials.issue({app_login, repo.state()->installation});
  httplib::Client client{github.url()};
};

TEST_F(FakeGitHubTest, SignatureMatchesGitHubsDocumentedExample) {
  EXPECT_EQ(sign_delivery("Hello, World!", "It's a Secret to Everybody"),
            "sha256=757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17");
}

TEST_F(FakeGitHubTest, TokenExpiresAfterOneHourAndIsScopedToInstallation) {
  github.add_repo("other/secret");
  EXPECT_EQ(client.Get("/repos/acme/pool")->status, 200);
  EXPECT_EQ(client.Get("/repos/other/secret")->status, 404);
  EXPECT_EQ(client.Get("/app")->status, 401);
  clock.advance(std::chrono::hours{1});
  EXPECT_EQ(client.Get("/repos/acme/pool")->status, 401);
}

TEST_F(FakeGitHubTest, NotModifiedCostsNoQuotaAndExhaustedQuotaRejects) {
  github.credentials.set_limits({.calls_per_hour = 2});
  const auto etag = client.Get("/repos/acme/pool")->get_header_value("ETag");
  EXPECT_EQ(client.Get("/repos/acme/pool", {{"If-None-Match", etag}})->status, 304);
  EXPECT_EQ(client.Get("/repos/acme/pool")->get_header_value("X-RateLimit-Remaining"), "0");
  EXPECT_EQ(client.Get("/repos/acme/pool")->status, 403);
  EXPECT_EQ(github.interceptor.get_quota_usage(), 2);
}

TEST_F(FakeGitHubTest, ListsArePaginated) {
  for (const char* title : {"One", "Two", "Three"}) alice.open_issue(title);
  EXPECT_THAT(client.Get("/repos/acme/pool/issues?per_page=2")->get_header_value("Link"), HasSubstr("page=2>"));
  EXPECT_EQ(get("/issues?per_page=2&page=2").at(0).at("title"), "One");
}

TEST_F(FakeGitHubTest, FormerRepositoryNameRedirects) {
  github.rename(repo, "acme/lake");
  EXPECT_EQ(client.Get("/repos/acme/pool/labels")->status, 301);
  const auto write = post("/labels", {{"name", "bug"}});
  EXPECT_EQ(write->status, 307);
  EXPECT_THAT(write->get_header_value("Location"), EndsWith(std::to_string(repo.state()->id) + "/labels"));
}

TEST_F(FakeGitHubTest, FaultCanReplaceResponseOfExecutedWrite) {
  const auto issue = alice.open_issue("Slow");
  github.interceptor.inject({.request = "POST .*/comments", .after_effect = true});
  EXPECT_EQ(post("/issues/1/comments", {{"body", "Hello"}})->status, 502);
  EXPECT_THAT(repo.thread(issue).comments, SizeIs(1));
}

TEST_F(FakeGitHubTest, EachMergeMethodCreatesItsOwnHistory) {
  for (const auto& [method, count] : {std::pair{Method::squash, 1}, {Method::rebase, 2}, {Method::merge, 3}}) {
    const auto name = std::to_string(count);
    const auto pull = alice.open_pull("Add " + name, {{name, "first\n"}});
    alice.push_to(pull, {{name, "second\n"}});
    const auto before = alice.push("develop", {{"a.txt", name}});
    const auto after = alice.merge(pull, method);
    EXPECT_THAT(repo.git().log({after, "--not", before}), SizeIs(count));
    EXPECT_EQ(repo.git().read("develop", name), "second\n");
    EXPECT_EQ(get("/commits/" + after + "/pulls").at(0).at("merge_commit_sha"), after);
  }
}

TEST_F(FakeGitHubTest, CompletedCheckCannotReturnToPending) {
  const auto made = json::parse(
      post("/check-runs", {{"name", "gate"}, {"head_sha", repo.tip("develop")}, {"conclusion", "failure"}})->body);
  client.Patch("/repos/acme/pool/check-runs/" + made.at("id").dump(), R"({"status": "in_progress"})",
               "application/json");
  EXPECT_EQ(get("/commits/develop/check-runs").at("check_runs").at(0).at("status"), "completed");
}

TEST_F(FakeGitHubTest, CiBuildCancelsSupersededRunAndRerunsDependentJobs) {
  const auto pull = alice.open_pull("Fix", {{"a.txt", "two\n"}});
  const auto head = alice.push_to(pull, {{"a.txt", "three\n"}});
  repo.finish_runs(head, {"Clone"});
  EXPECT_THAT(repo.list_runs_for_pull(pull), ElementsAre(Field(&fake_github::Run::conclusion, "cancelled"),
                                                         Field(&fake_github::Run::conclusion, "failure")));
  EXPECT_EQ(repo.check(head, "Build")->conclusion, "skipped");

  EXPECT_EQ(post("/actions/runs/" + std::to_string(repo.list_runs_for_pull(pull).back().id) + "/rerun-failed-jobs", {})
                ->status,
            201);
  repo.finish_runs(head);
  EXPECT_EQ(repo.check(head, "Build")->conclusion, "success");

  alice.close(pull);
  alice.reopen(pull);
  EXPECT_THAT(repo.list_runs_for_pull(pull), SizeIs(2));
}

TEST_F(FakeGitHubTest, BloblessCloneWorksAndPushIsAttributedToToken) {
  const TempDirectory clone;
  const auto git = [&](const std::string& arguments) {
    return run_for_output({{"sh", "-c", "git -c http.extraHeader=\"Authorization: Bearer $TOKEN\" " + arguments},
                           "",
                           {"TOKEN=" + token, "GIT_SSL_CAINFO=" + FakeGitHub::ca_file().string()},
                           clone.path()});
  };
  git("clone --filter=blob:none " + repo.clone_url() + " .");
  git("push origin HEAD:refs/heads/copy");

  EXPECT_EQ(read_file(clone.path() / "a.txt"), "one\n");
  EXPECT_EQ(get("/activity?ref=copy").at(0).at("actor").at("login"), app_login);
}

}  // namespace
}  // namespace fake_github
