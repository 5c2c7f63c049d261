// HTTP: a request's head, webhook payloads, forms, URLs and dates.
#include <sys/socket.h>
#include <unistd.h>

#include "bot/http/bounded_stream.h"
#include "github/http/url.h"
#include "github/webhook/webhook.h"
#include "tests/fuzz/fuzzing.h"

namespace {

void fuzz_request(std::string_view input) {
  std::array<int, 2> sockets{};
  if (socketpair(AF_UNIX, SOCK_STREAM, 0, sockets.data()) != 0 || write(sockets[0], input.data(), input.size()) < 0)
    std::abort();
  close(sockets[0]);
  const bot::HttpLimits limits{.head_size = 1024, .body_size = 1024};
  bot::BoundedStream stream(sockets[1], limits);
  if (stream.receive_head() == bot::BoundedStream::Head::whole) {
    for (char byte = 0; stream.read(&byte, 1) > 0;) continue;
  }
  close(sockets[1]);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  const std::string_view input(data, size);
  for (const char* event :
       {"pull_request", "issue_comment", "push", "check_run", "status", "workflow_run", "installation"})
    fuzz::run_parser<std::invalid_argument>([&] { github::parse_webhook(event, "", input); });
  fuzz::run_parser<std::invalid_argument>([&] { github::Url::parse(input); });
  fuzz::run_parser<std::invalid_argument>([&] { bot::HttpAddress::parse(std::string(input)); });
  github::get_form_field(input, "payload");
  github::parse_time(input);
  fuzz_request(input);
  return 0;
}
