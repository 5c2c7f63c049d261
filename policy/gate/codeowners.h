// CODEOWNERS, with GitHub's semantics.
#pragma once

#include <expected>
#include <map>

#include "policy/text/strings.h"

namespace policy {

/// The first of these that exists applies.
inline const std::vector<std::string> codeowners_paths{".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS"};

using OwnerGroups = std::vector<std::vector<std::string>>;

/// Returns the distinct groups of owners of `paths`, without `@`. One member of each group has to approve. Owners given
/// by e-mail address are omitted, since an App cannot map an address to a login. A rule whose owners all lack write
/// permission is skipped. If that depends on logins that `is_writer` lacks, returns those as the error.
std::expected<OwnerGroups, std::vector<std::string>> list_owner_groups(std::string_view codeowners,
                                                                       const std::vector<std::string>& paths,
                                                                       const std::map<std::string, bool>& is_writer);

}  // namespace policy
