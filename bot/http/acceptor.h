// Accepts connections from a listening socket, up to a limit. Each open one has a thread, and threads are reused.
#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <list>
#include <mutex>
#include <thread>

namespace bot {

struct Peer {
  int socket = -1;
  /// Set while its request is handled. Until then, it can be closed for a new connection or at shutdown.
  std::atomic<bool> is_responding = false;
};

class Acceptor {
 public:
  /// Takes ownership of the socket `listening`, and of the accepted sockets.
  Acceptor(int listening, size_t max_peers, std::function<void(Peer&)> serve);
  ~Acceptor();

 private:
  using ThreadIterator = std::list<std::jthread>::iterator;

  /// The caller holds `mutex_`.
  void start_thread();
  /// `own_peer` has one element, which is allocated beforehand because nothing may throw here.
  void run_thread(ThreadIterator self, std::list<Peer> own_peer);
  /// Returns -1 once the acceptor is stopping.
  int accept_connection();
  void wait_for_capacity(std::unique_lock<std::mutex>& lock);

  const int listening_;
  const size_t max_peers_;
  const std::function<void(Peer&)> serve_;
  std::atomic<bool> stopping_ = false;

  std::mutex mutex_;
  std::condition_variable connection_ended_;
  /// Oldest first.
  std::list<Peer> open_peers_;
  /// The threads that have no entry in `open_peers_`.
  size_t idle_count_ = 0;
  std::list<std::jthread> threads_;
  /// They have not been joined.
  std::list<std::jthread> ended_threads_;
};

}  // namespace bot
