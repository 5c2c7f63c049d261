#include "bot/web/api.h"

#include <nlohmann/json.hpp>
#include <sstream>

#include "bot/report_json.h"
#include "bot/store/report_reader.h"
#include "policy/text/strings.h"

namespace bot {
namespace {

constexpr const char* api_content_type = "application/json; charset=utf-8";
constexpr int max_api_page_size = 1000;

struct ApiError {
  int status;
  std::string message;
};

struct ApiQuery {
  std::string target;
  std::string state;
  size_t per_page = 100;
  RecordCursor after;
};

/// Neither a source id nor a branch name contains a space.
std::string format_cursor(const RecordCursor& position) {
  return fmt::format("{} {} {}", position.source_merged_at.time_since_epoch().count(), position.source,
                     position.target);
}

RecordCursor parse_cursor(const std::string& cursor) {
  RecordCursor position;
  std::int64_t merged_at = 0;
  if (!(std::istringstream(cursor) >> merged_at >> position.source >> position.target))
    throw ApiError{400, "`after` is taken from the Link header of the page before."};
  position.source_merged_at = Time{github::Duration{merged_at}};
  return position;
}

ApiQuery read_api_query(const HttpRequest& request) {
  for (const auto& [name, value] : request.query)
    if (!std::ranges::contains(std::array{"repo", "target", "state", "per_page", "after"}, name))
      throw ApiError{400, fmt::format("`{}` is not one of repo, target, state, per_page and after.", name)};
  if (request.parameter("repo").empty()) throw ApiError{400, "Name a repository with repo=OWNER/NAME."};

  ApiQuery query{.target = request.parameter("target"), .state = request.parameter("state")};
  if (!query.state.empty() && query.state != "missing" && !std::ranges::contains(policy::state_names, query.state))
    throw ApiError{400, fmt::format("`state` is one of {} and missing.", fmt::join(policy::state_names, ", "))};
  if (query.state == "missing" && query.target.empty()) throw ApiError{400, "state=missing needs a target."};
  if (request.query.contains("per_page"))
    query.per_page = policy::parse_number(request.parameter("per_page")).value_or(0);
  if (query.per_page == 0 || query.per_page > max_api_page_size)
    throw ApiError{400, fmt::format("`per_page` is a number from 1 to {}.", max_api_page_size)};
  if (request.query.contains("after")) query.after = parse_cursor(request.parameter("after"));
  return query;
}

// Both return more than a page if a next page exists.
std::vector<policy::ReportLine> list_lines_after(ReportReader& reader, const ApiQuery& query) {
  const int batch = query.state.empty() ? static_cast<int>(query.per_page) + 1 : max_api_page_size;
  std::vector<policy::ReportLine> lines;
  for (RecordCursor after = query.after; lines.size() <= query.per_page;) {
    auto read = reader.page(query.target, after, batch);
    if (read.empty()) break;
    after = get_cursor(read.back().record);
    for (policy::ReportLine& line : read)
      if (query.state.empty() || to_string(line.record.state) == query.state) lines.push_back(std::move(line));
  }
  return lines;
}

std::vector<policy::MissingBackport> list_missing_backports_after(ReportReader& reader, const ApiQuery& query) {
  auto missing_backports = reader.report(query.target).missing_backports;
  const auto position = [](const policy::MissingBackport& missing_backport) {
    return get_cursor(missing_backport.record);
  };
  std::erase_if(missing_backports, [&](const policy::MissingBackport& missing_backport) {
    return position(missing_backport) <= query.after;
  });
  std::ranges::sort(missing_backports, {}, position);
  return missing_backports;
}

HttpResponse build_api_page(const HttpRequest& request, const ApiQuery& query, auto items, const auto& as_json) {
  HttpResponse response{.content_type = api_content_type, .headers = {{"Cache-Control", "no-store"}}};
  if (items.size() > query.per_page) {
    items.resize(query.per_page);
    auto next = request.query;
    next["after"] = format_cursor(get_cursor(items.back().record));
    const std::string host = github::percent_encode(request.header("host"), ":[]");
    const char* scheme = request.header("x-forwarded-proto") == "https" ? "https" : "http";
    response.headers.emplace_back("Link",
                                  fmt::format("<{}://{}/api/backports{}>; rel=\"next\"", scheme, host, to_query(next)));
  }
  response.body = as_json(items) + "\n";
  return response;
}

}  // namespace

HttpResponse handle_backports_request(Database& database, const HttpRequest& request) try {
  const ApiQuery query = read_api_query(request);
  const auto repository = find_repository_by_name(database, request.parameter("repo"));
  if (!repository) throw ApiError{404, "The App is not installed on this repository."};
  ReportReader reader(database, repository->id);
  if (query.state != "missing")
    return build_api_page(request, query, list_lines_after(reader, query), format_lines_json);
  return build_api_page(
      request, query, list_missing_backports_after(reader, query),
      [&](const auto& missing_backports) { return format_missing_backports_json(query.target, missing_backports); });
} catch (const ApiError& refusal) {
  const nlohmann::json body{{"message", refusal.message}};
  return {refusal.status, body.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace), api_content_type};
}

}  // namespace bot
