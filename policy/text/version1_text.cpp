#include "policy/text/version1_text.h"

#include <re2/re2.h>

#include <boost/algorithm/string/replace.hpp>

#include "policy/text/markdown.h"

namespace policy::version1 {

bool has_already_row(std::string_view body, std::string_view target) {
  const auto cell = boost::replace_all_copy(format_code_span(target), "|", "\\|");
  return body.contains(fmt::format("\n| {} |  | Already there.", cell));
}

SourceId parse_round_item(std::string_view line) {
  static const RE2 item{R"re(- `.*` \(#?(\w+)\)(?:\. Resolved .*)?)re"};
  std::string source;
  RE2::FullMatch(line, item, &source);
  return SourceId::parse(source);
}

}  // namespace policy::version1
