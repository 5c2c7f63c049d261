// Reads JSON. Internal to github/. A missing field, or one of another type, is read as empty.
#pragma once

#include <simdjson.h>

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace github {

constexpr size_t max_json_depth = 64;
/// Bounds the parser's memory, which is proportional to the number of values.
constexpr size_t max_json_value_count = 1'000'000;
/// A longer string is truncated. GitHub's longest field has 65,536 characters.
constexpr size_t max_json_string_size = size_t{256} << 10;

/// A value in a JsonDocument, which must outlive it. The default is null.
class Json {
 public:
  Json() = default;
  explicit Json(simdjson::dom::element element) : element_(element) {}

  Json operator[](std::string_view name) const;
  bool is_null() const { return !element_ || element_->is_null(); }
  bool is_object() const { return element_ && element_->is_object(); }
  std::string get_string() const;
  std::int64_t get_number() const;
  bool get_bool() const;
  std::vector<Json> list_items() const;
  std::vector<std::string> list_strings() const;
  std::vector<std::pair<std::string, Json>> list_members() const;

 protected:
  std::optional<simdjson::dom::element> element_;
};

class JsonDocument : public Json {
 public:
  /// Throws std::invalid_argument if `text` is malformed, or exceeds the limit of depth or of values.
  explicit JsonDocument(std::string_view text);

 private:
  std::unique_ptr<simdjson::dom::document> document_;
};

}  // namespace github
