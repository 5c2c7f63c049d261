#include <nlohmann/json.hpp>

#include "tests/bot/release_fixture.h"
#include "tests/bot/support/socket.h"

namespace bot {
namespace {

using nlohmann::json;

class ApiTest : public ReleaseFixture {
 protected:
  /// The sources on each page, as the Link headers lead from one to the next.
  json list_pages(const std::string& query) {
    json pages = json::array();
    for (std::string path = "/api/backports?repo=acme/widget" + query;;) {
      const auto reply = support::get(admin.port(), path);
      pages.push_back(json::array());
      for (const json& item : json::parse(reply.body)) pages.back().push_back(item.at("source"));
      const std::string link = "Link: <" + origin;
      if (!reply.head.contains(link)) return pages;
      path = reply.head.substr(reply.head.find(link) + link.size());
      path.resize(path.find(R"(>; rel="next")"));
    }
  }
};

TEST_F(ApiTest, RecordIsJoinedWithGateResult) {
  add({.source = 7, .target = "v2", .state = BackportState::open, .pull = 8});
  add({.source = policy::SourceId::parse("0123456789"), .target = "v2"});
  apply_update(store,
               policy::PutGateRecord{
                   {.pull = 8, .result = {BackportState::open, policy::Obstacle::approval, "One more.", {"ann"}}}});

  const json list = json::parse(support::get(admin.port(), "/api/backports?repo=ACME/widget&target=v2").body);
  const auto fields = [](const json& row) {
    return json{row["source"], row["state"], row["pull"], row["obstacle"], row["reason"], row["waiting_on"]}.dump();
  };
  EXPECT_EQ(fields(list.at(0)), R"([7,"open",8,"approval","One more.",["ann"]])");
  EXPECT_EQ(fields(list.at(1)), R"(["0123456789","waiting",null,"none","",[]])");
}

TEST_F(ApiTest, LinkHeadersPaginateEveryRecordOnce) {
  for (int i = 1; i <= 7; ++i)
    add({.source = i, .target = i <= 3 ? "v1&#" : "v2", .state = i == 5 ? BackportState::open : BackportState::merged});

  EXPECT_EQ(list_pages("&per_page=2").dump(), "[[1,2],[3,4],[5,6],[7]]");
  EXPECT_EQ(list_pages("&target=v2&per_page=2").dump(), "[[4,5],[6,7]]");
  EXPECT_EQ(list_pages("&target=v2&state=merged&per_page=2").dump(), "[[4,6],[7]]");
  EXPECT_EQ(list_pages("&target=v2&state=missing&per_page=2").dump(), "[[1,2],[3]]");
  EXPECT_EQ(list_pages("&target=none").dump(), "[[]]");
}

TEST_F(ApiTest, InvalidParameterIsNamedInError) {
  EXPECT_EQ(support::get(admin.port(), "/api/backports?repo=acme/gadget").status, 404);
  for (const std::string name : {"state", "per_page", "after", "page"}) {
    const auto reply = support::get(admin.port(), "/api/backports?repo=acme/widget&" + name + "=-1");
    EXPECT_EQ(reply.status, 400);
    EXPECT_THAT(json::parse(reply.body).at("message").get<std::string>(), testing::StartsWith("`" + name + "`"));
  }
}

}  // namespace
}  // namespace bot
