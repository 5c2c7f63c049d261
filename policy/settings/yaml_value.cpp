#include "policy/settings/yaml_value.h"

#include <fmt/format.h>
#include <re2/re2.h>
#include <yaml-cpp/depthguard.h>
#include <yaml-cpp/eventhandler.h>

#include <boost/algorithm/string/replace.hpp>
#include <set>
#include <sstream>

namespace policy {
namespace {

/// Records the position of a document's first value.
struct ValueFinder : YAML::EventHandler {
  void note(const YAML::Mark& mark) { line = line.value_or(mark.line + 1); }
  void OnDocumentStart(const YAML::Mark&) override {}
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark&, YAML::anchor_t) override {}
  void OnAlias(const YAML::Mark&, YAML::anchor_t) override {}
  void OnScalar(const YAML::Mark& mark, const std::string&, YAML::anchor_t, const std::string&) override { note(mark); }
  void OnSequenceStart(const YAML::Mark&, const std::string&, YAML::anchor_t, YAML::EmitterStyle::value) override {}
  void OnSequenceEnd() override {}
  void OnMapStart(const YAML::Mark&, const std::string&, YAML::anchor_t, YAML::EmitterStyle::value) override {}
  void OnMapEnd() override {}

  std::optional<int> line;
};

/// LoadAll is unusable: after a stray comma, yaml-cpp 0.7 returns empty documents indefinitely.
void reject_second_document(const std::string& text) {
  constexpr int max_documents = 8;
  std::istringstream stream(text);
  YAML::Parser parser(stream);
  for (int count = 0; count < max_documents; ++count) {
    ValueFinder finder;
    if (!parser.HandleNextDocument(finder)) return;
    if (count > 0 && finder.line)
      throw SettingsError(fmt::format("line {}: a second document starts; remove the `---` above it", *finder.line));
  }
  throw SettingsError("not valid YAML: a comma or a bracket stands outside any list");
}

}  // namespace

YamlValue::YamlValue(const YAML::Node& node, std::string path, int line, int& budget)
    : node_(node), path_(std::move(path)), line_(line), budget_(budget) {
  if (--budget_ < 0) reject("has too many values, once its aliases are counted");
}

YamlValue YamlValue::load(std::string_view text, int& budget) {
  std::string whole(text);
  // yaml-cpp 0.7 does not treat a single CR as a line break, and accepts an unclosed quote up to the end of the file
  // unless a document marker follows. Text with NULs is UTF-16, which it decodes itself.
  if (!text.contains('\0')) whole = fmt::format("{}\n---\n", fmt::join(split_lines(text), "\n"));
  // Text that is pasted from a web page has these, and a name that contains one would match nothing.
  if (!text.contains('\0')) boost::replace_all(whole, "\u00A0", " ");
  try {
    reject_second_document(whole);
    return {YAML::Load(whole), "", 1, budget};
  } catch (const YAML::DeepRecursion& deep) {
    throw SettingsError(fmt::format("line {}: the values are nested too deeply", deep.mark.line + 1));
  } catch (const YAML::Exception& error) {
    const auto line = std::min<size_t>(error.mark.line + 1, split_lines(text).size());
    const bool is_unclosed = error.msg == YAML::ErrorMsg::DOC_IN_SCALAR;
    throw SettingsError(
        fmt::format("line {}: not valid YAML: {}", line,
                    is_unclosed ? "a quote is never closed"
                                : error.msg + " (indent with spaces, and quote a value that starts with a sign)"));
  }
}

void YamlValue::reject(std::string_view problem) const {
  throw SettingsError(fmt::format("line {}: {} {}", line_, path_.empty() ? "the file" : "`" + path_ + "`", problem));
}

YamlValue YamlValue::create_child(const YAML::Node& node, std::string path, const YAML::Node& location) const {
  return {node, std::move(path), location.Mark().line + 1, budget_};
}

std::string YamlValue::text() const {
  if (is_null()) reject("has no value");
  if (!node_.IsScalar()) reject("must be text; put quotes around a value that starts with a bracket or holds a colon");
  const auto& value = node_.Scalar();
  if (!is_valid_utf8(value)) reject("is not UTF-8; save the file in that encoding");
  if (node_.Tag() != "!" && (value.starts_with("“") || value.starts_with("‘")))
    reject("is in curly quotes; use straight ones");
  return value;
}

bool YamlValue::flag() const {
  bool value = false;
  if (!YAML::convert<bool>::decode(YAML::Node(to_lower(text())), value))
    reject(fmt::format("must be true or false, not \"{}\"", text()));
  return value;
}

int YamlValue::count() const {
  constexpr int limit = 50;
  const auto number = parse_number(trim(text()));
  if (!number || *number > limit) reject(fmt::format("must be a whole number from 0 to {}, not \"{}\"", limit, text()));
  return static_cast<int>(*number);
}

size_t YamlValue::choice(const std::vector<std::string>& choices) const {
  const auto found = std::ranges::find(choices, to_lower(trim(text())));
  if (found == choices.end()) reject(fmt::format("must be one of {}, not \"{}\"", fmt::join(choices, ", "), text()));
  return found - choices.begin();
}

std::vector<YamlValue> YamlValue::items() const {
  if (!node_.IsSequence()) return {*this};
  std::vector<YamlValue> items;
  for (const auto& item : node_) items.push_back(create_child(item, path_, item));
  return items;
}

std::vector<std::pair<std::string, YamlValue>> YamlValue::entries(const std::vector<std::string>& known) const {
  if (!node_.IsMap() && !is_null()) reject("must hold keys with values, as in `key: value`");
  std::vector<std::pair<std::string, YamlValue>> entries;
  std::vector<YamlValue> merged;
  std::set<std::string> seen;
  for (const auto& entry : node_) {
    const auto key = create_child(entry.first, path_, entry.first).text();
    auto value = create_child(entry.second, key == "<<" ? path_ : path_.empty() ? key : path_ + "." + key, entry.first);
    if (!seen.insert(key).second) value.reject("is given twice");
    if (key == "<<") {
      merged.append_range(value.items());
    } else if (known.empty() || std::ranges::contains(known, key)) {
      entries.emplace_back(key, std::move(value));
    } else if (const auto resolved = find_closest_match(key, known, 3); !resolved.empty()) {
      value.reject(fmt::format("is not a setting; did you mean `{}`?", resolved));
    } else {
      value.reject(fmt::format("is not a setting; the keys here are {}", fmt::join(known, ", ")));
    }
  }
  for (auto& source : merged) {
    source.merge_depth_ = merge_depth_ + 1;
    if (source.merge_depth_ > 8) reject("merges itself");
    for (auto& entry : source.entries(known)) {
      if (seen.insert(entry.first).second) entries.push_back(std::move(entry));
    }
  }
  return entries;
}

}  // namespace policy
