#include "git/merge/renames.h"

#include "git/odb/paths.h"
#include "git/odb/similarity.h"

namespace git {
namespace {

constexpr int min_score = Similarity::identical / 2;
constexpr int min_score_by_name = Similarity::identical * 3 / 4;
/// git's merge.renameLimit, squared.
constexpr size_t max_comparisons = size_t{7000} * 7000;

using RenameCandidateList = std::vector<const RenameCandidate*>;

/// Empty files are identical, so git excludes them from rename detection.
RenameCandidateList remove_empty_files(const std::vector<RenameCandidate>& files) {
  static const auto empty_blob = *BlobId::parse("e69de29bb2d1d6434b8b29ae775ad8c2e48c5391");
  RenameCandidateList kept;
  for (const auto& file : files)
    if (file.entry.id != empty_blob) kept.push_back(&file);
  return kept;
}

bool have_same_basename(const RenameCandidate& one, const RenameCandidate& other) {
  return get_file_name(one.path) == get_file_name(other.path);
}

/// The number of one directory's files that moved to each other directory.
struct Votes {
  std::map<std::string_view, int> by_directory;

  /// Returns the directory with the highest count, and its margin over the second.
  std::pair<std::string_view, int> find_majority() const {
    const auto best = std::ranges::max_element(by_directory, {}, [](const auto& element) { return element.second; });
    int second = 0;
    for (const auto& [directory, count] : by_directory)
      if (directory != best->first) second = std::max(second, count);
    return {best->first, best->second - second};
  }
};

class RenameFinder {
 public:
  RenameFinder(Repository& repository, const RenameCandidates& candidates)
      : repository_(repository),
        deleted_(remove_empty_files(candidates.deleted)),
        added_(remove_empty_files(candidates.added)),
        removed_directories_(candidates.removed_directories.begin(), candidates.removed_directories.end()) {}

  Renames run() && {
    pair_equal_content();
    drop_paired();
    pair_equal_names();
    drop_paired();
    std::erase_if(deleted_, [](const RenameCandidate* file) { return file->relevance == RenameRelevance::none; });
    drop_irrelevant_candidates();
    pair_most_similar();

    for (const auto& [directory, votes] : votes_) {
      if (get_relevance(directory) == DirectoryRelevance::none) continue;
      if (const auto [winner, lead] = votes.find_majority(); lead > 0)
        renames_.directories.emplace(directory, winner);
      else
        renames_.split_directories.emplace(directory);
    }
    return std::move(renames_);
  }

 private:
  struct Match {
    const RenameCandidate* from = nullptr;
    const RenameCandidate* to = nullptr;
    int score = -1;
    bool same_name = false;

    bool is_better_than(const Match& other) const {
      return std::tie(score, same_name) > std::tie(other.score, other.same_name);
    }
  };

  DirectoryRelevance get_relevance(std::string_view directory) const {
    const auto found = removed_directories_.find(directory);
    return found == removed_directories_.end() ? DirectoryRelevance::none : found->second;
  }

  void pair(const RenameCandidate* from, const RenameCandidate* to) {
    paired_.insert({from, to});
    renames_.files.emplace(to->path, from->path);
    // A rename of a/b/c/x to d/c/x counts for a/b/c to d/c, and for a/b to d.
    auto old_directory = get_directory(from->path);
    auto new_directory = get_directory(to->path);
    for (bool is_own = true; removed_directories_.contains(old_directory); is_own = false) {
      const auto relevance = get_relevance(old_directory);
      if (is_own || relevance == DirectoryRelevance::for_self) ++votes_[old_directory].by_directory[new_directory];
      if (relevance == DirectoryRelevance::none || get_file_name(old_directory) != get_file_name(new_directory)) break;
      old_directory = get_directory(old_directory);
      new_directory = get_directory(new_directory);
    }
  }

  void drop_paired() {
    for (auto* files : {&deleted_, &added_})
      std::erase_if(*files, [&](const RenameCandidate* file) { return paired_.contains(file); });
  }

  void pair_equal_content() {
    std::unordered_map<BlobId, RenameCandidateList, IdHash> by_content;
    for (const auto* file : deleted_) by_content[file->entry.id].push_back(file);
    for (const auto* to : added_) {
      const auto equal = by_content.find(to->entry.id);
      if (equal == by_content.end()) continue;
      const RenameCandidate* best = nullptr;
      int remaining_attempts = 100;
      for (const auto* from : equal->second) {
        if (from->entry.mode != to->entry.mode && !(is_regular(from->entry) && is_regular(to->entry))) continue;
        if (best == nullptr || have_same_basename(*from, *to)) best = from;
        if (have_same_basename(*from, *to) || --remaining_attempts == 0) break;
      }
      if (best == nullptr) continue;
      pair(best, to);
      std::erase(equal->second, best);
    }
  }

  void prefetch(std::initializer_list<const RenameCandidateList*> lists) {
    std::vector<BlobId> blobs;
    for (const auto* files : lists)
      for (const auto* file : *files)
        if (is_regular(file->entry)) blobs.push_back(file->entry.id);
    repository_.prefetch(blobs);
  }

  int score(const RenameCandidate& from, const RenameCandidate& to, int min_similarity) {
    if (!is_regular(from.entry) || !is_regular(to.entry)) return 0;
    return repository_.similarity().score(repository_, from.entry.id, to.entry.id, min_similarity);
  }

  /// Returns the added file with the same basename: the only one, or else the one in the directory that its siblings
  /// moved to.
  const RenameCandidate* find_same_basename(const RenameCandidate& from) const {
    const auto name = get_file_name(from.path);
    const auto same_basename_candidates = added_by_name_.find(name);
    if (same_basename_candidates == added_by_name_.end()) return nullptr;
    if (same_basename_candidates->second.size() == 1 && deleted_by_name_.at(name) == 1)
      return same_basename_candidates->second[0];
    const auto votes = votes_.find(get_directory(from.path));
    if (votes == votes_.end()) return nullptr;
    const auto path = fmt::format("{}/{}", votes->second.find_majority().first, name);
    const auto found = std::ranges::find(same_basename_candidates->second, path, &RenameCandidate::path);
    return found == same_basename_candidates->second.end() ? nullptr : *found;
  }

  void pair_equal_names() {
    for (const auto* file : added_) added_by_name_[get_file_name(file->path)].push_back(file);
    for (const auto* file : deleted_) ++deleted_by_name_[get_file_name(file->path)];
    RenameCandidateList old_files;
    RenameCandidateList new_files;
    for (const auto* from : deleted_) {
      const auto* to = from->relevance == RenameRelevance::none ? nullptr : find_same_basename(*from);
      if (to == nullptr) continue;
      old_files.push_back(from);
      new_files.push_back(to);
    }
    prefetch({&old_files, &new_files});
    for (size_t i = 0; i < old_files.size(); ++i)
      if (!paired_.contains(new_files[i]) &&
          score(*old_files[i], *new_files[i], min_score_by_name) >= min_score_by_name)
        pair(old_files[i], new_files[i]);
  }

  std::vector<std::string_view> list_relevant_directories(const RenameCandidate& file) const {
    std::vector<std::string_view> directories;
    for (auto directory = get_directory(file.path); get_relevance(directory) != DirectoryRelevance::none;
         directory = get_directory(directory))
      directories.push_back(directory);
    return directories;
  }

  void drop_irrelevant_candidates() {
    std::map<std::string_view, int> undecided;
    for (const auto* file : deleted_)
      for (const auto directory : list_relevant_directories(*file)) ++undecided[directory];
    for (const auto& [directory, votes] : votes_)
      if (get_relevance(directory) == DirectoryRelevance::for_self &&
          votes.find_majority().second > undecided[directory])
        removed_directories_[directory] = DirectoryRelevance::for_ancestor_directory;
    std::erase_if(deleted_, [&](const RenameCandidate* file) {
      return file->relevance == RenameRelevance::for_directory &&
             std::ranges::none_of(list_relevant_directories(*file), [&](auto directory) {
               return get_relevance(directory) == DirectoryRelevance::for_self;
             });
    });
  }

  void pair_most_similar() {
    if (deleted_.empty() || added_.empty() || deleted_.size() * added_.size() > max_comparisons) return;
    prefetch({&deleted_, &added_});
    const auto better = [](const Match& one, const Match& other) { return one.is_better_than(other); };
    std::vector<Match> matches;
    for (const auto* to : added_) {
      std::array<Match, 4> best_matches;
      for (const auto* from : deleted_) {
        const Match match{from, to, score(*from, *to, min_score), have_same_basename(*from, *to)};
        if (Match& worst = *std::ranges::max_element(best_matches, better); match.is_better_than(worst)) worst = match;
      }
      std::ranges::copy_if(best_matches, std::back_inserter(matches),
                           [](auto& element) { return element.score >= min_score; });
    }
    std::ranges::stable_sort(matches, better);
    for (const auto& match : matches)
      if (!paired_.contains(match.from) && !paired_.contains(match.to)) pair(match.from, match.to);
  }

  Repository& repository_;
  RenameCandidateList deleted_;
  RenameCandidateList added_;
  std::unordered_map<std::string_view, RenameCandidateList> added_by_name_;
  std::unordered_map<std::string_view, int> deleted_by_name_;
  std::unordered_map<std::string_view, DirectoryRelevance> removed_directories_;
  std::set<const RenameCandidate*> paired_;
  std::map<std::string_view, Votes> votes_;
  Renames renames_;
};

}  // namespace

Renames find_renames(Repository& repository, const RenameCandidates& candidates) {
  return candidates.is_relevant ? RenameFinder{repository, candidates}.run() : Renames{};
}

}  // namespace git
