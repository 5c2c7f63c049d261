// Paginated lists. Internal to github/.
#pragma once

#include "github/http/client.h"
#include "github/http/payloads.h"

namespace github {

inline constexpr size_t max_page_size = 100;

struct Listing {
  std::string path;
  /// The field that contains the items; null if the response is the array.
  const char* field = nullptr;
  /// Of the first page. Later pages double in size, up to `max_page_size`.
  size_t page_size = max_page_size;
  bool has_cursor = false;
};

/// Calls `visit` for each item, until it returns false.
void for_each_item(Client& client, Caller caller, const Listing& listing, const std::function<bool(Json)>& visit);

template <class Read>
auto list_all_items(Client& client, Caller caller, const Listing& listing, Read read) {
  std::vector<decltype(read(Json{}))> items;
  for_each_item(client, caller, listing, [&](Json item) {
    items.push_back(read(item));
    return true;
  });
  return items;
}

}  // namespace github
