#include "bot/store/report_reader.h"

#include "bot/store/rows.h"
#include "bot/store/sql.h"
#include "policy/text/strings.h"

namespace bot {

using policy::BackportRecord;
using policy::ReportLine;

std::optional<policy::BranchPoint> ReportReader::find_branch_point(const std::string& target) {
  return read_first<policy::BranchPoint>(
      database_, "SELECT commit_id, committed_at FROM forks WHERE repository = :1 AND target = :2", repository_,
      target);
}

bool ReportReader::is_branch(const std::string& target) {
  return find_branch_point(target) ||
         read_first<int>(database_,
                         "SELECT 1 FROM records WHERE repository = :1 AND target = :2 AND state <> 'refused' LIMIT 1",
                         repository_, target);
}

std::vector<std::string> ReportReader::targets() {
  auto names = read_all<std::string>(database_, "SELECT target FROM forks WHERE repository = :1", repository_);
  for (const std::string& name : StoreReader(database_, repository_).list_targets_with_records())
    if (!std::ranges::contains(names, name) && is_branch(name)) names.push_back(name);
  std::sort(names.rbegin(), names.rend(), policy::is_version_before);
  return names;
}

policy::BranchReport ReportReader::report(const std::string& target) {
  policy::BranchReport report{.target = target};
  load_gate_results();
  // A branch can have 100,000 lines, so each is constructed at its final index.
  database_.read([&](Sql& sql) {
    report.lines.reserve(*sql.select_first<size_t>("SELECT count(*) FROM records WHERE repository = :1 AND target = :2",
                                                   repository_, target));
    sql.select_each<BackportRecord>(
        [&](BackportRecord&& record) { report.lines.push_back(join_gate_result(std::move(record))); },
        select_records("target = :2 ORDER BY source_merged_at, source"), repository_, target);
  });
  auto& lines = report.lines;
  const auto first_merged =
      std::ranges::find_if(lines, [](auto& line) { return line.record.source_merged_at != Time{}; });
  std::rotate(lines.begin(), first_merged, lines.end());

  // The condition is an optimization: `find_missing_backports` would drop these rows.
  static const auto not_landed_here = select_records(R"(target = :2 AND NOT EXISTS (
    SELECT 1 FROM records here
    WHERE repository = :1 AND source = records.source AND target = :3 AND state IN ('merged', 'already')))");
  std::vector<BackportRecord> older;
  for (const std::string& other : StoreReader(database_, repository_).list_targets_with_records())
    if (policy::is_older_release(other, target))
      std::ranges::move(read_all<BackportRecord>(database_, not_landed_here, repository_, other, target),
                        std::back_inserter(older));
  if (!older.empty() && is_branch(target))
    report.missing_backports =
        policy::find_missing_backports(target, report.lines, std::move(older), find_branch_point(target));
  return report;
}

std::vector<ReportLine> ReportReader::outstanding() {
  return join_gate_results(StoreReader(database_, repository_).list_records({.is_outstanding = true}));
}

std::int64_t ReportReader::count_landed(const std::string& target) {
  return *read_first<std::int64_t>(
      database_,
      "SELECT count(*) FROM records WHERE repository = :1 AND target = :2 AND state IN ('merged', 'already')",
      repository_, target);
}

std::vector<ReportLine> ReportReader::page(const std::string& target, const RecordCursor& after, int count) {
  const auto statement =
      select_records(fmt::format("{} ORDER BY target, source_merged_at, source LIMIT :5",
                                 target.empty() ? "(target, source_merged_at, source) > (:2, :3, :4)"
                                                : "target = :2 AND (source_merged_at, source) > (:3, :4)"));
  return join_gate_results(read_all<BackportRecord>(database_, statement, repository_,
                                                    target.empty() ? after.target : target, after.source_merged_at,
                                                    after.source, count));
}

std::vector<std::vector<ReportLine>> ReportReader::changes(const std::string& search, std::int64_t skip, int count) {
  std::string escaped;
  for (const char letter : search) {
    if (letter == '%' || letter == '_' || letter == '!') escaped += '!';
    escaped += letter;
  }
  const auto sources = read_all<policy::SourceId>(database_, R"(
    SELECT source FROM records
    WHERE repository = :1 AND (:2 = '%%' OR lower('#' || source || ' ' || title || ' ' || author) LIKE lower(:2) ESCAPE '!')
    GROUP BY source ORDER BY max(outstanding) DESC, max(asked_at) DESC, source DESC LIMIT :3 OFFSET :4)",
                                                  repository_, "%" + escaped + "%", count, skip);
  std::vector<std::vector<ReportLine>> changes;
  changes.reserve(sources.size());
  for (const auto& source : sources)
    changes.push_back(join_gate_results(StoreReader(database_, repository_).list_records({.source = source})));
  std::erase_if(changes, [](const auto& lines) { return lines.empty(); });
  return changes;
}

void ReportReader::load_gate_results() {
  if (gate_results_) return;
  gate_results_.emplace();
  for (auto& gate : StoreReader(database_, repository_).list_gates({.is_open = true}))
    gate_results_->emplace(gate.pull, std::make_shared<policy::GateResult>(std::move(gate.result)));
}

ReportLine ReportReader::join_gate_result(BackportRecord record) const {
  const auto found = gate_results_->find(record.pull);
  return policy::to_report_line(std::move(record), found == gate_results_->end() ? nullptr : found->second);
}

std::vector<ReportLine> ReportReader::join_gate_results(std::vector<BackportRecord> records) {
  load_gate_results();
  std::vector<ReportLine> lines;
  lines.reserve(records.size());
  for (BackportRecord& record : records) lines.push_back(join_gate_result(std::move(record)));
  return lines;
}

}  // namespace bot
