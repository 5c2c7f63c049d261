#include "tests/fake_github/traffic_log.h"

#include <unistd.h>

#include <fstream>
#include <set>

#include "tests/fake_github/api/serializers.h"

namespace fake_github {
namespace {

const char* const traffic_directory = std::getenv("TRAFFIC_DIRECTORY");

void append_entry(const Json& entry) {
  static std::mutex mutex;
  static std::set<size_t> recorded_hashes;
  const auto line = serialize(entry);
  auto shape = line;
  std::erase_if(shape, [](unsigned char byte) { return std::isxdigit(byte) != 0; });
  const std::scoped_lock lock(mutex);
  if (recorded_hashes.insert(std::hash<std::string>{}(shape)).second)
    std::ofstream(fmt::format("{}/{}.jsonl", traffic_directory, getpid()), std::ios::app) << line << '\n';
}

}  // namespace

void record_exchange(const HttpRequest& request, const ServerResponse* response) {
  if (traffic_directory == nullptr || request.path.contains(".git/")) return;
  Json entry{{"method", request.method},
             {"target", request.target},
             {"version", request.header("X-GitHub-Api-Version")},
             {"isFromService", request.header("User-Agent") == "cherrybot"},
             {"body", request.body}};
  if (response != nullptr && !request.header("Accept").contains("raw"))
    entry["response"] = {{"status", response->status}, {"body", response->body}};
  append_entry(entry);
}

void record_webhook(const std::string& event, const std::string& body) {
  if (traffic_directory != nullptr) append_entry({{"event", event}, {"body", body}});
}

}  // namespace fake_github
