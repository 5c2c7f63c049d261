#include "policy/source/pull_content.h"

#include <boost/algorithm/string.hpp>

#include "policy/settings/branch_names.h"
#include "policy/settings/templates.h"
#include "policy/text/markdown.h"
#include "policy/text/messages.h"

namespace policy {
namespace {

using Values = std::map<std::string, std::string>;

/// Truncates the value `name` until the result is within the limit, so that the template's literal text is kept.
std::string render_with_limit(const std::string& text, Values values, const std::string& name, size_t limit,
                              std::string_view note) {
  auto whole = render_template(text, values);
  if (count_characters(whole) <= limit) return whole;
  const auto value = std::exchange(values[name], note);
  const auto frame = count_characters(render_template(text, values));
  values[name] = fmt::format("x{}", note);
  const auto uses = std::max<size_t>(1, count_characters(render_template(text, values)) - frame);
  const size_t max_size = (limit - std::min(limit, frame)) / uses;
  // The second cut leaves room for the end of the block that the first has left open.
  const size_t ending_size = count_characters(close_open_block(truncate_characters(value, max_size))) -
                             count_characters(truncate_characters(value, max_size));
  values[name] = fmt::format(
      "{}{}", close_open_block(truncate_characters(value, max_size - std::min(max_size, ending_size))), note);
  return truncate_characters(render_template(text, values), limit);
}

bool is_human_user(const std::string& login) { return !login.empty() && !is_app_login(login); }

}  // namespace

github::NewPullRequest format_backport_pull(const PullSettings& rules, const Source& source,
                                            const BackportRequest& request, const PickResult& picked,
                                            PullNumber intermediate_backport) {
  const auto& target = request.target;
  const auto& pull = source.pull;
  const Values values{{"target", target},
                      {"title", escape_mentions_and_commands(pull.title)},
                      {"target_span", format_code_span(target)},
                      {"body", close_open_block(escape_mentions_and_commands(pull.body))},
                      {"number", source.id.to_string()},
                      {"source", source.id.to_reference()},
                      {"url", pull.url},
                      {"sha", source.commit.hex()},
                      {"short_sha", source.commit.to_short_hex()},
                      {"author", pull.author},
                      {"title_has_tag", pull.title.starts_with('[') ? "yes" : ""}};
  const auto for_source = [&](const std::string& text) {
    return source.is_bare_commit() ? boost::replace_all_copy(text, "#{{number}}", "{{source}}") : text;
  };

  const bool is_draft = picked.outcome == git::PickStatus::conflict;
  const HiddenMarker marker{"backport",
                            {{"commit", source.is_bare_commit() ? source.commit.hex() : ""},
                             {"thread", source.is_bare_commit() ? std::to_string(request.commit_thread) : ""},
                             {"retry", request.retry},
                             {"via", intermediate_backport != 0 ? std::to_string(intermediate_backport) : ""},
                             {"draft", is_draft ? "1" : ""}}};
  const auto ending =
      (picked.auto_resolutions.empty() ? "" : "\n\n" + format_auto_resolutions_message(picked.auto_resolutions)) +
      marker.text();
  auto title = render_with_limit(for_source(rules.title), values, "title", max_pull_title_size, "…");
  std::ranges::replace(title, '\n', ' ');
  // A branch name can contain backticks.
  const auto body_template = boost::replace_all_copy(for_source(rules.body), "`{{target}}`", "{{target_span}}");
  auto body = render_with_limit(body_template, values, "body", max_body - count_characters(ending),
                                format_body_truncated_message());
  if (pull.body.empty()) boost::trim_left(body);
  return {.title = std::string(trim(title)),
          .body = body + ending,
          .head = format_backport_branch(source.id, target),
          .base = target,
          .draft = is_draft};
}

Effects plan_pull_metadata(const Settings& settings, const github::PullRequest& backport,
                           const github::PullRequest& source, const Participants& participants) {
  const auto rules = settings.get_target_settings(backport.base).pull_request;
  std::vector<std::string> labels, assignees, reviewers;
  for (const auto& label : rules.labels) append_unique(labels, substitute_target(label, backport.base));
  for (const auto& label : source.labels) {
    const bool is_managed_label = !parse_request_label(settings, label).empty() || is_state_label(settings, label);
    if (!is_managed_label && matches_any_name(rules.copy_labels, label)) append_unique(labels, label);
  }
  std::erase_if(
      labels, [&](const auto& label) { return contains_name(backport.labels, label) || count_characters(label) > 50; });

  const auto expand = [&](const std::vector<std::string>& names, std::vector<std::string>& logins) {
    const std::map<std::string, std::vector<std::string>> roles{{"author", {source.author}},
                                                                {"merger", {source.merged_by}},
                                                                {"requester", {participants.requester}},
                                                                {"original", participants.approvers}};
    for (const auto& name : names) {
      for (const auto& login : roles.contains(name) ? roles.at(name) : std::vector<std::string>{name}) {
        if (is_human_user(login)) append_unique(logins, login);
      }
    }
  };
  expand(rules.assign, assignees);
  expand(rules.reviewers, reviewers);

  Effects effects;
  if (!labels.empty()) effects.emplace_back(AddLabels{backport.number, labels});
  if (!assignees.empty()) effects.emplace_back(Assign{backport.number, assignees});
  if (!reviewers.empty()) effects.emplace_back(RequestReviews{backport.number, reviewers});
  return effects;
}

std::string get_user_to_notify(const github::PullRequest& source, const std::string& requester) {
  const std::vector<std::string> in_order{source.author, source.merged_by, requester};
  const auto* user = find_element(in_order, is_human_user);
  return user != nullptr ? *user : "";
}

}  // namespace policy
