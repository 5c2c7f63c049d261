#include "bot/metrics.h"

#include <prometheus/counter.h>
#include <prometheus/gauge.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>
#include <prometheus/text_serializer.h>

#include <algorithm>
#include <array>

#include "bot/store/queue.h"

namespace bot {
namespace {

constexpr std::array<std::string_view, 11> counted_events{
    "check_run", "installation", "installation_repositories", "issue_comment", "ping",        "pull_request",
    "push",      "repository",   "pull_request_review",       "status",        "workflow_run"};

double to_seconds(github::Duration time) { return std::chrono::duration<double>(time).count(); }

}  // namespace

struct Metrics::Families {
  using Counters = prometheus::Family<prometheus::Counter>;
  Counters& counters(const std::string& name, const std::string& help) {
    return prometheus::BuildCounter().Name(name).Help(help).Register(registry);
  }

  prometheus::Registry registry;
  Counters& deliveries = counters("cherrybot_deliveries_total", "Webhook deliveries, by event and by our answer.");
  Counters& keys = counters("cherrybot_keys_total", "Keys worked, by outcome.");
  prometheus::Counter& completed_items = keys.Add({{"outcome", "done"}});
  prometheus::Counter& failed_items = keys.Add({{"outcome", "failed"}});
  Counters& requests = counters("cherrybot_github_requests_total", "Requests to GitHub, by status; 0 is no answer.");
  prometheus::Family<prometheus::Gauge>& quota = prometheus::BuildGauge()
                                                     .Name("cherrybot_github_quota_left")
                                                     .Help("Requests that an installation has left this hour.")
                                                     .Register(registry);
  prometheus::Histogram& time_to_backport =
      prometheus::BuildHistogram()
          .Name("cherrybot_time_to_backport_seconds")
          .Help("From a change being both merged and asked for, to its backport being open.")
          .Register(registry)
          .Add({}, prometheus::Histogram::BucketBoundaries{0.5, 1, 2, 5, 10, 30, 60, 300, 1800, 7200});
};

Metrics::Metrics() : families_(std::make_unique<Families>()) {}

Metrics::~Metrics() = default;

void Metrics::count_delivery(std::string_view event, int status) {
  if (std::ranges::find(counted_events, event) == counted_events.end()) event = "other";
  families_->deliveries.Add({{"event", std::string(event)}, {"status", std::to_string(status)}}).Increment();
}

void Metrics::count_work_item(bool failed) {
  (failed ? families_->failed_items : families_->completed_items).Increment();
}

void Metrics::count_request(int status) { families_->requests.Add({{"status", std::to_string(status)}}).Increment(); }

void Metrics::observe_time_to_backport(github::Duration time) { families_->time_to_backport.Observe(to_seconds(time)); }

void Metrics::set_remaining_quota(std::int64_t installation, std::int64_t left) {
  families_->quota.Add({{"installation", std::to_string(installation)}}).Set(static_cast<double>(left));
}

std::string Metrics::scrape(const std::optional<QueueStats>& stats, bool is_database_up, github::Time now) {
  prometheus::Registry moment;
  const auto gauge = [&](const std::string& name, const std::string& help, auto value) {
    prometheus::BuildGauge().Name(name).Help(help).Register(moment).Add({}).Set(static_cast<double>(value));
  };
  gauge("cherrybot_database_up", "Whether the database can be read and written.", is_database_up);
  if (stats) {
    gauge("cherrybot_queue_depth", "Keys that are due and wait for a worker.", stats->due);
    gauge("cherrybot_queue_leased", "Keys being worked.", stats->leased);
    gauge("cherrybot_queue_failing", "Keys whose last try failed.", stats->failing);
    gauge("cherrybot_queue_age_seconds", "How long the oldest unfinished work item has been due.",
          to_seconds(now - stats->oldest_due.value_or(now)));
  }
  const prometheus::TextSerializer text;
  return text.Serialize(families_->registry.Collect()) + text.Serialize(moment.Collect());
}

}  // namespace bot
