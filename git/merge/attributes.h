// The merge attributes in a tree's .gitattributes files. libgit2 reads them only from a working tree, an index or a
// commit.
#pragma once

#include "git/odb/repository.h"

namespace git {

struct MergeAttributes {
  /// A custom driver counts as `text`, as in a clone that does not define it.
  enum class Driver { text, keep_both, binary } driver = Driver::text;
  int marker_size = 7;
};

class Attributes {
 public:
  Attributes(Repository& repository, TreeId tree) : repository_(repository), tree_(tree) {}

  /// Appends the blobs that a lookup of `path` will read.
  void list_blobs(std::string_view path, std::vector<BlobId>& blobs);
  MergeAttributes get_attributes(std::string_view path);

 private:
  struct Rule {
    std::string pattern;
    /// As written: `name`, `-name`, `!name` or `name=value`.
    std::vector<std::string> settings;
  };
  struct Directory {
    TreeId tree;
    BlobId file;
    std::optional<std::vector<Rule>> rules;
  };
  using Values = std::map<std::string, std::string, std::less<>>;

  Directory& load_directory(std::string_view path);
  const std::vector<Rule>& parse_rules(std::string_view directory);
  void assign(std::span<const std::string> settings, Values& values);

  Repository& repository_;
  TreeId tree_;
  std::map<std::string, Directory, std::less<>> directories_;
};

}  // namespace git
