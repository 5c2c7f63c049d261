#include "bot/http/acceptor.h"

#include <spdlog/spdlog.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>

namespace bot {

Acceptor::Acceptor(int listening, size_t max_peers, std::function<void(Peer&)> serve)
    : listening_(listening), max_peers_(max_peers), serve_(std::move(serve)) {
  const std::scoped_lock lock(mutex_);
  start_thread();
}

Acceptor::~Acceptor() {
  std::unique_lock lock(mutex_);
  stopping_ = true;
  shutdown(listening_, SHUT_RDWR);
  for (const Peer& peer : open_peers_) shutdown(peer.socket, SHUT_RD);
  connection_ended_.wait(lock, [&] { return threads_.empty(); });
  close(listening_);
}

void Acceptor::start_thread() {
  ended_threads_.clear();
  std::list<std::jthread> started(1);
  started.front() = std::jthread(&Acceptor::run_thread, this, started.begin(), std::list<Peer>(1));
  threads_.splice(threads_.end(), started);
  ++idle_count_;
}

int Acceptor::accept_connection() {
  while (!stopping_) {
    if (const int socket = accept4(listening_, nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK); socket >= 0)
      return socket;
    // Usually EMFILE, until a connection closes.
    if (!stopping_) std::this_thread::sleep_for(std::chrono::milliseconds{10});
  }
  return -1;
}

void Acceptor::wait_for_capacity(std::unique_lock<std::mutex>& lock) {
  while (open_peers_.size() >= max_peers_) {
    const auto oldest = std::ranges::find_if(open_peers_, [](const Peer& peer) { return !peer.is_responding; });
    // Received data stays readable, so a complete request still gets a response.
    if (oldest != open_peers_.end()) shutdown(oldest->socket, SHUT_RD);
    connection_ended_.wait_for(lock, std::chrono::milliseconds{50});
  }
}

void Acceptor::run_thread(ThreadIterator self, std::list<Peer> own_peer) {
  constexpr size_t max_idle_count = 16;

  const auto peer = own_peer.begin();
  std::unique_lock lock(mutex_);
  while (idle_count_ <= max_idle_count) {
    lock.unlock();
    peer->socket = accept_connection();
    lock.lock();
    if (peer->socket < 0) break;
    wait_for_capacity(lock);
    open_peers_.splice(open_peers_.end(), own_peer);
    --idle_count_;
    if (stopping_) shutdown(peer->socket, SHUT_RD);
    try {
      if (idle_count_ == 0 && !stopping_) start_thread();
    } catch (const std::exception& failure) {
      spdlog::error("cannot start a thread for the next connection: {}", failure.what());
      if (open_peers_.size() > 1 && !open_peers_.front().is_responding) shutdown(open_peers_.front().socket, SHUT_RD);
    }

    lock.unlock();
    try {
      serve_(*peer);
    } catch (const std::exception& failure) {
      spdlog::error("a connection failed: {}", failure.what());
    }
    lock.lock();

    close(peer->socket);
    peer->is_responding = false;
    own_peer.splice(own_peer.end(), open_peers_, peer);
    ++idle_count_;
    connection_ended_.notify_all();
  }
  --idle_count_;
  ended_threads_.splice(ended_threads_.end(), threads_, self);
  connection_ended_.notify_all();
}

}  // namespace bot
