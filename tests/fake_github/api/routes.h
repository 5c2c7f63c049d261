// The API's endpoints, and what a handler is given.
#pragma once

#include "tests/fake_github/api/exchange.h"
#include "tests/fake_github/api/serializers.h"

namespace fake_github {

struct Request {
  FakeGitHub& github;
  const HttpRequest& http;
  ServerResponse& reply;
  Caller caller;
  /// The repository that `~` names, locked for the whole request.
  Repo* repo = nullptr;
  State* state = nullptr;
  /// What the path's groups matched.
  std::vector<std::string> arguments;
  Json body;

  std::string query(const std::string& name, const std::string& fallback = {}) const;
  /// Whether the query lacks the filter `name`, or gives it this value.
  bool allows(const std::string& name, const std::string& value) const { return query(name, value) == value; }
  bool is_since(Time updated) const;
  bool matches_state(const Thread& thread) const {
    return has({"all", thread.is_open() ? "open" : "closed"}, query("state", "open"));
  }
  /// A text in the body; `fallback` if it is missing or null.
  std::string text(const std::string& name, const std::string& fallback = {}) const;
  std::vector<std::string> texts(const std::string& name) const { return body.value(name, std::vector<std::string>{}); }

  /// These three read the first argument.
  Id id() const { return std::stoll(arguments.at(0)); }
  Thread& thread() const { return repo->get_mutable_thread(id()); }
  Thread& pull() const;
  Sha commit(const std::string& revision) const;

  /// The page of `count` items that the query asks for, with its `Link`; under `key` and with a total, if one is given.
  Json page(std::size_t count, const std::function<Json(std::size_t)>& shape, const char* key) const;
  template <class Item, class Serializer>
  Json page(const std::vector<Item>& items, Serializer shape, const char* key = nullptr) const {
    const auto get_serializer = [&](std::size_t index) {
      if constexpr (std::is_invocable_v<Serializer, const Item&>)
        return shape(items[index]);
      else
        return shape(*state, items[index]);
    };
    return page(items.size(), get_serializer, key);
  }
};

/// Orders by the query's `sort` and `direction`.
template <class Item>
void sort_by_query(const Request& request, std::vector<const Item*>& items, const std::string& usual_direction) {
  const bool by_update = request.query("sort") == "updated";
  std::ranges::sort(items, {},
                    [&](const Item* item) { return std::pair(by_update ? item->updated : item->created, item->id); });
  if (request.query("direction", usual_direction) == "desc") std::ranges::reverse(items);
}

enum class Auth { token, jwt, none };

struct Route {
  /// `METHOD /path` as a regular expression. `~` is a repository by name or by id, and `#` a number.
  std::string pattern;
  Json (*handle)(Request&);
  int status = 200;
  Auth auth = Auth::token;
};
using Routes = std::vector<Route>;

Routes list_app_routes();
Routes list_repository_routes();
Routes list_pull_routes();
Routes list_issue_routes();
Routes list_check_routes();

}  // namespace fake_github
