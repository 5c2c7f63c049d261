// A clock that only tests advance.
#pragma once

#include <atomic>

#include "github/model/clock.h"

namespace fake_github {

class FakeClock final : public github::Clock {
 public:
  github::Time now() const override { return now_; }
  void advance(github::Duration duration) { now_ = now() + duration; }

 private:
  std::atomic<github::Time> now_{std::chrono::sys_days{std::chrono::year{2027} / 3 / 1} + std::chrono::hours{9}};
};

}  // namespace fake_github
