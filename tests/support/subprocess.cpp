#include "tests/support/subprocess.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <sstream>
#include <system_error>

namespace fake_github {
namespace {

/// A memory file instead of a pipe, so that neither side can block the other.
class MemoryFile {
 public:
  explicit MemoryFile(std::string_view content = {}) : descriptor_(memfd_create("standin", MFD_CLOEXEC)) {
    if (pwrite(descriptor_, content.data(), content.size(), 0) != std::ssize(content))
      throw std::system_error(errno, std::generic_category(), "writing a program's input");
  }
  MemoryFile(const MemoryFile&) = delete;
  ~MemoryFile() { close(descriptor_); }

  int descriptor() const { return descriptor_; }
  std::string content() const {
    std::string bytes(lseek(descriptor_, 0, SEEK_END), '\0');
    if (pread(descriptor_, bytes.data(), bytes.size(), 0) != std::ssize(bytes))
      throw std::system_error(errno, std::generic_category(), "reading a program's output");
    return bytes;
  }

 private:
  int descriptor_;
};

std::vector<char*> to_pointer_array(std::vector<std::string>& arguments) {
  std::vector<char*> pointers;
  pointers.reserve(arguments.size() + 1);
  for (auto& word : arguments) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

pid_t spawn(const Command& command, int output, int errors) {
  const MemoryFile input(command.input);
  std::vector<std::string> arguments = command.arguments;
  std::vector<std::string> environment = command.environment;
  for (const char* name : {"PATH", "ASAN_OPTIONS", "TSAN_OPTIONS"})
    if (const char* value = std::getenv(name)) environment.push_back(fmt::format("{}={}", name, value));

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, input.descriptor(), STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, errors, STDERR_FILENO);
  // cpp-httplib's accepted sockets lack CLOEXEC, and a child that held one would keep the connection open.
  posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
  if (!command.directory.empty()) posix_spawn_file_actions_addchdir_np(&actions, command.directory.c_str());
  pid_t id = 0;
  const int error = posix_spawnp(&id, arguments.front().c_str(), &actions, nullptr, to_pointer_array(arguments).data(),
                                 to_pointer_array(environment).data());
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw std::system_error(error, std::generic_category(), "starting " + arguments.front());
  return id;
}

std::optional<int> reap(pid_t id, int options) {
  int status = 0;
  if (TEMP_FAILURE_RETRY(waitpid(id, &status, options)) == 0) return std::nullopt;
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

}  // namespace

ProcessResult run(const Command& command) {
  const MemoryFile output;
  const MemoryFile errors;
  const int status = *reap(spawn(command, output.descriptor(), errors.descriptor()), 0);
  return {status, output.content(), errors.content()};
}

std::string run_for_output(const Command& command) {
  auto finished = run(command);
  if (finished.status != 0)
    throw std::runtime_error(fmt::format("`{}` ended with {}: {}{}", fmt::join(command.arguments, " "), finished.status,
                                         finished.errors, finished.output));
  return std::move(finished.output);
}

Process::Process(const Command& command, const std::filesystem::path& log) {
  const std::unique_ptr<FILE, int (*)(FILE*)> file(std::fopen(log.c_str(), "ae"), std::fclose);
  if (!file) throw std::system_error(errno, std::generic_category(), "opening " + log.string());
  id_ = spawn(command, fileno(file.get()), fileno(file.get()));
}

Process::~Process() { stop(SIGKILL); }

bool Process::running() {
  if (!status_) status_ = reap(id_, WNOHANG);
  return !status_;
}

int Process::stop(int signal) {
  if (running()) {
    kill(id_, signal);
    status_ = reap(id_, 0);
  }
  return *status_;
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> parts;
  std::istringstream stream{std::string(text)};
  for (std::string part; std::getline(stream, part, separator);)
    if (!part.empty()) parts.push_back(part);
  return parts;
}

}  // namespace fake_github
