// Signed deliveries to the service on loopback. As on GitHub, one that fails is not sent again.
#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>
#include <random>
#include <string>
#include <thread>
#include <vector>

namespace fake_github {

inline const std::string webhook_secret = "a webhook secret for tests";

struct Delivery {
  std::string guid;
  std::string event;
  std::string body;
};

/// The probabilities that a delivery is lost, sent twice, or inserted at a random index of the queue.
struct DeliveryFaults {
  double lost = 0;
  double duplicated = 0;
  double reordered = 0;
  unsigned seed = 1;
};

/// The value of `X-Hub-Signature-256`.
std::string sign_delivery(const std::string& body, const std::string& secret = webhook_secret);

class Webhooks {
 public:
  struct Counts {
    int accepted = 0;
    int failed = 0;
  };

  /// Each delivery goes to the next of these ports on 127.0.0.1, as behind a load balancer. With none, it fails.
  void set_target_ports(std::vector<int> ports);
  void set_faults(const DeliveryFaults& faults);

  /// Deliveries wait until `deliver_pending`, or go out by themselves after `deliver_in_background`.
  void send(const std::string& event, std::string body);
  /// Returns how many it sent.
  int deliver_pending();
  void deliver_in_background();

  void drop_pending();
  /// Queues the latest delivery once more, with the same id.
  void redeliver_last();

  /// No delivery is queued or in flight.
  bool idle() const;
  Counts counts() const;
  /// Returns the last deliveries, newest first, each with the status of its response, or 0.
  std::vector<std::pair<Delivery, int>> list_history() const;

 private:
  bool deliver_next();

  mutable std::mutex mutex_;
  std::condition_variable_any arrived_;
  std::deque<Delivery> pending_;
  Delivery last_;
  static constexpr size_t max_history_size = 100;
  std::deque<std::pair<Delivery, int>> history_;
  std::vector<int> ports_;
  DeliveryFaults faults_;
  std::mt19937 random_{faults_.seed};
  int in_flight_count_ = 0;
  Counts counts_;
  std::jthread delivery_thread_;
};

}  // namespace fake_github
