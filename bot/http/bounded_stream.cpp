#include "bot/http/bounded_stream.h"

#include <poll.h>
#include <boost/algorithm/string/replace.hpp>

#include "policy/text/strings.h"

namespace bot {
namespace {

std::chrono::steady_clock::time_point get_deadline(std::chrono::milliseconds time) {
  return std::chrono::steady_clock::now() + time;
}

/// Removes the headers that are expensive in cpp-httplib: it parses Range with a recursive regex and repeats the
/// response for each range, and it answers Accept-Encoding with Brotli at its slowest level. Also escapes `%`, since
/// the library percent-decodes header values.
std::string sanitize_head(std::string_view head) {
  std::string sanitized;
  for (bool is_header = false; !head.empty(); is_header = true) {
    const std::string_view line = head.substr(0, head.find('\n') + 1);
    head.remove_prefix(line.size());
    const std::string_view name = line.substr(0, line.find(':'));
    if (policy::equals_ignore_case(name, "Range") || policy::equals_ignore_case(name, "Accept-Encoding")) continue;
    const auto escaped = is_header ? boost::replace_all_copy(std::string(line), "%", "%25") : std::string(line);
    // The library rejects a longer header, such as a proxy's cookie. The service needs none of that length.
    if (!is_header || escaped.size() <= CPPHTTPLIB_HEADER_MAX_LENGTH) sanitized += escaped;
  }
  return sanitized;
}

}  // namespace

BoundedStream::Head BoundedStream::receive_head() {
  constexpr std::string_view blank_line = "\r\n\r\n";
  read_deadline_ = get_deadline(limits_.head_time);
  size_t end = std::string::npos;
  while (end == std::string::npos && received_.size() < limits_.head_size) {
    const size_t searched = received_.size() - std::min(received_.size(), blank_line.size());
    if (!receive()) return timed_out_ && !received_.empty() ? Head::too_slow : Head::missing;
    end = received_.find(blank_line, searched);
  }
  if (end > limits_.head_size - blank_line.size()) return Head::too_large;

  end += blank_line.size();
  const std::string head = sanitize_head(std::string_view(received_).substr(0, end));
  received_.replace(0, end, head);
  read_deadline_ = get_deadline(limits_.transfer_time);
  line_budget_ = head.size() + limits_.head_size;
  budget_ = head.size() + 2 * limits_.body_size;  // Leaves room for the framing of chunks.
  return Head::whole;
}

ssize_t BoundedStream::read(char* into, size_t size) {
  if (taken_ == received_.size()) {
    received_.clear();
    taken_ = 0;
    if (!flush() || !receive()) return -1;  // The flush is for a "100 Continue".
  }
  line_budget_ = size == 1 ? line_budget_ - 1 : limits_.head_size;
  size = received_.copy(into, std::min(size, budget_), taken_);
  taken_ += size;
  budget_ -= size;
  if (line_budget_ == 0) budget_ = 0;
  return size == 0 ? -1 : static_cast<ssize_t>(size);
}

ssize_t BoundedStream::write(const char* from, size_t size) {
  unsent_.append(from, size);
  return static_cast<ssize_t>(size);
}

bool BoundedStream::flush() {
  const Deadline deadline = get_deadline(limits_.transfer_time);
  for (std::string_view rest = unsent_; !rest.empty();) {
    if (const ssize_t sent = send(socket_, rest.data(), rest.size(), MSG_NOSIGNAL); sent > 0)
      rest.remove_prefix(sent);
    else if (errno != EAGAIN || !wait_for(POLLOUT, deadline))
      return false;
  }
  unsent_.clear();
  return true;
}

void BoundedStream::linger() {
  shutdown(socket_, SHUT_WR);
  read_deadline_ = get_deadline(std::chrono::seconds{2});
  while (receive()) received_.clear();
}

bool BoundedStream::wait_for(short event, Deadline deadline) {
  const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - std::chrono::steady_clock::now());
  pollfd watched{.fd = socket_, .events = event};
  timed_out_ = left.count() <= 0 || poll(&watched, 1, static_cast<int>(left.count())) == 0;
  return !timed_out_;
}

bool BoundedStream::receive() {
  std::array<char, size_t{32} << 10> piece;
  while (wait_for(POLLIN, read_deadline_)) {
    const ssize_t size = recv(socket_, piece.data(), piece.size(), 0);
    if (size > 0) received_.append(piece.data(), size);
    if (size >= 0 || errno != EAGAIN) return size > 0;
  }
  return false;
}

}  // namespace bot
