#include "github/http/rate_limiter.h"

#include "github/model/errors.h"

namespace github {

using namespace std::chrono_literals;

void RateLimiter::check_not_blocked(Time now) {
  const std::scoped_lock lock(mutex_);
  if (now < blocked_until_) throw RetryAfter(blocked_until_, "GitHub's rate limit");
}

void RateLimiter::update_from_response(const HttpResponse& response, Time now) {
  const auto get_header_seconds = [&](const char* name) {
    return std::chrono::seconds{std::strtoll(response.get_header(name).c_str(), nullptr, 10)};
  };
  const auto retry_after = get_header_seconds("retry-after");
  const bool is_quota_exhausted = response.get_header("x-ratelimit-remaining") == "0";
  const bool has_rate_limit_message = response.status == 403 && response.body.contains("rate limit");

  const auto quota = std::strtoll(response.get_header("x-ratelimit-limit").c_str(), nullptr, 10);
  const std::scoped_lock lock(mutex_);
  if (quota > 0 && response.get_header("x-ratelimit-resource") != "graphql") hourly_quota_ = quota;
  if (response.status != 429 && !has_rate_limit_message &&
      (response.status != 403 || (retry_after <= 0s && !is_quota_exhausted))) {
    if (response.status == 201) consecutive_hits_ = 0;
    return;
  }
  Duration wait = 1min * (1 << std::min(consecutive_hits_++, 4));
  if (retry_after > 0s) {
    wait = retry_after;
  } else if (is_quota_exhausted) {
    wait = Time{get_header_seconds("x-ratelimit-reset")} - now;
  }
  // The margin covers the rounding of both clocks.
  blocked_until_ = std::max(blocked_until_, now + std::clamp<Duration>(wait, 1s, 1h) + 100ms);
  throw RetryAfter(blocked_until_, "GitHub's rate limit");
}

std::expected<void, Time> RateLimiter::reserve_writes(size_t count, Time now) {
  const std::scoped_lock lock(mutex_);
  const size_t total_count = reserved_count_ + count;
  // Other reservations end within moments.
  if (total_count > writes_per_minute_) return std::unexpected(now + 1s);
  for (const auto& [limit, window] : {std::pair{8 * writes_per_minute_, 60min}, std::pair{writes_per_minute_, 1min}}) {
    if (write_times_.size() + total_count <= limit) continue;
    const Time available_at = write_times_[write_times_.size() + total_count - limit - 1] + window;
    if (available_at > now) return std::unexpected(available_at);
  }
  reserved_count_ = total_count;
  return {};
}

void RateLimiter::release_writes(size_t count) {
  const std::scoped_lock lock(mutex_);
  reserved_count_ -= count;
}

void RateLimiter::count_write(Time now) {
  const std::scoped_lock lock(mutex_);
  write_times_.push_back(now);
  if (write_times_.size() > 8 * writes_per_minute_) write_times_.pop_front();
}

std::expected<void, Time> RateLimiter::test_background_budget(Time now) {
  const std::scoped_lock lock(mutex_);
  while (!background_call_times_.empty() && background_call_times_.front() + 1h <= now)
    background_call_times_.pop_front();
  // The margin is for the running work items, whose calls are not counted yet, and for the scheduled syncs.
  const auto budget = hourly_quota_ / 5 * 3 / 4;
  if (background_call_times_.empty() || std::ssize(background_call_times_) < budget) return {};
  return std::unexpected(background_call_times_.back() + 1h);
}

void RateLimiter::count_background_calls(int count, Time now) {
  const std::scoped_lock lock(mutex_);
  background_call_times_.insert(background_call_times_.end(), count, now);
}

std::expected<void, Time> WriteReservation::reserve(size_t count, Time now) {
  // A group that is larger than the budget runs once the whole budget is free.
  count = std::min(count, limiter_.writes_per_minute_);
  if (count <= unassigned_count_) return {};
  return limiter_.reserve_writes(count - unassigned_count_, now).transform([&] { unassigned_count_ = count; });
}

std::expected<void, Time> WriteReservation::assign(size_t count, Time now) {
  count = std::min(count, limiter_.writes_per_minute_);
  return reserve(count, now).transform([&] {
    unassigned_count_ -= count;
    assigned_count_ += count;
  });
}

void WriteReservation::complete_write() {
  if (assigned_count_ == 0) return;
  --assigned_count_;
  limiter_.release_writes(1);
}

}  // namespace github
