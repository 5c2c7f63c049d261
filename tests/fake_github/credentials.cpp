#include "tests/fake_github/credentials.h"

#include <fmt/format.h>
#include <openssl/pem.h>

#include <nlohmann/json.hpp>

namespace fake_github {
namespace {

const unsigned char* get_bytes(const std::string& text) { return reinterpret_cast<const unsigned char*>(text.data()); }

/// Takes both alphabets, with or without padding.
std::string from_base64(std::string text) {
  std::ranges::replace(text, '-', '+');
  std::ranges::replace(text, '_', '/');
  std::erase(text, '=');
  const auto size = text.size() * 3 / 4;
  text.append((4 - text.size() % 4) % 4, '=');
  std::string bytes(text.size(), '\0');
  EVP_DecodeBlock(reinterpret_cast<unsigned char*>(bytes.data()), get_bytes(text), static_cast<int>(text.size()));
  bytes.resize(size);
  return bytes;
}

bool is_signed_by_app(const std::string& text, const std::string& signature) {
  static const auto key = [] {
    const std::unique_ptr<BIO, decltype(&BIO_free)> file(BIO_new_file(KEY_FILE, "r"), BIO_free);
    return std::shared_ptr<EVP_PKEY>(PEM_read_bio_PrivateKey(file.get(), nullptr, nullptr, nullptr), EVP_PKEY_free);
  }();
  const std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> context(EVP_MD_CTX_new(), EVP_MD_CTX_free);
  return EVP_DigestVerifyInit(context.get(), nullptr, EVP_sha256(), nullptr, key.get()) == 1 &&
         EVP_DigestVerify(context.get(), get_bytes(signature), signature.size(), get_bytes(text), text.size()) == 1;
}

}  // namespace

std::string parse_authorization(const std::string& authorization) {
  auto value = authorization.substr(authorization.find(' ') + 1);
  if (!authorization.starts_with("Basic ")) return value;
  const auto pair = from_base64(value);
  return pair.substr(pair.find(':') + 1);
}

std::filesystem::path Credentials::key_file() { return KEY_FILE; }

bool Credentials::is_app(const std::string& jwt) const {
  const auto parts = split(jwt, '.');
  if (parts.size() != 3 || !is_signed_by_app(parts[0] + '.' + parts[1], from_base64(parts[2]))) return false;
  auto claims = nlohmann::json::parse(from_base64(parts[1]), nullptr, false);
  if (!claims.is_object() || !claims["iat"].is_number_integer() || !claims["exp"].is_number_integer()) return false;
  const auto now = std::chrono::system_clock::to_time_t(clock_.now());
  return (claims["iss"] == app_id || claims["iss"] == std::to_string(app_id)) && claims["iat"] <= now &&
         claims["exp"] > now && claims["exp"] <= now + 600;
}

std::string Credentials::issue(const Caller& caller) {
  const bool personal = caller.installation == 0;
  auto token = personal ? fmt::format("ghp_{:x>36}", next_id()) : fmt::format("ghs_{}_{:x<500}", app_id, next_id());
  const std::scoped_lock lock(mutex_);
  tokens_[token] = {caller, personal ? Time::max() : clock_.now() + std::chrono::hours{1}};
  return token;
}

std::optional<Caller> Credentials::get_caller(const std::string& token) const {
  const std::scoped_lock lock(mutex_);
  const auto found = tokens_.find(token);
  if (found == tokens_.end() || found->second.second <= clock_.now()) return std::nullopt;
  return found->second.first;
}

std::vector<std::string> Credentials::issued() const {
  const std::scoped_lock lock(mutex_);
  std::vector<std::string> tokens;
  tokens.reserve(tokens_.size());
  for (const auto& [token, grant] : tokens_) tokens.push_back(token);
  return tokens;
}

void Credentials::revoke_all() {
  const std::scoped_lock lock(mutex_);
  tokens_.clear();
}

void Credentials::set_limits(Limits limits) {
  const std::scoped_lock lock(mutex_);
  limits_ = limits;
}

Quota Credentials::consume_quota(const Caller& caller, int calls) {
  const std::scoped_lock lock(mutex_);
  auto& account = accounts_[{caller.installation, caller.login}];
  if (account.reset <= clock_.now()) {
    account.spent = 0;
    account.reset = std::chrono::floor<std::chrono::seconds>(clock_.now()) + std::chrono::hours{1};
  }
  account.spent += calls;
  return {limits_.calls_per_hour, std::max(0, limits_.calls_per_hour - account.spent), account.reset};
}

bool Credentials::can_write(const Caller& caller) {
  const std::scoped_lock lock(mutex_);
  if (limits_.writes_per_minute == 0) return true;
  auto& writes = accounts_[{caller.installation, caller.login}].writes;
  while (!writes.empty() && writes.front() + std::chrono::minutes{1} <= clock_.now()) writes.pop_front();
  if (std::ssize(writes) >= limits_.writes_per_minute) return false;
  writes.push_back(clock_.now());
  return true;
}

}  // namespace fake_github
