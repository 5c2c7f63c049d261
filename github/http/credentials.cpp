#include "github/http/credentials.h"

#include <fmt/format.h>
#include <openssl/pem.h>

#include <algorithm>
#include <memory>

namespace github {
namespace {

const unsigned char* get_byte_pointer(std::string_view text) {
  return reinterpret_cast<const unsigned char*>(text.begin());
}

std::string encode_base64(std::string_view bytes) {
  std::string text(4 * ((bytes.size() + 2) / 3), '\0');
  EVP_EncodeBlock(reinterpret_cast<unsigned char*>(text.data()), get_byte_pointer(bytes),
                  static_cast<int>(bytes.size()));
  return text;
}

std::string encode_base64url(std::string_view bytes) {
  auto text = encode_base64(bytes);
  std::erase(text, '=');
  std::ranges::replace(text, '+', '-');
  std::ranges::replace(text, '/', '_');
  return text;
}

}  // namespace

std::string sign_app_jwt(std::int64_t app_id, std::string_view private_key, Time now) {
  const auto seconds = std::chrono::system_clock::to_time_t(now);
  const auto claims = fmt::format(R"({{"iss":"{}","iat":{},"exp":{}}})", app_id, seconds - 60, seconds + 480);
  const auto message =
      fmt::format("{}.{}", encode_base64url(R"({"alg":"RS256","typ":"JWT"})"), encode_base64url(claims));

  const std::unique_ptr<BIO, decltype(&BIO_free)> pem(
      BIO_new_mem_buf(private_key.data(), static_cast<int>(private_key.size())), BIO_free);
  const std::unique_ptr<EVP_PKEY, decltype(&EVP_PKEY_free)> key(
      PEM_read_bio_PrivateKey(pem.get(), nullptr, nullptr, nullptr), EVP_PKEY_free);
  const std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> context(EVP_MD_CTX_new(), EVP_MD_CTX_free);
  std::string signature(key ? EVP_PKEY_get_size(key.get()) : 0, '\0');
  size_t size = signature.size();
  if (!key || EVP_PKEY_is_a(key.get(), "RSA") != 1 ||
      EVP_DigestSignInit(context.get(), nullptr, EVP_sha256(), nullptr, key.get()) != 1 ||
      EVP_DigestSign(context.get(), reinterpret_cast<unsigned char*>(signature.data()), &size,
                     get_byte_pointer(message), message.size()) != 1) {
    throw std::invalid_argument("the private key is not an RSA key in PEM form, which is what GitHub generates");
  }
  return fmt::format("{}.{}", message, encode_base64url(signature.substr(0, size)));
}

std::string format_git_authorization(std::string_view token) {
  return "Basic " + encode_base64(fmt::format("x-access-token:{}", token));
}

}  // namespace github
