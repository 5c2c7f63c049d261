#include "git/transport/capabilities.h"

#include <ranges>

#include "git/transport/pkt_line.h"

namespace git {
namespace {

/// Protocol version 2, for fetches, has a capability in each packet. Version 0 lists them after the first ref.
Capabilities request_capabilities(const Transport& transport, const std::string& service) {
  Capabilities capabilities;
  const auto add = [&](std::string_view text) {
    const auto name = text.substr(0, text.find('='));
    capabilities.values.emplace(name, text.substr(std::min(name.size() + 1, text.size())));
  };
  PktLineReader reader([&](std::string_view payload) {
    const auto line = trim_newline(payload);
    if (const auto separator = line.find('\0'); separator != std::string_view::npos) {
      for (const auto word : std::views::split(line.substr(separator + 1), ' ')) add(std::string_view(word));
    } else if (line == "version 2" || capabilities.has("version 2")) {
      add(line);
    }
  });
  transport(service, std::nullopt, [&](std::string_view bytes) { reader.feed(bytes); });
  reader.expect_end();
  return capabilities;
}

void expect_fetch_support(Capabilities capabilities) {
  if (!capabilities.has("version 2")) throw UnsupportedServer("the git server does not support protocol version 2");
  if (const auto format = capabilities.values["object-format"]; !format.empty() && format != "sha1")
    throw UnsupportedServer(fmt::format("the repository's object format is {}, but cherrybot requires sha1", format));
  if (!capabilities.has_fetch_feature("filter"))
    throw UnsupportedServer(
        "the git server does not advertise `filter` (uploadpack.allowFilter), which partial clone requires");
}

}  // namespace

bool Capabilities::has_fetch_feature(std::string_view feature) const {
  return has("fetch") && fmt::format(" {} ", values.at("fetch")).contains(fmt::format(" {} ", feature));
}

Capabilities CapabilityCache::load(const Transport& transport, const std::string& service) {
  const std::scoped_lock lock(mutex_);
  if (const auto cached = by_service_.find(service); cached != by_service_.end()) return cached->second;
  auto capabilities = request_capabilities(transport, service);
  if (service == fetch_service) expect_fetch_support(capabilities);
  return by_service_[service] = std::move(capabilities);
}

void CapabilityCache::clear() {
  const std::scoped_lock lock(mutex_);
  by_service_.clear();
}

}  // namespace git
