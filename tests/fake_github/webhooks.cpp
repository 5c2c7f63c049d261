#include "tests/fake_github/webhooks.h"

#include <fmt/format.h>
#include <httplib.h>
#include <openssl/hmac.h>

#include "tests/fake_github/model.h"

namespace fake_github {
namespace {

/// Returns the status, or 0 if no response arrived.
int post_delivery(const Delivery& delivery, int port) {
  httplib::Client client("127.0.0.1", port);
  client.set_tcp_nodelay(true);
  client.set_read_timeout(std::chrono::seconds{10});
  const auto reply = client.Post("/webhook",
                                 {{"User-Agent", "GitHub-Hookshot/standin"},
                                  {"X-GitHub-Event", delivery.event},
                                  {"X-GitHub-Delivery", delivery.guid},
                                  {"X-Hub-Signature-256", sign_delivery(delivery.body)}},
                                 delivery.body, "application/json");
  return reply ? reply->status : 0;
}

}  // namespace

std::string sign_delivery(const std::string& body, const std::string& secret) {
  std::array<unsigned char, 32> digest{};
  HMAC(EVP_sha256(), secret.data(), static_cast<int>(secret.size()),
       reinterpret_cast<const unsigned char*>(body.data()), body.size(), digest.data(), nullptr);
  return fmt::format("sha256={:02x}", fmt::join(digest, ""));
}

void Webhooks::set_target_ports(std::vector<int> ports) {
  const std::scoped_lock lock(mutex_);
  ports_ = std::move(ports);
}

void Webhooks::set_faults(const DeliveryFaults& faults) {
  const std::scoped_lock lock(mutex_);
  faults_ = faults;
  random_.seed(faults.seed);
}

void Webhooks::send(const std::string& event, std::string body) {
  const std::scoped_lock lock(mutex_);
  const auto happens = [&](double chance) { return std::bernoulli_distribution(chance)(random_); };
  last_ = {fmt::format("00000000-0000-4000-8000-{:012x}", next_id()), event, std::move(body)};
  if (happens(faults_.lost)) return;
  for (int copies = happens(faults_.duplicated) ? 2 : 1; copies > 0; --copies) {
    auto index = std::ssize(pending_);
    if (happens(faults_.reordered)) index = std::uniform_int_distribution<std::ptrdiff_t>(0, index)(random_);
    pending_.insert(pending_.begin() + index, last_);
  }
  arrived_.notify_one();
}

bool Webhooks::deliver_next() {
  std::unique_lock lock(mutex_);
  if (pending_.empty()) return false;
  const auto delivery = std::move(pending_.front());
  pending_.pop_front();
  const int port = ports_.empty() ? 0 : ports_[(counts_.accepted + counts_.failed) % ports_.size()];
  ++in_flight_count_;
  lock.unlock();
  const int status = port != 0 ? post_delivery(delivery, port) : 0;
  lock.lock();
  --in_flight_count_;
  ++(status / 100 == 2 ? counts_.accepted : counts_.failed);
  history_.emplace_front(delivery, status);
  if (history_.size() > max_history_size) history_.pop_back();
  return true;
}

int Webhooks::deliver_pending() {
  int count = 0;
  while (deliver_next()) ++count;
  return count;
}

void Webhooks::deliver_in_background() {
  delivery_thread_ = std::jthread([this](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      if (deliver_next()) continue;
      std::unique_lock lock(mutex_);
      arrived_.wait(lock, stop, [this] { return !pending_.empty(); });
    }
  });
}

void Webhooks::drop_pending() {
  const std::scoped_lock lock(mutex_);
  pending_.clear();
}

void Webhooks::redeliver_last() {
  const std::scoped_lock lock(mutex_);
  pending_.push_back(last_);
  arrived_.notify_one();
}

bool Webhooks::idle() const {
  const std::scoped_lock lock(mutex_);
  return pending_.empty() && in_flight_count_ == 0;
}

Webhooks::Counts Webhooks::counts() const {
  const std::scoped_lock lock(mutex_);
  return counts_;
}

std::vector<std::pair<Delivery, int>> Webhooks::list_history() const {
  const std::scoped_lock lock(mutex_);
  return {history_.begin(), history_.end()};
}

}  // namespace fake_github
