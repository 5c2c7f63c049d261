#include "tests/bot/support/browser.h"

#include <sys/stat.h>
#include <unistd.h>

#include <csignal>

#include "tests/fake_github/service_process.h"

namespace support {

using nlohmann::json;

Browser::Browser() {
  const auto& directory = directory_.path();
  for (const char* name : {"commands", "replies"}) mkfifo((directory / name).c_str(), S_IRUSR | S_IWUSR);
  std::vector<std::string> arguments{"sh",
                                     "-c",
                                     "exec chromium \"$@\" 3<commands 4>replies",
                                     "sh",
                                     "--headless",
                                     "--remote-debugging-pipe",
                                     "--user-data-dir=profile",
                                     "--disable-gpu",
                                     "--disable-quic",
                                     "--no-first-run",
                                     "--disable-background-networking",
                                     "--disable-component-update",
                                     "--disable-sync",
                                     "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"};
  if (geteuid() == 0) arguments.emplace_back("--no-sandbox");
  process_.emplace(
      fake_github::Command{
          .arguments = arguments, .environment = {"HOME=" + directory.string()}, .directory = directory},
      directory / "log");
  std::signal(SIGPIPE, SIG_IGN);
  commands_.open(directory / "commands");
  replies_.open(directory / "replies");

  const json target = call("Target.createTarget", {{"url", "about:blank"}}).at("targetId");
  tab_ = call("Target.attachToTarget", {{"targetId", target}, {"flatten", true}}).at("sessionId");
  for (const char* method : {"Page.enable", "Runtime.enable", "Log.enable", "Network.enable", "Page.bringToFront"})
    call(method);
}

Browser::~Browser() { process_->stop(SIGTERM); }

json Browser::call(const std::string& method, const json& parameters) {
  const int id = ++last_id_;
  json command{{"id", id}, {"method", method}, {"params", parameters}};
  if (!tab_.empty()) command["sessionId"] = tab_;
  commands_ << command.dump() << '\0' << std::flush;
  for (std::string text; std::getline(replies_, text, '\0');) {
    const json message = json::parse(text);
    if (message.value("id", 0) == id) return message.value("result", json::object());
    if (message.contains("method")) take_event(message);
  }
  throw std::runtime_error("Chromium ended: " + fake_github::read_file(directory_.path() / "log"));
}

void Browser::take_event(const json& event) {
  const std::string method = event.at("method");
  const json& details = event.at("params");
  if (method == "Network.requestWillBeSent") requested.push_back(details.at("request").at("url"));
  if (method == "Page.javascriptDialogOpening") throw std::runtime_error("a script opened a dialog: " + details.dump());
  if (method == "Runtime.exceptionThrown" || (method == "Log.entryAdded" && details.at("entry").at("level") == "error"))
    console_errors.push_back(details.dump());
}

void Browser::open(const std::string& url) {
  value("window.isOld = true");
  call("Page.navigate", {{"url", url}});
  if (!wait_until("!window.isOld && document.readyState === 'complete'"))
    throw std::runtime_error(url + " did not load");
}

json Browser::value(const std::string& expression) {
  const json outcome = call("Runtime.evaluate", {{"expression", expression}, {"returnByValue", true}});
  return outcome.value("/result/value"_json_pointer, json());
}

bool Browser::wait_until(const std::string& expression) {
  return fake_github::wait_until([&] { return value(expression) == true; });
}

void Browser::press(const std::string& key) {
  const std::string text = key == "Enter" ? "\r" : key.size() == 1 ? key : "";
  call("Input.dispatchKeyEvent",
       {{"type", "keyDown"}, {"key", key}, {"text", text}, {"windowsVirtualKeyCode", key == "Enter" ? '\r' : 0}});
  call("Input.dispatchKeyEvent", {{"type", "keyUp"}, {"key", key}});
}

}  // namespace support
