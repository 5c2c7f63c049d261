// Assignees, reviewers and mentions.
#include "tests/integration/integration_fixture.h"

namespace integration {
namespace {

using ParticipantTest = IntegrationTest;

TEST_F(ParticipantTest, AssigneesAndReviewersComeFromSource) {
  configure("pull_request: {assign: [author, merger, requester], reviewers: [original, '@acme/release']}");
  const auto fix = alice.open_pull("Fix the leak", create_file_change("pool"));
  bob.approve(fix);
  carol.add_label(fix, format_request_label(release));

  maintainer.merge(fix);
  bot.run_until_idle();

  const auto backport = get_pull(get_backport(fix));
  EXPECT_THAT(backport.assignees, UnorderedElementsAre("alice", "mia", "carol"));
  EXPECT_THAT(backport.reviewers, ElementsAre("bob"));
  EXPECT_THAT(backport.team_reviewers, ElementsAre("release"));
}

TEST_F(ParticipantTest, NonCollaboratorReviewerDoesNotAffectOthers) {
  configure("pull_request: {reviewers: [bob, sam, carol]}");

  EXPECT_THAT(get_pull(open_backport()).reviewers, UnorderedElementsAre("bob", "carol"));
}

TEST_F(ParticipantTest, DeletedAccountsAreIgnored) {
  configure("pull_request: {assign: author, reviewers: original}\napprovals: {carry_over: true}");
  maintainer.push(release, create_file_change("pool", "only_here();"));
  const auto fix = alice.open_pull("Fix the leak", create_file_change("pool"));
  bob.approve(fix);
  carol.add_label(fix, format_request_label(older));
  for (const char* login : {"alice", "bob", "carol"}) repo.delete_account(login);

  maintainer.add_label(fix, format_request_label(release));
  maintainer.merge(fix);
  bot.run_until_idle();

  const auto backport = get_backport(fix);
  EXPECT_THAT(list_backports(older), IsEmpty());
  EXPECT_THAT(get_pull(backport).reviewers, IsEmpty());
  EXPECT_THAT(get_pull(backport).assignees, IsEmpty());
  EXPECT_THAT(get_service_output(fix) + get_service_output(backport),
              AllOf(HasSubstr("@mia"), Not(HasSubstr("ghost"))));
}

TEST_F(ParticipantTest, CleanPickMentionsNoUser) {
  const auto fix = label_and_merge();

  EXPECT_THAT(get_service_output(fix) + get_service_output(get_backport(fix)), Not(HasSubstr("@")));
}

TEST_F(ParticipantTest, ConflictsMentionAuthorOnce) {
  for (const auto& target : {release, older}) maintainer.push(target, create_file_change("pool", "only_here();"));

  const auto fix = label_and_merge(create_file_change("pool"), {release, older});

  EXPECT_EQ(count_occurrences(get_service_output(fix) + get_service_output(get_backport(fix)) +
                                  get_service_output(get_backport(fix, older)),
                              "@alice"),
            1);
}

TEST_F(ParticipantTest, BotSourceConflictMentionsMerger) {
  maintainer.push(release, create_file_change("pool", "only_here();"));
  const auto bump = TestUser(repo, "dependabot[bot]", &clock).open_pull("Bump the pool", create_file_change("pool"));
  bob.add_label(bump, format_request_label(release));

  carol.merge(bump);
  bot.run_until_idle();

  EXPECT_THAT(get_service_output(bump),
              AllOf(HasSubstr("@carol"), Not(HasSubstr("@dependabot")), Not(HasSubstr("@bob"))));
}

TEST_F(ParticipantTest, RejectedPushIsReportedOnceAndRetried) {
  repo.reject_pushes("an App needs the `workflows` permission for this push");

  const auto fix = label_and_merge();
  bot.advance_time(1min);
  EXPECT_THAT(list_service_comments(fix), ElementsAre(contains_all_ignore_case({"workflows", "permission"})));
  EXPECT_EQ(count_occurrences(get_service_output(fix), "@alice"), 1);
  EXPECT_EQ(get_backport_state(fix), "failed");

  repo.reject_pushes("");
  alice.comment(fix, "/cherry-pick retry");
  bot.run_until_idle();
  EXPECT_THAT(get_service_output(fix),
              AllOf(HasSubstr(format_source_reference(get_backport(fix))), Not(HasSubstr("workflows"))));
}

TEST_F(ParticipantTest, RequesterIsKeptAfterMerge) {
  maintainer.merge(open_backport());
  bot.run_until_idle();

  EXPECT_THAT(bot.get_admin_page("/api/backports?repo=acme/engine"),
              testing::ContainsRegex(R"("requester": ?"alice")"));
}

}  // namespace
}  // namespace integration
