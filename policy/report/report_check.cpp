#include "policy/report/report_check.h"

#include "policy/report/report_text.h"

namespace policy {

bool is_service_running(const std::optional<Heartbeat>& heartbeat, Time now) {
  return heartbeat && heartbeat->sync_interval > Duration{} &&
         std::chrono::abs(now - heartbeat->written_at) < std::chrono::minutes{1};
}

ReportCheck evaluate_report_check(const ReportCheckFacts& facts) {
  ReportCheck check;
  if (facts.outstanding_count > 0)
    check.pending_work.push_back(fmt::format("requests that have not landed: {}", facts.outstanding_count));
  if (facts.unfinished_item_count > 0)
    check.pending_work.push_back(fmt::format("work items that are due, throttled or failing: {}; see the service's log",
                                             facts.unfinished_item_count));

  const bool is_running = is_service_running(facts.heartbeat, facts.now);

  if (!facts.settings_error.empty())
    check.data_errors.push_back(
        fmt::format("the store may lack requests until the settings file is corrected: {}", facts.settings_error));
  const auto add_stale_error = [&](std::string_view cause) {
    check.data_errors.push_back(fmt::format("the store may lack requests, since {}; {}", cause,
                                            is_running ? "see the service's log, or restart `cherrybot serve`"
                                                       : "run `cherrybot sync`, or start `cherrybot serve`"));
  };
  if (!facts.sync_cursor || !facts.history_start) {
    add_stale_error("no sync has ended yet");
    return check;
  }
  const auto age = facts.now - *facts.sync_cursor;
  if (age < -max_sync_age) add_stale_error("the last sync's time is in the future");
  if (age > max_sync_age + (is_running ? facts.heartbeat->sync_interval : Duration{}))
    add_stale_error(fmt::format("the last sync was {} ago", format_duration(age)));

  if (!facts.branch_point || !facts.branch_point->commit) {
    add_stale_error(fmt::format("no sync has found where {} was cut", facts.target));
  } else if (facts.branch_point->committed_at < *facts.history_start) {
    const auto cut_time = github::format_time(facts.branch_point->committed_at);
    check.data_errors.push_back(
        fmt::format("the store lacks the requests from the cut of {}, at {}, until {}; {} --since {}`", facts.target,
                    cut_time, github::format_time(*facts.history_start),
                    is_running ? "restart the service as `cherrybot serve" : "run `cherrybot sync",
                    cut_time.substr(0, cut_time.find('T'))));
  }
  return check;
}

}  // namespace policy
