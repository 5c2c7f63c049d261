#include "github/webhook/webhook.h"

#include <openssl/crypto.h>
#include <openssl/evp.h>

#include "github/http/http.h"
#include "github/http/payloads.h"

namespace github {
namespace {

// Enterprise Server's older releases list no more commits than this.
constexpr size_t commits_always_listed = 20;

std::optional<std::string> find_old_body(Json json) {
  const auto change = json["changes"]["body"];
  return change.is_null() ? std::nullopt : std::optional{change["from"].get_string()};
}

PullChanged read_pull_changed(Json json, Json pull) {
  return {.action = json["action"].get_string(),
          .pull = read_pull(pull),
          .name = json["label"]["name"].get_string() + json["milestone"]["title"].get_string(),
          .review = json["review"]["id"].get_number(),
          .old_body = !json["review"].is_null() ? std::nullopt : find_old_body(json)};
}

Pushed read_pushed(Json json, std::string branch) {
  Pushed push{std::move(branch), get_commit_id(json["before"]), get_commit_id(json["after"])};
  const auto commits = json["commits"].list_items();
  push.is_forced = json["forced"].get_bool();
  if (!push.is_forced && !commits.empty() && commits.size() < commits_always_listed) push.paths.emplace();
  for (const auto& commit : commits) {
    push.messages.push_back(commit["message"].get_string());
    for (const char* change : {"added", "modified", "removed"}) {
      // A list of this size may be truncated, and is not worth its memory.
      constexpr size_t max_path_count = 3000;
      if (commit[change].list_items().size() >= max_path_count) push.paths.reset();
      if (push.paths) push.paths->append_range(commit[change].list_strings());
    }
  }
  return push;
}

auto create_hmac_context() {
  const std::unique_ptr<EVP_MAC, decltype(&EVP_MAC_free)> hmac(EVP_MAC_fetch(nullptr, "HMAC", nullptr), EVP_MAC_free);
  std::unique_ptr<EVP_MAC_CTX, decltype(&EVP_MAC_CTX_free)> context(hmac ? EVP_MAC_CTX_new(hmac.get()) : nullptr,
                                                                    EVP_MAC_CTX_free);
  std::string digest_name = "SHA256";
  const std::array parameters{OSSL_PARAM_construct_utf8_string("digest", digest_name.data(), 0),
                              OSSL_PARAM_construct_end()};
  if (!context || EVP_MAC_CTX_set_params(context.get(), parameters.data()) != 1)
    throw std::runtime_error("OpenSSL cannot provide HMAC-SHA256");
  return context;
}

}  // namespace

bool is_signed(std::string_view body, std::string_view signature, std::span<const std::string> secrets) {
  // The lookup of the algorithms costs as much as hashing a delivery.
  thread_local const auto context = create_hmac_context();
  return std::ranges::any_of(secrets, [&](const std::string& secret) {
    std::array<unsigned char, 32> digest{};
    size_t digest_size = 0;
    if (EVP_MAC_init(context.get(), reinterpret_cast<const unsigned char*>(secret.data()), secret.size(), nullptr) !=
            1 ||
        EVP_MAC_update(context.get(), reinterpret_cast<const unsigned char*>(body.data()), body.size()) != 1 ||
        EVP_MAC_final(context.get(), digest.data(), &digest_size, digest.size()) != 1)
      return false;
    const auto expected = fmt::format("sha256={:02x}", fmt::join(digest, ""));
    return signature.size() == expected.size() &&
           CRYPTO_memcmp(signature.data(), expected.data(), expected.size()) == 0;
  });
}

Webhook parse_webhook(std::string_view event, std::string_view content_type, std::string_view body) {
  const bool is_form = content_type.starts_with("application/x-www-form-urlencoded") && body.starts_with("payload=");
  const auto json = is_form ? JsonDocument(get_form_field(body, "payload")) : JsonDocument(body);
  if (!json.is_object()) throw std::invalid_argument("the JSON is not an object");
  Webhook hook{.installation = json["installation"]["id"].get_number(),
               .repository = read_repository(json["repository"]),
               .sender = get_login(json["sender"])};
  const auto action = json["action"].get_string();

  if (event == "pull_request" || event == "pull_request_review") {
    hook.event = read_pull_changed(json, json["pull_request"]);
  } else if (event == "issues") {
    hook.event = read_pull_changed(json, json["issue"]);
  } else if (event == "issue_comment") {
    Commented commented{read_comment(json["comment"]), find_old_body(json), action == "deleted"};
    commented.comment.thread = json["issue"]["number"].get_number();
    hook.event = std::move(commented);
  } else if (constexpr std::string_view heads = "refs/heads/";
             event == "push" && json["ref"].get_string().starts_with(heads)) {
    hook.event = read_pushed(json, json["ref"].get_string().substr(heads.size()));
  } else if (event == "check_run") {
    const auto run = json["check_run"];
    hook.event = CheckChanged{get_commit_id(run["head_sha"]), read_check_run(run),
                              action == "rerequested" ? action : json["requested_action"]["identifier"].get_string()};
  } else if (event == "status") {
    hook.event = CheckChanged{get_commit_id(json["sha"]), read_status(json)};
  } else if (event == "workflow_run") {
    const auto run = json["workflow_run"];
    hook.event = RunChanged{get_commit_id(run["head_sha"]), read_run(run)};
  } else if (event == "installation" || event == "installation_repositories" || event == "repository") {
    InstallationChanged changed;
    for (const auto& repository : json["repositories_removed"].list_items())
      changed.repositories.push_back(repository["id"].get_number());
    if (event == "repository") changed.repositories.push_back(hook.repository.id);
    changed.is_removed = action == "deleted" || (action == "removed" && !changed.repositories.empty());
    hook.event = std::move(changed);
  }
  return hook;
}

}  // namespace github
