#include "bot/store/updates.h"

#include "bot/store/queue.h"
#include "bot/store/selects.h"
#include "bot/store/text.h"
#include "policy/text/strings.h"

namespace bot {
namespace {

using namespace policy;

class UpdateWriter {
 public:
  UpdateWriter(Sql& sql, RepositoryId repository, Time now) : sql_(sql), repository_(repository), now_(now) {}

  void operator()(const UpsertRepository& update) {
    static const auto upsert = format_upsert_statement("repositories", "repository",
                                                       "installation, full_name, default_branch, clone_url, html_url");
    auto repository = update.repository;
    // A token has no installation, and the App may use the same database.
    if (repository.installation < 0)
      repository.installation =
          sql_.select_first<std::int64_t>("SELECT installation FROM repositories WHERE repository = :1", repository.id)
              .value_or(repository.installation);
    sql_.run(upsert, repository);
  }

  void operator()(const DeleteRepository& update) {
    for (const char* table : {"leases", "queue", "records", "judged", "awaited", "orders", "notes", "forks",
                              "observations", "repositories"})
      sql_.run(fmt::format("DELETE FROM {} WHERE repository = :1", table), update.repository);
  }

  void operator()(const PutBackportRecords& update) {
    static const auto upsert = format_upsert_statement("records", "repository, source, target",
                                                       fmt::format("{}, outstanding", Columns<BackportRecord>::values));
    const auto stored_records = select_backport_records(sql_, repository_, {.source = update.source});
    for (const auto& stored : stored_records) {
      if (find_record(update.records, stored.target) == nullptr)
        sql_.run("DELETE FROM records WHERE repository = :1 AND source = :2 AND target = :3", repository_,
                 update.source, stored.target);
    }
    for (BackportRecord record : update.records) {
      record.source = update.source;
      const auto* stored = find_record(stored_records, record.target);
      if (stored != nullptr && stored->state == record.state) record.since = stored->since;
      if (stored == nullptr || *stored != record) sql_.run(upsert, repository_, record, is_outstanding(record.state));
    }
  }

  void operator()(const PutGateRecord& update) {
    static const auto upsert =
        format_upsert_statement("judged", "repository, pull", fmt::format("{}, ended", Columns<GateRow>::values));
    GateRow row{update.record, encode_work_item({repository_, update.record.subject})};
    auto& result = row.record.result;
    const auto stored = select_gate_records(sql_, repository_, {.pull = row.record.pull});
    if (!stored.empty() && stored[0].result.state == result.state && stored[0].result.obstacle == result.obstacle)
      result.since = stored[0].result.since;
    if (stored.empty() || stored[0] != row.record) sql_.run(upsert, repository_, row, has_ended(result.state));
    sql_.run("DELETE FROM awaited WHERE repository = :1 AND pull = :2", repository_, row.record.pull);
    if (has_ended(result.state)) return;
    for (const auto& check : update.pending_checks)
      sql_.run("INSERT INTO awaited (repository, pull, name) VALUES (:1, :2, :3) ON CONFLICT DO NOTHING", repository_,
               row.record.pull, to_index_key(check));
  }

  void operator()(const SetGateHead& update) {
    for (auto& record : select_gate_records(sql_, repository_, {.pull = update.pull})) {
      if (record.head != update.head && !has_ended(record.result.state))
        (*this)(PutGateRecord{with_new_head(std::move(record), update.head, now_)});
    }
  }

  void operator()(const PutCommandComment& update) {
    sql_.run(R"(INSERT INTO orders (repository, thread, comment, author, given_at, words, accepted, acknowledged)
                VALUES (:1, :2, :3, :4, :5, :6, :7, :8)
                ON CONFLICT (repository, thread, comment) DO UPDATE SET acknowledged = excluded.acknowledged)",
             repository_, update.thread, update.comment);
  }

  void operator()(const AddCommitRequest& update) {
    const auto key = notes::commit_request(SourceId(update.commit));
    auto request = find_note(key).value_or(CommitRequest{update.commit});
    if (update.thread != 0) append_unique(request.threads, update.thread);
    (*this)(put_note(key, request));
  }

  void operator()(const PutBranchPoint& update) {
    static const auto upsert = format_upsert_statement("forks", "repository, target", "commit_id, committed_at");
    sql_.run(upsert, repository_, update.target, update.branch_point);
  }

  void operator()(const RenameTarget& update) {
    const auto run = [&](const std::string& statement) {
      sql_.run(statement, repository_, update.former_name, update.name);
    };
    // If a source has a record under both names, the one under the new name is kept only if it has a pull request.
    run(R"(DELETE FROM records WHERE repository = :1 AND target = :2
             AND source IN (SELECT source FROM records WHERE repository = :1 AND target = :3 AND pull <> 0))");
    run(R"(DELETE FROM records WHERE repository = :1 AND target = :3
             AND source IN (SELECT source FROM records WHERE repository = :1 AND target = :2))");
    run("UPDATE records SET target = :3 WHERE repository = :1 AND target = :2");
    run("UPDATE judged SET target = :3 WHERE repository = :1 AND target = :2");
    sql_.run("DELETE FROM forks WHERE repository = :1 AND target = :2", repository_, update.former_name);

    auto renames = find_note(notes::branch_renames).value_or(BranchRenames{});
    renames[update.former_name] = update.name;
    for (auto& [former_name, name] : renames) {
      if (name == update.former_name) name = update.name;
    }
    renames.erase(update.name);
    (*this)(put_note(notes::branch_renames, renames));
  }

  void operator()(const PutObservation& update) {
    static const auto upsert =
        format_upsert_statement("observations", "repository, thread, kind, name", "value, event_time, observed_at") +
        " WHERE observations.event_time <= :6";
    sql_.run(upsert, repository_, encode_observation(update.observation), update.event_time, now_);
  }

  void operator()(const DeleteObservation& update) {
    const auto row = encode_observation(update.observation);
    sql_.run("DELETE FROM observations WHERE repository = :1 AND thread = :2 AND kind = :3 AND name = :4", repository_,
             row.thread, row.kind, row.name);
  }

  void operator()(const RequestFullSync&) {
    (*this)(put_note(notes::full_sync_token, std::to_string(generate_token())));
    insert_queue_entries(sql_, {{.item = {repository_, RepositorySyncItem{}}, .due = now_}});
  }

  void operator()(const PutNote& update) {
    static const auto upsert = format_upsert_statement("notes", "repository, name", "value, expires");
    if (update.expected_value &&
        select_note(sql_, repository_, update.name).value_or(*update.expected_value) != update.expected_value)
      return;
    sql_.run(upsert, repository_, encode_bytes(update.name), encode_bytes(update.value),
             update.lifetime ? now_ + *update.lifetime : never);
  }

  void operator()(const DeleteNote& update) {
    sql_.run("DELETE FROM notes WHERE repository = :1 AND name = :2", repository_, encode_bytes(update.name));
  }

 private:
  template <class Value>
  std::optional<Value> find_note(const NoteKey<Value>& key) {
    return select_note(sql_, repository_, key.name).transform(decode_note<Value>);
  }

  Sql& sql_;
  const RepositoryId repository_;
  const Time now_;
};

}  // namespace

void apply_update(Sql& sql, RepositoryId repository, const StoreUpdate& update, Time now) {
  std::visit(UpdateWriter(sql, repository, now), update);
}

}  // namespace bot
