#include "bot/web/views.h"

#include "policy/report/report_text.h"
#include "policy/text/strings.h"

namespace bot {
namespace {

std::string get_github_url(const policy::RepositoryRecord& repository, const std::string& path) {
  const std::string& base = repository.html_url;
  return base.starts_with("https://") || base.starts_with("http://") ? base + path : "";
}

}  // namespace

std::string get_dashboard_path(const policy::RepositoryRecord& repository, const std::string& target) {
  return github::percent_encode("/" + repository.full_name + (target.empty() ? "" : "/" + target), "/");
}

Views build_breadcrumbs(const policy::RepositoryRecord& repository, const std::string& target) {
  Views crumbs{{{"name", repository.full_name}, {"link", get_dashboard_path(repository)}}};
  if (!target.empty()) crumbs.push_back({{"name", target}, {"link", get_dashboard_path(repository, target)}});
  return crumbs;
}

std::string get_pull_url(const policy::RepositoryRecord& repository, std::int64_t pull) {
  return get_github_url(repository, fmt::format("/pull/{}", pull));
}

View build_change_view(const policy::RepositoryRecord& repository, const policy::BackportRecord& record) {
  const auto number = record.source.get_pull_number();
  return {{"source", record.source.to_reference()},
          {"source_link", number != 0 ? get_pull_url(repository, number)
                                      : get_github_url(repository, "/commit/" + record.source.to_string())},
          {"title", record.title.empty() ? "(no title)" : record.title},
          {"author", record.author}};
}

LaneLabels get_lane_labels(policy::Lane lane) {
  static const std::array<LaneLabels, policy::lane_names.size()> words{{{"In conflict", "in conflict"},
                                                                        {"CI is red", "red"},
                                                                        {"Blocked", "blocked"},
                                                                        {"Short of approval", "to approve"},
                                                                        {"Held or frozen", "held"},
                                                                        {"Waiting for CI", "in CI"},
                                                                        {"Ready to merge", "ready"},
                                                                        {"Not begun", "waiting"},
                                                                        {"Landed", "landed"},
                                                                        {"Given up", "given up"}}};
  return words.at(static_cast<size_t>(lane));
}

std::int64_t get_page_number(const HttpRequest& request) {
  return std::max<std::int64_t>(policy::parse_number(request.parameter("page")).value_or(1), 1);
}

void add_pager(View& view, const HttpRequest& request, bool has_more) {
  const std::int64_t page = get_page_number(request);
  const auto link = [&](std::int64_t number) {
    return to_query(
        {{"q", request.parameter("q")}, {"show", request.parameter("show")}, {"page", std::to_string(number)}});
  };
  view["previous"] = page > 1 ? link(page - 1) : "";
  view["next"] = has_more ? link(page + 1) : "";
}

}  // namespace bot
