#include "tests/bot/release_fixture.h"
#include "tests/bot/support/browser.h"
#include "tests/bot/support/socket.h"

namespace bot {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

using DashboardTest = ReleaseFixture;

TEST_F(DashboardTest, BrowserEscapesUserTextAndSupportsKeyboard) {
  const std::string title = R"(</a><img src=x onerror=alert(1)><script>alert(2)</script>"'{{title}}&amp;)";
  const std::string branch = R"(release/"><svg/onload=alert(3)>#%41&+'é)";
  add({.source = 7, .target = branch, .state = BackportState::open, .pull = 8, .title = title, .author = title});
  apply_update(store,
               policy::PutGateRecord{
                   {.pull = 8, .result = {BackportState::conflict, {}, title, {title}, "+" + title, "-</pre>"}}});
  add({.source = 9, .target = branch, .state = BackportState::merged, .title = "Mend the " + std::string(200, 'w')});
  const std::string titles = "[...document.querySelectorAll('.title bdi')].map(it => it.textContent)";
  const std::string focused = "document.activeElement.textContent";
  support::Browser browser;

  browser.open(origin + "/");
  browser.press("j");
  browser.press("Enter");
  ASSERT_TRUE(browser.wait_until("document.readyState === 'complete' && !!document.querySelector('table')"));
  EXPECT_EQ(browser.value("document.querySelector('thead bdi').textContent"), branch);
  EXPECT_EQ(browser.value(titles + "[0]"), title);
  browser.press("j");
  browser.press("Enter");
  ASSERT_TRUE(browser.wait_until("document.readyState === 'complete' && !!document.querySelector('.charts')"));
  EXPECT_EQ(browser.value("document.querySelector('h1').textContent"), branch);
  EXPECT_EQ(browser.value("document.querySelector('.conflict .people').textContent"), "@" + title);
  EXPECT_EQ(browser.value("document.querySelector('.diff-added').textContent"), "+" + title + "\n");
  EXPECT_EQ(browser.value("document.querySelectorAll('main img, main script, [onload]').length"), 0);

  for (const char* key : {"/", "m", "e", "n", "d"}) browser.press(key);
  EXPECT_TRUE(browser.wait_until(titles + ".length === 1 && location.search === '?q=mend'"));
  browser.press("Escape");
  EXPECT_TRUE(browser.wait_until(titles + ".length === 2"));

  for (const char* key : {"j", "j", "k"}) browser.press(key);
  EXPECT_EQ(browser.value(focused), "#7 " + title);
  add({.source = 11, .target = branch, .title = "Came meanwhile"});
  EXPECT_TRUE(browser.wait_until(titles + ".includes('Came meanwhile')"));
  EXPECT_EQ(browser.value(focused), "#7 " + title);

  const std::string background = "getComputedStyle(document.body).backgroundColor";
  const auto light = browser.value(background);
  browser.call("Emulation.setEmulatedMedia", {{"features", {{{"name", "prefers-color-scheme"}, {"value", "dark"}}}}});
  EXPECT_NE(browser.value(background), light);
  browser.call("Emulation.setDeviceMetricsOverride",
               {{"width", 340}, {"height", 700}, {"deviceScaleFactor", 1}, {"mobile", false}});
  EXPECT_LE(browser.value("document.documentElement.scrollWidth").get<int>(), 340);

  EXPECT_THAT(browser.console_errors, testing::IsEmpty());
  EXPECT_THAT(browser.requested, testing::Each(testing::StartsWith(origin)));
}

TEST_F(DashboardTest, LongLaneIsPaginatedAndExternalResourcesAreBlocked) {
  for (int i = 1; i <= 120; ++i) add({.source = i, .target = "v2", .title = fmt::format("Change {}.", i)});
  add({.source = 500, .target = "v1", .state = BackportState::merged, .title = "Forgotten"});
  const auto page = [&](const char* path) { return support::get(admin.port(), path); };

  EXPECT_THAT(page("/acme/widget/v2").head, HasSubstr("Content-Security-Policy: default-src 'none';"));
  EXPECT_THAT(page("/acme/widget/v2").body,
              AllOf(HasSubstr("Show all 120"), HasSubstr("Forgotten"), Not(HasSubstr("Change 120."))));
  EXPECT_THAT(page("/acme/widget/v2?show=waiting").body, HasSubstr(R"(rel="next" href="?page=2&amp;show=waiting")"));
  EXPECT_THAT(page("/acme/widget/v2?show=waiting&page=2").body,
              AllOf(HasSubstr("Change 120."), Not(HasSubstr("Forgotten")), Not(HasSubstr(R"(rel="next")"))));
  EXPECT_THAT(page("/acme/widget/v2/").body, HasSubstr("Show all 120"));
  EXPECT_THAT(page("/acme/widget?page=3").body, HasSubstr("Forgotten"));
  for (const char* unknown : {"/acme", "/acme/gadget", "/acme/widget/other", "/acme/widget/v9", "/-/layout.html"})
    EXPECT_EQ(page(unknown).status, 404) << unknown;
}

}  // namespace
}  // namespace bot
