// Commit signatures from an SSH key, in the form that `git verify-commit` reads (OpenSSH's PROTOCOL.sshsig).
#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace git {

/// Turns a commit's bytes into its `gpgsig` header. Thread-safe.
using Signer = std::function<std::string(std::string_view)>;

/// Takes an Ed25519 or RSA key as `ssh-keygen` writes it, with no passphrase. Throws git::Error on any other.
Signer create_ssh_signer(std::string_view private_key);

}  // namespace git
