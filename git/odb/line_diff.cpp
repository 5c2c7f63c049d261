#include "git/odb/line_diff.h"

#include <unordered_map>

#include "git/odb/libgit2.h"

namespace git {
namespace {

/// libgit2 compares lines only, so each token becomes a line that holds its index in `token_indexes`.
std::string encode_tokens(Tokens tokens, std::unordered_map<std::string_view, size_t>& token_indexes) {
  std::string text;
  for (const auto token : tokens)
    fmt::format_to(std::back_inserter(text), "{:x}\n",
                   token_indexes.try_emplace(token, token_indexes.size()).first->second);
  return text;
}

/// In a hunk header, `start` is one-based, and for an empty range it is the preceding line.
LineRange to_line_range(int start, int line_count) {
  const int begin = line_count == 0 ? start : start - 1;
  return {begin, begin + line_count};
}

}  // namespace

std::vector<std::string_view> split_lines(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) text.remove_prefix(lines.emplace_back(get_first_line(text)).size());
  return lines;
}

std::vector<Hunk> diff_tokens(Tokens before, Tokens after) {
  initialize_libgit2();
  std::unordered_map<std::string_view, size_t> token_indexes;
  const auto old_text = encode_tokens(before, token_indexes);
  const auto new_text = encode_tokens(after, token_indexes);
  git_diff_options options = GIT_DIFF_OPTIONS_INIT;
  options.flags = GIT_DIFF_PATIENCE | GIT_DIFF_FORCE_TEXT;
  options.context_lines = 0;
  const auto patch =
      acquire<git_patch_free>("comparing two files", git_patch_from_buffers, old_text.data(), old_text.size(), nullptr,
                              new_text.data(), new_text.size(), nullptr, &options);
  std::vector<Hunk> hunks;
  for (size_t index = 0; index < git_patch_num_hunks(patch.get()); ++index) {
    const git_diff_hunk* hunk = nullptr;
    check(git_patch_get_hunk(&hunk, nullptr, patch.get(), index), "comparing two files");
    hunks.push_back({to_line_range(hunk->old_start, hunk->old_lines), to_line_range(hunk->new_start, hunk->new_lines)});
  }
  return hunks;
}

}  // namespace git
