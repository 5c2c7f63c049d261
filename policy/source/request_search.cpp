#include "policy/source/request_search.h"

#include "policy/command/command_parser.h"
#include "policy/settings/branch_names.h"

namespace policy {
namespace {

/// The event list can lag behind a label by this long. After that, the label counts as that of a deleted account.
constexpr std::chrono::minutes attribution_timeout{1};

class RequestSearch {
 public:
  RequestSearch(PlanBuilder& plan, const Source& source, std::vector<AcceptedCommand> commands)
      : plan_(plan),
        source_(source),
        facts_{.settings = plan.repository.settings,
               .branches = plan.repository.branches,
               .commands = std::move(commands),
               .commit = source.is_bare_commit() ? source.commit : git::CommitId{}},
        requests_{.history = SourceHistory{source.pull.base}} {}

  void add_known_targets(const std::vector<BackportRecord>& records, const std::vector<GateRecord>& gates) {
    for (const auto& record : records) add_target(record.target);
    // These branches can outlive their records, after a crash or the loss of the store.
    const auto prefix = format_backport_branch(source_.id, "");
    for (auto branch = facts_.branches.lower_bound(prefix);
         branch != facts_.branches.end() && branch->first.starts_with(prefix); ++branch)
      add_target(branch->first.substr(prefix.size()));
    for (const auto& gate : gates) {
      if (!gate.is_tracked) continue;
      // A manual backport is tracked even if nobody requested it.
      if (!gate.is_own() && is_current_backport(gate, records)) facts_.backports[gate.pull] = gate.target;
      add_target(gate.target);
    }
  }

  std::optional<SourceRequests> run() {
    if (const auto added = add_label_requests(source_.pull); !added) return stop(added.error());
    if (!is_complete_) return std::nullopt;
    for (size_t searched_count = 0;;) {
      // Until the permissions are known, every requester counts as a writer, so the reads are concurrent.
      for (const auto& [target, request] : aggregate()) {
        if (request.refusal.empty()) add_target(target);
      }
      if (searched_count == targets_.size()) break;
      const auto new_targets = std::span(targets_).subspan(std::exchange(searched_count, targets_.size()));
      if (const auto* history = require(SourceHistoryQuery{source_.id})) requests_.history = *history;
      for (const auto& target : new_targets) add_backports(target);
      if (!is_complete_) return std::nullopt;
      const auto merged_backports = list_merged_backports();
      for (const auto& target : new_targets) add_rounds(target, merged_backports);
      if (!is_complete_) return std::nullopt;
    }
    for (auto& request : facts_.label_requests) {
      if (request.is_unattributed && plan_.snapshot.now - request.updated_at < attribution_timeout) {
        const auto delay = std::max<Duration>(plan_.snapshot.now - request.updated_at, std::chrono::seconds{1});
        return stop(
            create_wait_error(fmt::format("the event that requests {}", request.name), plan_.snapshot.now + delay));
      }
      const auto* permission = plan_.find(PermissionQuery{request.author});
      if (permission == nullptr) return std::nullopt;
      // An administrator has given an App its permission to set labels.
      request.has_permission = *permission != github::Permission::none || is_app_login(request.author);
    }
    requests_.by_target = aggregate();
    return std::move(requests_);
  }

 private:
  std::nullopt_t stop(const Error& error) {
    plan_.fail(error);
    return std::nullopt;
  }

  /// Marks the search incomplete if `query` is unresolved.
  template <class QueryType>
  const QueryResult<QueryType>* require(const QueryType& query) {
    const auto* result = plan_.find_result(query);
    is_complete_ &= result != nullptr;
    return result;
  }

  void add_target(const BranchName& name) { append_unique(targets_, facts_.settings.get_current_name(name)); }

  std::map<BranchName, BackportRequest> aggregate() const {
    auto requests = aggregate_requests(facts_);
    // A label that names the source's own base requests nothing.
    if (!has_own_backport_on_base_) requests.erase(source_.pull.base);
    return requests;
  }

  std::expected<void, Error> add_label_requests(const github::PullRequest& pull) {
    const auto* events = has_backport_request(facts_.settings, pull) ? require(EventsQuery{pull.number}) : nullptr;
    if (events == nullptr) return {};
    if (!*events) return std::unexpected(events->error());
    for (const auto& request : list_label_requests(facts_.settings, pull, **events)) {
      plan_.find_result(PermissionQuery{request.author});
      facts_.label_requests.push_back(request);
    }
    return {};
  }

  /// Adds the labels and the stored commands of a pull request that delivers the source to `target`.
  void add_thread(const github::PullRequest& pull, const BranchName& target) {
    facts_.backports[pull.number] = target;
    if (const auto added = add_label_requests(pull); !added) requests_.targets[target] = std::unexpected(added.error());
    if (const auto* rows = require(CommandsQuery{pull.number}); rows != nullptr && *rows)
      facts_.commands.append_range(list_accepted_commands(**rows, pull.number));
  }

  void add_backports(const BranchName& target) {
    using Kind = BackportPullRequest::Kind;
    const auto* facts = require(TargetQuery{source_.id, target});
    if (facts == nullptr) return;
    requests_.targets[target] = *facts;
    if (!*facts) return;
    for (const auto& backport : (*facts)->backports) {
      const auto number = backport.pull.number;
      has_own_backport_on_base_ |= backport.kind == Kind::own && target == source_.pull.base;
      if (backport.kind == Kind::own && backport.status == BackportPullRequest::Status::retargeted) {
        facts_.backports.try_emplace(number, target);
      } else if (backport.kind == Kind::own || (backport.kind == Kind::manual && !has_records(number))) {
        requests_.intermediate_backports[number] = backport;
        add_thread(backport.pull, target);
      }
    }
  }

  /// What was requested on a pull request before it was known as a manual backport remains its own request.
  bool has_records(PullNumber pull) {
    const auto* records = require(RecordsQuery{{.source = pull}});
    return records == nullptr || !*records || !(*records)->empty();
  }

  std::vector<PullNumber> list_merged_backports() const {
    std::vector<PullNumber> numbers;
    for (const auto& [number, backport] : requests_.intermediate_backports) {
      if (backport.pull.merged_at) numbers.push_back(number);
    }
    return numbers;
  }

  void add_rounds(const BranchName& target, const std::vector<PullNumber>& merged_backports) {
    auto& facts = requests_.targets.at(target);
    const auto* rounds =
        source_.commit && facts ? require(MemberRoundsQuery{source_.id, target, merged_backports}) : nullptr;
    if (rounds == nullptr) return;
    if (!*rounds) {
      facts = std::unexpected(rounds->error());
      return;
    }
    facts->backports.append_range(**rounds);
    for (const auto& round : **rounds) add_thread(round.pull, target);
  }

  PlanBuilder& plan_;
  const Source& source_;
  RequestFacts facts_;
  SourceRequests requests_;
  std::vector<BranchName> targets_;
  bool has_own_backport_on_base_ = false;
  bool is_complete_ = true;
};

}  // namespace

std::optional<SourceRequests> find_requests(PlanBuilder& plan, const Source& source,
                                            std::vector<AcceptedCommand> commands,
                                            const std::vector<BackportRecord>& records,
                                            const std::vector<GateRecord>& gates) {
  RequestSearch search(plan, source, std::move(commands));
  search.add_known_targets(records, gates);
  return search.run();
}

}  // namespace policy
