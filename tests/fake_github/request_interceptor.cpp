#include "tests/fake_github/request_interceptor.h"

#include <re2/re2.h>

#include <iostream>
#include <thread>

namespace fake_github {

RequestInterceptor::~RequestInterceptor() {
  if (unfired_patterns_.empty() || std::uncaught_exceptions() > 0) return;
  for (const auto& pattern : unfired_patterns_) std::cerr << "the fault for " << pattern->pattern() << " never fired\n";
  std::abort();
}

void RequestInterceptor::inject(Fault fault) {
  auto pattern = std::make_shared<RE2>(fault.request);
  if (!pattern->ok()) throw std::invalid_argument(pattern->error());
  const std::scoped_lock lock(mutex_);
  unfired_patterns_.insert(pattern);
  faults_.emplace_back(std::move(pattern), std::move(fault));
}

void RequestInterceptor::clear_faults() {
  const std::scoped_lock lock(mutex_);
  faults_.clear();
  ++clear_count_;
  faults_cleared_.notify_all();
}

void RequestInterceptor::set_latency(Duration latency) {
  const std::scoped_lock lock(mutex_);
  latency_ = latency;
}

void RequestInterceptor::set_lag(const std::string& request_pattern, double probability, unsigned seed) {
  const std::scoped_lock lock(mutex_);
  lag_pattern_ = std::make_shared<RE2>(request_pattern);
  lag_probability_ = probability;
  random_.seed(seed);
}

int RequestInterceptor::get_stale_response_count() const {
  const std::scoped_lock lock(mutex_);
  return stale_response_count_;
}

ServerResponse RequestInterceptor::apply_lag(const std::string& target, ServerResponse response) {
  const std::scoped_lock lock(mutex_);
  if (!lag_pattern_ || response.status != 200 || !RE2::PartialMatch(target, *lag_pattern_)) return response;
  auto previous = std::exchange(previous_responses_.try_emplace(target, response).first->second, response);
  if (previous.body == response.body || !std::bernoulli_distribution(lag_probability_)(random_)) return response;
  ++stale_response_count_;
  return previous;
}

std::vector<Call> RequestInterceptor::calls(const std::string& request) const {
  const RE2 pattern(request);
  const std::scoped_lock lock(mutex_);
  std::vector<Call> found;
  std::ranges::copy_if(calls_, std::back_inserter(found),
                       [&](const Call& call) { return RE2::PartialMatch(call.request, pattern); });
  return found;
}

int RequestInterceptor::get_quota_usage() const {
  const std::scoped_lock lock(mutex_);
  return static_cast<int>(std::ranges::count_if(calls_, &Call::on_quota));
}

void RequestInterceptor::clear_requests() {
  const std::scoped_lock lock(mutex_);
  calls_.clear();
}

std::optional<Fault> RequestInterceptor::admit(const std::string& request) {
  std::unique_lock lock(mutex_);
  if (const auto latency = latency_; latency > Duration{}) {
    lock.unlock();
    std::this_thread::sleep_for(latency);
    lock.lock();
  }
  for (auto& [pattern, fault] : faults_) {
    if (fault.times == 0 || !RE2::PartialMatch(request, *pattern)) continue;
    if (!std::bernoulli_distribution(fault.chance)(random_)) continue;
    --fault.times;
    unfired_patterns_.erase(pattern);
    return fault;
  }
  return std::nullopt;
}

void RequestInterceptor::apply_fault(const Fault& fault) {
  if (fault.on_request) fault.on_request();
  std::unique_lock lock(mutex_);
  faults_cleared_.wait_for(lock, fault.hang, [this, before = clear_count_] { return clear_count_ != before; });
}

void RequestInterceptor::log(Call call) {
  const std::scoped_lock lock(mutex_);
  calls_.push_back(std::move(call));
}

}  // namespace fake_github
