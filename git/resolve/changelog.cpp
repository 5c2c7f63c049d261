#include "git/resolve/changelog.h"

#include <algorithm>

#include "git/resolve/changelog_parser.h"

namespace git {
namespace {

/// The source's change as item indexes: into the base for removed entries, and into the source for added ones.
struct EntryChanges {
  std::vector<int> added;
  std::vector<int> removed;
  std::vector<std::pair<int, int>> reworded;
};

/// Returns nullopt if the source changes anything but entries and the headings of new entries.
std::optional<EntryChanges> diff_entries(const ChangelogOutline& base, const ChangelogOutline& source) {
  const auto texts = [](const ChangelogOutline& outline) {
    std::vector<std::string_view> all;
    all.reserve(outline.items.size());
    for (const auto& item : outline.items) all.emplace_back(item.text);
    return all;
  };
  EntryChanges changes;
  for (const auto& [before, after] : diff_tokens(texts(base), texts(source))) {
    std::vector<int> removed;
    std::vector<int> added;
    for (int item = before.begin; item < before.end; ++item) {
      if (base.items[item].kind == OutlineItem::entry)
        removed.push_back(item);
      else if (base.items[item].kind != OutlineItem::placeholder)
        return std::nullopt;
    }
    for (int item = after.begin; item < after.end; ++item) {
      if (source.items[item].kind == OutlineItem::prose) return std::nullopt;
      if (source.items[item].kind == OutlineItem::entry) added.push_back(item);
    }
    if (removed.size() == added.size()) {
      for (size_t i = 0; i < added.size(); ++i) changes.reworded.emplace_back(removed[i], added[i]);
    } else {
      changes.removed.append_range(removed);
      changes.added.append_range(added);
    }
  }
  return changes;
}

/// Edits the target's text one entry at a time, and parses it again after each edit.
class ChangelogEditor {
 public:
  ChangelogEditor(std::string_view target, const ChangelogOutline& source, std::span<const int> added)
      : source_(source),
        added_(added),
        text_(target),
        line_end_(get_first_line(target).ends_with("\r\n") ? "\r\n" : "\n") {}

  std::string text() && { return std::move(text_); }

  /// An empty `entry_text` removes the entry. Returns false if the target lacks it.
  bool replace(const OutlineItem& entry, const OutlineItem* entry_text) {
    const int item = find(target_.list_items_under(-1), entry);
    if (item < 0) return false;
    auto lines = target_.items[item].lines;
    if (entry_text == nullptr && is_entry(target_, item + 1))
      lines.end = target_.items[item + 1].lines.begin;
    else if (entry_text == nullptr && item > 0)
      lines.begin = target_.items[item - 1].lines.end;
    splice(lines, entry_text != nullptr ? get_lines(*entry_text) : "");
    return true;
  }

  /// Returns false if the target has no section for it.
  bool add(int entry) {
    const int source_release = source_.get_release(entry);
    const auto release = find_target_release(source_release);
    if (!release) return false;
    if (find(target_.list_items_under(*release), source_.items[entry]) >= 0) return true;

    std::vector<int> headings;
    for (int above = source_.get_parent(entry); above != source_release; above = source_.get_parent(above))
      headings.push_back(above);
    int section = *release;
    for (; !headings.empty(); headings.pop_back()) {
      const int found = find(target_.list_items_under(section), source_.items[headings.back()]);
      if (found < 0) break;
      section = found;
    }
    if (headings.empty())
      add_to_section(entry, section);
    else
      add_with_headings(entry, headings, section);
    return true;
  }

 private:
  static bool is_entry(const ChangelogOutline& outline, int item) {
    return item >= 0 && item < std::ssize(outline.items) && outline.items[item].kind == OutlineItem::entry;
  }

  static int count_blank_lines_before(const ChangelogOutline& outline, int item) {
    return item == 0 ? 0 : outline.items[item].lines.begin - outline.items[item - 1].lines.end;
  }

  int find(LineRange candidates, const OutlineItem& expected) const {
    for (int item = candidates.begin; item < candidates.end; ++item)
      if (target_.items[item].kind == expected.kind && target_.items[item].text == expected.text) return item;
    return -1;
  }

  static std::optional<int> find_release_by_name(const ChangelogOutline& outline, const std::string& name) {
    const auto found = std::ranges::find(outline.items, name, &OutlineItem::release);
    return found == outline.items.end() ? std::nullopt : std::optional<int>{found - outline.items.begin()};
  }

  /// Returns the same release, or else the target's unreleased section, which is created if necessary.
  std::optional<int> find_target_release(int source_release) {
    if (source_release < 0) return -1;
    const OutlineItem& expected = source_.items[source_release];
    if (const auto same = find_release_by_name(target_, expected.release)) return same;
    const auto releases = target_.releases();
    if (releases.empty()) return std::nullopt;
    const int newest = releases.front();
    // A release that the source lists below its own has been published, and is immutable.
    if (find_release_by_name(source_, target_.items[newest].release) <= source_release) return newest;
    if (expected.release != unreleased_name) return std::nullopt;
    insert_before(newest,
                  get_lines(expected) + create_blank_lines(std::max(count_blank_lines_before(target_, newest), 1)));
    return newest;
  }

  void add_to_section(int entry, int section) {
    // The section's direct items, which include its list.
    LineRange own = target_.list_items_under(section);
    for (int item = own.end - 1; item >= own.begin; --item)
      if (target_.items[item].kind == OutlineItem::heading) own.end = item;
    const auto list = list_items_of_kind(OutlineItem::entry, own);
    const auto lines = get_lines(source_.items[entry]);
    if (list.empty()) {
      if (const auto placeholders = list_items_of_kind(OutlineItem::placeholder, own); !placeholders.empty())
        return splice(target_.items[placeholders.front()].lines, lines);
      return insert_after(section,
                          create_blank_lines(count_blank_lines_before(source_, source_.get_parent(entry) + 1)) + lines);
    }

    const auto gap = create_blank_lines(count_blank_lines(entry, list.back()));
    // An entry is appended, unless the source has it first, or before an entry that the target also has.
    if (!precedes_older_entries(entry) && !is_followed(entry, own)) return insert_after(list.back(), gap + lines);
    for (int earlier = entry - 1; is_entry(source_, earlier); --earlier)
      if (const int found = find(own, source_.items[earlier]); found >= 0) return insert_after(found, gap + lines);
    insert_before(list.front(), lines + gap);
  }

  std::vector<int> list_items_of_kind(OutlineItem::Kind kind, LineRange candidates) const {
    std::vector<int> found;
    for (int item = candidates.begin; item < candidates.end; ++item)
      if (target_.items[item].kind == kind) found.push_back(item);
    return found;
  }

  bool precedes_older_entries(int entry) const {
    LineRange run{entry, entry};
    while (std::ranges::binary_search(added_, run.begin - 1)) --run.begin;
    while (std::ranges::binary_search(added_, run.end)) ++run.end;
    return !is_entry(source_, run.begin - 1) && is_entry(source_, run.end);
  }

  /// Whether the target has one of the entries that follow this one in the source.
  bool is_followed(int entry, LineRange candidates) const {
    while (is_entry(source_, ++entry))
      if (find(candidates, source_.items[entry]) >= 0) return true;
    return false;
  }

  /// The blank lines between entries: as in the target's section, or else beside the source's entry.
  int count_blank_lines(int entry, int target_last) const {
    if (is_entry(target_, target_last - 1)) return count_blank_lines_before(target_, target_last);
    if (is_entry(source_, entry - 1)) return count_blank_lines_before(source_, entry);
    if (is_entry(source_, entry + 1)) return count_blank_lines_before(source_, entry + 1);
    for (int item = 1; item < std::ssize(target_.items); ++item)
      if (is_entry(target_, item - 1) && is_entry(target_, item)) return count_blank_lines_before(target_, item);
    return 0;
  }

  /// `headings` are the source's, deepest first. They are inserted before a section that follows them in the source, or
  /// else appended.
  void add_with_headings(int entry, const std::vector<int>& headings, int section) {
    auto lines = get_lines(source_.items[entry]);
    for (const int heading : headings)
      lines.insert(0, create_blank_lines(count_blank_lines_before(source_, heading)) +
                          get_lines(source_.items[heading]) +
                          create_blank_lines(count_blank_lines_before(source_, heading + 1)));
    const LineRange blank_line_count = target_.list_items_under(section);
    int before = blank_line_count.end;
    while (before > blank_line_count.begin && target_.items[before - 1].kind == OutlineItem::prose) --before;
    const int siblings_end = source_.list_items_under(source_.get_parent(headings.back())).end;
    for (int later = entry + 1; later < siblings_end; ++later)
      if (source_.items[later].kind == OutlineItem::heading)
        if (const int found = find(blank_line_count, source_.items[later]); found >= 0)
          before = std::min(before, found);
    insert_after(before - 1, lines);
  }

  std::string create_blank_lines(int count) const {
    std::string lines;
    while (count-- > 0) lines += line_end_;
    return lines;
  }

  std::string get_lines(const OutlineItem& item) const {
    std::string lines;
    for (const auto line : slice(source_.lines, item.lines))
      lines.append(line.substr(0, line.find_last_not_of("\r\n") + 1)).append(line_end_);
    return lines;
  }

  void insert_before(int item, const std::string& lines) {
    const int index = target_.items[item].lines.begin;
    splice({index, index}, lines);
  }

  void insert_after(int item, const std::string& lines) {
    const int index = item < 0 ? 0 : target_.items[item].lines.end;
    splice({index, index}, lines);
  }

  void splice(LineRange range, const std::string& lines) {
    std::string edited;
    for (const auto line : slice(target_.lines, {0, range.begin})) edited += line;
    if (!edited.empty() && !edited.ends_with('\n')) edited += line_end_;
    edited += lines;
    for (const auto line : std::span{target_.lines}.subspan(range.end)) edited += line;
    text_ = std::move(edited);
    target_ = ChangelogOutline{text_};
  }

  const ChangelogOutline& source_;
  std::span<const int> added_;
  std::string text_;
  std::string_view line_end_;
  ChangelogOutline target_{text_};
};

}  // namespace

bool is_changelog(std::string_view text) {
  const ChangelogOutline outline{text};
  const auto entries = std::ranges::count(outline.items, OutlineItem::entry, &OutlineItem::kind);
  return outline.releases().size() > 1 &&
         2 * entries > std::ranges::count(outline.items, OutlineItem::prose, &OutlineItem::kind);
}

std::optional<std::string> merge_changelog(std::string_view base, std::string_view target, std::string_view source) {
  const ChangelogOutline before{base};
  const ChangelogOutline after{source};
  const auto changes = diff_entries(before, after);
  if (!changes) return std::nullopt;
  // A single change has fewer entries, and each entry costs a parse of the whole file.
  constexpr size_t max_entries = 100;
  const size_t count = changes->added.size() + changes->removed.size() + changes->reworded.size();
  if (count == 0 || count > max_entries) return std::nullopt;

  ChangelogEditor editor{target, after, changes->added};
  // If the target lacks a reworded entry, it also lacks the change that the entry describes.
  for (const auto& [old_entry, new_entry] : changes->reworded)
    if (!editor.replace(before.items[old_entry], &after.items[new_entry])) return std::nullopt;
  for (const int entry : changes->removed)
    if (!editor.replace(before.items[entry], nullptr) && !changes->added.empty()) return std::nullopt;
  for (const int entry : changes->added)
    if (!editor.add(entry)) return std::nullopt;
  return std::move(editor).text();
}

}  // namespace git
