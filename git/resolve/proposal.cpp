#include "git/resolve/proposal.h"

#include <algorithm>
#include <unordered_set>

#include "git/odb/line_diff.h"
#include "git/odb/tree.h"
#include "git/resolve/adjacent_merge.h"
#include "git/resolve/changelog.h"

namespace git {
namespace {

using Resolution = std::optional<std::string>;

/// The diff of words takes quadratic time. Spaces and punctuation count as words.
constexpr size_t max_merged_word_count = 5000;

bool is_word_byte(unsigned char byte) { return std::isalnum(byte) != 0 || byte == '_' || byte >= 0x80; }

/// Splits the lines losslessly into words, runs of whitespace and single punctuation characters.
std::vector<std::string_view> split_words(Tokens lines) {
  std::vector<std::string_view> words;
  for (auto line : lines) {
    while (!line.empty()) {
      const auto continues_token = [&](char byte) {
        return is_word_byte(line[0]) ? is_word_byte(byte) : line[0] == ' ' && byte == ' ';
      };
      words.emplace_back(line.begin(), std::find_if_not(line.begin() + 1, line.end(), continues_token));
      line.remove_prefix(words.back().size());
    }
  }
  return words;
}

bool contains_subsequence(Tokens whole, Tokens part) {
  for (const auto chunk : whole)
    if (!part.empty() && part.front() == chunk) part = part.subspan(1);
  return part.empty();
}

/// The identifiers that a file has in the base and not on the target. A line that uses one is invalid there.
class MissingNames {
 public:
  explicit MissingNames(const MergeRegion& file) {
    constexpr size_t min_name_size = 3;
    for (const auto word : split_words(file.base))
      if (word.size() >= min_name_size && is_word_byte(word[0]) && (word[0] < '0' || word[0] > '9'))
        names_.insert(word);
    for (const auto word : split_words(file.target)) names_.erase(word);
  }

  bool are_used_by(Tokens lines) const {
    return std::ranges::any_of(split_words(lines), [&](auto word) { return names_.contains(word); });
  }

 private:
  std::unordered_set<std::string_view> names_;
};

/// Both sides inserted at the same index. Their order is ambiguous, so one insertion must contain the other.
Resolution find_superset_insertion(const MergeRegion& region) {
  if (contains_subsequence(region.source, region.target)) return join_tokens(region.source);
  if (contains_subsequence(region.target, region.source)) return join_tokens(region.target);
  return std::nullopt;
}

/// Both sides changed the same lines. These are the cases that maintainers mostly resolve in the same way.
Resolution resolve_overlap(const MergeRegion& region, const MissingNames& missing) {
  const auto& [base, target, source] = region;
  if (contains_subsequence(base, source)) {
    // The source only deletes: all that the target changed, or part of what the target deleted too.
    return source.empty() || target.empty() ? Resolution{""} : std::nullopt;
  }
  if (missing.are_used_by(source)) {
    // The target has modified these lines, so the source's edit is merged word by word.
    if (target.size() != base.size() || source.size() != base.size()) return std::nullopt;
    const std::array words{split_words(base), split_words(target), split_words(source)};
    if (std::ranges::any_of(words, [](const auto& side) { return side.size() > max_merged_word_count; }))
      return std::nullopt;
    return merge_adjacent_edits({words[0], words[1], words[2]}, [](const MergeRegion&) { return Resolution{}; });
  }
  // The source rewrote every one of the lines, and the target added none among them.
  const auto hunks = diff_tokens(base, source);
  const bool rewrites_all = hunks.size() == 1 && hunks[0].before.size() == std::ssize(base);
  return rewrites_all && !target.empty() && target.size() <= base.size() ? Resolution{join_tokens(source)}
                                                                         : std::nullopt;
}

Resolution propose_text(std::string_view base, std::string_view target, std::string_view source,
                        bool can_resolve_overlap) {
  const std::array lines{split_lines(base), split_lines(target), split_lines(source)};
  const MergeRegion file{lines[0], lines[1], lines[2]};
  const MissingNames missing{file};
  int overlaps = 0;
  auto text = merge_adjacent_edits(file, [&](const MergeRegion& region) -> Resolution {
    if (region.base.empty()) return find_superset_insertion(region);
    // One such heuristic resolution is usually correct; two rarely both are.
    return can_resolve_overlap && ++overlaps == 1 ? resolve_overlap(region, missing) : std::nullopt;
  });
  if (!text) return std::nullopt;

  // Edits that depend on lines that the target lacks need a prerequisite, even if they are only adjacent.
  const auto has_preferred_side = [&](const Hunk& hunk) { return missing.are_used_by(slice(lines[2], hunk.after)); };
  if (overlaps == 0 && std::ranges::any_of(diff_tokens(file.base, file.source), has_preferred_side))
    return std::nullopt;
  // An entry's context lines do not determine its release section.
  if (is_changelog(source) && merge_changelog(base, target, source).value_or(*text) != *text) return std::nullopt;
  return text;
}

std::optional<TreeEdit> propose_for_path(Repository& repository, const Conflict& conflict, bool is_only_conflict) {
  if (conflict.kind == ConflictKind::missing_on_target || conflict.kind == ConflictKind::deleted_by_source)
    return TreeEdit{conflict.path};
  if (conflict.kind != ConflictKind::content || !is_regular(*conflict.base)) return std::nullopt;
  const auto& [base, target, source] = std::tie(*conflict.base, *conflict.target, *conflict.source);
  repository.prefetch(std::array{base.id, target.id, source.id});
  const auto get_text = [&](const TreeEntry& entry) { return repository.read_blob(entry.id).value(); };
  const auto text = propose_text(get_text(base), get_text(target), get_text(source), is_only_conflict);
  if (!text) return std::nullopt;
  return TreeEdit{conflict.path,
                  TreeEntry{repository.write_blob(*text), source.mode == base.mode ? target.mode : source.mode}};
}

}  // namespace

std::optional<TreeEdit> propose_resolutions(Repository& repository, const Conflict& conflict) {
  return propose_for_path(repository, conflict, true);
}

std::vector<std::optional<TreeEdit>> propose_resolutions(Repository& repository, std::span<const Conflict> conflicts) {
  std::vector<std::optional<TreeEdit>> proposals;
  for (const auto& conflict : conflicts)
    proposals.push_back(propose_for_path(repository, conflict, conflicts.size() == 1));
  return proposals;
}

}  // namespace git
