#include "git/mirror/mirror.h"

#include <gmock/gmock.h>

#include <csignal>

#include "git/odb/signer.h"
#include "git/transport/pkt_line.h"
#include "tests/fake_github/service_process.h"
#include "tests/fake_github/test_user.h"

namespace {

class MirrorTest : public testing::Test {
 protected:
  /// Runs git as the server, without HTTP.
  git::Transport get_transport() const { return create_transport(repo.git().path()); }
  static git::Transport create_transport(const std::filesystem::path& directory) {
    return [directory](const std::string& service, const std::optional<std::string>& body, const git::Sink& sink) {
      std::vector<std::string> command{"git", service.substr(4), "--stateless-rpc", directory};
      if (!body) command.emplace_back("--advertise-refs");
      sink(fake_github::run({command, body.value_or(""), {"GIT_PROTOCOL=version=2"}}).output);
    };
  }
  git::CommitId push(const std::string& text) const {
    return *git::CommitId::parse(alice.push("develop", {{"file", text}}));
  }
  std::ptrdiff_t count_packs() const {
    return std::ranges::count_if(std::filesystem::directory_iterator(directory / "objects/pack"),
                                 [](const auto& element) { return element.path().extension() == ".pack"; });
  }

  github::SystemClock clock;
  fake_github::FakeGitHub github{clock};
  fake_github::Repo& repo = github.add_repo("acme/widget", {.roles = {{"alice", "write"}}});
  const fake_github::TestUser alice{repo, "alice"};
  const fake_github::TempDirectory parent;
  const std::filesystem::path directory = parent.path() / "mirror.git";
  git::Mirror mirror{directory};
};

TEST_F(MirrorTest, PacksAreMergedWhileSessionIsOpen) {
  git::MirrorSession session(mirror, get_transport());
  auto& repository = session.get_repository();
  std::vector<git::CommitId> commits(45);
  for (size_t i = 0; i < commits.size(); ++i) {
    commits[i] = push(std::to_string(i));
    git::MirrorSession(mirror, get_transport()).fetch({commits[i]});
    // The session now knows of a pack that it has not opened.
    EXPECT_FALSE(repository.has(git::CommitId{{1}}));
    mirror.merge_packs();
    EXPECT_LE(count_packs(), 20);
  }

  EXPECT_THAT(repository.list_commits({}, commits.back()), testing::SizeIs(45));
  EXPECT_EQ(repository.read_blob(repository.entry(repository.commit(commits[7]).tree, "file").value().id), "7");
}

TEST_F(MirrorTest, MergeCommitIsFetchedAloneWhileMirrorHasItsTree) {
  std::vector<std::string> filters;
  git::MirrorSession session(mirror, [&](const auto& service, const auto& body, const git::Sink& sink) {
    if (body) filters.emplace_back(body->contains("tree:0") ? "commit" : "trees");
    get_transport()(service, body, sink);
  });
  push("base");
  const std::vector<std::pair<bool, std::vector<std::string>>> rows{
      {true, {"commit"}}, {false, {"commit", "trees"}}, {true, {"trees"}}, {true, {"trees"}}, {true, {"commit"}}};

  for (const auto& [index, row] : std::views::enumerate(rows)) {
    const auto& [is_up_to_date, expected_filters] = row;
    const auto pull = alice.open_pull("Fix", {{"fix", std::to_string(index)}});
    session.fetch({*git::CommitId::parse(repo.thread(pull).head_sha)});
    if (!is_up_to_date) push("another change");
    const auto merge_commit = *git::CommitId::parse(alice.merge(pull));
    filters.clear();

    session.fetch_merge_commit(merge_commit);

    EXPECT_EQ(filters, expected_filters) << "row " << index;
    auto& repository = session.get_repository();
    EXPECT_THAT(repository.diff_trees(repository.get_change(repository.commit(merge_commit))), testing::SizeIs(1));
  }
}

TEST_F(MirrorTest, OversizedBlobIsNotStoredAndIsRequestedOnce) {
  const auto commit = *git::CommitId::parse(
      alice.push("develop", {{"a", "one"}, {"large", std::string(git::max_blob_size + 1, 'x')}, {"z", "two"}}));
  int request_count = 0;
  const git::Transport transport = [&](auto&&... arguments) {
    ++request_count;
    get_transport()(arguments...);
  };
  git::MirrorSession session(mirror, transport);
  session.fetch({commit});
  auto& repository = session.get_repository();
  const auto get_id = [&](const char* path) {
    return repository.entry(repository.commit(commit).tree, path).value().id;
  };

  repository.prefetch(std::array{get_id("a"), get_id("large"), get_id("z")});

  request_count = 0;
  EXPECT_EQ(repository.read_blob(get_id("a")), "one");
  EXPECT_EQ(repository.read_blob(get_id("z")), "two");
  EXPECT_EQ(git::MirrorSession(mirror, transport).get_repository().read_blob(get_id("large")), std::nullopt);
  EXPECT_EQ(request_count, 0);
  EXPECT_NE(fake_github::run({{"git", "-C", directory, "cat-file", "-e", get_id("large").hex()}}).status, 0);
}

TEST_F(MirrorTest, PushUsesOnlyAdvertisedCapabilitiesAndReadsThemOnce) {
  const auto commit = push("one");
  int advertisement_count = 0;
  std::vector<std::string> pushes;
  const git::Transport transport = [&](const std::string& service, const std::optional<std::string>& body,
                                       const git::Sink& sink) {
    if (service == git::push_service && body) pushes.push_back(*body);
    if (service != git::push_service || body) return get_transport()(service, body, sink);
    ++advertisement_count;
    sink(git::format_pkt_line(fmt::format("{} refs/heads/develop{}report-status\n", commit, '\0')) + "0000");
  };
  for (const char* branch : {"one", "two"}) {
    git::MirrorSession session(mirror, transport);
    session.fetch({commit});
    session.push(std::array{git::BranchUpdate{branch, {}, commit, commit}});
    EXPECT_EQ(session.list_remote_branches().at(branch), commit);
  }

  EXPECT_EQ(advertisement_count, 1);
  EXPECT_THAT(pushes, testing::Each(testing::HasSubstr(" report-status0000")));
  EXPECT_THAT([&] { git::MirrorSession(mirror, transport).push(std::array{git::BranchUpdate{"one", commit}}); },
              testing::ThrowsMessage<git::PushRejected>(testing::HasSubstr("delete-refs")));
}

TEST_F(MirrorTest, FetchResponseWithoutPackfileIsProtocolError) {
  const git::Transport transport = [&](const std::string& service, const std::optional<std::string>& body,
                                       const git::Sink& sink) {
    body ? sink("0000") : get_transport()(service, body, sink);
  };
  EXPECT_THAT([&] { git::MirrorSession(mirror, transport).fetch({push("one")}); },
              testing::ThrowsMessage<git::ProtocolError>(testing::HasSubstr("no packfile")));
}

TEST_F(MirrorTest, GarbageCollectionDeletesPackWithoutIndex) {
  git::MirrorSession(mirror, get_transport()).fetch({push("one")});
  for (const auto& file : std::filesystem::recursive_directory_iterator(directory)) {
    if (file.path().filename() == "pack") fake_github::write_file(file.path() / "pack-0.pack", "PACK");
  }
  ASSERT_EQ(count_packs(), 2);

  mirror.collect_garbage();

  EXPECT_EQ(count_packs(), 1);
}

TEST_F(MirrorTest, PushWithStaleLeaseChangesNothing) {
  const auto first = push("one"), second = push("two"), third = push("three");
  alice.set_branch("topic", second.hex());
  git::MirrorSession session(mirror, get_transport());
  session.fetch({third});

  for (const git::BranchUpdate& update :
       {git::BranchUpdate{"topic", first, third, third}, {"topic", {}, third, third}, {"topic", first}}) {
    EXPECT_THAT([&] { session.push(std::array{update}); },
                testing::ThrowsMessage<git::Error>(testing::HasSubstr("moved")));
  }
  EXPECT_EQ(git::Remote(get_transport()).branches().at("topic"), second);
  session.push(std::array{git::BranchUpdate{"topic", second, first, first}});
  EXPECT_EQ(git::Remote(get_transport()).branches().at("topic"), first);
}

TEST_F(MirrorTest, TruncatedPackIsCorruption) {
  const auto commit = push("one");
  git::MirrorSession(mirror, get_transport()).fetch({commit});
  fake_github::run_for_output(
      {.arguments = {"sh", "-c", "chmod u+w objects/pack/* && truncate -s 40 objects/pack/*.pack"},
       .directory = directory});

  EXPECT_THROW(git::MirrorSession(mirror, get_transport()).fetch({commit}), git::CorruptionError);
}

TEST_F(MirrorTest, Sha256RepositoryIsNamedAsCause) {
  fake_github::run_for_output({{"git", "init", "--quiet", "--bare", "--object-format=sha256", parent.path()}});
  EXPECT_THAT([&] { git::Remote(create_transport(parent.path())).branches(); },
              testing::ThrowsMessage<git::UnsupportedServer>(testing::HasSubstr("object format is sha256")));
}

TEST_F(MirrorTest, EmptiedMirrorDoesNotOpenEnclosingRepository) {
  fake_github::run_for_output({{"git", "init", "--quiet", parent.path()}});
  std::filesystem::create_directories(directory);
  EXPECT_THROW(git::MirrorSession(mirror, get_transport()).get_repository(), git::CorruptionError);
}

TEST_F(MirrorTest, HangingFirstCloneBlocksNoOtherRepository) {
  auto& other = github.add_repo("acme/other", {.roles = {{"alice", "write"}}});
  fake_github::ServiceProcess service(CHERRYBOT_BINARY, github);
  github.interceptor.inject({.request = "widget.git/git-upload-pack",
                             .status = 0,
                             .times = fake_github::RequestInterceptor::always,
                             .hang = std::chrono::minutes{5}});
  for (auto* each : {&repo, &other}) {
    const fake_github::TestUser author(*each, "alice");
    author.set_branch("release/1", author.push("develop", {{"file", "text"}}));
    for (int fix = 0; fix < (each == &repo ? 20 : 1); ++fix)
      author.add_label(author.merge_pull("Fix", {{std::to_string(fix), "fixed"}}), "backport 1");
  }
  github.webhooks.set_target_ports({service.port()});
  service.start();
  github.webhooks.deliver_pending();

  EXPECT_TRUE(fake_github::wait_until([&] { return !other.list_pulls_into("release/1").empty(); })) << service.log();
  EXPECT_THAT(repo.list_pulls_into("release/1"), testing::IsEmpty());
  service.stop(SIGKILL);
  github.interceptor.clear_faults();
}

TEST(SignerTest, OpenSshVerifiesBothKeyTypesAndPassphraseIsRejected) {
  const fake_github::TempDirectory keys;
  const auto make_key = [&](const std::string& type, const std::string& passphrase) {
    const auto file = keys.path() / (type + passphrase);
    fake_github::run_for_output({{"ssh-keygen", "-q", "-t", type, "-N", passphrase, "-f", file}});
    return fake_github::read_file(file);
  };
  for (const char* type : {"ed25519", "rsa"}) {
    fake_github::write_file(keys.path() / "signature",
                            git::create_ssh_signer(make_key(type, ""))("signed text") + "\n");
    const std::vector<std::string> verify{"ssh-keygen", "-Y", "check-novalidate",       "-n",
                                          "git",        "-s", keys.path() / "signature"};
    EXPECT_EQ(fake_github::run({verify, "signed text"}).status, 0) << type;
    EXPECT_NE(fake_github::run({verify, "other text"}).status, 0) << type;

    // The third line of the file encodes bytes 52 to 104, and byte 80 is in the public key of both types.
    auto corrupt_key = fake_github::read_file(keys.path() / type);
    char& digit = corrupt_key.at(corrupt_key.find('\n') + 1 + 71 + 37);
    digit = digit == 'A' ? 'B' : 'A';
    EXPECT_THAT([&] { git::create_ssh_signer(corrupt_key); },
                testing::ThrowsMessage<git::Error>(testing::HasSubstr("does not match")));
  }
  EXPECT_THAT([&] { git::create_ssh_signer(make_key("ed25519", "passphrase")); },
              testing::ThrowsMessage<git::Error>(testing::HasSubstr("has a passphrase")));
}

}  // namespace
