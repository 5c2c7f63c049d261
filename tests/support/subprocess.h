// Subprocesses.
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "tests/support/temp_directory.h"

namespace fake_github {

struct Command {
  std::vector<std::string> arguments;
  std::string input;
  /// NAME=VALUE. A program inherits only PATH, so that the user's git configuration and proxy do not affect it.
  std::vector<std::string> environment;
  std::filesystem::path directory;
};

struct ProcessResult {
  /// The exit code, or 128 and the signal.
  int status = 0;
  std::string output;
  std::string errors;
};

ProcessResult run(const Command& command);
/// Returns stdout. On failure, throws with stderr.
std::string run_for_output(const Command& command);

/// A program in the background, with its output added to a file. It is killed when this ends.
class Process {
 public:
  Process(const Command& command, const std::filesystem::path& log);
  Process(const Process&) = delete;
  ~Process();

  pid_t id() const { return id_; }
  bool running();
  /// Sends the signal, waits for the end, and returns the status as `ProcessResult` has it.
  int stop(int signal);

 private:
  pid_t id_;
  std::optional<int> status_;
};

/// Leaves out empty parts.
std::vector<std::string> split(std::string_view text, char separator = '\n');

}  // namespace fake_github
