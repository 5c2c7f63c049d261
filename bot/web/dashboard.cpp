#include "bot/web/dashboard.h"

#include <set>

#include "bot/web/views.h"
#include "policy/report/report_text.h"
#include "policy/text/strings.h"

namespace bot {
namespace {

using policy::ReportLine;

/// Returns a card for each of the `newest` targets, and for each older one with outstanding requests.
Views build_branch_cards(ReportReader& reader, const policy::RepositoryRecord& repository, size_t newest, Time now) {
  struct OutstandingCounts {
    std::map<policy::Lane, int> by_lane;
    Time oldest = Time::max();
  };
  std::map<std::string, OutstandingCounts> outstanding_counts;
  for (const ReportLine& line : reader.outstanding()) {
    OutstandingCounts& branch = outstanding_counts[line.record.target];
    ++branch.by_lane[line.lane()];
    branch.oldest = std::min(branch.oldest, line.record.since);
  }
  Views cards;
  for (const std::string& target : reader.targets()) {
    if (cards.size() >= newest && !outstanding_counts.contains(target)) continue;
    const OutstandingCounts& branch = outstanding_counts[target];
    Views counts;
    for (const auto& [lane, count] : branch.by_lane)
      counts.push_back({{"lane", std::string(to_string(lane))},
                        {"text", fmt::format("{} {}", count, get_lane_labels(lane).short_label)}});
    cards.push_back({{"name", target},
                     {"link", get_dashboard_path(repository, target)},
                     {"oldest", counts.empty() ? "" : policy::format_duration(now - branch.oldest)},
                     {"counts", std::move(counts)},
                     {"landed", std::to_string(reader.count_landed(target))}});
  }
  return cards;
}

View build_repositories_view(Database& database, const HttpRequest& request, Time now) {
  constexpr size_t page_size = 30;
  constexpr size_t newest_branches = 4;
  const std::string search = policy::to_lower(policy::trim(request.parameter("q")));
  auto found = list_repositories(database);
  std::erase_if(found, [&](const policy::RepositoryRecord& record) {
    return !policy::to_lower(record.full_name).contains(search);
  });

  const size_t first = (get_page_number(request) - 1) * page_size;
  Views repositories;
  for (size_t i = first; i < std::min(found.size(), first + page_size); ++i) {
    ReportReader reader(database, found[i].id);
    repositories.push_back({{"repository", found[i].full_name},
                            {"link", get_dashboard_path(found[i])},
                            {"cards", build_branch_cards(reader, found[i], newest_branches, now)}});
  }
  View view{{"page_title", "Repositories"}, {"repositories", std::move(repositories)}};
  add_pager(view, request, first + page_size < found.size());
  return view;
}

View build_grid_cell(const policy::RepositoryRecord& repository, const std::vector<ReportLine>& change,
                     const std::string& target) {
  const ReportLine* line =
      policy::find_element(change, [&](const ReportLine& other_line) { return other_line.record.target == target; });
  if (line == nullptr) return {};
  const policy::BackportRecord& record = line->record;
  const policy::Lane lane = line->lane();
  return {{"lane", record.is_source_reverted ? "reverted" : std::string(to_string(lane))},
          {"text", record.is_source_reverted       ? "landed, reverted"
                   : lane == policy::Lane::dropped ? std::string(to_string(record.state))
                                                   : get_lane_labels(lane).short_label},
          {"reason", record.reason},
          {"link", get_dashboard_path(repository, target) + to_query({{"q", record.source.to_reference()}})}};
}

View build_grid_view(ReportReader& reader, const policy::RepositoryRecord& repository, const HttpRequest& request,
                     Time now) {
  constexpr int page_size = 50;
  constexpr size_t newest_branches = 12;
  auto changes = reader.changes(std::string(policy::trim(request.parameter("q"))),
                                (get_page_number(request) - 1) * page_size, page_size + 1);
  View view{{"page_title", repository.full_name},
            {"crumbs", build_breadcrumbs(repository)},
            {"cards", build_branch_cards(reader, repository, newest_branches, now)},
            {"has_changes", !changes.empty()}};
  add_pager(view, request, changes.size() > page_size);
  if (changes.size() > page_size) changes.pop_back();

  std::set<std::string> in_use;
  for (const auto& change : changes)
    for (const ReportLine& line : change) in_use.insert(line.record.target);
  std::vector targets(in_use.begin(), in_use.end());
  std::sort(targets.rbegin(), targets.rend(), policy::is_version_before);

  Views columns;
  for (const std::string& target : targets)
    columns.push_back({{"name", target}, {"link", get_dashboard_path(repository, target)}});
  Views rows;
  for (const auto& change : changes) {
    Views cells;
    for (const std::string& target : targets) cells.push_back(build_grid_cell(repository, change, target));
    rows.push_back(build_change_view(repository, change.front().record));
    rows.back()["cells"] = std::move(cells);
  }
  view["columns"] = std::move(columns);
  view["rows"] = std::move(rows);
  return view;
}

HttpResponse not_found_page(const std::string& message, Views crumbs = {}) {
  HttpResponse page =
      render_page("message", {{"page_title", "Not found"}, {"message", message}, {"crumbs", std::move(crumbs)}});
  page.status = 404;
  return page;
}

}  // namespace

HttpResponse dashboard(Database& database, const HttpRequest& request, Time now) {
  if (auto file = find_static_file(request.path)) return *file;
  const auto live_page = [&](const std::string& name, View view) {
    view["is_live"] = true;
    view["q"] = request.parameter("q");
    return render_page(name, view);
  };
  if (request.path == "/" || !request.path.starts_with('/'))
    return live_page("repositories", build_repositories_view(database, request, now));

  const size_t name_end = std::min(request.path.find('/', request.path.find('/', 1) + 1), request.path.size());
  const auto repository = find_repository_by_name(database, request.path.substr(1, name_end - 1));
  if (!repository) return not_found_page("The App is not installed on a repository of this name.");
  ReportReader reader(database, repository->id);
  auto target = request.path.substr(std::min(name_end + 1, request.path.size()));
  if (target.ends_with('/')) target.pop_back();
  if (target.empty()) return live_page("grid", build_grid_view(reader, *repository, request, now));

  const policy::BranchReport report = reader.report(target);
  if (report.lines.empty() && !reader.is_branch(target))
    return not_found_page("No backport has been asked for on a branch of this name.", build_breadcrumbs(*repository));
  return live_page("branch", build_branch_view(*repository, report, request, now));
}

}  // namespace bot
