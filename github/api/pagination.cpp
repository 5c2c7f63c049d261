#include "github/api/pagination.h"
#include "github/model/errors.h"

#include <re2/re2.h>

namespace github {

void for_each_item(Client& client, Caller caller, const Listing& listing, const std::function<bool(Json)>& visit) {
  // Only a cursor is taken from `Link`, so the cache key is stable and the token stays on the API origin.
  static const RE2 next_cursor{R"re([?&]((?:page|after|cursor)=[^&>]+)[^>]*>; rel="next")re"};
  constexpr size_t shrink_factor = 5;
  size_t page_size = listing.page_size, page_size_limit = max_page_size;
  std::string cursor;
  for (size_t offset = 0;;) {
    if (offset == 2 * page_size && offset <= page_size_limit) page_size = offset;
    auto path = fmt::format("{}{}per_page={}", listing.path, listing.path.contains('?') ? '&' : '?', page_size);
    if (offset > 0) path += listing.has_cursor ? "&" + cursor : fmt::format("&page={}", offset / page_size + 1);
    const auto response = client.get(caller, path);
    if (response.is_truncated) {
      if (page_size % shrink_factor != 0)
        throw Error(0, fmt::format("GET {}: the response exceeds {} MiB", path, max_response_size >> 20));
      page_size_limit = page_size /= shrink_factor;
      continue;
    }
    const JsonDocument json(response.body);
    const auto items = (listing.field != nullptr ? json[listing.field] : static_cast<const Json&>(json)).list_items();
    if (!std::ranges::all_of(items, visit)) return;
    // A full last page keeps its ETag when a next page is added.
    const bool may_have_grown = response.status == 304 && items.size() == page_size && !listing.has_cursor;
    if (!RE2::PartialMatch(response.get_header("link"), next_cursor, &cursor) && !may_have_grown) return;
    offset += page_size;
  }
}

}  // namespace github
