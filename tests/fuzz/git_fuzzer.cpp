// The git protocol, and the formats of a repository: commits, trees, attributes, SSH keys and files to merge.
#include <fmt/format.h>

#include "git/merge/cherry_pick.h"
#include "git/odb/commit_format.h"
#include "git/odb/object_store.h"
#include "git/odb/signer.h"
#include "git/resolve/proposal.h"
#include "git/transport/pack_scanner.h"
#include "git/transport/pkt_line.h"
#include "git/transport/remote.h"
#include "tests/fuzz/fuzzing.h"
#include "tests/support/temp_directory.h"

namespace {

/// Frames each line of `text` as a packet, which a fuzzer would rarely do by itself.
std::string frame_lines(std::string_view text) {
  std::string packets;
  for (const auto line : text | std::views::split('\n'))
    packets += line.empty() ? std::string(git::flush_packet) : git::format_pkt_line(std::string_view(line));
  return packets;
}

void fuzz_protocol(git::Repository& repository, const std::string& advertisement, const std::string& response) {
  const git::Remote remote([&](const std::string&, const std::optional<std::string>& body, const git::Sink& sink) {
    const std::string_view bytes = body ? response : advertisement;
    sink(bytes.substr(0, bytes.size() / 2));
    sink(bytes.substr(bytes.size() / 2));
  });
  fuzz::run_parser<git::Error>([&] { remote.branches(); });
  fuzz::run_parser<git::Error>([&] { remote.read_commit(git::CommitId{{1}}); });
  fuzz::run_parser<git::Error>([&] { remote.fetch(repository, std::array{git::BlobId{{1}}}); });
  fuzz::run_parser<git::Error>(
      [&] { remote.push(repository, std::array{git::BranchUpdate{"a", git::CommitId{{1}}}}); });
}

void fuzz_merge(git::Repository& repository, std::string_view input) {
  const auto parts = fuzz::split_input(input, 4);
  const auto write_tree = [&](std::string_view content) {
    return repository.edit_tree(
        {}, std::array{git::TreeEdit{".gitattributes", git::TreeEntry{repository.write_blob(parts[0])}},
                       git::TreeEdit{"src/a.py", git::TreeEntry{repository.write_blob(content)}}});
  };
  const auto pick = git::cherry_pick(repository, {write_tree(parts[1]), write_tree(parts[2])}, write_tree(parts[3]));
  git::propose_resolutions(repository, pick.conflicts);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  static const fake_github::TempDirectory directory;
  static auto repository = git::Repository::create_bare(directory.path());
  const git::ObjectTransaction transaction{repository.objects()};
  const std::string_view input(data, size);
  const auto parts = fuzz::split_input(input, 2);

  fuzz_protocol(repository, std::string(parts[0]), std::string(parts[1]));
  fuzz_protocol(repository, frame_lines(parts[0]), frame_lines(parts[1]));
  fuzz::run_parser<git::Error>([&] { git::PackScanner().feed(input); });
  fuzz::run_parser<git::Error>([&] { git::create_ssh_signer(input); });
  fuzz::run_parser<git::Error>([&] { git::format_commit(git::parse_commit({}, input)); });
  fuzz::run_parser<git::Error>([&] {
    repository.diff_trees(
        {{}, git::id_cast<git::TreeId>(repository.objects().write(git::ObjectType::tree, std::string(input)))});
  });
  fuzz_merge(repository, input);
  return 0;
}
