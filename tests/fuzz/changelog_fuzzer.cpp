#include "git/resolve/changelog.h"

/// The input is three versions of a file, with a NUL between them.
extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  const std::string_view bytes(data, size);
  const auto first = bytes.find('\0'), second = bytes.rfind('\0');
  if (first != second)
    git::merge_changelog(bytes.substr(0, first), bytes.substr(first + 1, second - first - 1), bytes.substr(second + 1));
  return 0;
}
