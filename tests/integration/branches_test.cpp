// Branches and repositories that conflict with a backport, or are deleted or renamed.
#include "tests/integration/integration_fixture.h"

namespace integration {
namespace {

using BranchTest = IntegrationTest;

const std::string first_branch = "cherry-pick/1/release/3.3";

class ConflictingBranchTest : public IntegrationTest, public testing::WithParamInterface<const char*> {};
INSTANTIATE_TEST_SUITE_P(Names, ConflictingBranchTest, testing::Values("cherry-pick", "cherry-pick/1"));

TEST_P(ConflictingBranchTest, IsReportedAndNotModified) {
  const auto external_pull = repo.tip(older);
  bob.set_branch(GetParam(), external_pull);

  const auto fix = label_and_merge();
  EXPECT_THAT(get_service_output(fix), contains_all_ignore_case({fmt::format("`{}`", GetParam()), "in the way"}));
  EXPECT_EQ(repo.tip(GetParam()), external_pull);

  bob.set_branch(GetParam(), {});
  bob.comment(fix, "/cherry-pick retry");
  bot.run_until_idle();
  EXPECT_THAT(list_backports(), SizeIs(1));
}

TEST_F(BranchTest, OrphanServiceBranchIsReused) {
  repo.set_branch(first_branch, git.edit(repo.tip(release), create_file_change("cache"), "An earlier try", app_login),
                  app_login);

  EXPECT_THAT(list_changed_paths(open_backport()), ElementsAre("src/pool.cc"));
}

TEST_F(BranchTest, OrphanBranchWithUserPullRequestIsKept) {
  github.interceptor.inject({.request = "POST .*/pulls$", .status = 422, .times = RequestInterceptor::always});
  label_and_merge();

  const auto external_pull =
      repo.open_pull({.title = "Cherry pick #1 to release/3.3", .base = release, .head = first_branch}, "bob");
  bot.advance_time(1min);

  EXPECT_TRUE(get_pull(external_pull).is_open());
}

TEST_F(BranchTest, OrphanBranchWithUserPushIsKeptRegardlessOfAuthor) {
  const auto external_pull = git.edit(repo.tip(release), create_file_change("cache"), "Amended by hand", app_login);
  bob.set_branch(first_branch, external_pull);

  const auto fix = label_and_merge();

  EXPECT_EQ(repo.tip(first_branch), external_pull);
  EXPECT_THAT(list_backports(), IsEmpty());
  EXPECT_THAT(get_service_output(fix), contains_all_ignore_case({first_branch, "kept"}));
}

TEST_F(BranchTest, ClosedBackportBranchIsDeletedUnlessItHasUserCommits) {
  const auto fix = label_and_merge(create_file_change("pool"), {release, older});
  const auto external_pull = bob.push_to(get_backport(fix, older), create_file_change("cache"));

  for (const auto& target : {release, older}) maintainer.close(get_backport(fix, target));
  bot.run_until_idle();

  EXPECT_EQ(repo.tip(first_branch), "");
  EXPECT_EQ(repo.tip("cherry-pick/1/release/3.2"), external_pull);
}

TEST_F(BranchTest, PushConcurrentWithRebuildIsNotOverwritten) {
  configure("ci: {retries: 0}");
  const auto backport = open_backport();
  finish_ci(backport, {"Test"});
  Sha external_pull;
  github.interceptor.inject({.request = "git-receive-pack", .status = 0, .on_request = [&] {
                               external_pull = bob.push_to(backport, create_file_change("cache"));
                             }});

  maintainer.push(release, {{"build.sh", "make\n"}});
  bot.advance_time(10s);

  ASSERT_NE(external_pull, "");
  EXPECT_TRUE(git.is_ancestor(external_pull, get_pull(backport).head_sha));
}

TEST_F(BranchTest, DeletedForkOrBranchChangesNothing) {
  const auto from_fork = alice.open_pull("Fix the pool", create_file_change("pool"));
  const auto from_branch = alice.open_pull("Fix the cache", create_file_change("cache"), {.branch = "cache-fix"});
  alice.push_to(from_branch, create_file_change("queue"));
  for (const auto fix : {from_fork, from_branch}) alice.merge(fix, Method::rebase);
  repo.state()->threads.at(from_fork).fork_deleted = true;
  alice.set_branch("cache-fix", {});

  for (const auto fix : {from_fork, from_branch}) alice.add_label(fix, format_request_label(release));
  bot.run_until_idle();

  EXPECT_THAT(list_changed_paths(get_backport(from_fork)), ElementsAre("src/pool.cc"));
  EXPECT_THAT(list_changed_paths(get_backport(from_branch)), ElementsAre("src/cache.cc", "src/queue.cc"));
}

struct RenameRow {
  const char* name;
  const char* new_name;
  bool sends_webhook;
};
class RenameTest : public IntegrationTest, public testing::WithParamInterface<RenameRow> {};
INSTANTIATE_TEST_SUITE_P(Ways, RenameTest,
                         testing::Values(RenameRow{"Renamed", "acme/motor", true},
                                         RenameRow{"RenamedUnheard", "acme/motor", false},
                                         RenameRow{"Transferred", "globex/engine", true},
                                         RenameRow{"TransferredUnheard", "globex/engine", false}),
                         get_case_name);

TEST_P(RenameTest, OpenBackportsStayTrackedWithoutDuplicates) {
  const auto fix = label_and_merge();
  const auto backport = get_backport(fix);

  github.rename(repo, GetParam().new_name);
  if (!GetParam().sends_webhook) github.webhooks.drop_pending();
  bot.sync();
  alice.add_label(fix, format_request_label(older));
  approve_and_pass_ci(backport);

  EXPECT_THAT(list_backports(), ElementsAre(backport));
  EXPECT_THAT(list_backports(older), SizeIs(1));
  EXPECT_EQ(get_backport_state(fix), "ready");
  EXPECT_THAT(list_service_comments(fix), SizeIs(1));
}

TEST_F(BranchTest, EachInstallationUsesItsOwnToken) {
  auto& other = github.add_repo("globex/motor", {.roles = {{"gus", "write"}}});
  const TestUser gus(other, "gus", &clock);
  gus.set_branch(release, gus.push("develop", create_file_change("pool", "broken();")));
  gus.add_label(gus.merge_pull("Fix the motor", create_file_change("pool")), format_request_label(release));

  label_and_merge();

  EXPECT_THAT(other.list_pulls_into(release), SizeIs(1));
  EXPECT_THAT(list_backports(), SizeIs(1));
}

TEST_F(BranchTest, UninstalledRepositoryDataIsDeleted) {
  const auto has_mirror = [&, id = std::to_string(repo.state()->id)] {
    const std::filesystem::recursive_directory_iterator entries(bot.options.data_dir);
    return std::ranges::any_of(entries,
                               [&](const auto& entry) { return entry.path().filename().string().starts_with(id); });
  };
  label_and_merge();
  ASSERT_TRUE(has_mirror());

  github.uninstall(repo);
  bot.run_until_idle();

  EXPECT_FALSE(has_mirror());
  EXPECT_THAT(bot.get_admin_page("/"), Not(HasSubstr("acme/engine")));
}

TEST_F(BranchTest, RequestIsPickedWhenBranchIsCreatedLater) {
  const auto cut = repo.tip(default_branch);
  label_and_merge(create_file_change("pool"), {"release/3.4"});

  maintainer.set_branch("release/3.4", cut);
  bot.run_until_idle();

  EXPECT_THAT(list_backports("release/3.4"), SizeIs(1));
}

TEST_F(BranchTest, DeletedTargetEndsItsBackports) {
  const auto fix = label_and_merge();

  maintainer.set_branch(release, {});
  bot.run_until_idle();

  EXPECT_EQ(get_backport_state(fix), "closed");
  EXPECT_EQ(repo.tip(first_branch), "");
}

TEST_F(BranchTest, BackportDoesNotRestoreCommitRemovedByForcePush) {
  configure("merge: {auto: true}");
  const auto good = repo.tip(release);
  maintainer.push(release, {{"password.txt", "hunter2\n"}}, "A mistake");
  const auto backport = open_backport();

  maintainer.set_branch(release, good);
  bot.run_until_idle();

  EXPECT_THAT(list_changed_paths(backport), ElementsAre("src/pool.cc"));
}

TEST_F(BranchTest, BackportWithUserCommitsOnRemovedBaseIsBlockedWithWorkingCommands) {
  const auto good = repo.tip(release);
  maintainer.push(release, {{"password.txt", "hunter2\n"}}, "A mistake");
  const auto backport = open_backport();
  carol.push_to(backport, create_file_change("cache"));
  approve_and_pass_ci(backport);

  maintainer.set_branch(release, good);
  bot.run_until_idle();
  EXPECT_THAT(get_gate_check(backport).title, contains_all_ignore_case({"forced off"}));

  run_in_fresh_clone(carol, get_printed_commands(backport, ""));
  bot.run_until_idle();
  EXPECT_THAT(list_changed_paths(backport), ElementsAre("src/cache.cc", "src/pool.cc"));
  EXPECT_EQ(get_check_conclusion(backport), "pending");
}

TEST_F(BranchTest, UserCommitBelowPickIsNotUnreachableBase) {
  const auto backport = open_backport();
  const auto needed = git.edit(repo.tip(release), create_file_change("cache"), "Prepare", "carol");

  carol.set_branch(get_pull(backport).head,
                   git.edit(needed, create_file_change("pool"), list_pull_commits(backport).at(0).message, "carol"));
  approve_and_pass_ci(backport);

  EXPECT_EQ(get_check_conclusion(backport), "success");
}

TEST_F(BranchTest, TargetsAtSameCommitGetSeparateHeadsAndChecks) {
  maintainer.set_branch("release/3.4", repo.tip(release));
  const auto fix = label_and_merge(create_file_change("pool"), {release, "release/3.4"});

  approve_and_pass_ci(get_backport(fix));

  EXPECT_EQ(get_check_conclusion(get_backport(fix)), "success");
  EXPECT_EQ(get_check_conclusion(get_backport(fix, "release/3.4")), "pending");
}

TEST_F(BranchTest, HeadSharedByTwoTargetsPassesOnlyForBoth) {
  configure("branches: {'release/3.2': {frozen: true}}");
  const auto head = git.edit(git.show(release).parents.at(0), create_file_change("pool"), "Fix the leak", "alice");
  const auto free = repo.open_pull({.title = "Fix", .base = release, .head = "fix", .fork_sha = head}, "alice");
  const auto frozen = repo.open_pull({.title = "Fix", .base = older, .head = "fix-too", .fork_sha = head}, "alice");
  bob.approve(frozen);
  approve_and_pass_ci(free);
  EXPECT_THAT(get_gate_check(free).title, contains_all_ignore_case({"frozen"}));

  alice.close(frozen);
  bot.run_until_idle();
  EXPECT_EQ(get_check_conclusion(free), "success");
}

TEST_F(BranchTest, RetargetedBackportIsUnmodifiedAndNotCountedForOriginalTarget) {
  maintainer.set_branch("release/3.4", repo.tip(release));
  const auto backport = open_backport();

  repo.set_base(backport, "release/3.4", "alice");
  alice.comment(1, "/cherry-pick retry");
  bot.run_until_idle();
  EXPECT_TRUE(get_pull(backport).is_open());
  EXPECT_EQ(get_backport_state(1), "failed");

  maintainer.merge(backport);
  bot.run_until_idle();
  EXPECT_EQ(get_backport_state(1), "open");
  EXPECT_EQ(get_backport_state(1, "release/3.4"), "merged");
}

TEST_F(BranchTest, BackportFollowsTargetRename) {
  const auto backport = get_backport(label_and_merge(create_file_change("pool"), {"3.3"}));

  maintainer.set_branch("release/v3.3", repo.tip(release));
  repo.set_base(backport, "release/v3.3", "mia");
  maintainer.set_branch(release, "");
  bot.run_until_idle();
  maintainer.merge(backport);
  bot.run_until_idle();

  EXPECT_THAT(list_backports("release/v3.3"), ElementsAre(backport));
  EXPECT_EQ(get_backport_state(1, "release/v3.3"), "merged");
}

TEST_F(BranchTest, MergedBranchIsKeptWhileUserPullRequestUsesIt) {
  const auto backport = open_backport();
  const auto external_pull =
      repo.open_pull({.title = "For 3.2 too", .base = older, .head = get_pull(backport).head}, "alice");

  maintainer.merge(backport);
  bot.run_until_idle();
  EXPECT_TRUE(get_pull(external_pull).is_open());

  alice.close(external_pull);
  bot.run_until_idle();
  EXPECT_EQ(repo.tip(get_pull(backport).head), "");
}

TEST_F(BranchTest, BackportIsClosedWhenTargetGainsItsChange) {
  const auto fix = label_and_merge();

  maintainer.push(release, create_file_change("pool"), "Fix it here in a hurry");
  bot.run_until_idle();

  EXPECT_FALSE(get_pull(get_backport(fix)).is_open());
  EXPECT_EQ(get_backport_state(fix), "already");
}

}  // namespace
}  // namespace integration
