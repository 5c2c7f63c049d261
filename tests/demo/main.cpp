#include <fmt/format.h>

#include <csignal>

#include "tests/demo/demo.h"

int main(int count, char** values) try {
  std::vector<std::string> arguments(values + 1, values + count);
  const bool keep = std::erase(arguments, "--keep") > 0;
  if (arguments.size() != 1) {
    fmt::print(stderr, "usage: cherrybot_demo PATH_OF_CHERRYBOT [--keep]\n");
    return 2;
  }
  std::setvbuf(stdout, nullptr, _IOLBF, BUFSIZ);
  // A signal aborts the current wait, so that the service is stopped and the directories are removed.
  for (const int signal : {SIGINT, SIGTERM}) std::signal(signal, [](int) { Demo::interrupted = true; });

  Demo demo(arguments[0]);
  demo.run_steps();
  if (keep) demo.wait_for_signal();
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "\nThe demo stopped: %s\n", error.what());
  return 1;
}
