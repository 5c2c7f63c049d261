#include <arpa/inet.h>
#include <fmt/format.h>

#include <charconv>
#include <stdexcept>

#include "bot/http/http.h"

namespace bot {

HttpAddress HttpAddress::parse(const std::string& address) {
  const size_t colon = address.rfind(':');
  const char* end = address.data() + address.size();
  std::uint16_t port = 0;
  if (colon != std::string::npos && colon > 0) {
    const auto parsed = std::from_chars(address.data() + colon + 1, end, port);
    const bool bracketed = address.front() == '[' && address[colon - 1] == ']';
    if (parsed.ec == std::errc{} && parsed.ptr == end)
      return {bracketed ? address.substr(1, colon - 2) : address.substr(0, colon), port};
  }
  throw std::invalid_argument(fmt::format("cannot listen on \"{}\": write HOST:PORT, as in 127.0.0.1:8080", address));
}

bool is_loopback(const std::string& host) {
  in_addr v4{};
  in6_addr v6{};
  if (inet_pton(AF_INET, host.c_str(), &v4) == 1) return ntohl(v4.s_addr) >> 24U == IN_LOOPBACKNET;
  if (inet_pton(AF_INET6, host.c_str(), &v6) == 1) return IN6_IS_ADDR_LOOPBACK(&v6);
  return host == "localhost";
}

std::string to_query(const std::map<std::string, std::string>& parameters) {
  std::string query;
  for (const auto& [name, value] : parameters)
    if (!value.empty())
      query += fmt::format("{}{}={}", query.empty() ? '?' : '&', name, github::percent_encode(value, "/"));
  return query;
}

}  // namespace bot
