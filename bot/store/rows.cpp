#include "bot/store/rows.h"

#include "policy/model/notes.h"

namespace bot {
namespace {

using namespace policy;

struct SubjectEncoder {
  using enum WorkItemRow::Kind;
  WorkItemRow operator()(const AppSyncItem&) const { return {.kind = app}; }
  WorkItemRow operator()(const RepositorySyncItem&) const { return {.kind = repository}; }
  WorkItemRow operator()(const SourceItem& item) const { return {.kind = source, .subject = item.source.to_string()}; }
  WorkItemRow operator()(const BranchItem& item) const { return {.kind = branch, .subject = item.branch}; }
  WorkItemRow operator()(const PermissionItem& item) const {
    return {.kind = user, .subject = item.login, .backport = item.thread};
  }
  WorkItemRow operator()(const GateItem& item) const {
    const auto* source_id = std::get_if<SourceId>(&item.lease_key);
    auto row = source_id != nullptr ? (*this)(SourceItem{*source_id})
                                    : (*this)(BranchItem{std::get<BranchName>(item.lease_key)});
    row.backport = item.pull;
    return row;
  }
};

WorkSubject decode_subject(const WorkItemRow& row) {
  switch (row.kind) {
    case WorkItemRow::Kind::repository:
      return RepositorySyncItem{};
    case WorkItemRow::Kind::source:
      if (row.backport != 0) return GateItem{SourceId::parse(row.subject), row.backport};
      return SourceItem{SourceId::parse(row.subject)};
    case WorkItemRow::Kind::branch:
      if (row.backport != 0) return GateItem{row.subject, row.backport};
      return BranchItem{row.subject};
    case WorkItemRow::Kind::user:
      return PermissionItem{row.subject, row.backport};
    default:
      return AppSyncItem{};
  }
}

/// Returns the `name` and the `value` of an event.
struct EventEncoder {
  using Fields = std::pair<std::string, std::string>;
  Fields operator()(const CommentCreated& event) const { return {encode_note(event.comment), ""}; }
  Fields operator()(const LabelAdded& event) const { return {event.label, ""}; }
  Fields operator()(const ReviewChanged& event) const {
    return {encode_note(event.review), encode_note(event.is_dismissed)};
  }
  Fields operator()(const HeadPushed& event) const { return {"", encode_note(event.head)}; }
  Fields operator()(const PullStateChanged& event) const {
    return {"", std::to_string(std::to_underlying(event.state))};
  }
  Fields operator()(const GateReady&) const { throw std::logic_error("GateReady must not be stored"); }
};

}  // namespace

WorkItemRow encode_work_item(const WorkItem& item) {
  auto row = std::visit(SubjectEncoder{}, item.subject);
  row.repository = row.kind == WorkItemRow::Kind::app ? 0 : item.repository;
  return row;
}

WorkItem decode_work_item(const WorkItemRow& row) { return {row.repository, decode_subject(row)}; }

ObservationRow encode_observation(const Observation& observation) {
  auto [name, value] = std::visit(EventEncoder{}, observation.event);
  return {observation.thread, observation.event.index(), std::move(name), std::move(value)};
}

Observation decode_observation(const ObservationRow& row) {
  const auto id = decode_note<std::int64_t>(row.name);
  const std::array<decltype(Observation::event), 5> events_by_kind{
      CommentCreated{id}, LabelAdded{row.name}, ReviewChanged{id, decode_note<bool>(row.value)},
      HeadPushed{decode_note<git::CommitId>(row.value)},
      PullStateChanged{static_cast<PullState>(decode_note<std::int64_t>(row.value))}};
  return {row.thread, events_by_kind.at(row.kind)};
}

}  // namespace bot
