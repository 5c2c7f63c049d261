// Typed access to a value of the settings file. Internal to the settings parser.
#pragma once

#include <yaml-cpp/yaml.h>

#include "policy/text/strings.h"

namespace policy {

struct SettingsError : std::runtime_error {
  using runtime_error::runtime_error;
};

/// Each accessor throws SettingsError if the value has another type.
class YamlValue {
 public:
  /// `budget` is decremented for each visited value, since aliases can expand a small file to a huge tree.
  YamlValue(const YAML::Node& node, std::string path, int line, int& budget);
  static YamlValue load(std::string_view text, int& budget);

  [[noreturn]] void reject(std::string_view problem) const;
  bool is_null() const { return node_.IsNull(); }

  std::string text() const;
  bool flag() const;
  int count() const;
  /// The position of the value among `choices`.
  size_t choice(const std::vector<std::string>& choices) const;
  /// A scalar is treated as a list with one element.
  std::vector<YamlValue> items() const;
  /// Returns the key-value pairs in the file's order. If `known` is given, any other key is an error.
  std::vector<std::pair<std::string, YamlValue>> entries(const std::vector<std::string>& known = {}) const;

 private:
  YamlValue create_child(const YAML::Node& node, std::string path, const YAML::Node& location) const;

  const YAML::Node node_;
  std::string path_;
  int line_;
  int& budget_;
  int merge_depth_ = 0;
};

}  // namespace policy
