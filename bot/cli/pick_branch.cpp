#include <unistd.h>

#include <algorithm>
#include <ostream>

#include "bot/cli/pick.h"
#include "git/merge/patch.h"
#include "git/odb/object_store.h"
#include "policy/settings/branch_names.h"
#include "policy/text/commit_message.h"
#include "policy/text/markdown.h"
#include "policy/text/terminal.h"

namespace bot {
namespace {

using policy::escape_terminal_text;

std::string_view describe_conflict(git::ConflictKind kind) {
  using enum git::ConflictKind;
  switch (kind) {
    case content:
      return "both sides changed the same lines";
    case add_add:
      return "both sides added it, with different content";
    case binary:
      return "both sides changed it, and it cannot be merged as text";
    case mode:
      return "the sides give it different modes or types";
    case link:
      return "both sides changed where it links to";
    case submodule:
      return "both sides moved the submodule";
    case missing_on_target:
      return "the commit changes it, and the target lacks it";
    case deleted_by_source:
      return "the commit deletes it, and the target changed it";
    case rename:
      return "one side renamed it, and the other renamed, deleted or took its path";
    case directory_rename:
      return "it is new in a directory that the other side renamed";
    case file_directory:
      return "one side has a file where the other has a directory";
  }
  return "";
}

class BranchBuilder {
 public:
  BranchBuilder(const PickOptions& options, std::ostream& out)
      : options_(options),
        out_(out),
        repository_(options.directory),
        tip_(repository_.commit(repository_.resolve(options.onto))),
        transaction_(repository_.objects()),
        sources_(select_commits(repository_, options.commits)) {}

  bool run() {
    const auto branch = find_unused_branch_name();
    const auto start = tip_.id;

    std::vector<PickOutput> outputs;
    bool is_settled = true;
    for (size_t i = 0; i < sources_.size() && is_settled; ++i) {
      show_progress(fmt::format("Picking {} of {}...", i + 1, sources_.size()));
      is_settled = pick_next(sources_[i], outputs.emplace_back());
      show_progress("");
      if (!options_.json) print_result(sources_[i], outputs.back(), is_settled);
    }

    const bool has_commits = is_settled && tip_.id != start;
    // The JSON output names trees and blobs, so they have to be written.
    if (options_.json || (has_commits && !options_.dry_run)) transaction_.commit();
    if (has_commits && !options_.dry_run) {
      repository_.set_ref("refs/heads/" + branch, tip_.id);
      outputs.back().branch = branch;
    }

    if (options_.json)
      for (const auto& output : outputs) out_ << format_json_line(output) << '\n';
    else if (!is_settled)
      print_instructions(branch, start, outputs);
    else if (!has_commits)
      out_ << fmt::format("Nothing to pick: {} has all of it already.\n", options_.onto);
    else if (options_.dry_run)
      out_ << fmt::format("Would make the branch {}.\n", branch);
    else
      out_ << fmt::format("Made the branch {} at {}.\n", branch, tip_.id.to_short_hex());
    return is_settled;
  }

 private:
  std::string find_unused_branch_name() {
    auto name = options_.branch;
    if (name.empty()) {
      const auto prefix = fmt::format("cherry-pick/{}/", sources_.back().id.to_short_hex());
      name = prefix + (git::is_branch_name(prefix + options_.onto) ? options_.onto : tip_.id.to_short_hex());
    }
    if (!git::is_branch_name(name)) throw git::Error(fmt::format("'{}' is not a valid branch name", name));
    // A JSON dry run reports only on the commits, and names no branch.
    if (options_.dry_run && options_.json) return name;
    constexpr std::string_view heads = "refs/heads/";
    git::Branches branches{{repository_.get_current_branch(), {}}};
    for (const auto& [ref, id] : repository_.refs(std::string(heads))) branches[ref.substr(heads.size())] = id;
    const auto taken = branches.contains(name) ? name : policy::find_conflicting_branch(branches, name);
    if (!taken.empty())
      throw git::Error(fmt::format("the branch {} exists already; delete it, or name another with --branch", taken));
    return name;
  }

  void show_progress(std::string_view text) const {
    if (isatty(STDERR_FILENO) != 0) fmt::print(stderr, "\r\x1b[K{}", text);
  }

  /// Returns false if a conflict is unresolved.
  bool pick_next(const git::Commit& source, PickOutput& output) {
    output = {.source = source.id.hex(), .onto = options_.onto};
    run_pick(repository_, source, tip_.tree, options_.propose || options_.accept, output);
    std::vector<git::TreeEdit> accepted;
    for (const auto& proposal : output.proposals) {
      if (!options_.accept || !proposal) return false;
      accepted.push_back(*proposal);
    }
    const auto tree = repository_.edit_tree(output.pick.tree, accepted);
    if (tree == tip_.tree) return true;
    tip_ = {.tree = tree,
            .parents = {tip_.id},
            .author = source.author,
            .committer = options_.dry_run ? source.committer : repository_.user(),
            .message = policy::format_backport_message(source.message, source.id),
            .encoding = source.encoding};
    tip_.id = repository_.write_commit(tip_);
    if (!options_.dry_run) output.commit = tip_.id;
    return true;
  }

  void print_result(const git::Commit& source, const PickOutput& output, bool is_settled) {
    constexpr std::array words{"picked", "empty", "conflict"};
    const bool is_accepted = is_settled && !output.pick.conflicts.empty();
    auto text =
        fmt::format("{:<8} {} {}\n", is_accepted ? "resolved" : words.at(static_cast<size_t>(output.pick.outcome)),
                    source.id.to_short_hex(), escape_terminal_text(policy::get_subject(source.message)));
    for (size_t i = 0; i < output.pick.conflicts.size(); ++i) {
      const auto& conflict = output.pick.conflicts[i];
      text += fmt::format("  {}: {}\n", escape_terminal_text(conflict.path), describe_conflict(conflict.kind));
      if (output.proposals[i]) text += escape_terminal_text(format_proposal(conflict, *output.proposals[i]), U"\n\t");
    }
    out_ << text << std::flush;
  }

  std::string format_proposal(const git::Conflict& conflict, const git::TreeEdit& proposal) {
    constexpr size_t max_bytes = 100'000;
    const auto alone = [&](const std::optional<git::TreeEntry>& entry) {
      return repository_.edit_tree({}, std::array{git::TreeEdit{conflict.path, entry}});
    };
    if (proposal.entry == conflict.target)
      return proposal.entry ? "  Proposal: keep the target's version.\n" : "  Proposal: leave it out.\n";
    return "  Proposal:\n" +
           git::format_unified_diff(repository_, {alone(conflict.target), alone(proposal.entry)}, max_bytes);
  }

  /// The commands name `start` by its id, since git rejects a name that both a tag and a branch have.
  void print_instructions(const std::string& branch, git::CommitId start, const std::vector<PickOutput>& outputs) {
    const bool has_merge = std::ranges::any_of(sources_, [](const auto& source) { return source.parents.size() > 1; });
    const auto program =
        options_.directory == "." ? "git" : "git -C " + policy::quote_shell_argument(options_.directory);
    out_ << fmt::format(
        "No branch was made. To resolve it by hand:\n  {0} switch --no-track -c {1} {2}\n  {0} cherry-pick -x{3}",
        program, policy::quote_shell_argument(branch), start.to_short_hex(), has_merge ? " -m 1" : "");
    for (size_t i = 0; i < sources_.size(); ++i) {
      // `git cherry-pick` would stop at an empty commit.
      if (i >= outputs.size() || outputs[i].pick.outcome != git::PickStatus::empty)
        out_ << ' ' << sources_[i].id.to_short_hex();
    }
    out_ << '\n';
    if (std::ranges::all_of(outputs.back().proposals, [](const auto& proposal) { return proposal.has_value(); }))
      out_ << "To take what is proposed, run this again with --accept.\n";
  }

  const PickOptions& options_;
  std::ostream& out_;
  git::Repository repository_;
  git::Commit tip_;
  git::ObjectTransaction transaction_;
  std::vector<git::Commit> sources_;
};

}  // namespace

bool pick_to_branch(const PickOptions& options, std::ostream& out) { return BranchBuilder{options, out}.run(); }

}  // namespace bot
