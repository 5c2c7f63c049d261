#include "policy/settings/settings.h"

#include <gmock/gmock.h>

#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>
#include <random>

namespace policy {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::string get_settings_error(std::string_view text) {
  const auto settings = parse_settings(text);
  return settings ? "none" : settings.error();
}

std::string read_text_file(const std::filesystem::path& path) {
  std::ifstream file(path);
  return {std::istreambuf_iterator<char>(file), {}};
}

TEST(Settings, MissingOrEmptyFileGivesDefaults) {
  for (const char* text : {"", "# Nothing yet\n", "---\n", "targets:\nci:\n"}) {
    const auto settings = parse_settings(text).value();
    EXPECT_TRUE(settings.is_target("release/lts/3.3")) << text;
    EXPECT_EQ(settings.get_target_settings("release/3.3").ci.retries, 1);
    EXPECT_FALSE(settings.get_target_settings("release/3.3").merge.automatic);
  }
}

TEST(Settings, ScalarsAreTextAndConvertToLists) {
  const auto settings = parse_settings("targets: 1.10\naliases: {1.10: rel-1.10.0}\n").value();
  EXPECT_THAT(settings.targets, ElementsAre("1.10"));
  EXPECT_EQ(settings.aliases.at("1.10"), "rel-1.10.0");
}

TEST(Settings, EncodingAndLineEndingsDoNotAffectResult) {
  const std::string clean = "targets: [rel-*]\npull_request:\n  body: |\n    one\n    two\nmerge:\n  auto: true\n";
  std::string crlf, cr, utf16 = "\xFF\xFE";
  for (const char letter : clean) {
    crlf += letter == '\n' ? "\r\n" : std::string{letter};
    cr += letter == '\n' ? '\r' : letter;
    utf16 += {letter, '\0'};
  }
  for (const auto& saved :
       {crlf, cr, "\uFEFF" + crlf, utf16, "---\n" + clean + "...\n", clean.substr(0, clean.size() - 1)}) {
    ASSERT_EQ(get_settings_error(saved), "none") << saved;
    EXPECT_EQ(describe_settings(*parse_settings(saved)), describe_settings(*parse_settings(clean))) << saved;
  }
}

TEST(Settings, NoBreakSpaceIsParsedAsSpace) {
  EXPECT_THAT(parse_settings("ci:\n\u00A0\u00A0after_review:\u00A0Check\u00A0approval")
                  .value()
                  .get_target_settings("a")
                  .ci.after_review,
              ElementsAre("Check approval"));
}

TEST(Settings, BranchOverridesApplyInFileOrder) {
  const auto settings = parse_settings(R"(
branches:
  "release/*": &strict {approvals: {count: 2}, frozen: yes}
  release/3.3: {<<: *strict, frozen: no, mode: Round}
approvals: {count: 3, codeowners: true}
)")
                            .value();
  const auto rules = settings.get_target_settings("release/3.3");
  EXPECT_EQ(rules.approvals.count, 2);
  EXPECT_TRUE(rules.approvals.codeowners && rules.rounds && !rules.frozen);
  EXPECT_TRUE(settings.get_target_settings("release/3.2").frozen);
  EXPECT_EQ(settings.get_target_settings("release/lts/3.2").approvals.count, 3);
}

TEST(Settings, ErrorNamesItsLine) {
  const std::vector<std::pair<std::string, std::string>> rows{
      {"\ntragets: [x]", "line 2: `tragets` is not a setting; did you mean `targets`?"},
      {"ci:\n  retries: many", "line 2: `ci.retries` must be a whole number"},
      {"merge: {auto: sometimes}", "must be true or false"},
      {",", "a comma or a bracket"},
      {"{targets: a},", "a comma or a bracket"},
      {"ci:\n\tretries: 2", "line 2: a tab"},
      {"merge: true", "must hold keys"},
      {"frozen: true", "`frozen` is not a setting"},
      {"targets: a\ntargets: b", "line 2: `targets` is given twice"},
      {"targets: a, b", "write several as a list"},
      {"targets: “release/**”", "curly quotes"},
      {"targets: ['release/**', '!release/3.2']", "cannot exclude"},
      {"targets: refs/heads/release/*", "leave out `refs/heads/`"},
      {"branches:\n  3.3: {frozen: true}", "line 2: `branches.3.3` fits none of `targets`"},
      {"branches: {relase/*: {frozen: true}}", "fits none of `targets`"},
      {"branches: {'*': {frozen: true}}", "fits none of `targets`"},
      {"pull_request: {title: ''}", "is empty"},
      {"labels: [backport]", "needs one `{target}`"},
      {"pull_request:\n  title: \"open\nmerge: {auto: true}\n", "a quote is never closed"},
      {"pull_request: {title: '{{titel}}'}", "uses `titel`"},
      {"pull_request: {title: '{{#title}}'}", "broken template"},
      {"pull_request: {title: \"caf\xE9\"}", "not UTF-8"},
      {"ci: {restart: [{checks: a, label: b, comment: c}]}", "one of `label`"},
      {"targets: a\n---\nlabels: b", "line 3: a second document"},
      {"targets: &a [*a]", "must be text"},
      {"ci: &a {<<: *a}", "merges itself"},
      {"targets: " + std::string(5000, '['), "nested too deeply"},
      {std::string(max_settings_size + 1, '#'), "larger than 64 KiB"}};
  for (const auto& [text, cause] : rows) EXPECT_THAT(get_settings_error(text), HasSubstr(cause));
}

TEST(Settings, BranchPatternThatOverlapsTargetsIsAccepted) {
  std::mt19937 random(7);
  const auto get_text = [&](const std::vector<std::string>& parts) {
    std::string text;
    for (auto count = 1 + random() % 4; count > 0; --count) text += parts[random() % parts.size()];
    return text;
  };
  int overlapping = 0;
  for (int turn = 0; turn < 20'000; ++turn) {
    const std::vector<std::string> pieces{"a", "b", "/", "*", "**", "?"};
    const auto target = get_text(pieces), key = get_text(pieces), branch = get_text({"a", "b", "a/b"});
    if (!matches_path(target, branch) || !matches_path(key, branch)) continue;
    ++overlapping;
    ASSERT_EQ(get_settings_error(fmt::format("{{targets: '{}', branches: {{'{}': {{frozen: true}}}}}}", target, key)),
              "none")
        << target;
  }
  EXPECT_GT(overlapping, 200);
}

TEST(Settings, AliasExpansionIsBounded) {
  const auto many = [](std::string_view item) {
    return fmt::format("[{}]", fmt::join(std::vector<std::string>(300, std::string(item)), ","));
  };
  EXPECT_THAT(get_settings_error(
                  fmt::format("ci: {{after_review: &a {}, restart: {}}}", many("x"), many("{checks: *a, label: b}"))),
              HasSubstr("too many values"));
}

TEST(Settings, SchemaMatchesParserKeysAndChoices) {
  const auto schema = nlohmann::json::parse(read_text_file(SOURCE_DIR "/deploy/cherrybot.schema.json"));
  std::vector<std::string> keys;
  const auto add = [&](const std::string& key, const std::string& opening, const nlohmann::json& field) {
    keys.push_back(key);
    const auto closing = std::string(std::ranges::count(opening, '{'), '}');
    for (const std::string choice : field.value("enum", nlohmann::json::array()))
      EXPECT_EQ(get_settings_error(fmt::format("{}{}{}", opening, choice, closing)), "none");
    const auto type = field.value("type", nlohmann::json{});
    if (type == "boolean" || type == "integer" || field.contains("enum")) {
      EXPECT_NE(get_settings_error(opening + "other" + closing), "none") << key;
    }
    if (type == "boolean" || type == "integer") {
      EXPECT_EQ(get_settings_error(opening + field.value("maximum", nlohmann::json(true)).dump() + closing), "none");
    }
  };
  const auto& branch = schema["properties"]["branches"]["additionalProperties"]["properties"];
  for (const auto& top : schema["properties"].items()) {
    if (!schema["$defs"].contains(top.key())) {
      keys.push_back(top.key());
      continue;
    }
    EXPECT_TRUE(branch.contains(top.key())) << top.key();
    for (const auto& item : schema["$defs"][top.key()]["properties"].items())
      add(top.key() + "." + item.key(), fmt::format("{}: {{{}: ", top.key(), item.key()), item.value());
  }
  for (const auto& item : branch.items()) {
    if (!schema["$defs"].contains(item.key()))
      add("branches.*." + item.key(), fmt::format("branches: {{release/x: {{{}: ", item.key()), item.value());
  }
  EXPECT_THAT(keys, testing::UnorderedElementsAreArray(list_settings_keys()));
}

TEST(Settings, DocumentedExamplesAreValidAndAllKeysAreDocumented) {
  int examples = 0;
  for (const auto& page : std::filesystem::directory_iterator(SOURCE_DIR "/docs")) {
    const auto text = read_text_file(page);
    constexpr std::string_view start = "```yaml\n# .github/cherrybot.yml\n";
    for (size_t at = 0; (at = text.find(start, at)) != std::string::npos; ++examples) {
      at += start.size();
      EXPECT_EQ(get_settings_error(text.substr(at, text.find("```", at) - at)), "none") << page;
    }
  }
  EXPECT_GE(examples, 5);
  const auto manual = read_text_file(SOURCE_DIR "/docs/settings.md");
  for (const auto& key : list_settings_keys()) {
    if (!key.starts_with("state_labels.")) {
      EXPECT_THAT(manual, HasSubstr("`" + key.substr(key.starts_with("branches.") ? 11 : 0) + "`"));
    }
  }
}

}  // namespace
}  // namespace policy
