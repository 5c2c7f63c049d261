// Git's smart HTTP protocol, with one request per operation. libgit2 1.5 supports only protocol version 0, which
// downloads every ref for each fetch and push, and has no blob filter. So the framing is implemented here, and libgit2
// handles the packs.
#pragma once

#include <memory>
#include "git/model/branches.h"
#include "git/odb/repository.h"
#include "git/transport/capabilities.h"

namespace git {

class Remote {
 public:
  explicit Remote(Transport transport,
                  std::shared_ptr<CapabilityCache> capabilities = std::make_shared<CapabilityCache>())
      : transport_(std::move(transport)), capabilities_(std::move(capabilities)) {}

  /// Throws UnsupportedServer with the cause if a mirror cannot use this server.
  void check_capabilities() const { capabilities_->load(transport_, fetch_service); }

  Branches branches() const;
  /// Fetches the commits and trees that are reachable from `wants` and not from `haves`, without blobs.
  void fetch(Repository& into, std::span<const CommitId> wants, std::span<const CommitId> haves) const;
  /// Fetches `commit` and its trees, without its parents.
  void fetch_shallow(Repository& into, CommitId commit) const;

  /// Returns the bytes of the commit object. The server walks no tree for this.
  std::string read_commit(CommitId commit) const;
  /// Returns those of `wants` that exceed `max_blob_size`, which are not fetched.
  std::vector<BlobId> fetch(Repository& into, std::span<const BlobId> wants) const;
  /// Throws PushRejected, or Error for a stale lease. Other updates may have been applied in that case.
  void push(Repository& from, std::span<const BranchUpdate> updates) const;

 private:
  void run_command(std::string_view command, std::string_view arguments, const Sink& on_payload) const;
  std::string format_shallow_request(CommitId commit, std::string_view filter) const;
  void run_fetch(const std::string& arguments, const Sink& on_pack_chunk) const;

  /// `inspect` gets each chunk of the pack before it is stored.
  void receive_pack(Repository& into, const std::string& arguments, const Sink& inspect = {}) const;

  Transport transport_;
  std::shared_ptr<CapabilityCache> capabilities_;
};

}  // namespace git
