#include "github/http/json.h"

#include <fmt/format.h>

namespace github {
namespace {

/// Returns an upper bound of the number of values in `text`.
size_t count_values(std::string_view text) {
  size_t count = 1;
  bool is_in_string = false;
  for (size_t index = 0; index < text.size(); ++index) {
    const char byte = text[index];
    if (byte == '"') is_in_string = !is_in_string;
    if (is_in_string && byte == '\\') ++index;
    if (!is_in_string && (byte == ',' || byte == '[' || byte == '{')) ++count;
  }
  return count;
}

template <class Value>
std::optional<Value> find_value(const std::optional<simdjson::dom::element>& element) {
  Value value{};
  return element && element->get(value) == simdjson::SUCCESS ? std::optional{value} : std::nullopt;
}

}  // namespace

Json Json::operator[](std::string_view name) const {
  simdjson::dom::element member;
  return element_ && element_->at_key(name).get(member) == simdjson::SUCCESS ? Json(member) : Json();
}

std::string Json::get_string() const {
  return std::string(find_value<std::string_view>(element_).value_or("").substr(0, max_json_string_size));
}

std::int64_t Json::get_number() const { return find_value<std::int64_t>(element_).value_or(0); }

bool Json::get_bool() const { return find_value<bool>(element_).value_or(false); }

std::vector<Json> Json::list_items() const {
  std::vector<Json> items;
  if (const auto array = find_value<simdjson::dom::array>(element_)) {
    items.reserve(array->size());
    for (const auto item : *array) items.emplace_back(item);
  }
  return items;
}

std::vector<std::string> Json::list_strings() const {
  std::vector<std::string> strings;
  for (const auto& item : list_items()) {
    if (auto text = item.get_string(); !text.empty()) strings.push_back(std::move(text));
  }
  return strings;
}

std::vector<std::pair<std::string, Json>> Json::list_members() const {
  std::vector<std::pair<std::string, Json>> members;
  if (const auto object = find_value<simdjson::dom::object>(element_)) {
    for (const auto member : *object) members.emplace_back(member.key, member.value);
  }
  return members;
}

JsonDocument::JsonDocument(std::string_view text) : document_(std::make_unique<simdjson::dom::document>()) {
  if (text.size() > max_json_value_count && count_values(text) > max_json_value_count)
    throw std::invalid_argument(fmt::format("the JSON has more than {} values", max_json_value_count));
  simdjson::dom::parser parser;
  auto error = parser.allocate(text.size(), max_json_depth + 1);
  if (error == simdjson::SUCCESS)
    error = parser.parse_into_document(*document_, text.data(), text.size()).get(element_.emplace());
  if (error == simdjson::MEMALLOC) throw std::bad_alloc();
  if (error == simdjson::DEPTH_ERROR)
    throw std::invalid_argument(fmt::format("the JSON is nested deeper than {} levels", max_json_depth));
  if (error != simdjson::SUCCESS)
    throw std::invalid_argument(fmt::format("the JSON is malformed: {}", simdjson::error_message(error)));
}

}  // namespace github
