#include "git/transport/remote.h"

#include <algorithm>
#include <fstream>
#include <utility>

#include "git/odb/libgit2.h"
#include "git/odb/object_store.h"
#include "git/transport/pack_scanner.h"
#include "git/transport/packs.h"
#include "git/transport/pkt_line.h"

namespace git {
namespace {

constexpr std::string_view heads_prefix = "refs/heads/";
constexpr char data_band = 1, progress_band = 2;

template <class Kind>
std::string format_id_packets(std::string_view word, std::span<const Id<Kind>> ids) {
  std::string packets;
  for (const auto& id : ids) packets += format_pkt_line(fmt::format("{} {}\n", word, id));
  return packets;
}

struct OversizedObject {};

void free_writepack(git_odb_writepack* writer) { writer->free(writer); }

}  // namespace

void Remote::run_command(std::string_view command, std::string_view arguments, const Sink& on_payload) const try {
  PktLineReader reader(on_payload);
  transport_(fetch_service,
             fmt::format("{}{}{}{}", format_pkt_line(fmt::format("command={}\n", command)), delimiter_packet, arguments,
                         flush_packet),
             [&](std::string_view bytes) { reader.feed(bytes); });
  reader.expect_end();
} catch (const ProtocolError&) {
  // A server that lacks a capability closes the stream without a message.
  capabilities_->clear();
  check_capabilities();
  throw;
}

Branches Remote::branches() const {
  Branches branches;
  run_command("ls-refs", format_pkt_line(fmt::format("ref-prefix {}\n", heads_prefix)), [&](std::string_view line) {
    const auto id = CommitId::parse(line.substr(0, line.find(' ')));
    if (!id) throw ProtocolError("the git server's response to ls-refs does not start with an object id");
    if (const auto index = line.find(heads_prefix); index == CommitId::hex_size + 1)
      branches.emplace(trim_newline(line.substr(index + heads_prefix.size())), *id);
  });
  return branches;
}

void Remote::fetch(Repository& into, std::span<const CommitId> wants, std::span<const CommitId> haves) const {
  receive_pack(into, format_pkt_line("filter blob:none\n") + format_id_packets("want", wants) +
                         format_id_packets("have", haves));
}

void Remote::fetch_shallow(Repository& into, CommitId commit) const {
  receive_pack(into, format_shallow_request(commit, "blob:none"));
  std::ofstream(fmt::format("{}shallow", git_repository_path(into.handle())), std::ios::app) << commit.hex() << '\n';
}

std::vector<BlobId> Remote::fetch(Repository& into, std::span<const BlobId> wants) const try {
  PackScanner scanner;
  receive_pack(into, format_id_packets("want", wants), [&](std::string_view bytes) {
    scanner.feed(bytes);
    if (scanner.get_max_object_size() > max_blob_size) throw OversizedObject{};
  });
  return {};
} catch (const OversizedObject&) {
  // A pack does not name its objects, so the oversized ones are found by bisection.
  if (wants.size() == 1) return {wants.front()};
  auto oversized = fetch(into, wants.first(wants.size() / 2));
  oversized.append_range(fetch(into, wants.subspan(wants.size() / 2)));
  return oversized;
}

std::string Remote::read_commit(CommitId commit) const {
  std::string bytes;
  PackScanner scanner([&](std::string_view data) {
    bytes += data;
    if (bytes.size() > max_blob_size) throw ProtocolError(fmt::format("the commit {} exceeds the size limit", commit));
  });
  run_fetch(format_shallow_request(commit, "tree:0"), [&](std::string_view chunk) { scanner.feed(chunk); });
  if (id_cast<CommitId>(hash_object(ObjectType::commit, bytes)) != commit)
    throw ProtocolError(fmt::format("the git server's pack is not the commit {} alone", commit));
  return bytes;
}

std::string Remote::format_shallow_request(CommitId commit, std::string_view filter) const {
  if (!capabilities_->load(transport_, fetch_service).has_fetch_feature("shallow"))
    throw UnsupportedServer("the git server does not advertise `shallow`");
  return format_pkt_line(fmt::format("filter {}\n", filter)) + format_pkt_line("deepen 1\n") +
         format_pkt_line(fmt::format("want {}\n", commit));
}

void Remote::run_fetch(const std::string& arguments, const Sink& on_pack_chunk) const {
  check_capabilities();
  bool in_pack = false;
  run_command("fetch",
              format_pkt_line("ofs-delta\n") + format_pkt_line("no-progress\n") + arguments + format_pkt_line("done\n"),
              [&](std::string_view payload) {
                if (!in_pack) {
                  in_pack = trim_newline(payload) == "packfile";
                } else if (payload[0] == data_band) {
                  on_pack_chunk(payload.substr(1));
                } else if (payload[0] != progress_band) {
                  throw Error(fmt::format("the git server reported: {}", trim_newline(payload.substr(1))));
                }
              });
  if (!in_pack) throw ProtocolError("the git server's response to fetch has no packfile section");
}

void Remote::receive_pack(Repository& into, const std::string& arguments, const Sink& inspect) const {
  constexpr std::string_view store_operation = "storing a fetched pack";
  const auto objects = acquire<git_odb_free>(store_operation, git_repository_odb, into.handle());
  const auto writer = acquire<free_writepack>(store_operation, git_odb_write_pack, objects.get(), nullptr, nullptr);
  git_indexer_progress progress{};
  run_fetch(arguments, [&](std::string_view chunk) {
    if (inspect) inspect(chunk);
    check(writer->append(writer.get(), chunk.data(), chunk.size(), &progress), store_operation);
  });
  if (progress.total_objects > 0) check(writer->commit(writer.get(), &progress), store_operation);
  check(git_odb_refresh(objects.get()), store_operation);
}

void Remote::push(Repository& from, std::span<const BranchUpdate> updates) const {
  const auto advertised = capabilities_->load(transport_, push_service);
  std::string requested(1, '\0');
  for (const char* name : {"report-status", "side-band-64k", "quiet"}) {
    if (advertised.has(name)) requested += fmt::format(" {}", name);
  }
  std::string body;
  for (const auto& update : updates) {
    if (!update.to && !advertised.has("delete-refs"))
      throw PushRejected(
          fmt::format("cannot delete {}: the git server does not advertise `delete-refs`", update.branch));
    body += format_pkt_line(
        fmt::format("{} {} {}{}{}", update.from, update.to, heads_prefix, update.branch, std::exchange(requested, "")));
  }
  body += flush_packet;
  if (std::ranges::any_of(updates, [](const auto& other_update) { return static_cast<bool>(other_update.to); }))
    body += build_push_pack(from, updates);

  size_t accepted = 0;
  std::string server_messages;
  PktLineReader report([&](std::string_view line) {
    if (line.starts_with("ok ")) ++accepted;
    if (line.starts_with("ng ")) server_messages += line.substr(std::min(line.find(' ', 3), line.size()));
    if (line.starts_with("unpack ") && trim_newline(line) != "unpack ok") server_messages += line;
  });
  PktLineReader bands([&](std::string_view payload) {
    if (payload[0] == data_band) return report.feed(payload.substr(1));
    server_messages += payload.substr(1);
  });
  auto& reader = advertised.has("side-band-64k") ? bands : report;
  transport_(push_service, std::move(body), [&](std::string_view bytes) { reader.feed(bytes); });
  if (accepted == updates.size()) return;
  if (advertised.has("report-status")) reader.expect_end();

  // The message for a stale lease varies between servers, so the refs are compared instead.
  const auto now = branches();
  for (const auto& update : updates) {
    const auto tip = get_tip(now, update.branch);
    if (tip == update.to) continue;
    if (tip != update.from) throw Error(fmt::format("{} moved during the push", update.branch));
    const auto message = fmt::format("GitHub refused the push to {}: {}", update.branch, trim_newline(server_messages));
    // GitHub's test of the `workflows` permission can time out, and then passes on a retry.
    if (message.contains("due to timeout")) throw Error(message);
    throw PushRejected(message);
  }
}

}  // namespace git
