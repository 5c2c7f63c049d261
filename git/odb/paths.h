// Paths in a tree: bytes, separated by slashes, without a leading or trailing one. The root is the empty path.
#pragma once

#include <string>
#include <string_view>

namespace git {

inline std::string_view get_directory(std::string_view path) {
  const size_t slash = path.rfind('/');
  return path.substr(0, slash == std::string_view::npos ? 0 : slash);
}

inline std::string_view get_file_name(std::string_view path) { return path.substr(path.rfind('/') + 1); }

inline std::string join_path(std::string_view directory, std::string_view name) {
  std::string path;
  path.reserve(directory.size() + 1 + name.size());
  if (!directory.empty()) path.append(directory).push_back('/');
  path.append(name);
  return path;
}

}  // namespace git
