// For each merge method, a backport contains its source's change and nothing else.
#include "tests/integration/integration_fixture.h"

namespace integration {
namespace {

using CommitTest = IntegrationTest;

TEST_F(CommitTest, LabelledMergeProducesSameTreeAsGit) {
  const auto fix = label_and_merge();

  const auto backport = get_backport(fix);
  const auto landed = get_pull(fix).landed.back();
  const auto commits = list_pull_commits(backport);
  ASSERT_THAT(commits, SizeIs(1));
  EXPECT_EQ(commits[0].tree, git.pick(landed, repo.tip(release)));
  EXPECT_THAT(commits[0].parents, ElementsAre(repo.tip(release)));
  EXPECT_EQ(commits[0].author, get_identity("alice"));
  EXPECT_THAT(commits[0].message, HasSubstr("(cherry picked from commit " + landed + ")"));
  EXPECT_EQ(get_pull(backport).title, "[release/3.3] Fix the leak (#1)");
  EXPECT_THAT(list_service_comments(fix),
              ElementsAre(contains_all_ignore_case({release, format_source_reference(backport)})));
  EXPECT_THAT(repo.list_runs_for_pull(backport), SizeIs(1));
  EXPECT_EQ(get_check_conclusion(backport), "pending");
}

struct MethodRow {
  const char* name;
  Method method;
};
class MergeMethodTest : public IntegrationTest, public testing::WithParamInterface<MethodRow> {};
INSTANTIATE_TEST_SUITE_P(Methods, MergeMethodTest,
                         testing::Values(MethodRow{"Squash", Method::squash}, MethodRow{"Rebase", Method::rebase},
                                         MethodRow{"Merge", Method::merge}),
                         get_case_name);

TEST_P(MergeMethodTest, PicksWholeChangeAndNoAdjacentCommit) {
  const auto fix = alice.open_pull("Fix the leak", create_file_change("pool", "first_try();"));
  alice.push_to(fix, create_file_change("pool"), "Try again");
  alice.push_to(fix, {{"tests/leak.cc", "check();\n"}}, "Test it");
  bob.push(default_branch, create_file_change("cache"));
  bob.push(default_branch, create_file_change("queue"));

  label_and_merge(fix, {release}, GetParam().method);

  EXPECT_THAT(list_changed_paths(get_backport(fix)), ElementsAre("src/pool.cc", "tests/leak.cc"));
  EXPECT_EQ(read_pull_file(get_backport(fix)), generate_file_content("pool", {{10, "fixed();"}}));
}

TEST_P(MergeMethodTest, EmptyOrPresentCommitIsNoConflict) {
  maintainer.push(release, create_file_change("cache"));
  const auto fix = alice.open_pull("Fix the leaks", create_file_change("pool"));
  alice.push_to(fix, {}, "Wake CI");
  alice.push_to(fix, create_file_change("cache"), "Fix the cache");
  alice.push_to(fix, create_file_change("queue"), "Fix the queue");

  label_and_merge(fix, {release}, GetParam().method);

  EXPECT_THAT(list_changed_paths(get_backport(fix)), ElementsAre("src/pool.cc", "src/queue.cc"));
  EXPECT_FALSE(get_pull(get_backport(fix)).draft);
}

TEST_P(MergeMethodTest, MergedSideBranchIsPickedOnce) {
  const auto external_pull = git.edit(repo.tip(default_branch), create_file_change("cache"), "Fix the cache", "bob");
  const auto fix = alice.open_pull("Fix the leaks", create_file_change("pool"));
  const auto ours = get_pull(fix).head_sha;
  repo.set_head(
      fix, git.commit(*git.merge(ours, external_pull), {ours, external_pull}, "Merge Bob's\n", get_identity("alice")),
      "alice");

  label_and_merge(fix, {release}, GetParam().method);

  EXPECT_THAT(list_changed_paths(get_backport(fix)), ElementsAre("src/cache.cc", "src/pool.cc"));
  EXPECT_EQ(read_pull_file(get_backport(fix), "src/cache.cc"), generate_file_content("cache", {{10, "fixed();"}}));
}

TEST_P(MergeMethodTest, MergeQueueBatchIsSplitBySource) {
  const auto first = alice.open_pull("Fix the pool", create_file_change("pool"));
  const auto second = alice.open_pull("Fix the cache", create_file_change("cache"));
  alice.push_to(second, create_file_change("queue"));
  for (const auto fix : {first, second}) alice.add_label(fix, format_request_label(release));

  repo.merge({first, second}, GetParam().method, merge_queue_login);
  bot.run_until_idle();

  EXPECT_THAT(list_changed_paths(get_backport(first)), ElementsAre("src/pool.cc"));
  EXPECT_THAT(list_changed_paths(get_backport(second)), ElementsAre("src/cache.cc", "src/queue.cc"));
}

TEST_F(CommitTest, MergeCommitExcludesEarlierSquashedChange) {
  const auto feature = bob.open_pull("Not for a release", create_file_change("cache"));
  const auto fix = alice.open_pull("Fix the leak", create_file_change("pool"), {.start = get_pull(feature).head_sha});
  bob.merge(feature, Method::squash);

  label_and_merge(fix, {release}, Method::merge);

  EXPECT_THAT(list_changed_paths(get_backport(fix)), ElementsAre("src/pool.cc"));
}

TEST_F(CommitTest, RebasedSeriesKeepsItsCommits) {
  const auto fix = alice.open_pull("Fix the pool", create_file_change("pool"));
  bob.push_to(fix, create_file_change("cache"), "Fix the cache");

  label_and_merge(fix, {release}, Method::rebase);

  const auto commits = list_pull_commits(get_backport(fix));
  ASSERT_THAT(commits, SizeIs(2));
  EXPECT_THAT(commits[0].message, StartsWith("Fix the pool"));
  EXPECT_EQ(commits[1].author, get_identity("bob"));
}

TEST_F(CommitTest, ResolutionInBackMergeIsPickedWithoutDefaultBranch) {
  const auto fix = alice.open_pull("Fix the leak", create_file_change("pool"));
  bob.push(default_branch, create_file_change("cache"));
  push_to_all_branches(create_file_change("pool", "reworked();"));
  const auto settled = git.show(
      git.edit(repo.tip(default_branch), create_file_change("pool", "reworked(); fixed();"), "Settle", "alice"));
  repo.set_head(fix,
                git.commit(settled.tree, {get_pull(fix).head_sha, repo.tip(default_branch)}, "Merge\n", settled.author),
                "alice");

  label_and_merge(fix, {release}, Method::merge);

  EXPECT_THAT(list_changed_paths(get_backport(fix)), ElementsAre("src/pool.cc"));
  EXPECT_EQ(read_pull_file(get_backport(fix)), generate_file_content("pool", {{10, "reworked(); fixed();"}}));
}

TEST_F(CommitTest, EmptySourceIsReported) {
  const auto fix = label_and_merge(Files{});

  EXPECT_THAT(list_backports(), IsEmpty());
  EXPECT_THAT(get_service_output(fix), contains_all_ignore_case({"nothing"}));
}

TEST_F(CommitTest, PresentChangeIsReportedAndNotPicked) {
  maintainer.push(release, create_file_change("pool"), "Fix it here first");

  const auto fix = label_and_merge();

  EXPECT_THAT(list_backports(), IsEmpty());
  EXPECT_THAT(get_service_output(fix), contains_all_ignore_case({"already"}));
  EXPECT_EQ(get_backport_state(fix), "already");
}

TEST_F(CommitTest, DependentChangeWaitsForPrerequisiteBackport) {
  const auto first = alice.merge_pull("Rework the pool", create_file_change("pool", "reworked();"));
  const auto second = alice.merge_pull("Fix the leak", create_file_change("pool", "reworked(); fixed();"));
  for (const auto fix : {first, second}) alice.add_label(fix, format_request_label(release));
  bot.run_until_idle();
  const auto waiting = get_backport(second);
  EXPECT_THAT(get_service_output(waiting), HasSubstr(format_source_reference(get_backport(first))));

  maintainer.merge(get_backport(first));
  bot.run_until_idle();

  EXPECT_FALSE(get_pull(waiting).draft);
  EXPECT_THAT(list_pull_commits(waiting), SizeIs(1));
  EXPECT_EQ(read_pull_file(waiting), generate_file_content("pool", {{10, "reworked(); fixed();"}}));
}

TEST_F(CommitTest, MergeIntoFeatureBranchIsNotPicked) {
  alice.open_pull("Rework the pool", create_file_change("pool"), {.branch = "rework"});

  const auto stacked = label_and_merge(create_file_change("cache"), {release}, {.base = "rework"});

  EXPECT_THAT(list_backports(), IsEmpty());
  EXPECT_THAT(get_service_output(stacked), contains_all_ignore_case({"rework", "source branch"}));
}

TEST_F(CommitTest, HeadPushedToDefaultBranchCountsAsMerged) {
  const auto fix = alice.open_pull("Fix the pool", create_file_change("pool"));
  const auto head = alice.push_to(fix, create_file_change("cache"));
  alice.add_label(fix, format_request_label(release));

  maintainer.set_branch(default_branch, head);
  bot.run_until_idle();

  EXPECT_THAT(list_changed_paths(get_backport(fix)), ElementsAre("src/cache.cc", "src/pool.cc"));
}

TEST_F(CommitTest, MessageKeepsTrailersAndCannotSkipCi) {
  const auto fix = alice.open_pull("Fix the leak", create_file_change("pool"));
  alice.add_label(fix, format_request_label(release));
  repo.merge({fix}, Method::squash, "alice",
             "Fix the leak [skip ci]\n\nWhy.\n\nCo-authored-by: " + get_identity("bob"));
  bot.run_until_idle();

  const auto backport = get_backport(fix);
  EXPECT_THAT(git({"log", "-1", "--format=%(trailers)", get_pull(backport).head_sha}),
              HasSubstr("Co-authored-by: bob"));
  EXPECT_THAT(repo.list_runs_for_pull(backport), SizeIs(1));
}

TEST_F(CommitTest, SignOffIsAppendedToExistingOnes) {
  configure("commits: {sign_off: true}");

  const auto fix = label_and_merge(create_file_change("pool"), {release},
                                   {.message = "Fix\n\nSigned-off-by: " + get_identity("bob")});

  const auto commit = list_pull_commits(get_backport(fix)).at(0);
  EXPECT_THAT(commit.committer, HasSubstr(app_slug));
  EXPECT_THAT(commit.message, AllOf(HasSubstr("Signed-off-by: " + commit.committer), HasSubstr("Signed-off-by: bob"),
                                    Not(HasSubstr("Signed-off-by: alice"))));
}

TEST_F(CommitTest, CommitterIsConfigurable) {
  configure("commits: {committer: 'Release Bot <release@example.com>'}");

  const auto commit = list_pull_commits(open_backport()).at(0);

  EXPECT_EQ(commit.author, get_identity("alice"));
  EXPECT_EQ(commit.committer, "Release Bot <release@example.com>");
}

TEST_F(CommitTest, SigningKeySatisfiesRequiredSignatures) {
  const TempDirectory keys;
  run_for_output({{"ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", keys.path() / "key"}});
  write_file(keys.path() / "signers", "* " + read_file(keys.path() / "key.pub"));
  bot.options.signing_key = read_file(keys.path() / "key");
  bot.start();
  repo.state()->setup.rulesets = {{.branches = {release}, .requires_signatures = true}};
  configure("merge: {auto: true}");

  const auto backport = open_backport();
  approve_and_pass_ci(backport);

  const auto signers = "gpg.ssh.allowedSignersFile=" + (keys.path() / "signers").string();
  const auto verified = git.attempt({"-c", signers, "verify-commit", get_pull(backport).head_sha});
  EXPECT_EQ(verified.status, 0) << verified.errors;
  EXPECT_TRUE(get_pull(backport).is_merged());
}

TEST_F(CommitTest, MissingSigningKeyIsReportedAsBlocker) {
  repo.state()->setup.rulesets = {{.branches = {release}, .requires_signatures = true}};

  EXPECT_THAT(get_service_output(open_backport()), contains_all_ignore_case({"signatures", "--signing-key-file"}));
}

}  // namespace
}  // namespace integration
