// Opening, reviewing and merging pull requests.
#include <fmt/format.h>

#include <utility>

#include "tests/fake_github/repo.h"

namespace fake_github {

Number Repo::open_pull(const NewPullRequest& opening, const std::string& actor) {
  const auto held = state();
  const bool from_fork = !opening.fork_sha.empty();
  Thread tried{.base = opening.base, .head_sha = from_fork ? opening.fork_sha : tip(opening.head)};
  if (tried.head_sha.empty()) throw ApiError::invalid({}, "head");
  if (tip(opening.base).empty()) throw ApiError::invalid({}, "base");
  for (const auto& [number, other] : state_.threads)
    if (!from_fork && other.is_open() && other.fork.empty() && other.head == opening.head && other.base == opening.base)
      throw ApiError::invalid(fmt::format("A pull request already exists for {}:{}.", state_.owner(), opening.head));
  load_commits(tried);
  if (tried.commits.empty())
    throw ApiError::invalid(fmt::format("No commits between {} and {}", opening.base, opening.head));
  if (opening.draft && !state_.setup.allows_drafts)
    throw ApiError::invalid("Draft pull requests are not supported in this repository.");

  auto& pull = add_thread(opening.title, opening.body, actor);
  pull.base = opening.base;
  pull.head = opening.head;
  pull.base_sha = tried.base_sha;
  pull.head_sha = tried.head_sha;
  pull.commits = std::move(tried.commits);
  pull.fork = from_fork ? actor : "";
  pull.draft = opening.draft;
  pull.stack_base = opening.stack_base;
  git_({"update-ref", fmt::format("refs/pull/{}/head", pull.number), pull.head_sha});
  changed(pull, "opened", actor);
  return pull.number;
}

void Repo::load_commits(Thread& pull) {
  pull.base_sha = tip(pull.base);
  pull.commits = git_.log({pull.base_sha + ".." + pull.head_sha});
}

void Repo::set_head(Number number, const Sha& sha, const std::string& actor) {
  const auto held = state();
  auto& pull = get_mutable_thread(number);
  if (pull.fork.empty())
    set_branch(pull.head, sha, actor);
  else
    on_head_moved(pull, sha, !git_.is_ancestor(pull.head_sha, sha), actor);
}

void Repo::on_head_moved(Thread& pull, const Sha& sha, bool forced, const std::string& actor) {
  const Sha before = std::exchange(pull.head_sha, sha);
  load_commits(pull);
  git_({"update-ref", fmt::format("refs/pull/{}/head", pull.number), sha});
  dequeue(pull.number);
  if (forced) record(pull, "head_ref_force_pushed", actor, sha);
  const bool dismisses = std::ranges::any_of(state_.get_rulesets(pull.base), &Ruleset::dismisses_stale_reviews);
  for (auto& review : pull.reviews) {
    if (forced && state_.setup.force_push_moves_reviews) review.commit = sha;
    if (dismisses && review.state == "APPROVED") dismiss_review(pull.number, review.id, actor);
  }
  changed(pull, "synchronize", actor, before);
}

void Repo::set_base(Number number, const std::string& base, const std::string& actor) {
  const auto held = state();
  auto& pull = get_mutable_thread(number);
  if (tip(base).empty()) throw ApiError::invalid("Proposed base branch was not found");
  pull.base = base;
  load_commits(pull);
  record(pull, "base_ref_changed", actor);
  changed(pull, "edited", actor, "base");
}

void Repo::set_draft(Number number, bool draft, const std::string& actor) {
  const auto held = state();
  auto& pull = get_mutable_thread(number);
  if (draft && !state_.setup.allows_drafts)
    throw ApiError(422, "Draft pull requests are not supported in this repository.");
  if (std::exchange(pull.draft, draft) == draft) return;
  record(pull, draft ? "convert_to_draft" : "ready_for_review", actor);
  changed(pull, draft ? "converted_to_draft" : "ready_for_review", actor);
}

Id Repo::review(Number number, const std::string& verdict, const std::string& actor) {
  const auto held = state();
  auto& pull = get_mutable_thread(number);
  if (actor == pull.author && verdict != "COMMENTED") throw ApiError(422, "Can not approve your own pull request");
  pull.updated = clock_.now();
  pull.reviews.push_back({next_id(), actor, verdict, pull.head_sha, pull.updated});
  std::erase(pull.reviewers, actor);
  emitter_.review(pull, pull.reviews.back(), "submitted", actor);
  return pull.reviews.back().id;
}

void Repo::dismiss_review(Number number, Id review, const std::string& actor) {
  const auto held = state();
  auto& pull = get_mutable_thread(number);
  const auto found = std::ranges::find(pull.reviews, review, &Review::id);
  if (found == pull.reviews.end()) throw ApiError::not_found();
  found->state = "DISMISSED";
  pull.updated = clock_.now();
  emitter_.review(pull, *found, "dismissed", actor);
}

std::optional<Sha> Repo::test_merge(Number number) const {
  const auto held = state();
  const auto& pull = get_mutable_thread(number);
  const Sha base = tip(pull.base);
  if (!pull.commits.empty() && base == pull.base_sha && pull.commits.front().parents == std::vector<std::string>{base})
    return pull.commits.back().tree;
  const auto [known, is_new] = test_merges_.try_emplace({base, pull.head_sha});
  if (is_new) known->second = git_.merge(base, pull.head_sha);
  return known->second;
}

std::string Repo::find_unmet_rule(Number number, const Sha& checked) const {
  const auto held = state();
  const auto& pull = get_mutable_thread(number);
  std::map<std::string, bool> approves;
  for (const auto& review : pull.reviews)
    if (review.state != "COMMENTED" && state_.can_write(review.author))
      approves[review.author] = review.state == "APPROVED";
  const auto passes = [&](const std::string& name) {
    const auto run = check(checked, name);
    const auto statuses = list_statuses_for_commit(checked);
    const auto status = std::ranges::find(statuses, name, &Status::context);
    if (status == statuses.end()) return run && run->passed();
    return status->state == "success" && (!run || run->passed());
  };
  const auto is_signed = [&](const Commit& commit) {
    return git_({"cat-file", "commit", commit.sha}).contains("\ngpgsig ");
  };
  for (const auto& rules : state_.get_rulesets(pull.base)) {
    if (std::ranges::count_if(approves, [](const auto& approve) { return approve.second; }) < rules.approvals)
      return fmt::format("At least {} approving review is required by reviewers with write access.", rules.approvals);
    for (const auto& name : rules.required_checks)
      if (!passes(name)) return fmt::format("Required status check \"{}\" is expected.", name);
    if (rules.is_strict && !git_.is_ancestor(tip(pull.base), checked))
      return "Head branch is out of date. Review and try the merge again.";
    if (rules.requires_signatures && !std::ranges::all_of(pull.commits, is_signed))
      return "Commits must have verified signatures.";
  }
  return {};
}

std::vector<Sha> Repo::list_commits_to_merge(const Thread& pull, const Sha& onto, Method method,
                                             const std::string& message) {
  const auto clean = [](const std::optional<Sha>& tree) {
    if (!tree) throw ApiError(405, "Pull Request is not mergeable");
    return *tree;
  };
  std::vector<Sha> landed;
  if (method == Method::rebase) {
    Sha last = onto;
    for (const auto& commit : git_.log({"--no-merges", onto + ".." + pull.head_sha})) {
      // GitHub drops the commits that were empty to begin with.
      if (commit.changes.empty()) continue;
      last = git_.commit(clean(git_.pick(commit.sha, last)), {last}, commit.message, commit.author);
      landed.push_back(last);
    }
    if (landed.empty()) throw ApiError(405, "This branch can't be rebased");
    return landed;
  }
  const Sha tree = clean(onto == tip(pull.base) ? test_merge(pull.number) : git_.merge(onto, pull.head_sha));
  const auto worded = [&](const std::string& usual) { return (message.empty() ? usual : message) + '\n'; };
  if (method == Method::squash) {
    auto usual = fmt::format("{} (#{})", pull.title, pull.number);
    const auto& first = pull.commits.front().message;
    if (const auto subject_size = first.find("\n\n"); pull.commits.size() == 1 && subject_size != std::string::npos)
      usual += first.substr(subject_size, first.find_last_not_of('\n') + 1 - subject_size);
    return {git_.commit(tree, {onto}, worded(usual), get_identity(pull.author))};
  }
  for (const auto& commit : pull.commits) landed.push_back(commit.sha);
  const auto usual = fmt::format("Merge pull request #{} from {}/{}\n\n{}", pull.number,
                                 pull.fork.empty() ? state_.owner() : pull.fork, pull.head, pull.title);
  landed.push_back(git_.commit(tree, {onto, pull.head_sha}, worded(usual), get_identity(pull.author)));
  return landed;
}

void Repo::mark_merged(Thread& pull, std::vector<Sha> landed, const std::string& actor) {
  pull.landed = std::move(landed);
  pull.merged_by = actor;
  record(pull, "merged", actor, pull.landed.back());
}

Sha Repo::merge(const std::vector<Number>& numbers, Method method, const std::string& actor,
                const std::string& message) {
  const auto held = state();
  const std::string base = get_mutable_thread(numbers.at(0)).base;
  Sha last = tip(base);
  for (const Number number : numbers) {
    auto& pull = get_mutable_thread(number);
    if (!pull.is_open()) throw ApiError(405, "Pull Request is not mergeable");
    if (pull.draft) throw ApiError(405, "Pull Request is still a draft");
    mark_merged(pull, list_commits_to_merge(pull, last, method, message), actor);
    last = pull.landed.back();
  }
  git_({"update-ref", "refs/heads/" + base, last});
  on_branch_moved(base, last, actor, actor == merge_queue_login ? "merge_queue_merge" : "pr_merge");
  for (const Number number : numbers) close(number, actor);
  return last;
}

void Repo::enqueue(Number number) {
  const auto held = state();
  const auto& pull = get_mutable_thread(number);
  const auto branch = fmt::format("gh-readonly-queue/{}/pr-{}-{}", pull.base, number, tip(pull.base));
  set_branch(branch, list_commits_to_merge(pull, tip(pull.base), Method::squash, {}).back(), merge_queue_login);
  state_.merge_queue[number] = branch;
}

void Repo::dequeue(Number number) {
  if (const auto entry = state_.merge_queue.extract(number)) set_branch(entry.mapped(), {}, merge_queue_login);
}

void Repo::run_merge_queue(Method method) {
  const auto held = state();
  std::map<std::string, std::vector<Number>> by_base;
  for (const auto& [number, branch] : state_.merge_queue)
    if (find_unmet_rule(number, tip(branch)).empty()) by_base[get_mutable_thread(number).base].push_back(number);
  for (const auto& [base, numbers] : by_base) merge(numbers, method, merge_queue_login);
}

}  // namespace fake_github
