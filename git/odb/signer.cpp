#include "git/odb/signer.h"

#include <openssl/core_names.h>
#include <openssl/param_build.h>
#include <openssl/pem.h>

#include <utility>
#include <vector>

#include "git/odb/libgit2.h"

namespace git {
namespace {

using SshKey = std::shared_ptr<EVP_PKEY>;

const unsigned char* as_unsigned_bytes(std::string_view text) {
  return reinterpret_cast<const unsigned char*>(&text[0]);
}

void require_key(bool holds, std::string_view error_message) {
  if (!holds) throw Error(fmt::format("the signing key {}", error_message));
}

std::string encode_ssh_string(std::string_view bytes) {
  std::string framed;
  for (const int shift : {24, 16, 8, 0}) framed += static_cast<char>(bytes.size() >> shift);
  return framed.append(bytes);
}

/// Consumes the fields of SSH's wire format.
struct SshFields {
  std::string_view rest;

  std::string_view take(size_t size) {
    require_key(size <= rest.size(), "is truncated");
    return std::exchange(rest, rest.substr(size)).substr(0, size);
  }
  std::string_view string() {
    size_t size = 0;
    for (const char byte : take(4)) size = size << 8 | static_cast<unsigned char>(byte);
    return take(size);
  }
};

std::string decode_pem(std::string_view text) {
  const Owned<BIO, BIO_free> input(BIO_new_mem_buf(text.data(), static_cast<int>(text.size())));
  unsigned char* data = nullptr;
  long size = 0;
  const int read = PEM_bytes_read_bio(&data, &size, nullptr, "OPENSSH PRIVATE KEY", input.get(), nullptr, nullptr);
  require_key(read == 1, "is not an OpenSSH private key; make one with `ssh-keygen -t ed25519`");
  std::string bytes(reinterpret_cast<char*>(data), size);
  OPENSSL_clear_free(data, size);
  return bytes;
}

std::string encode_pem(std::string_view signature) {
  const Owned<BIO, BIO_free> output(BIO_new(BIO_s_mem()));
  PEM_write_bio(output.get(), "SSH SIGNATURE", "", as_unsigned_bytes(signature), static_cast<long>(signature.size()));
  char* text = nullptr;
  const size_t size = BIO_get_mem_data(output.get(), &text);
  return {text, size - 1};
}

SshKey read_ed25519(SshFields fields) {
  fields.string();
  const auto seed = fields.string().substr(0, 32);
  return {EVP_PKEY_new_raw_private_key(EVP_PKEY_ED25519, nullptr, as_unsigned_bytes(seed), seed.size()), EVP_PKEY_free};
}

SshKey read_rsa(SshFields fields) {
  const Owned<OSSL_PARAM_BLD, OSSL_PARAM_BLD_free> builder(OSSL_PARAM_BLD_new());
  std::vector<Owned<BIGNUM, BN_clear_free>> numbers;
  for (const char* name : {OSSL_PKEY_PARAM_RSA_N, OSSL_PKEY_PARAM_RSA_E, OSSL_PKEY_PARAM_RSA_D}) {
    const auto bytes = fields.string();
    numbers.emplace_back(BN_bin2bn(as_unsigned_bytes(bytes), static_cast<int>(bytes.size()), nullptr));
    OSSL_PARAM_BLD_push_BN(builder.get(), name, numbers.back().get());
  }
  const Owned<OSSL_PARAM, OSSL_PARAM_free> parameters(OSSL_PARAM_BLD_to_param(builder.get()));
  const Owned<EVP_PKEY_CTX, EVP_PKEY_CTX_free> context(EVP_PKEY_CTX_new_id(EVP_PKEY_RSA, nullptr));
  EVP_PKEY* key = nullptr;
  EVP_PKEY_fromdata_init(context.get());
  EVP_PKEY_fromdata(context.get(), &key, EVP_PKEY_KEYPAIR, parameters.get());
  return {key, EVP_PKEY_free};
}

/// Returns the public key of `key` in SSH's wire format. `fields` are those of the private key, after its `type`.
std::string encode_public_key(EVP_PKEY* key, std::string_view type, SshFields fields) {
  if (type == "ssh-rsa") {
    const auto modulus = fields.string();
    return encode_ssh_string(type) + encode_ssh_string(fields.string()) + encode_ssh_string(modulus);
  }
  std::string point(32, '\0');
  size_t size = point.size();
  EVP_PKEY_get_raw_public_key(key, reinterpret_cast<unsigned char*>(point.data()), &size);
  return encode_ssh_string(type) + encode_ssh_string(point);
}

std::string sign_bytes(EVP_PKEY* key, const EVP_MD* digest, std::string_view message) {
  const Owned<EVP_MD_CTX, EVP_MD_CTX_free> context(EVP_MD_CTX_new());
  std::string signature(EVP_PKEY_get_size(key), '\0');
  size_t size = signature.size();
  auto* out = reinterpret_cast<unsigned char*>(signature.data());
  require_key(EVP_DigestSignInit(context.get(), nullptr, digest, nullptr, key) == 1 &&
                  EVP_DigestSign(context.get(), out, &size, as_unsigned_bytes(message), message.size()) == 1,
              "cannot sign");
  return signature.substr(0, size);
}

}  // namespace

Signer create_ssh_signer(std::string_view private_key) {
  const auto file = decode_pem(private_key);
  SshFields outer{file};
  outer.take(sizeof "openssh-key-v1");
  require_key(outer.string() == "none", "has a passphrase; remove it with `ssh-keygen -p`");
  // The key derivation's name and options, and the number of keys.
  outer.string();
  outer.string();
  outer.take(4);
  const std::string public_key(outer.string());
  SshFields secret{outer.string()};
  secret.take(8);
  const auto type = secret.string();
  const bool is_rsa = type == "ssh-rsa";
  require_key(is_rsa || type == "ssh-ed25519", "is neither an Ed25519 nor an RSA key");
  const auto key = is_rsa ? read_rsa(secret) : read_ed25519(secret);
  require_key(key != nullptr, "is corrupt");
  require_key(public_key == encode_public_key(key.get(), type, secret),
              "has a public key that does not match its private key");

  return [key, public_key, is_rsa](std::string_view commit) {
    std::string hash(SHA512_DIGEST_LENGTH, '\0');
    SHA512(as_unsigned_bytes(commit), commit.size(), reinterpret_cast<unsigned char*>(hash.data()));
    const auto scope = encode_ssh_string("git") + encode_ssh_string("") + encode_ssh_string("sha512");
    const auto signature =
        sign_bytes(key.get(), is_rsa ? EVP_sha512() : nullptr, "SSHSIG" + scope + encode_ssh_string(hash));
    const std::string version("\0\0\0\1", 4);
    return encode_pem(
        "SSHSIG" + version + encode_ssh_string(public_key) + scope +
        encode_ssh_string(encode_ssh_string(is_rsa ? "rsa-sha2-512" : "ssh-ed25519") + encode_ssh_string(signature)));
  };
}

}  // namespace git
