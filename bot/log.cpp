#include "bot/log.h"

#include <fmt/chrono.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <mutex>
#include <nlohmann/json.hpp>
#include <shared_mutex>
#include <vector>

#include "policy/text/terminal.h"
#include "policy/text/utf8.h"

namespace bot {
namespace {

constexpr std::string_view redaction_mark = "[redacted]";

class SecretRegistry {
 public:
  void keep(std::string secret) {
    const std::unique_lock lock(mutex_);
    // Redacting a short string would corrupt the log, and reveal the secret.
    if (secret.size() < shortest || std::ranges::find(secrets_, secret) != secrets_.end()) return;
    if (secrets_.size() == lasting + rotating) secrets_.erase(secrets_.begin() + lasting);
    secrets_.push_back(std::move(secret));
  }

  void redact_text(std::string& text) const {
    const std::shared_lock lock(mutex_);
    for (const std::string& secret : secrets_)
      for (size_t at = 0; (at = text.find(secret, at)) != std::string::npos; at += redaction_mark.size())
        text.replace(at, secret.size(), redaction_mark);
  }

 private:
  static constexpr size_t shortest = 4;
  static constexpr size_t lasting = 16;
  static constexpr size_t rotating = 256;
  mutable std::shared_mutex mutex_;
  std::vector<std::string> secrets_;
};

SecretRegistry& get_secret_registry() {
  static SecretRegistry secrets;
  return secrets;
}

void hide_installation_tokens(std::string& text) {
  constexpr size_t shortest = 24;
  constexpr const char* alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_.-";
  for (size_t at = 0; (at = text.find("ghs_", at)) != std::string::npos; ++at) {
    const size_t length = std::min(text.find_first_not_of(alphabet, at), text.size()) - at;
    if (length >= shortest) text.replace(at, length, redaction_mark);
  }
}

std::string escape_log_text(std::string_view text) {
  std::string line;
  for (const char32_t code_point : policy::decode_utf8(text)) {
    const auto value = static_cast<std::uint32_t>(code_point);
    if (!policy::is_control_character(code_point))
      line += policy::encode_utf8({&code_point, 1});
    else
      line += code_point == U'\n' ? "\\n"
              : value < 0x80      ? fmt::format("\\x{:02x}", value)
                                  : fmt::format("\\u{:04x}", value);
  }
  return line;
}

class LogLineFormatter final : public spdlog::formatter {
 public:
  explicit LogLineFormatter(bool json) : json_(json) {}

  void format(const spdlog::details::log_msg& entry, spdlog::memory_buf_t& out) override {
    const auto millisecond = entry.time.time_since_epoch() / std::chrono::milliseconds{1} % 1000;
    const auto time = fmt::format("{:%Y-%m-%dT%H:%M:%S}.{:03}Z",
                                  fmt::gmtime(std::chrono::system_clock::to_time_t(entry.time)), millisecond);
    const auto level = fmt::to_string(spdlog::level::to_string_view(entry.level));
    const auto message = redact(fmt::to_string(entry.payload));
    std::vector<std::pair<std::string, std::string>> fields;
    if (const LogContext* context = LogContext::current())
      fields = {{"repository", redact(context->repository)},
                {"key", redact(context->key)},
                {"delivery", redact(context->delivery)}};
    std::erase_if(fields, [](const auto& field) { return field.second.empty(); });

    std::string line;
    if (json_) {
      nlohmann::ordered_json object{{"time", time}, {"level", level}, {"message", message}};
      for (const auto& [name, value] : fields) object[name] = value;
      line = object.dump(-1, ' ', /*ensure_ascii=*/true, nlohmann::json::error_handler_t::replace);
    } else {
      line = fmt::format("{} {} {}", time, level, message);
      for (const auto& [name, value] : fields) line += fmt::format(" {}={}", name, value);
      line = escape_log_text(line);
    }
    fmt::format_to(std::back_inserter(out), "{}\n", line);
  }

  std::unique_ptr<formatter> clone() const override { return std::make_unique<LogLineFormatter>(json_); }

 private:
  bool json_;
};

thread_local const LogContext* innermost_log_context = nullptr;

}  // namespace

void start_logging(bool json) {
  auto logger = std::make_shared<spdlog::logger>("", std::make_shared<spdlog::sinks::stderr_sink_mt>());
  logger->set_formatter(std::make_unique<LogLineFormatter>(json));
  spdlog::set_default_logger(std::move(logger));
}

void register_secret(std::string secret) { get_secret_registry().keep(std::move(secret)); }

std::string redact(std::string text) {
  get_secret_registry().redact_text(text);
  hide_installation_tokens(text);
  return text;
}

LogContext::LogContext(std::string repository_name, std::string key_name, std::string delivery_id)
    : repository(std::move(repository_name)),
      key(std::move(key_name)),
      delivery(std::move(delivery_id)),
      outer_(std::exchange(innermost_log_context, this)) {}

LogContext::~LogContext() { innermost_log_context = outer_; }

const LogContext* LogContext::current() { return innermost_log_context; }

}  // namespace bot
