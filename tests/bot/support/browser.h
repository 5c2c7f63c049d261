// Headless Chromium with one tab, driven over its DevTools pipe.
#pragma once

#include <fstream>
#include <nlohmann/json.hpp>

#include "tests/support/subprocess.h"

namespace support {

class Browser {
 public:
  Browser();
  ~Browser();

  /// Returns once the page has loaded.
  void open(const std::string& url);
  /// The value of a JavaScript expression; null if it throws.
  nlohmann::json value(const std::string& expression);
  /// Polls until `expression` is true. Returns false on timeout.
  bool wait_until(const std::string& expression);
  /// `key` is a character, or a name such as Enter.
  void press(const std::string& key);
  /// Any command of the DevTools protocol.
  nlohmann::json call(const std::string& method, const nlohmann::json& parameters = nlohmann::json::object());

  /// Script exceptions, and the resources that were blocked or failed to load.
  std::vector<std::string> console_errors;
  std::vector<std::string> requested;

 private:
  void take_event(const nlohmann::json& event);

  fake_github::TempDirectory directory_;
  std::optional<fake_github::Process> process_;
  std::ofstream commands_;
  std::ifstream replies_;
  std::string tab_;
  int last_id_ = 0;
};

}  // namespace support
