// View helpers for the dashboard's pages: links, lane labels and pagination.
#pragma once

#include "bot/store/report_reader.h"
#include "bot/web/page.h"

namespace bot {

/// Returns the path of the page of `target`, or of the repository if `target` is empty.
std::string get_dashboard_path(const policy::RepositoryRecord& repository, const std::string& target = "");
/// Returns the breadcrumbs, down to the repository or to its `target`.
Views build_breadcrumbs(const policy::RepositoryRecord& repository, const std::string& target = "");

/// On GitHub. Empty if the repository has no web address.
std::string get_pull_url(const policy::RepositoryRecord& repository, std::int64_t pull);
/// `source`, `source_link`, `title` and `author`.
View build_change_view(const policy::RepositoryRecord& repository, const policy::BackportRecord& record);

struct LaneLabels {
  std::string heading;
  /// A short label, for a count or a grid cell.
  std::string short_label;
};
LaneLabels get_lane_labels(policy::Lane lane);

/// The request's `page`, counted from 1.
std::int64_t get_page_number(const HttpRequest& request);
/// Sets `previous` and `next`, which are links that keep the request's other parameters.
void add_pager(View& view, const HttpRequest& request, bool has_more);

/// `charts`: the backlog, and the time to land, by day.
Views build_chart_views(const policy::Trend& trend);

View build_branch_view(const policy::RepositoryRecord& repository, const policy::BranchReport& report,
                       const HttpRequest& request, Time now);

}  // namespace bot
