// A branch's page and its report, from the store to the finished text, with 10,000 and 100,000 backports on it.
#include <benchmark/benchmark.h>

#include "bot/report_json.h"
#include "bot/store/report_reader.h"
#include "bot/web/api.h"
#include "bot/web/dashboard.h"
#include "policy/report/report_text.h"
#include "tests/load/history.h"
#include "tests/support/subprocess.h"

namespace {

constexpr github::Time bench_now{std::chrono::days{20'000}};

struct FilledStore {
  explicit FilledStore(int count) {
    bot::Store(database).apply_updates(1,
                                       std::vector<policy::StoreUpdate>{policy::UpsertRepository{
                                           {.id = 1, .full_name = "acme/widget", .html_url = "https://hub.example"}}},
                                       bench_now);
    load::store_history(bot::Store(database), 1, count, bench_now, true);
  }
  fake_github::TempDirectory directory;
  bot::Database database{directory.path() / bot::database_file_name};
};

void measure(benchmark::State& state, const std::function<std::string(bot::Database&)>& make) {
  static std::map<std::int64_t, FilledStore> stores;
  bot::Database& database = stores.try_emplace(state.range(), state.range()).first->second.database;
  size_t bytes = 0;
  while (state.KeepRunning()) bytes = make(database).size();
  state.counters["bytes"] = static_cast<double>(bytes);
}

auto render_page_at(const std::string& path) {
  return [path](bot::Database& database) { return bot::dashboard(database, {"GET", path}, bench_now).body; };
}

policy::BranchReport branch_report(bot::Database& database) {
  return bot::ReportReader(database, 1).report(load::history_target);
}

}  // namespace

int main(int argc, char** argv) {
  const std::vector<std::pair<const char*, std::function<std::string(bot::Database&)>>> cases{
      {"branch_page", render_page_at("/acme/widget/" + load::history_target)},
      {"grid_page", render_page_at("/acme/widget")},
      {"api_page",
       [](auto& database) {
         return bot::handle_backports_request(database, {.query = {{"repo", "acme/widget"}}}).body;
       }},
      {"report_table", [](auto& database) { return policy::format_report_table(branch_report(database), bench_now); }},
      {"report_json", [](auto& database) { return bot::format_report_json("acme/widget", branch_report(database)); }},
      {"report_markdown", [](auto& database) { return policy::format_release_notes(branch_report(database)); }}};
  for (const auto& [name, make] : cases)
    benchmark::RegisterBenchmark(name, measure, make)->Arg(10'000)->Arg(100'000)->Unit(benchmark::kMillisecond);
  benchmark::Initialize(&argc, argv);
  benchmark::RunSpecifiedBenchmarks();
}
