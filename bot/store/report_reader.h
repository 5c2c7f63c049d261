// Reads one repository's records for the report and the dashboard, each joined with its gate result.
#pragma once

#include <map>

#include "bot/store/store_reader.h"
#include "policy/report/report.h"

namespace bot {

/// A position in the API's sort order: by target, then by merge time, then by source.
struct RecordCursor {
  std::string target;
  Time source_merged_at = Time::min();
  std::string source;
  auto operator<=>(const RecordCursor&) const = default;
};

inline RecordCursor get_cursor(const policy::BackportRecord& record) {
  return {record.target, record.source_merged_at, record.source.to_string()};
}

class ReportReader {
 public:
  ReportReader(Database& database, std::int64_t repository) : database_(database), repository_(repository) {}

  std::optional<policy::BranchPoint> find_branch_point(const std::string& target);

  /// Returns false if only refused requests name `target`, as with a typo.
  bool is_branch(const std::string& target);
  /// The branches, newest version first.
  std::vector<std::string> targets();
  policy::BranchReport report(const std::string& target);
  std::vector<policy::ReportLine> outstanding();
  std::int64_t count_landed(const std::string& target);

  /// The next `count` lines after `after`. An empty `target` means all targets.
  std::vector<policy::ReportLine> page(const std::string& target, const RecordCursor& after, int count);
  /// Returns each source's lines for all targets: outstanding sources first, then the newest. `search` is matched
  /// against the reference, the title and the author, ignoring case.
  std::vector<std::vector<policy::ReportLine>> changes(const std::string& search, std::int64_t skip, int count);

 private:
  void load_gate_results();
  policy::ReportLine join_gate_result(policy::BackportRecord record) const;
  std::vector<policy::ReportLine> join_gate_results(std::vector<policy::BackportRecord> records);

  Database& database_;
  std::int64_t repository_;
  /// Of the open pull requests, by number. Loaded once, so a ReportReader serves one response.
  std::optional<std::map<std::int64_t, std::shared_ptr<const policy::GateResult>>> gate_results_;
};

}  // namespace bot
