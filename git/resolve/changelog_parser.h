// A changelog as headings, entries and prose. It reads Markdown, reStructuredText, and plain text with a line for
// each version.
#pragma once

#include <string>

#include "git/odb/line_diff.h"

namespace git {

constexpr std::string_view unreleased_name = "unreleased";

struct OutlineItem {
  /// A placeholder is the single bullet of an empty section.
  enum Kind { heading, entry, placeholder, prose } kind = prose;
  LineRange lines;
  /// Its lines, separated by LF, without a trailing one. For a heading, only the title.
  std::string text;
  /// The nesting depth of a heading.
  int level = 0;
  /// Of a heading: its version, or unreleased_name. Empty if it names no release.
  std::string release;
};

/// Blank lines belong to no item. The text must outlive it.
struct ChangelogOutline {
  explicit ChangelogOutline(std::string_view text);

  /// Returns the index of the heading that contains `item`, or -1.
  int get_parent(int item) const;
  /// Returns the items of `heading`, including its subsections. A `heading` of -1 selects all items.
  LineRange list_items_under(int heading) const;
  /// The nearest heading above an item that names a release, or -1.
  int get_release(int item) const;
  std::vector<int> releases() const;

  std::vector<std::string_view> lines;
  std::vector<OutlineItem> items;
};

}  // namespace git
